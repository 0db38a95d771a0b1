"""Stored tournaments and their entries."""

import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any

from sqlmodel import Session, col, func, select, update

from ninehole.rules.dealing import commitment
from ninehole.rules.options import Rules, options_of
from ninehole_server.bots import Entrant
from ninehole_server.errors import InputError
from ninehole_server.plan import Plan
from ninehole_server.records import Limits
from ninehole_server.store.tables import Entry, Match, Tournament, Version
from ninehole_server.store.versions import load_version, save_version


@dataclass(frozen=True)
class StoredEntry:
    number: int
    name: str
    bot: str
    version: int
    hash: str
    withdrawn: str | None


@dataclass(frozen=True)
class StoredTournament:
    id: int
    name: str
    practice: bool
    rated: bool
    format: str
    seats: int
    rounds: int
    scheduled: int
    rules: Rules
    limits: Limits
    secret: bytes
    seeded: bool
    started_at: int
    finished: bool
    outcome: Mapping[str, Any] | None
    entries: Mapping[str, StoredEntry]
    matches: int

    @property
    def commitment(self) -> str:
        return commitment(self.secret)

    @property
    def withdrawn(self) -> dict[str, str]:
        return {name: entry.withdrawn for name, entry in self.entries.items() if entry.withdrawn}


def create_tournament(session: Session, plan: Plan, scheduled: int) -> StoredTournament:
    row = Tournament(
        name=plan.name,
        practice=plan.practice,
        rated=plan.rated,
        format=plan.format,
        seats=plan.seats,
        rounds=plan.rounds,
        scheduled=scheduled,
        rules=options_of(plan.rules),
        limits=asdict(plan.limits),
        secret=plan.secret,
        seeded=plan.seeded,
        started_at=int(time.time()),
    )
    session.add(row)
    session.flush()
    for number, entrant in enumerate(plan.entrants):
        version = save_version(session, entrant.bot)
        assert row.id and version.id
        session.add(
            Entry(tournament_id=row.id, number=number, name=entrant.name, version_id=version.id)
        )
    return _load(session, row)


def plan_of(session: Session, tournament: StoredTournament) -> Plan:
    """The plan that it was created from, with the same snapshots."""
    entrants = tuple(
        Entrant(name, load_version(session, entry.bot, entry.version))
        for name, entry in tournament.entries.items()
    )
    shared = (field.name for field in fields(Plan) if field.name != "entrants")
    return Plan(entrants=entrants, **{name: getattr(tournament, name) for name in shared})


def find_tournament(session: Session, wanted: str | None) -> StoredTournament:
    """By its id. The default is the latest that is not practice."""
    newest_first = select(Tournament).order_by(col(Tournament.id).desc())
    newest = session.exec(newest_first).first()
    if newest is None:
        raise InputError("no tournament is stored yet")
    if wanted is None:
        row = session.exec(newest_first.where(~col(Tournament.practice))).first()
        problem = f"only practice is stored: name it, as in --tournament {newest.id}"
    else:
        is_id = wanted.isascii() and wanted.isdigit() and len(wanted) < 18
        row = session.get(Tournament, int(wanted)) if is_id else None
        problem = f'there is no tournament "{wanted}": the ids run from 1 to {newest.id}'
    if row is None:
        raise InputError(problem)
    return _load(session, row)


def all_tournaments(session: Session) -> list[StoredTournament]:
    """Oldest first."""
    rows = session.exec(select(Tournament).order_by(col(Tournament.id))).all()
    return [_load(session, row) for row in rows]


def mark_finished(session: Session, tournament: StoredTournament) -> None:
    chosen = update(Tournament).where(col(Tournament.id) == tournament.id)
    session.exec(chosen.values(finished_at=int(time.time())))


def save_outcome(session: Session, tournament: StoredTournament, outcome: dict[str, Any]) -> None:
    session.get_one(Tournament, tournament.id).outcome = outcome


def update_entry(session: Session, tournament: StoredTournament, name: str, **values: str) -> None:
    chosen = col(Entry.tournament_id) == tournament.id, col(Entry.name) == name
    session.exec(update(Entry).where(*chosen).values(**values))


def output_of(session: Session, tournament: StoredTournament, name: str) -> str:
    return session.get_one(Entry, (tournament.id, tournament.entries[name].number)).output


def _load(session: Session, row: Tournament) -> StoredTournament:
    assert row.id
    entries = session.exec(
        select(Entry.number, Entry.name, Entry.withdrawn, Version)
        .join(Version, col(Version.id) == Entry.version_id)
        .where(Entry.tournament_id == row.id)
        .order_by(col(Entry.number))
    )
    return StoredTournament(
        **row.model_dump(exclude={"rules", "limits", "finished_at"}),
        rules=Rules(**row.rules),
        limits=Limits(**row.limits),
        finished=row.finished_at is not None,
        entries={
            name: StoredEntry(number, name, version.name, version.number, version.hash, withdrawn)
            for number, name, withdrawn, version in entries
        },
        matches=session.exec(select(func.count()).where(Match.tournament_id == row.id)).one(),
    )
