"""Storing a tournament and its entries, and finding it again."""

import re
import time
from dataclasses import asdict, fields, replace
from typing import Any

from sqlmodel import Session, col, func, select, update

from ninehole.rules.options import options_of
from ninehole_server.model.bots import Entrant
from ninehole_server.model.kinds import RunTerms
from ninehole_server.model.matches import NO_STEP
from ninehole_server.model.people import Intake
from ninehole_server.model.tournaments import (
    Plan,
    TournamentSpec,
)
from ninehole_server.store.authors import authors_in
from ninehole_server.store.damage import check_rows
from ninehole_server.store.intakes import save_intake
from ninehole_server.store.loading import REPLACED, load_tournament
from ninehole_server.store.stored import StoredTournament
from ninehole_server.store.tables import Entry, Match, Seat, Tournament, Version
from ninehole_server.store.versions import load_version, save_version
from ninehole_server.util.errors import InputError

_NOTHING_STORED = "no tournament is stored yet"
_ENDING = re.compile(r"(@\d+)?(:.*|-\d+| \(.*\))?")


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
    save_intake(session, row.id, _after_late_work(plan))
    for number, entrant in enumerate(plan.entrants):
        sandboxed = plan.limits.sandboxes(entrant.bot)
        if not stored or number >= len(stored.entries):
            _add_entry(session, row.id, plan, number, save_version(session, entrant.bot, sandboxed))
        elif sandboxed and not (entry := stored.entries[entrant.name]).is_sample:
            session.get_one(Version, entry.version_id).confined = True
    session.flush()
    return load_tournament(session, row).relabelled(plan.names)


def _after_late_work(plan: Plan) -> Intake:
    """Someone whose bot was carried over may since have sent one."""
    late = {entrant.bot.name for entrant in plan.entrants[plan.extensions[0].entrants :]}
    members = (replace(m, carried_from=None) if m.bot in late else m for m in plan.intake.members)
    return replace(plan.intake, members=tuple(members))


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
    session.add(Entry(**ids, name=plan.seat_names[name], ending=ending, launch=version.launch))
    for old_name in entrant.replaces:
        old = session.get_one(Entry, (tournament, plan.names.index(old_name)))
        old.replaced_by, old.ending = number, "@"
        if old.withdrawn is None:
            old.withdrawn, old.withdrawn_at = REPLACED, NO_STEP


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
        if wanted.lower() == "arena":
            problem += ". Only standings and feedback can be about the whole arena"
    if found is None:
        raise InputError(problem)
    _check(session, "= :id", id=found)
    return load_tournament(session, session.get_one(Tournament, found))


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
    return [load_tournament(session, row) for row in session.exec(chosen).all()]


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
