"""The standings of a stored tournament."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sqlmodel import Session

from ninehole_server.formats import format_of
from ninehole_server.formats.base import Format
from ninehole_server.model.stages import Stage
from ninehole_server.ratings.order import Order, check_order, checkpoints
from ninehole_server.ratings.standings import FormatScore, Scoreboard, Standing
from ninehole_server.store.errors import Damage
from ninehole_server.store.matches import count_decisions, results_of
from ninehole_server.store.scoreboards import scoreboard_of
from ninehole_server.store.stored import StoredTournament


@dataclass(frozen=True)
class Report:
    tournament: StoredTournament
    decisions: int
    board: Scoreboard
    scores: Mapping[str, FormatScore] | None
    order: Order | None
    """What is still unsettled, if it plays until the order is known."""
    duel: dict[str, Any] | None
    stages: list[Stage]

    @cached_property
    def standings(self) -> list[Standing]:
        """Fitted when first read, so that a single match is shown without loading numpy."""
        rows = self.board.standings(self.scores)
        return [row for row in rows if row.name not in self.tournament.hidden]

    @property
    def graded(self) -> list[Standing]:
        """The standings, in which a person has only their latest version."""
        entries, people = self.tournament.entries, {m.bot for m in self.tournament.intake.members}
        latest = {entry.bot: name for name, entry in entries.items()}
        # A bot that was carried over may have given way to a team's, and so be nobody's now.
        bots = [entry.bot for entry in entries.values()]
        nobodys = {
            name
            for name, entry in entries.items()
            if entry.replaced_by is not None and bots[entry.replaced_by] != entry.bot
        }
        return [
            row
            for row in self.standings
            if (bot := entries[row.name].bot) not in people or latest[bot] == row.name
            if row.name not in nobodys
        ]


def report_on(session: Session, tournament: StoredTournament) -> Report:
    board, terms, order = scoreboard_of(session, tournament), tournament.terms, None
    if terms.auto:
        checks = len(checkpoints(tournament.rounds))
        order = check_order(board.fit(), terms.confidence, terms.elo_margin, checks)
    format, voided = _format_after_play(session, tournament), tournament.voided
    scores, stages = format.scores(voided), format.stages(voided)
    decisions, duel = count_decisions(session, tournament), outcome_of(session, tournament)
    return Report(tournament, decisions, board, scores, order, duel, stages)


def outcome_of(session: Session, tournament: StoredTournament) -> dict[str, Any] | None:
    """What `duel --json` prints. Other formats have none."""
    if tournament.format != "duel":
        return None
    withdrawn = list(tournament.withdrawn)
    return tournament.outcome or format_of(tournament).outcome(tournament.id, False, withdrawn)


def _format_after_play(session: Session, stored: StoredTournament) -> Format:
    """If the format ranks the bots, it is given the results again, step by step."""
    format, withdrawals = format_of(stored), stored.withdrawals
    if format.scores() is None:
        return format
    results = defaultdict(list)
    for result in results_of(session, stored):
        results[result.stage, result.round, frozenset(result.bots)].append(result)
    step_is_whole = True
    while step_is_whole and (deals := format.next_step(withdrawals)) is not None:
        excused = {name for name, gone in withdrawals.items() if gone.step <= format.step}
        for stage, round, table, _ in deals:
            played = results[stage, round, frozenset(table)]
            if len(played) < len(table) and excused.isdisjoint(table):
                if stored.finished:
                    raise Damage(
                        f"tournament {stored.id} is finished, but a match of "
                        f"{' and '.join(table)} is missing from stage {stage}, round {round}"
                    )
                step_is_whole = False
            for result in played:
                format.add(result)
    return format
