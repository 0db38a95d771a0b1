"""Stored tournaments and their entries."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any

from sqlalchemy.orm import defer
from sqlmodel import Session, col, func, select, update

from ninehole.rules.dealing import commitment
from ninehole.rules.options import Rules, options_of
from ninehole_server.model.bots import Entrant
from ninehole_server.model.matches import Limits, Withdrawal
from ninehole_server.model.tournaments import Extension, Plan, StopTerms, TournamentSpec
from ninehole_server.store.damage import check_rows
from ninehole_server.store.tables import Entry, Match, Tournament, Version
from ninehole_server.store.versions import launch_of, load_version, save_version
from ninehole_server.util.errors import InputError

_NOTHING_STORED = "no tournament is stored yet"


@dataclass(frozen=True)
class StoredEntry:
    number: int
    name: str
    bot: str
    version: int
    hash: str
    params: Mapping[str, Any]
    withdrawal: Withdrawal | None
    void: bool
    launch: Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class StoredTournament(TournamentSpec):
    id: int
    scheduled: int
    started_at: int
    finished: bool
    lobby: dict[str, Any] | None
    sessions: int
    void: bool
    entries: Mapping[str, StoredEntry]
    matches: int

    @property
    def names(self) -> list[str]:
        return list(self.entries)

    @property
    def commitment(self) -> str:
        return commitment(self.secret)

    @property
    def commitments(self) -> list[str]:
        """Oldest first. Matches that are added once it is over have a new secret."""
        return list(dict.fromkeys(commitment(each.secret) for each in self.extensions))

    def is_from_seed(self, secret: bytes) -> bool:
        """`seeded` is about the first secret. One that an update brings is always random."""
        return self.seeded and secret == self.extensions[0].secret

    @property
    def abandoned(self) -> bool:
        """A single match that did not reach its end. It has no result, and cannot be resumed."""
        return self.format == "match" and not (self.finished or self.matches)

    @property
    def skipped(self) -> list[str]:
        """Why each broken entry was left out."""
        return self.source["skipped"] if self.source else []

    @property
    def withdrawals(self) -> dict[str, Withdrawal]:
        return {name: entry.withdrawal for name, entry in self.entries.items() if entry.withdrawal}

    @property
    def withdrawn(self) -> dict[str, str]:
        return {name: withdrawal.reason for name, withdrawal in self.withdrawals.items()}

    @property
    def voided(self) -> set[str]:
        return {name for name, entry in self.entries.items() if entry.void}

    @property
    def left_out(self) -> dict[str, str]:
        """The bots whose matches do not count, and why."""
        void = (name for name, entry in self.entries.items() if entry.void)
        return dict.fromkeys(void, "the host voided it") | self.withdrawn


def begin_session(
    session: Session,
    stored: StoredTournament | None,
    plan: Plan,
    scheduled: int,
    lobby: dict[str, Any] | None = None,
) -> StoredTournament:
    """Store a new tournament, or bring a stored one up to date with the plan."""
    skipped = stored.skipped if stored and plan.skipped is None else plan.skipped or ()
    values = {
        **_spec_fields(plan),
        "rules": options_of(plan.rules),
        "limits": asdict(plan.limits),
        "terms": plan.terms.as_stored(),
        "earlier": [[entrants, rounds, secret.hex()] for entrants, rounds, secret in plan.earlier],
        "source": plan.source and {**plan.source, "skipped": list(skipped)},
        "scheduled": scheduled,
        "lobby": lobby,
        "finished_at": None,
        "sessions": stored.sessions + 1 if stored else 1,
    }
    if stored:
        row = session.get_one(Tournament, stored.id).sqlmodel_update(values)
    else:
        row = Tournament(**values, started_at=int(time.time()))
    session.add(row)
    session.flush()
    for number in range(len(stored.entries) if stored else 0, len(plan.entrants)):
        name, bot = plan.entrants[number].name, plan.entrants[number].bot
        version = save_version(session, bot)
        assert row.id and version.id
        ids: dict[str, Any] = {"tournament_id": row.id, "version_id": version.id}
        session.add(Entry(**ids, number=number, name=name, launch=launch_of(bot)))
    return _load(session, row)


def plan_of(session: Session, tournament: StoredTournament) -> Plan:
    """The plan that it was stored from, with the same snapshots."""
    entrants = tuple(
        Entrant(name, load_version(session, entry.bot, entry.version, entry.launch))
        for name, entry in tournament.entries.items()
    )
    return Plan(entrants=entrants, **_spec_fields(tournament))


def find_tournament(
    session: Session, wanted: str | None, or_practice: bool = False
) -> StoredTournament:
    """Find it by its id. The default is the latest that is not practice. With `or_practice`, the
    default is the latest practice if nothing else is stored."""
    newest_first = select(Tournament.id).order_by(col(Tournament.id).desc())
    newest = session.exec(newest_first).first()
    if newest is None:
        raise InputError(_NOTHING_STORED)
    if wanted is None:
        found = session.exec(newest_first.where(col(Tournament.practice).is_not(True))).first()
        found = found or (newest if or_practice else None)
        problem = "" if found else _why_no_default(session)
    else:
        is_id = wanted.isascii() and wanted.isdigit() and len(wanted) < 18
        named = newest_first.where(Tournament.id == int(wanted)) if is_id else None
        found = None if named is None else session.exec(named).first()
        problem = f'there is no tournament "{wanted}": the ids run from 1 to {newest}'
    if found is None:
        raise InputError(problem)
    _check(session, "= :id", id=found)
    return _load(session, session.get_one(Tournament, found))


def _why_no_default(session: Session) -> str:
    if kept := [each for each in all_tournaments(session) if not each.abandoned]:
        return f"only practice is stored: name it, as in --tournament {kept[-1].id}"
    return _NOTHING_STORED


def latest_with(session: Session, names: Iterable[str]) -> StoredTournament | None:
    """The latest that has an entrant of one of these names, practice included."""
    ids = select(Entry.tournament_id).where(col(Entry.name).in_(list(names)))
    found = session.exec(ids.order_by(col(Entry.tournament_id).desc())).first()
    return None if found is None else find_tournament(session, str(found))


def all_tournaments(session: Session) -> list[StoredTournament]:
    """Oldest first."""
    _check(session, "NOT NULL")
    rows = session.exec(select(Tournament).order_by(col(Tournament.id))).all()
    return [_load(session, row) for row in rows]


def update_tournament(session: Session, tournament: StoredTournament, **values: object) -> None:
    session.exec(update(Tournament).where(col(Tournament.id) == tournament.id).values(**values))


def mark_finished(session: Session, tournament: StoredTournament) -> None:
    update_tournament(session, tournament, finished_at=int(time.time()))


def update_entry(
    session: Session, tournament: StoredTournament, name: str, **values: object
) -> None:
    chosen = col(Entry.tournament_id) == tournament.id, col(Entry.name) == name
    session.exec(update(Entry).where(*chosen).values(**values))


def output_of(session: Session, tournament: StoredTournament, name: str) -> str:
    return session.get_one(Entry, (tournament.id, tournament.entries[name].number)).output


def _spec_fields(tournament: TournamentSpec) -> dict[str, Any]:
    return {field.name: getattr(tournament, field.name) for field in fields(TournamentSpec)}


def _check(session: Session, ids: str, **parameters: Any) -> None:
    """Check the tournaments whose ids pass this SQL test, with their entries and versions."""
    entries = f"tournament_id {ids}"
    check_rows(session, "tournament", f"id {ids}", **parameters)
    check_rows(session, "entry", entries, **parameters)
    versions = f"id IN (SELECT version_id FROM entry WHERE {entries})"
    check_rows(session, "version", versions, **parameters)


def _load(session: Session, row: Tournament) -> StoredTournament:
    assert row.id
    entries = session.exec(
        select(Entry, Version)
        .options(defer(Entry.output))  # type: ignore[arg-type]
        .join(Version, col(Version.id) == Entry.version_id)
        .where(Entry.tournament_id == row.id)
        .order_by(col(Entry.number))
    )
    earlier = (Extension(n, rounds, bytes.fromhex(secret)) for n, rounds, secret in row.earlier)
    converted = {"scheduled", "rules", "limits", "terms", "earlier", "finished_at"}
    return StoredTournament(
        **row.model_dump(exclude=converted),
        scheduled=row.scheduled + _tiebreak_matches(session, row),
        rules=Rules(**row.rules),
        limits=Limits(**row.limits),
        terms=StopTerms(**row.terms),
        earlier=tuple(earlier),
        finished=row.finished_at is not None,
        entries={entry.name: _entry(entry, version) for entry, version in entries},
        matches=session.exec(select(func.count()).where(Match.tournament_id == row.id)).one(),
    )


def _tiebreak_matches(session: Session, row: Tournament) -> int:
    """The matches of the tie-break deals that have been begun. `row.scheduled` leaves them out."""
    if row.format != "knockout":
        return 0
    beyond = Match.tournament_id == row.id, Match.round >= row.rounds
    deals = select(Match.stage, Match.round, Match.bots).where(*beyond).distinct()
    return len(session.exec(deals).all()) * row.seats


def _entry(row: Entry, version: Version) -> StoredEntry:
    withdrawal = Withdrawal(row.withdrawn, row.withdrawn_at) if row.withdrawn else None
    bot = version.name, version.number, version.hash, version.params
    return StoredEntry(row.number, row.name, *bot, withdrawal, row.void, row.launch)
