"""What is worked out from stored matches."""

import re
from dataclasses import dataclass

from sqlmodel import Session

from ninehole.rules.options import Rules
from ninehole_server.ratings.ladder import Ladder, Version
from ninehole_server.ratings.standings import Scoreboard, Standing
from ninehole_server.records import Fault, MatchRecord
from ninehole_server.store.matches import count_decisions, records_of, results_of
from ninehole_server.store.tournaments import StoredTournament, all_tournaments, output_of


@dataclass(frozen=True)
class Report:
    tournament: StoredTournament
    decisions: int
    standings: list[Standing]


@dataclass(frozen=True)
class RatedGame:
    """A rule set and table size, and its ladder."""

    rules: Rules
    seats: int
    ladder: Ladder
    tournaments: dict[int, StoredTournament]


@dataclass
class Cause:
    """Faults that are alike, and the first of them."""

    first: Fault
    record: MatchRecord
    count: int = 0


@dataclass(frozen=True)
class BotLog:
    name: str
    withdrawn: str | None
    causes: list[Cause]
    output: str


def log_of(session: Session, tournament: StoredTournament, name: str) -> BotLog:
    causes: dict[tuple[str, str], Cause] = {}
    for record in records_of(session, tournament, faults_by=name):
        for fault in record.faults:
            if record.pairing.seats[fault.seat] == name:
                alike = fault.mishap.kind, re.sub(r"\d+", "", fault.mishap.detail)
                causes.setdefault(alike, Cause(fault, record)).count += 1
    commonest_first = sorted(causes.values(), key=lambda cause: -cause.count)
    withdrawn = tournament.entries[name].withdrawn
    return BotLog(name, withdrawn, commonest_first, output_of(session, tournament, name))


def report_on(session: Session, tournament: StoredTournament) -> Report:
    board = Scoreboard(tournament.entries, tournament.rules.holes)
    for result in results_of(session, tournament):
        board.add(result)
    for name, reason in tournament.withdrawn.items():
        board.withdraw(name, reason)
    return Report(tournament, count_decisions(session, tournament), board.standings())


def rated_games(session: Session) -> list[RatedGame]:
    """The game played last comes last."""
    games: dict[tuple[Rules, int], RatedGame] = {}
    for tournament in all_tournaments(session):
        if not tournament.rated:
            continue
        key = tournament.rules, tournament.seats
        games[key] = game = games.pop(key, None) or RatedGame(*key, Ladder(), {})
        game.tournaments[tournament.id] = tournament
        withdrawn = tournament.withdrawn.keys()
        game.ladder.add_tournament(
            tournament.id,
            {name: Version(entry.bot, entry.version) for name, entry in tournament.entries.items()},
            (r for r in results_of(session, tournament) if withdrawn.isdisjoint(r.bots)),
        )
    return [game for game in games.values() if game.ladder.history]
