"""Finds the entrant or the seat that a user means."""

from collections.abc import Sequence

from sqlmodel import Session

from ninehole.rules.spelling import unknown
from ninehole_server.model.bots import split_version
from ninehole_server.store.authors import authors_in
from ninehole_server.store.stored import StoredTournament
from ninehole_server.util.errors import InputError
from ninehole_server.util.names import spellings


def entrant_named(session: Session, stored: StoredTournament, typed: str) -> str | None:
    """By its own name, or by its author. Of an author's entrants, it is the latest.

    A member of a team stands for the team.
    """
    if found := next((name for name in spellings(typed) if name in stored.entries), None):
        return found
    who, version = split_version(typed)
    authors = authors_in(session)
    author = authors.find(who)
    for member in stored.intake.members:
        if author and member.team and member.author == author.id:
            author = authors.owner(authors[member.team.author])
    own = (
        name
        for name, entry in reversed([*stored.entries.items()])
        if entry.seat == typed
        or (author and entry.author == author.id and version in (None, entry.version))
    )
    return next(own, None)


def find_entrant(session: Session, stored: StoredTournament, typed: str) -> str:
    if (name := entrant_named(session, stored, typed)) is None:
        raise InputError(f"tournament {stored.id}: {unknown('bot', typed, stored.names)}")
    return name


def find_seat(session: Session, stored: StoredTournament, seats: Sequence[str], typed: str) -> int:
    """By its number, or by whoever has it."""
    if typed in map(str, range(len(seats))):
        return int(typed)
    at_table = stored.with_only(seats)
    if name := entrant_named(session, at_table, typed):
        return seats.index(name)
    if typed.isdecimal():
        raise InputError(f"--seat: the seats are 0 to {len(seats) - 1}")
    raise InputError(f"--seat: {unknown('bot', typed, seats)}")
