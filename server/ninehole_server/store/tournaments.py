"""Stored tournaments and their entries."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, Self

from sqlalchemy.orm import defer
from sqlmodel import Session, col, func, select, update

from ninehole.rules.dealing import commitment
from ninehole.rules.options import Rules, options_of
from ninehole_server.model.bots import Entrant, is_a_real_sample
from ninehole_server.model.intake import Intake, Member
from ninehole_server.model.matches import NO_STEP, Limits, Withdrawal
from ninehole_server.model.tournaments import Extension, Plan, StopTerms, TournamentSpec
from ninehole_server.store.damage import check_rows
from ninehole_server.store.members import intake_document, read_intake, save_members
from ninehole_server.store.renaming import renamed, show_as
from ninehole_server.store.tables import Entry, Match, Seat, Tournament, Version
from ninehole_server.store.versions import launch_of, load_version, save_version
from ninehole_server.util.errors import InputError

_NOTHING_STORED = "no tournament is stored yet"


@dataclass(frozen=True)
class StoredEntry:
    number: int
    name: str
    """The name of its seat, which never changes."""
    shown_as: str
    bot: str
    version: int
    hash: str
    params: Mapping[str, Any]
    withdrawal: Withdrawal | None
    void: bool
    void_reason: str | None
    replaced_by: int | None
    launch: Mapping[str, Any]

    @property
    def is_sample(self) -> bool:
        return is_a_real_sample(self.bot, self.launch["origin"])


@dataclass(frozen=True, kw_only=True)
class StoredTournament(TournamentSpec):
    id: int
    scheduled: int
    started_at: int
    finished: bool
    lobby: dict[str, Any] | None
    sessions: int
    void: bool
    void_reason: str | None
    entries: Mapping[str, StoredEntry]
    matches: int
    intake: Intake
    hidden: frozenset[str] = frozenset()
    """The entrants that a report is not to list."""
    hides_faults: bool = False
    """A report may count faults, and not give their details, which a bot's author wrote."""

    def relabelled(self, labels: Mapping[str, str]) -> Self:
        """A copy for reports. Whatever is read for it has these names in place of the entrants'."""
        groups = (tuple(labels[name] for name in group) for group in self.intake.identical)
        entries = {labels[n]: replace(e, shown_as=labels[n]) for n, e in self.entries.items()}
        return replace(self, entries=entries, intake=replace(self.intake, identical=tuple(groups)))

    def members_of(self, bot: str) -> list[Member]:
        return [member for member in self.intake.members if member.bot == bot]

    @property
    def shown(self) -> Self:
        """With the names that its bots have now. Practice keeps those that it was played with."""
        if self.practice:
            return self
        return self.relabelled({name: entry.shown_as for name, entry in self.entries.items()})

    @property
    def replaced(self) -> dict[str, str]:
        names, entries = self.names, self.entries.items()
        return {name: names[e.replaced_by] for name, e in entries if e.replaced_by is not None}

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
    def withdrawals(self) -> dict[str, Withdrawal]:
        return {name: entry.withdrawal for name, entry in self.entries.items() if entry.withdrawal}

    @property
    def withdrawn(self) -> dict[str, str]:
        return {name: withdrawal.reason for name, withdrawal in self.withdrawals.items()}

    @property
    def voided(self) -> set[str]:
        return {name for name, entry in self.entries.items() if entry.void}

    @property
    def not_counted(self) -> dict[str, str]:
        """The bots whose matches do not count, and why."""
        reasons = self.withdrawn
        for name in self.voided:
            if reason := self.entries[name].void_reason:
                reasons[name] = f"the host voided it: {reason}"
            reasons.setdefault(name, "the host voided it")
        return reasons


def begin_session(
    session: Session,
    stored: StoredTournament | None,
    plan: Plan,
    scheduled: int,
    lobby: dict[str, Any] | None = None,
) -> StoredTournament:
    """Store a new tournament, or bring a stored one up to date with the plan."""
    save_members(session, plan.intake.members)
    values = {
        **_spec_fields(plan),
        "rules": options_of(plan.rules),
        "limits": asdict(plan.limits),
        "terms": plan.terms.as_stored(),
        "earlier": [[entrants, rounds, secret.hex()] for entrants, rounds, secret in plan.earlier],
        "source": _source_of(plan),
        "scheduled": scheduled + (_replaced_matches(session, stored, plan) if stored else 0),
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
        assert row.id
        _add_entry(session, row.id, plan, number)
    return _load(session, row)


def save_intake(session: Session, stored: StoredTournament, plan: Plan) -> None:
    save_members(session, plan.intake.members)
    update_tournament(session, stored, source=_source_of(plan))


def _source_of(plan: Plan) -> Mapping[str, Any] | None:
    if plan.practice or plan.in_arena or plan.source is None:
        return plan.source
    groups = (tuple(filter(plan.names.__contains__, group)) for group in plan.intake.identical)
    intake = replace(plan.intake, identical=tuple(group for group in groups if len(group) > 1))
    return {**plan.source, "intake": intake_document(intake)}


def _add_entry(session: Session, tournament: int, plan: Plan, number: int) -> None:
    entrant = plan.entrants[number]
    name, bot, version = entrant.name, entrant.bot, save_version(session, entrant.bot)
    ids: dict[str, Any] = {"tournament_id": tournament, "version_id": version.id}
    session.add(entry := Entry(**ids, number=number, name=name, launch=launch_of(bot)))
    shown = (
        name if version.name == bot.name else renamed(name, bot.name, version.name, version.number)
    )
    for old_name in entrant.replaces:
        old = session.get_one(Entry, (tournament, plan.names.index(old_name)))
        old_number = session.get_one(Version, old.version_id).number
        old.replaced_by, shown = number, version.name
        if old.withdrawn is None:
            old.withdrawn, old.withdrawn_at = "a later version replaced it", NO_STEP
        show_as(session, old, f"{version.name}@{old_number}", old_number)
    if shown != name or number >= plan.extensions[0].entrants:
        show_as(session, entry, shown, version.number)


def _replaced_matches(session: Session, stored: StoredTournament, plan: Plan) -> int:
    """Those that were played by entrants which have no more to play."""
    if not (numbers := [stored.entries[name].number for name in plan.replaced]):
        return 0
    played = select(func.count(col(Match.id).distinct())).join(Seat)
    chosen = Match.tournament_id == stored.id, col(Seat.entry_number).in_(numbers)
    return session.exec(played.where(*chosen)).one()


def plan_of(session: Session, tournament: StoredTournament) -> Plan:
    """The plan that it was stored from, with the same snapshots."""
    replaced = tournament.replaced
    entrants = tuple(
        Entrant(
            name,
            load_version(session, entry.bot, entry.version, entry.launch),
            replaces=tuple(old for old, new in replaced.items() if new == name),
        )
        for name, entry in tournament.entries.items()
    )
    return Plan(entrants=entrants, intake=tournament.intake, **_spec_fields(tournament))


def find_tournament(
    session: Session, wanted: str | None, or_practice: bool = False
) -> StoredTournament:
    """Find it by its id. The default is the latest that is not practice. With `or_practice`, the
    default is the latest practice if nothing else is stored."""
    newest_first = select(Tournament.id).order_by(col(Tournament.id).desc()).limit(1)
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
    names = list(names)
    named = col(Entry.name).in_(names) | col(Entry.shown_as).in_(names)
    ids = select(Entry.tournament_id).where(named)
    found = session.exec(ids.order_by(col(Entry.tournament_id).desc()).limit(1)).first()
    return None if found is None else find_tournament(session, str(found))


def all_tournaments(session: Session) -> list[StoredTournament]:
    """Oldest first. An arena's rounds are left out, as there may be very many."""
    _check(session, "IN (SELECT id FROM tournament WHERE format IS NOT 'arena')")
    chosen = select(Tournament).where(Tournament.format != "arena").order_by(col(Tournament.id))
    return [_load(session, row) for row in session.exec(chosen).all()]


def latest_tournaments(session: Session, most: int, *conditions: Any) -> list[StoredTournament]:
    """Newest first, of those that meet the SQL conditions."""
    ids = select(Tournament.id).where(*conditions).order_by(col(Tournament.id).desc()).limit(most)
    return [find_tournament(session, str(id)) for id in session.exec(ids).all()]


def update_tournament(session: Session, tournament: StoredTournament, **values: object) -> None:
    session.exec(update(Tournament).where(col(Tournament.id) == tournament.id).values(**values))


def mark_finished(session: Session, tournament: StoredTournament) -> None:
    update_tournament(session, tournament, finished_at=int(time.time()))


def update_entry(
    session: Session, tournament: StoredTournament, name: str, **values: object
) -> None:
    number = tournament.entries[name].number
    chosen = col(Entry.tournament_id) == tournament.id, col(Entry.number) == number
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
    stored = {entry.name: _entry(entry, version) for entry, version in entries}
    intake, bots = read_intake(session, row.source), {entry.bot for entry in stored.values()}
    # Somebody who seemed to be missing may since have been merged with a bot that played.
    left_out = tuple(each for each in intake.left_out if not (each.missing and each.name in bots))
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
        entries=stored,
        matches=session.exec(select(func.count()).where(Match.tournament_id == row.id)).one(),
        intake=replace(intake, left_out=left_out),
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
    state = withdrawal, row.void, row.void_reason, row.replaced_by
    return StoredEntry(row.number, row.name, row.shown_as or row.name, *bot, *state, row.launch)
