"""The standings of a stored tournament."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from sqlmodel import Session

from ninehole_server.formats import format_of
from ninehole_server.ratings.order import Order, checkpoints, weigh_order
from ninehole_server.ratings.standings import FormatScore, Standing
from ninehole_server.store.matches import count_decisions, results_of
from ninehole_server.store.scoreboards import scoreboard_of
from ninehole_server.store.tournaments import StoredTournament


@dataclass(frozen=True)
class Report:
    tournament: StoredTournament
    decisions: int
    standings: list[Standing]
    order: Order | None
    """What is still unsettled, if it plays until the order is known."""


def report_on(session: Session, tournament: StoredTournament) -> Report:
    board, terms, order = scoreboard_of(session, tournament), tournament.terms, None
    if terms.auto:
        looks = len(checkpoints(tournament.rounds))
        order = weigh_order(board.fit(), terms.confidence, terms.elo_margin, looks)
    standings = board.standings(_merits(session, tournament))
    return Report(tournament, count_decisions(session, tournament), standings, order)


def _merits(session: Session, tournament: StoredTournament) -> Mapping[str, FormatScore] | None:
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
