"""What the host of an arena can do. It works on the store, whether or not the arena is running."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlmodel import Session

from ninehole_server.api.export import require_other_file, writing_to
from ninehole_server.arena.accounts import find_account, new_token, without_tokens
from ninehole_server.arena.pausing import PAUSED_BY_HOST
from ninehole_server.config.schema import read_time
from ninehole_server.model.titles import utc_time
from ninehole_server.store import locks
from ninehole_server.store.arena_tables import Account
from ninehole_server.store.arenas import extended_accounts, require_arena
from ninehole_server.store.authors import authors_in
from ninehole_server.store.database import open_database, reading
from ninehole_server.util.errors import InputError
from ninehole_server.views.ladders import LadderView, arena_ladder
from ninehole_server.views.spreadsheets import write_rows

LONGEST_NOTICE = 2000


def ladder(db: Path) -> LadderView:
    with reading(db) as session:
        return arena_ladder(session, running=locks.is_held(db, locks.ARENA))


def pause(db: Path, entrant: str | None, paused: bool, reopen: bool = False) -> None:
    """One entrant, or all play."""
    with _changing(db) as session:
        if not paused:
            _allow_more_play(session, reopen)
        if entrant is None:
            require_arena(session).paused = paused
        else:
            find_account(session, entrant).paused = PAUSED_BY_HOST if paused else None


def ban(db: Path, entrant: str, reason: str | None, reopen: bool = False) -> str:
    """With no reason, not even "", the ban is lifted. Returns the entrant's name."""
    with _changing(db) as session:
        (account := _entrant(session, entrant)).banned = reason
        if reason is None:
            _allow_more_play(session, reopen)
        return _name_of(session, account)


def extend(db: Path, entrant: str, typed: str | None, reopen: bool = False) -> str:
    """With no time, their own deadline is taken back. Returns what they now have, in words."""
    with _changing(db) as session:
        account, usual = _entrant(session, entrant), require_arena(session).deadline
        name = _name_of(session, account)
        if usual is None:
            raise InputError("the arena has no deadline. Set one in its file, and restart it")
        if typed is None:
            account.deadline = None
            return f"{name} has the arena's deadline, {utc_time(usual)}."
        if account.banned is not None or not account.admitted:
            raise InputError(f"{name} is banned or is not on the roster, and so cannot upload")
        try:
            account.deadline = read_time(typed)
        except ValueError as error:
            raise InputError(f"TIME {error}") from None
        if account.deadline <= max(usual, time.time()):
            raise InputError(
                f"TIME must be in the future, and after the arena's deadline, {utc_time(usual)}"
            )
        _allow_more_play(session, reopen)
        return _own_deadline(session, account)


def own_deadlines(db: Path) -> list[str]:
    """A sentence for each entrant who has one."""
    with reading(db) as session:
        return [_own_deadline(session, account) for account in extended_accounts(session)]


def revoke(db: Path, entrant: str) -> tuple[str, str]:
    """Returns the entrant's name, and the token that replaces their old one."""
    with _changing(db) as session:
        account = _entrant(session, entrant)
        return _name_of(session, account), new_token(account)


def post_notice(db: Path, text: str) -> None:
    if len(text) > LONGEST_NOTICE:
        raise InputError(f"the limit for a notice is {LONGEST_NOTICE:,} characters")
    with _changing(db) as session:
        require_arena(session).notice = text.strip()


def issue_tokens(db: Path, output: Path | None) -> int:
    """For those on the roster who have none. They are stored once the file is written."""
    require_other_file(db, output)
    if output and output.is_file():
        raise InputError(f"{output} exists, and tokens cannot be shown again. Name a new file")
    with _changing(db) as session:
        authors, rows = authors_in(session), []
        for account in without_tokens(session):
            author = authors[account.author_id]
            names = {"name": author.real_name, "display_name": author.display_name}
            rows.append({"id": author.person_id, **names, "token": new_token(account)})
        if rows:
            with writing_to(output, private=True) as out:
                write_rows(out, list(rows[0]), rows, excel=False)
    return len(rows)


@contextmanager
def _changing(db: Path) -> Iterator[Session]:
    if not os.path.exists(db):
        raise InputError(f"nothing is stored at {db}. Run `ninehole serve FILE` once, or give --db")
    with open_database(db, "write", check=False) as store, store.writing() as session:
        require_arena(session)
        yield session


def _allow_more_play(session: Session, reopen: bool) -> None:
    if (arena := require_arena(session)).is_settled and not reopen:
        raise InputError(
            "the final is over, and this could change its result. To do it anyway, add --reopen"
        )
    arena.reopen()


def _own_deadline(session: Session, account: Account) -> str:
    assert account.deadline
    return (
        f"{_name_of(session, account)} has a deadline of their own, {utc_time(account.deadline)}."
    )


def _entrant(session: Session, typed: str) -> Account:
    if (account := find_account(session, typed)).anchor:
        raise InputError(
            f"{_name_of(session, account)} is an anchor. To remove it, edit the arena's file"
        )
    return account


def _name_of(session: Session, account: Account) -> str:
    return authors_in(session).name_of(account.author_id)
