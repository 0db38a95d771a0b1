"""Reading the store."""

import contextlib
from dataclasses import replace
from pathlib import Path

from sqlmodel import Session, col

from ninehole.rules.spelling import unknown
from ninehole_server.model.bots import split_version
from ninehole_server.model.kinds import DuelTerms
from ninehole_server.model.matches import MatchRecord
from ninehole_server.model.people import HOST, Audience
from ninehole_server.replay.replay import Replay
from ninehole_server.store import locks, search
from ninehole_server.store.arenas import account_of, arena_in
from ninehole_server.store.authors import authors_in, seen_by
from ninehole_server.store.database import NoDatabase, reading
from ninehole_server.store.logs import BotLog, log_of
from ninehole_server.store.match_ids import find_match
from ninehole_server.store.names import entrant_named, find_entrant, find_seat
from ninehole_server.store.output import output_in
from ninehole_server.store.reports import Report, report_on
from ninehole_server.store.stored import StoredTournament
from ninehole_server.store.tables import Tournament
from ninehole_server.store.tournaments import (
    all_tournaments,
    confirmation_of,
    find_tournament,
    latest_tournaments,
    latest_with,
)
from ninehole_server.util.errors import InputError
from ninehole_server.views.audiences import leaders_only
from ninehole_server.views.ladders import LadderView, arena_ladder, tournament_ladders

ARENA = "arena"
"""As a tournament's id, it means the whole arena."""


def tournaments(db: Path) -> list[StoredTournament]:
    with reading(db) as session:
        return [each for each in all_tournaments(session) if not each.abandoned]


def unfinished(db: Path) -> list[StoredTournament]:
    return [each for each in tournaments(db) if each.resumable and not each.finished]


def to_resume(db: Path, tournament: str | None) -> StoredTournament:
    """If only practice is stored, the default is the latest duel that is unfinished."""
    with reading(db) as session:
        found = find_tournament(session, tournament, or_practice=True)
    if tournament is None and found.practice:
        found = next(reversed(unfinished(db)), found)
    if isinstance(found.kind, DuelTerms) and found.kind.confirms:
        return to_resume(db, str(found.kind.confirms))
    if not found.resumable:
        raise InputError(f"tournament {found.id} is practice that is not resumed: play it again")
    return found


def confirmation(db: Path, tuning: int) -> StoredTournament | None:
    with reading(db) as session:
        return confirmation_of(session, tuning)


def refuse_a_tuning(db: Path, stored: StoredTournament) -> None:
    """For a report that would take all its candidates for one bot."""
    if stored.format == "tuning":
        duel = confirmation(db, stored.id)
        instead = f" Its result played in the duel that is --tournament {duel.id}" if duel else ""
        raise InputError(
            f"tournament {stored.id} is a tuning, so its params keep changing.{instead}"
        )


def report(
    db: Path,
    tournament: int | str | None,
    or_practice: bool = False,
    audience: Audience = HOST,
) -> Report:
    with reading(db) as session, seen_by(session, audience):
        wanted = None if tournament is None else str(tournament)
        stored = find_tournament(session, wanted, or_practice)
        return report_on(session, leaders_only(session, stored))


def means_the_arena(session: Session, tournament: str | None) -> bool:
    """If no tournament is named, and an arena has played last, a report is about all of that."""
    if tournament is not None:
        return tournament.lower() == ARENA
    if arena_in(session) is None:
        return False
    latest = latest_tournaments(session, 1, col(Tournament.practice).is_(False))
    return not latest or latest[0].in_arena


def standings(db: Path, tournament: str | None, audience: Audience) -> Report | LadderView:
    with reading(db) as session, seen_by(session, audience):
        if means_the_arena(session, tournament):
            return arena_ladder(session, locks.is_held(db, locks.ARENA)).showing(top=audience.top)
    return report(db, tournament, audience=audience)


def ladders(
    db: Path,
    bot: str | None,
    all_versions: bool,
    audience: Audience = HOST,
    with_past: bool = False,
) -> tuple[str | None, list[LadderView]]:
    """The name of `bot`, and each ladder with the rows that were asked for. An arena's is first."""
    with reading(db) as session:
        author = None if bot is None else authors_in(session).require(bot).id
        with seen_by(session, audience):
            bot = bot and authors_in(session).name_of(author)
            found = tournament_ladders(session, with_past)
            if arena_in(session):
                running, account = locks.is_held(db, locks.ARENA), account_of(session, author)
                found.insert(0, arena_ladder(session, running, also=account))
    shown = (ladder.showing(bot, all_versions, audience.top) for ladder in found)
    return bot, [ladder for ladder in shown if ladder.rows or ladder.arena]


def logs(
    db: Path, tournament: str | None, bot: str | None, match: str | None = None
) -> tuple[StoredTournament, list[BotLog]]:
    with reading(db) as session:
        if match is None:
            stored, bot = _find_entrant(session, tournament, bot, or_left_out=True)
            left_out = (each.name for each in stored.intake.left_out)
            record, names = None, list(dict.fromkeys([*left_out, *stored.names]))
        else:
            stored, record = find_match(session, match, tournament)
            names = list(record.key.seats)
            if bot and not (bot := entrant_named(session, stored.with_only(names), typed := bot)):
                raise InputError(f"match {record.key.match_id}: {unknown('bot', typed, names)}")
        return stored, [log_of(session, stored, name, record) for name in ([bot] if bot else names)]


def matches(
    db: Path, tournament: str | None, wanted: search.MatchFilter, limit: int
) -> tuple[StoredTournament, list[search.FoundMatch], int]:
    """The tournament, up to `limit` of the wanted matches, and how many of those there are."""
    with reading(db) as session:
        stored, bot = _find_entrant(session, tournament, wanted.bot)
        return stored, *search.find_matches(session, stored, replace(wanted, bot=bot), limit)


def notable_matches(
    db: Path, tournament: str | None
) -> tuple[StoredTournament | None, list[search.Notable]]:
    """It is no error if nothing is stored."""
    with contextlib.suppress(NoDatabase), reading(db) as session:
        if tournament is not None or latest_tournaments(session, 1):
            stored = find_tournament(session, tournament, or_practice=True)
            return stored, search.notable_matches(session, report_on(session, stored))
    return None, []


def replay(
    db: Path, match: str | None, tournament: str | None
) -> tuple[StoredTournament, MatchRecord, Replay]:
    """The record has what its bots printed."""
    with reading(db) as session:
        stored, record = find_match(session, match, tournament)
        record = replace(record, output=output_in(session, stored, record.key))
        return stored, record, Replay.of(record, stored.rules)


def seat_in(db: Path, stored: StoredTournament, record: MatchRecord, typed: str) -> int:
    with reading(db) as session:
        return find_seat(session, stored, record.key.seats, typed)


def _find_entrant(
    session: Session, tournament: str | None, bot: str | None, or_left_out: bool = False
) -> tuple[StoredTournament, str | None]:
    """Unless a tournament is named, a bot that is not in the usual one is sought in the rest."""
    stored = find_tournament(session, tournament, or_practice=True)
    if bot is None:
        return stored, None
    if name := entrant_named(session, stored, bot):
        return stored, name
    author = authors_in(session).find(split_version(bot)[0])
    for left_out in (
        each for each in stored.intake.left_out if author and each.name == author.name
    ):
        if or_left_out:
            return stored, left_out.name
        raise InputError(f"{bot} was left out of tournament {stored.id}: {left_out.cause}")
    if tournament is None and author:
        stored = latest_with(session, author.id) or stored
    return stored, find_entrant(session, stored, bot)
