"""What is worked out from stored matches."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sqlmodel import Session, col, select

from ninehole.rules.options import Rules
from ninehole_server.formats import format_of
from ninehole_server.ratings.ladder import Ladder, Version
from ninehole_server.ratings.order import Order, checkpoints, weigh_order
from ninehole_server.ratings.standings import Merit, Standing
from ninehole_server.records import Fault, MatchRecord, Mishap
from ninehole_server.store import tables
from ninehole_server.store.matches import count_decisions, faulty_records, results_of
from ninehole_server.store.scoreboards import scoreboard_of
from ninehole_server.store.tournaments import StoredTournament, all_tournaments, output_of


@dataclass(frozen=True)
class Report:
    tournament: StoredTournament
    decisions: int
    standings: list[Standing]
    order: Order | None
    """What is still unsettled, if it plays until the order is known."""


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


@dataclass(frozen=True)
class DuelResult:
    """From one side."""

    tournament: int
    rival: str
    result: str
    margin: float
    margin_error: float
    matches: int


@dataclass(frozen=True)
class VersionHistory:
    name: str
    number: int
    hash: str
    created_at: int
    params: dict[str, Any]
    duels: list[DuelResult]


def version_histories(session: Session) -> list[VersionHistory]:
    rows = session.exec(
        select(tables.Version).order_by(tables.Version.name, col(tables.Version.number))
    )
    histories = {
        Version(v.name, v.number): VersionHistory(
            v.name, v.number, v.hash, v.created_at, v.params, []
        )
        for v in rows
    }
    for tournament in all_tournaments(session):
        if outcome := tournament.outcome:
            first, second, *_ = (Version(e.bot, e.version) for e in tournament.entries.values())
            for own, rival, sign in [(first, second, 1), (second, first, -1)][
                : 1 + (first != second)
            ]:
                results = dict(zip(("first", "second")[::sign], ("better", "worse"), strict=True))
                result = results.get(outcome["verdict"], outcome["verdict"])
                figures = sign * outcome["margin"], outcome["margin_error"], outcome["matches"]
                histories[own].duels.append(DuelResult(tournament.id, str(rival), result, *figures))
    return list(histories.values())


def log_of(session: Session, tournament: StoredTournament, name: str) -> BotLog:
    causes: dict[tuple[str, ...], Cause] = {}
    for record in faulty_records(session, tournament, name):
        for fault in record.faults:
            if record.pairing.seats[fault.seat] == name:
                causes.setdefault(_likeness(fault.mishap), Cause(fault, record)).count += 1
    commonest_first = sorted(causes.values(), key=lambda cause: -cause.count)
    withdrawn = tournament.withdrawn.get(name)
    return BotLog(name, withdrawn, commonest_first, output_of(session, tournament, name))


def _likeness(mishap: Mishap) -> tuple[str, ...]:
    """An exception is told by its type and line, and all else by its words, less any numbers."""
    if mishap.kind == "error" and (frames := re.findall(r'File ".+", line \d+', mishap.trace)):
        return mishap.kind, mishap.detail.partition(":")[0], *frames[-2:]
    words = re.sub(r" and [\d.]+ s of time bank|; the legal actions .*", "", mishap.detail)
    return mishap.kind, words if mishap.kind == "crash" else re.sub(r"\d+", "", words)


def report_on(session: Session, tournament: StoredTournament) -> Report:
    board, terms, order = scoreboard_of(session, tournament), tournament.terms, None
    if terms.auto:
        looks = len(checkpoints(tournament.rounds))
        order = weigh_order(board.fit(), terms.confidence, terms.elo_margin, looks)
    standings = board.standings(_merits(session, tournament))
    return Report(tournament, count_decisions(session, tournament), standings, order)


def _merits(session: Session, tournament: StoredTournament) -> Mapping[str, Merit] | None:
    """Takes the format through the steps that are over, as the host did."""
    format, withdrawals = format_of(tournament), tournament.withdrawals
    if format.merits() is None:
        return None
    results = defaultdict(list)
    for result in results_of(session, tournament):
        results[result.stage, result.round, frozenset(result.bots)].append(result)
    format.out = {name for name, gone in withdrawals.items() if not gone.step}
    for step, draws in enumerate(format.steps(), start=1):
        format.out = {name for name, gone in withdrawals.items() if gone.step <= step}
        for stage, round, table, _ in draws:
            played = results[stage, round, frozenset(table)]
            if len(played) < len(table) and format.out.isdisjoint(table):
                return format.merits()
            for result in played:
                format.add(result)
    return format.merits()


def rated_games(session: Session) -> list[RatedGame]:
    """The game played last comes last."""
    games: dict[tuple[Rules, int], RatedGame] = {}
    for tournament in all_tournaments(session):
        if not tournament.rated or tournament.void:
            continue
        key = tournament.rules, tournament.seats
        games[key] = game = games.pop(key, None) or RatedGame(*key, Ladder(), {})
        game.tournaments[tournament.id] = tournament
        withdrawn = tournament.left_out.keys()
        game.ladder.add_tournament(
            tournament.id,
            {name: Version(entry.bot, entry.version) for name, entry in tournament.entries.items()},
            (r for r in results_of(session, tournament) if withdrawn.isdisjoint(r.bots)),
        )
    return [game for game in games.values() if game.ladder.history]
