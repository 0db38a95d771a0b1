"""Stored tournaments and their entries."""

import re
import time
from collections.abc import Collection, Container, Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, Self

from sqlalchemy.orm import defer
from sqlmodel import Session, col, func, select, update

from ninehole.rules.dealing import commitment
from ninehole.rules.options import options_of
from ninehole_server.model.bots import Entrant, is_a_real_sample, split_version
from ninehole_server.model.kinds import DuelTerms, Kind, RoundTerms, RunTerms, TuningTerms
from ninehole_server.model.matches import NO_STEP, Limits, Withdrawal
from ninehole_server.model.people import Intake, Member
from ninehole_server.model.tournaments import (
    ANONYMOUS_SEAT,
    Extension,
    Plan,
    StopTerms,
    TournamentSpec,
)
from ninehole_server.store import documents
from ninehole_server.store.authors import Authors, authors_in
from ninehole_server.store.damage import check_rows
from ninehole_server.store.documents import Launch, parse
from ninehole_server.store.errors import Damage
from ninehole_server.store.intakes import read_intake, save_intake
from ninehole_server.store.tables import Entry, Match, Seat, Tournament, Version
from ninehole_server.store.versions import launch_of, load_version, save_version
from ninehole_server.util.errors import InputError
from ninehole_server.util.names import first_free

_NOTHING_STORED = "no tournament is stored yet"
_PUBLIC_COLUMNS = {
    *("id", "name", "format", "seats", "rounds", "secret", "seeded", "rated", "practice"),
    *("started_at", "sessions", "void"),
}
_REPLACED = "a later version replaced it"
_ENDING = re.compile(r"(@\d+)?(:.*|-\d+| \(.*\))?")


@dataclass(frozen=True, kw_only=True)
class StoredEntry:
    number: int
    seat: str
    """The name that its deals derive from. It is "" if the audience may not learn that."""
    author: int
    bot: str
    """Its author's name."""
    version_id: int
    version: int
    hash: str
    is_sample: bool
    is_remote: bool
    deleted: bool
    confined: bool
    withdrawal: Withdrawal | None
    void: bool
    replaced_by: int | None
    # The public have none of these.
    void_reason: str | None = None
    params: Mapping[str, Any] = field(default_factory=dict)
    launch: Launch | None = None

    @property
    def is_verifiable(self) -> bool:
        return bool(self.seat) and not (self.deleted and self.seat.startswith("erased-"))


@dataclass(frozen=True, kw_only=True)
class StoredTournament(TournamentSpec):
    """As the audience of its session may see it. Its entrants have the names that they have now."""

    id: int
    scheduled: int
    started_at: int
    finished: bool
    sessions: int
    void: bool
    entries: Mapping[str, StoredEntry]
    matches: int
    intake: Intake
    hidden: frozenset[str] = frozenset()
    """The entrants that a report is not to list."""
    # The public have none of these.
    void_reason: str | None = None
    lobby: dict[str, Any] | None = None
    shows_errors: bool = False
    """Whether what is read for it has the text of faults, and what its bots printed."""

    def relabelled(self, names: Iterable[str]) -> Self:
        """Whatever is read for the copy has these names, in order, in place of the entrants'."""
        labels = dict(zip(self.names, names, strict=False))
        groups = tuple(tuple(labels[name] for name in group) for group in self.intake.identical)
        lobby = self.lobby and self.lobby | {
            "seats": {labels[name]: token for name, token in self.lobby["seats"].items()}
        }
        entries = {labels[name]: entry for name, entry in self.entries.items()}
        intake = replace(self.intake, identical=groups)
        return replace(self, entries=entries, intake=intake, lobby=lobby)

    def with_only(self, names: Collection[str]) -> Self:
        return replace(self, entries={n: e for n, e in self.entries.items() if n in names})

    def members_of(self, bot: str) -> list[Member]:
        return [member for member in self.intake.members if member.bot == bot]

    @property
    def seat_names(self) -> dict[str, str]:
        return {name: entry.seat or name for name, entry in self.entries.items()}

    @property
    def exported_names(self) -> dict[str, str]:
        """By entrant. A match keeps the names that it was played under, unless they say nothing."""
        seats = {n: s for n, s in self.seat_names.items() if not ANONYMOUS_SEAT.fullmatch(s)}
        taken = set(seats.values())
        for name in self.entries.keys() - seats.keys():
            seats[name] = first_free(name, " ({})", taken.__contains__)
        return seats

    @property
    def is_verifiable(self) -> bool:
        """Whether the audience has all the names that its deals derive from."""
        return all(entry.is_verifiable for entry in self.entries.values())

    @property
    def deleted(self) -> set[str]:
        return {name for name, entry in self.entries.items() if entry.deleted}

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
    def void_reasons(self) -> dict[str, str]:
        return {
            name: ": ".join(filter(None, ["the host voided it", entry.void_reason]))
            for name, entry in self.entries.items()
            if entry.void
        }

    @property
    def not_counted(self) -> dict[str, str]:
        """The bots whose matches do not count, and why."""
        return self.withdrawn | self.void_reasons


def begin_session(
    session: Session,
    stored: StoredTournament | None,
    plan: Plan,
    scheduled: int,
    lobby: dict[str, Any] | None = None,
) -> StoredTournament:
    """Store a new tournament, or bring a stored one up to date. It has the plan's names."""
    seats = plan.seat_names
    values = {
        **_spec_fields(plan),
        "rules": options_of(plan.rules),
        "limits": asdict(plan.limits),
        "terms": asdict(plan.terms),
        "earlier": [[entrants, rounds, secret.hex()] for entrants, rounds, secret in plan.earlier],
        "kind": _kind_of(plan),
        "scheduled": scheduled + (_replaced_matches(session, stored, plan) if stored else 0),
        "lobby": lobby and lobby | {"seats": {seats[n]: t for n, t in lobby["seats"].items()}},
        "finished_at": None,
        "sessions": stored.sessions + 1 if stored else 1,
    }
    if stored:
        row = session.get_one(Tournament, stored.id).sqlmodel_update(values)
    else:
        row = Tournament(**values, started_at=int(time.time()))
    session.add(row)
    session.flush()
    assert row.id
    save_intake(session, row.id, plan.intake)
    for number, entrant in enumerate(plan.entrants):
        sandboxed = plan.limits.sandboxes(entrant.bot)
        if not stored or number >= len(stored.entries):
            _add_entry(session, row.id, plan, number, save_version(session, entrant.bot, sandboxed))
        elif sandboxed and not (entry := stored.entries[entrant.name]).is_sample:
            session.get_one(Version, entry.version_id).confined = True
    session.flush()
    return _load(session, row).relabelled(plan.names)


def update_intake(session: Session, stored: StoredTournament, plan: Plan) -> None:
    save_intake(session, stored.id, plan.intake)
    update_tournament(session, stored, kind=_kind_of(plan))


def _kind_of(plan: Plan) -> dict[str, Any] | None:
    kind, numbers = plan.kind, {name: number for number, name in enumerate(plan.names)}
    if isinstance(kind, RunTerms):
        groups = (tuple(numbers[n] for n in g if n in numbers) for g in plan.intake.identical)
        kind = replace(kind, identical=tuple(group for group in groups if len(group) > 1))
    return asdict(kind) if kind else None


def _add_entry(
    session: Session, tournament: int, plan: Plan, number: int, version: Version
) -> None:
    entrant, authors = plan.entrants[number], authors_in(session)
    name, bot = entrant.name, entrant.bot
    found = _ENDING.fullmatch(name, len(bot.name)) if name.startswith(bot.name) else None
    ending = re.sub(r"^@\d+", "@", found[0]) if found else None
    if entrant.replaces or (ending is None and authors.name_of(version.author_id) != bot.name):
        ending = ""
    ids: dict[str, Any] = {"tournament_id": tournament, "number": number, "version_id": version.id}
    session.add(Entry(**ids, name=plan.seat_names[name], ending=ending, launch=launch_of(bot)))
    for old_name in entrant.replaces:
        old = session.get_one(Entry, (tournament, plan.names.index(old_name)))
        old.replaced_by, old.ending = number, "@"
        if old.withdrawn is None:
            old.withdrawn, old.withdrawn_at = _REPLACED, NO_STEP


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
            load_version(session, entry.version_id, entry.launch),
            replaces=tuple(old for old, new in replaced.items() if new == name),
            seat=entry.seat,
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


def latest_with(session: Session, author: int | None) -> StoredTournament | None:
    """The latest that has an entrant of this author, practice included."""
    ids = select(Entry.tournament_id).join(Version).where(Version.author_id == author)
    found = session.exec(ids.order_by(col(Entry.tournament_id).desc()).limit(1)).first()
    return None if found is None else find_tournament(session, str(found))


def confirmation_of(session: Session, tuning: int) -> StoredTournament | None:
    """The duel that ends a tuning, if it has begun."""
    confirms = func.json_extract(Tournament.kind, "$.confirms") == tuning
    return next(iter(latest_tournaments(session, 1, Tournament.format == "duel", confirms)), None)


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
    if not tournament.shows_errors:
        return ""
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
    """It is built from what anyone may see. The rest is added only for those who may see that."""
    assert row.id
    authors, place = authors_in(session), f"table tournament, id {row.id}: "
    kind_type, outcome_type = documents.KINDS.get(row.format, documents.USUAL_KIND)
    kind: Kind = parse(kind_type, row.kind, place + "kind")
    lobby: dict[str, Any] | None = parse(documents.Lobby | None, row.lobby, place + "lobby")
    extensions = parse(documents.Extensions, row.earlier, place + "earlier")
    entries = _entries(session, row.id, lobby["seats"] if lobby else ())
    stored = StoredTournament(
        **row.model_dump(include=_PUBLIC_COLUMNS),
        scheduled=row.scheduled + _tiebreak_matches(session, row),
        rules=parse(documents.StoredRules, row.rules, place + "rules"),
        limits=parse(Limits, row.limits, place + "limits"),
        terms=parse(StopTerms, row.terms, place + "terms"),
        earlier=tuple(Extension(n, rounds, bytes.fromhex(hex)) for n, rounds, hex in extensions),
        kind=kind if isinstance(kind, RoundTerms | DuelTerms) else None,
        outcome=parse(outcome_type, row.outcome, place + "outcome"),
        finished=row.finished_at is not None,
        entries=entries,
        matches=session.exec(select(func.count()).where(Match.tournament_id == row.id)).one(),
        intake=read_intake(session, row.id, {entry.bot for entry in entries.values()}),
    )
    if isinstance(kind, TuningTerms):
        _check_candidates(kind, stored.outcome, place)
        stored = replace(stored, kind=replace(kind, typed=None))
    if isinstance(kind, DuelTerms) and (duel := stored.outcome):
        bots = [bot | {"name": name} for bot, name in zip(duel["bots"], entries, strict=False)]
        stored = replace(stored, outcome=duel | {"bots": bots, "withdrawn": [*stored.withdrawn]})
    if _shows_reasons(authors):
        stored = replace(stored, void_reason=row.void_reason)
    if authors.audience.public:
        return stored
    names, by_seat = stored.names, {entry.seat: name for name, entry in entries.items()}
    groups = kind.identical if isinstance(kind, RunTerms) else ()
    identical = tuple(tuple(names[n] for n in group if n < len(names)) for group in groups)
    if lobby:
        lobby["seats"] = {by_seat[s]: token for s, token in lobby["seats"].items() if s in by_seat}
    intake = replace(stored.intake, identical=identical)
    return replace(stored, kind=kind, intake=intake, lobby=lobby, shows_errors=True)


def _shows_reasons(authors: Authors) -> bool:
    """The host's reason for voiding someone may well name a person."""
    return not (authors.audience.display_names and authors.has_people)


def _check_candidates(terms: TuningTerms, outcome: dict[str, Any] | None, place: str) -> None:
    size = sum(values.coordinates for values in terms.space.values())
    for each in outcome["generations"] if outcome else ():
        if list(map(len, [each["best"], *each["candidates"]])) != [size] * (1 + terms.candidates):
            raise Damage(f"{place}the candidates in its outcome do not fit its params")


def _tiebreak_matches(session: Session, row: Tournament) -> int:
    """The matches of the tie-break deals that have been begun. `row.scheduled` leaves them out."""
    if row.format != "knockout":
        return 0
    beyond = Match.tournament_id == row.id, Match.round >= row.rounds
    deals = select(Match.stage, Match.round, Match.bots).where(*beyond).distinct()
    return len(session.exec(deals).all()) * row.seats


def _entries(session: Session, tournament: int, remote: Container[str]) -> dict[str, StoredEntry]:
    """If two would have one name, the later version gets its number too."""
    authors, labelled = authors_in(session), dict[str, StoredEntry]()
    rows = session.exec(
        select(Entry, Version)
        .options(defer(Entry.output))  # type: ignore[arg-type]
        .join(Version, col(Version.id) == Entry.version_id)
        .where(Entry.tournament_id == tournament)
        .order_by(col(Version.number), col(Entry.number))
    )
    for row, version in rows:
        entry = _entry(authors, row, version, row.name in remote)
        with_version = f"{entry.bot}@{entry.version}"
        if row.ending is None:
            label = entry.seat if _names_nobody(authors, version) else entry.bot
        else:
            label = (
                with_version + row.ending[1:] if row.ending[:1] == "@" else entry.bot + row.ending
            )
        if label in labelled:
            label = first_free(with_version, "-{}", labelled.__contains__)
        labelled[label] = entry
    return dict(sorted(labelled.items(), key=lambda item: item[1].number))


def _names_nobody(authors: Authors, version: Version) -> bool:
    return not (authors.is_person(version.author_id) or authors.audience.numbered_bots)


def _entry(authors: Authors, row: Entry, version: Version, is_remote: bool) -> StoredEntry:
    assert version.id
    place = f"table entry, tournament_id {row.tournament_id}, number {row.number}: launch"
    launch, bot = parse(Launch, row.launch, place), authors.name_of(version.author_id)
    is_public, reason = authors.audience.public, row.withdrawn
    if reason and is_public:
        reason = "it was withdrawn" if row.replaced_by is None else _REPLACED
    seat_is_public = (
        _names_nobody(authors, version)
        or ANONYMOUS_SEAT.fullmatch(row.name)
        or split_version(row.name)[0] == bot
    )
    entry = StoredEntry(
        number=row.number,
        seat=row.name if seat_is_public or not is_public else "",
        author=version.author_id,
        bot=bot,
        version_id=version.id,
        version=version.number,
        hash=version.hash,
        is_sample=is_a_real_sample(bot, launch["origin"]),
        is_remote=is_remote,
        deleted=authors[version.author_id].deleted,
        confined=version.confined,
        withdrawal=Withdrawal(reason, row.withdrawn_at) if reason else None,
        void=row.void,
        replaced_by=row.replaced_by,
    )
    if _shows_reasons(authors):
        entry = replace(entry, void_reason=row.void_reason)
    return entry if is_public else replace(entry, params=version.params, launch=launch)
