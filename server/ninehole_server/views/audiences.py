"""A tournament with only its leaders named, and what an author may see beyond the public."""

from dataclasses import replace

from sqlmodel import Session

from ninehole_server.model.people import HOST, Intake
from ninehole_server.store.authors import authors_in, seen_by
from ninehole_server.store.reports import report_on
from ninehole_server.store.stored import StoredTournament
from ninehole_server.store.tournaments import find_tournament
from ninehole_server.util.errors import InputError
from ninehole_server.util.names import first_free


def leaders_only(session: Session, stored: StoredTournament) -> StoredTournament:
    """If the audience may know only the best few, the others are called by their places."""
    if (top := authors_in(session).audience.top) is None:
        return stored
    if stored.practice:
        raise InputError(f"--top is for a tournament, and {stored.id} is practice")
    rows = report_on(session, stored).standings
    listed = {row.name for row in rows if row.rank <= top and not row.withdrawn}
    in_order = enumerate([*(row.name for row in rows), *stored.replaced], start=1)
    places = {name: first_free(f"No. {n}", " ({})", listed.__contains__) for n, name in in_order}
    labels = [name if name in listed else places[name] for name in stored.names]
    bots = {stored.entries[name].bot for name in listed}
    intake = Intake(tuple(member for member in stored.intake.members if member.bot in bots))
    return replace(stored.relabelled(labels), hidden=frozenset(labels) - listed, intake=intake)


def with_errors(session: Session, public: StoredTournament) -> StoredTournament:
    """It has the same names. Read one entrant's log from it, for that one's author only."""
    with seen_by(session, HOST):
        whole = find_tournament(session, str(public.id))
    pairs = zip(public.entries.items(), whole.entries.values(), strict=True)
    entries = {name: replace(entry, withdrawal=own.withdrawal) for (name, entry), own in pairs}
    return replace(public, entries=entries, intake=Intake(), shows_errors=True)
