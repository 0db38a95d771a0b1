"""Renaming, merging and erasing entrants. No stored match changes."""

import contextlib
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sqlmodel import Session, select

from ninehole._databases import is_database_file
from ninehole_server.config.schema import BotEntry, validate
from ninehole_server.intake.locating import is_sample
from ninehole_server.intake.rosters import read_roster
from ninehole_server.model.kinds import RunTerms
from ninehole_server.model.people import id_key
from ninehole_server.runner.build_cache import delete_builds_except
from ninehole_server.store import erasing, locks, merging
from ninehole_server.store.arenas import account_of, arena_in, require_arena
from ninehole_server.store.authors import authors_in
from ninehole_server.store.damage import check_rows
from ninehole_server.store.database import Database, open_database, reading
from ninehole_server.store.intakes import members_with_copies, teams_of
from ninehole_server.store.tables import Author, Backup, Version
from ninehole_server.store.tournaments import all_tournaments
from ninehole_server.store.versions import load_version
from ninehole_server.util.errors import InputError, RunError
from ninehole_server.util.text import shell_line

_TIME_TO_PAUSE = 30.0  # Seconds.


def rename(db: Path, typed: str, new: str) -> tuple[str, str]:
    """Returns its old name and its new one."""
    new = str(validate(BotEntry, {"name": new}, lambda _: "the new name").name)
    with open_database(db, "write") as store, store.writing() as session:
        old = (author := _entrant(session, typed)).name
        if new == old:
            raise InputError(f"{old} already has that name")
        if is_sample(new):
            raise InputError(f"{new} is the name of a sample. Choose another")
        authors_in(session).require_free(new, author)
        merging.rename(session, author, new)
    return old, new


def merge(db: Path, typed: str, into: str) -> tuple[str, str, dict[int, int]]:
    """Returns the two names, and the new number of each version that has moved."""
    with open_database(db, "write") as store, store.writing() as session:
        old, new = _entrant(session, typed), _entrant(session, into)
        if old is new:
            raise InputError(f"{typed} and {into} are already one entrant")
        if (account := account_of(session, old.id)) and account.admitted:
            raise InputError(f"{old.name} has an account in the arena. To remove it, ban it")
        return old.name, new.name, merging.merge(session, old, new)


def undo_merge(db: Path, typed: str, typed_into: str) -> tuple[str, str]:
    """Returns the two names."""
    with open_database(db, "write") as store, store.writing() as session:
        authors = authors_in(session)
        author = authors.require(typed, "entrant", merged=True)
        into = authors.require(typed_into, "entrant", merged=True)
        if author.merged_into != into.id:
            raise InputError(f"{author.name} has not been merged into {into.name}")
        if author.merged_versions is None:
            raise InputError(f"the merge of {author.name} was stored with no way to undo it")
        if into.merged_into is not None:
            raise InputError(f"{into.name} has since been merged too. Undo that first")
        merging.undo_merge(session, author)
    return author.name, into.name


def description_of(db: Path, typed: str) -> str:
    """All the people that `delete` would erase, to be confirmed."""
    with reading(db) as session:
        people = authors_in(session).merged_with(_to_erase(session, typed))
    return " and ".join(f"{p.name} (id {p.person_id})" if p.person_id else p.name for p in people)


class Erased(NamedTuple):
    name: str
    """What their matches are now under."""
    unverifiable: list[int]
    """The tournaments whose deals derive from their name."""
    rosters: list[str]
    """Those that still list them."""
    copies: list[Path]
    teams: list[str]
    """Those that they were in. A team's code is not erased with one of its members."""
    members: list[str]
    """Of a team, those who keep its code as their own."""


def delete(db: Path, typed: str) -> Erased:
    with open_database(db, "write") as store, _no_play(store):
        with store.writing() as session:
            author = _to_erase(session, typed)
            rosters, teams = _rosters_with(session, author), teams_of(session, author)
            members = members_with_copies(session, author)
            unverifiable = erasing.erase(session, author)
            check_rows(session, "version")
            built = [each for each in session.exec(select(Version)) if each.launch.get("build")]
            delete_builds_except(load_version(session, version.id) for version in built)
            check_rows(session, "backup")
            backups = [Path(path) for path in session.exec(select(Backup.path))]
        try:
            store.compact()
        except RunError as error:
            again = shell_line(["ninehole", "delete", author.name, "--yes", "--db", str(db)])
            raise RunError(f"they are erased, but {error}: {again}") from None
    return Erased(author.name, unverifiable, rosters, _copies_of(db, backups), teams, members)


def _copies_of(db: Path, backups: list[Path]) -> list[Path]:
    own = Path(os.path.realpath(db))
    others = {*backups, *own.parent.iterdir()} - {*locks.files_of(db)}
    return sorted(file for file in others if file.is_file() and is_database_file(str(file)))


@contextlib.contextmanager
def _no_play(store: Database) -> Iterator[None]:
    """A host could save their output again, and would take the smaller file for another one."""
    with store.writing() as session:
        arena = arena_in(session)
        is_playing = arena and not arena.paused and locks.is_held(store.path, locks.ARENA)
        if is_playing:
            require_arena(session).paused = True
    try:
        give_up = time.monotonic() + (_TIME_TO_PAUSE if is_playing else 0)
        while running := locks.running_tournaments(store.path):
            if time.monotonic() >= give_up:
                raise InputError(
                    f"tournament {running[0]} is running. Stop it, or wait for its end"
                )
            time.sleep(0.1)
        yield
    finally:
        if is_playing:
            with store.writing() as session:
                require_arena(session).paused = False


def _rosters_with(session: Session, author: Author) -> list[str]:
    ids = {id_key(p.person_id) for p in authors_in(session).merged_with(author) if p.person_id}
    files = [t.kind.roster for t in all_tournaments(session) if isinstance(t.kind, RunTerms)]
    arena, found = arena_in(session), []
    for file in dict.fromkeys(filter(None, [*files, arena.roster if arena else None])):
        with contextlib.suppress(InputError):  # It has gone, or is no longer a roster.
            if any(id_key(row.member.id) in ids for row in read_roster(Path(file)).rows):
                found.append(file)
    if arena and arena.has_roster and not arena.roster and account_of(session, author.id):
        found.append("of the arena")  # Its path is stored when the arena next starts.
    return found


def _to_erase(session: Session, typed: str) -> Author:
    author = _entrant(session, typed, or_deleted=True)
    if (account := account_of(session, author.id)) and account.anchor:
        raise InputError(f"{author.name} is an anchor. To remove it, edit the arena's file")
    return author


def _entrant(session: Session, typed: str, or_deleted: bool = False) -> Author:
    author = authors_in(session).require(typed, "entrant")
    if is_sample(author.name):
        raise InputError(f"{author.name} is a sample, and stays as it is")
    if author.deleted and not or_deleted:
        raise InputError(f"{author.name} has been erased")
    return author
