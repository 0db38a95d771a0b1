"""Reading the store."""

import contextlib
from dataclasses import replace
from pathlib import Path

from sqlmodel import Session

from ninehole_server.model.intake import HOST_ONLY, Audience, Member
from ninehole_server.model.matches import MatchRecord
from ninehole_server.ratings.ladder import LadderRow
from ninehole_server.replay.replay import Replay
from ninehole_server.store import search
from ninehole_server.store.arenas import accounts_in
from ninehole_server.store.audiences import display_names, shown_to
from ninehole_server.store.database import NoDatabase, reading
from ninehole_server.store.histories import version_histories
from ninehole_server.store.ladders import RatedGame, rated_games
from ninehole_server.store.logs import BotLog, log_of
from ninehole_server.store.match_ids import find_match
from ninehole_server.store.members import names_in
from ninehole_server.store.names import (
    bot_of,
    entrant_named,
    find_bot,
    left_out_named,
    shown_name,
    spellings,
)
from ninehole_server.store.output import output_in
from ninehole_server.store.reports import Report, report_on
from ninehole_server.store.tournaments import (
    StoredTournament,
    all_tournaments,
    find_tournament,
    latest_tournaments,
    latest_with,
)
from ninehole_server.util.errors import InputError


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
    if found.confirms:
        return to_resume(db, str(found.confirms))
    if not found.resumable:
        raise InputError(f"tournament {found.id} is practice that is not resumed: play it again")
    return found


def confirmation_of(db: Path, tuning: int) -> StoredTournament | None:
    return next((each for each in tournaments(db) if each.confirms == tuning), None)


def refuse_a_tuning(db: Path, stored: StoredTournament) -> None:
    """For a report that would take all its candidates for one bot."""
    if stored.format == "tuning":
        duel = confirmation_of(db, stored.id)
        instead = f" Its result played in the duel that is --tournament {duel.id}" if duel else ""
        raise InputError(
            f"tournament {stored.id} is a tuning, so its params keep changing.{instead}"
        )


def report(
    db: Path,
    tournament: int | str | None,
    or_practice: bool = False,
    audience: Audience = HOST_ONLY,
) -> Report:
    with reading(db) as session:
        wanted = None if tournament is None else str(tournament)
        stored = find_tournament(session, wanted, or_practice)
        return report_on(session, shown_to(session, stored, audience))


def ladders(
    db: Path,
    bot: str | None,
    all_versions: bool,
    audience: Audience = HOST_ONLY,
    with_past: bool = False,
) -> tuple[str | None, list[tuple[RatedGame, list[LadderRow]]]]:
    """The stored name of `bot`, and each ladder with the rows that were asked for."""
    with reading(db) as session:
        games = rated_games(session, audience, with_past)
        if bot is not None:
            bot = find_stored_bot(session, bot)
            bot = display_names(session)[bot] if audience.display_names else bot

    def wanted(row: LadderRow) -> bool:
        return (all_versions or row.current) if bot is None else row.version.name == bot

    found = ((game, list(filter(wanted, game.rows()))) for game in games)
    return bot, [(game, rows) for game, rows in found if rows]


def find_stored_bot(session: Session, typed: str) -> str:
    """By its name, by one that it used to have, or by its member's id or display name."""
    names, bots = names_in(session), [v.name for v in version_histories(session, True)]
    accounts = (Member(a.member_id or a.name, a.name, bot=a.name) for a in accounts_in(session))
    members = [*names.members.values(), *accounts]
    bots += (member.bot for member in members)
    if typed not in bots and (found := bot_of(typed, members) or names.former.get(typed)):
        return found
    return find_bot(typed, bots)


def logs(
    db: Path, tournament: str | None, bot: str | None, match: str | None = None
) -> tuple[StoredTournament, list[BotLog]]:
    with reading(db) as session:
        if match is None:
            stored, bot = _find_entrant(session, tournament, bot, or_left_out=True)
            stored, bot = stored.shown, bot and shown_name(stored, bot)
            left_out = (each.name for each in stored.intake.left_out if each.name)
            record, names = None, list(dict.fromkeys([*left_out, *stored.names]))
        else:
            stored, record = find_match(session, match, tournament)
            names = list(record.key.seats)
            bot = bot and find_bot(
                entrant_named(stored, bot) or bot, names, f"match {record.key.match_id}: "
            )
        return stored, [log_of(session, stored, name, record) for name in ([bot] if bot else names)]


def matches(
    db: Path, tournament: str | None, wanted: search.MatchFilter, limit: int
) -> tuple[StoredTournament, list[search.FoundMatch], int]:
    """The tournament, up to `limit` of the wanted matches, and how many of those there are."""
    with reading(db) as session:
        stored, bot = _find_entrant(session, tournament, wanted.bot)
        wanted = replace(wanted, bot=bot and shown_name(stored, bot))
        return stored, *search.find_matches(session, stored.shown, wanted, limit)


def notable_matches(
    db: Path, tournament: str | None
) -> tuple[StoredTournament | None, list[search.Notable]]:
    """It is no error if nothing is stored."""
    with contextlib.suppress(NoDatabase), reading(db) as session:
        if tournament is not None or latest_tournaments(session, 1):
            stored = find_tournament(session, tournament, or_practice=True)
            return stored, search.notable_matches(session, report_on(session, stored.shown))
    return None, []


def replay(
    db: Path, match: str | None, tournament: str | None
) -> tuple[StoredTournament, MatchRecord, Replay]:
    """The record has what its bots printed."""
    with reading(db) as session:
        stored, record = find_match(session, match, tournament)
        record = replace(record, output=output_in(session, stored, record.key))
        return stored, record, Replay.of(record, stored.rules)


def _find_entrant(
    session: Session, tournament: str | None, bot: str | None, or_left_out: bool = False
) -> tuple[StoredTournament, str | None]:
    """Unless a tournament is named, a bot that is not in the usual one is sought in the rest."""
    stored = find_tournament(session, tournament, or_practice=True)
    if bot is None:
        return stored, None
    if name := entrant_named(stored, bot):
        return stored, name
    if left_out := left_out_named(stored, bot):
        if or_left_out and left_out.name:
            return stored, left_out.name
        raise InputError(f"{bot} was left out of tournament {stored.id}: {left_out.cause}")
    if tournament is None:
        stored = latest_with(session, spellings(bot)) or stored
    name = entrant_named(stored, bot)
    return stored, name or find_bot(bot, stored.shown.entries, f"tournament {stored.id}: ")
