"""What the host of an arena can do. It works on the store, whether or not the arena is running."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlmodel import Session

from ninehole_server.api.export import require_other_file, writing_to
from ninehole_server.arena.accounts import find_account, new_token
from ninehole_server.store import locks
from ninehole_server.store.arena_tables import Account
from ninehole_server.store.arenas import accounts_in, arena_in, require_arena
from ninehole_server.store.database import open_database, reading
from ninehole_server.util.errors import InputError
from ninehole_server.views.arenas import arena_ladder_document, write_arena_gradebook
from ninehole_server.views.reports import Document
from ninehole_server.views.spreadsheets import write_rows

LONGEST_NOTICE = 2000


def ladder(db: Path) -> Document | None:
    """`None` if the store has no arena."""
    with reading(db) as session:
        if arena_in(session) is None:
            return None
        return arena_ladder_document(session, running=locks.is_held(db, locks.ARENA))


def pause(db: Path, entrant: str | None, paused: bool) -> None:
    """One entrant, or all play."""
    with _changing(db) as session:
        if entrant is None:
            require_arena(session).paused = paused
        else:
            find_account(session, entrant).paused = "the host paused it" if paused else None


def ban(db: Path, entrant: str, reason: str | None) -> str:
    """With no reason, not even "", the ban is lifted. Returns the entrant's name."""
    with _changing(db) as session:
        (account := _entrant(session, entrant)).banned = reason
    return account.name


def revoke(db: Path, entrant: str) -> tuple[str, str]:
    """Returns the entrant's name, and the token that replaces their old one."""
    with _changing(db) as session:
        account = _entrant(session, entrant)
        return account.name, new_token(account)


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
        new = [a for a in accounts_in(session) if a.member_id and not a.token_hash]
        rows = [
            {
                "id": a.member_id,
                "name": a.member_name,
                "display_name": a.name,
                "token": new_token(a),
            }
            for a in new
        ]
        if rows:
            with writing_to(output) as out:
                write_rows(out, list(rows[0]), rows, excel=False)
    return len(rows)


def gradebook(db: Path, output: Path | None, excel: bool) -> None:
    require_other_file(db, output)
    with reading(db) as session:
        require_arena(session)
        with writing_to(output) as out:
            write_arena_gradebook(out, session, excel)


@contextmanager
def _changing(db: Path) -> Iterator[Session]:
    if not os.path.exists(db):
        raise InputError(f"nothing is stored at {db}. Run `ninehole serve FILE` once, or give --db")
    with open_database(db, "write", check=False) as store, store.writing() as session:
        require_arena(session)
        yield session


def _entrant(session: Session, typed: str) -> Account:
    if (account := find_account(session, typed)).anchor:
        raise InputError(f"{account.name} is an anchor. To remove it, edit the arena's file")
    return account
