"""Which of two bots is better, by how much, and why."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from ninehole.rules.options import Rules
from ninehole_server.model.matches import MatchRecord
from ninehole_server.ratings.fit import Estimate, Fit
from ninehole_server.ratings.luck import Array, Luck
from ninehole_server.ratings.margins import LuckWeights, Mean, Verdict
from ninehole_server.ratings.reveals import Reveals
from ninehole_server.ratings.tally import Tally

_DEALS_SHOWN = 3


@dataclass(frozen=True)
class Swing:
    """A deal on which the results differed. `hole` is where they differed most."""

    margin: float
    hole: int
    matches: tuple[str, str]
    """The ids of two matches in which the bots had each other's cards."""


class Duel:
    """Takes matches in the order of the schedule. Margins are points a hole, for the first bot.

    A bot's edge in a match is its rivals' mean score less its own. The margin is the first bot's
    edge over the second, or where they meet other rivals in turn, the difference of their edges.
    """

    def __init__(
        self, names: tuple[str, str], rules: Rules, per_deal: int, equal_within: float, fixed: bool
    ) -> None:
        self.names, self.rules, self.equal_within, self.fixed = names, rules, equal_within, fixed
        self.matches = 0
        self.margin, self.raw_margin = Mean(), Mean()
        self.swings: list[Swing] = []
        self.habits = {name: defaultdict[str, float](float) for name in names}
        self.head_to_head = per_deal == 2
        self._per_deal = per_deal
        self._edges = {name: Mean() for name in names}
        self._luck, self._weights, self._tally = Luck(rules), LuckWeights(), Tally()
        self._deal: list[tuple[MatchRecord, Array, Array]] = []

    def add(self, record: MatchRecord) -> bool:
        """Returns whether there is a verdict, and so no need to play on."""
        seats, seen = record.key.seats, Reveals(record, self.rules)
        name = next(name for name in self.names if name in seats)
        sides = np.where(np.array(seats) == name, 1, -1 / (len(seats) - 1))
        edges = np.array([hole.scores for hole in seen.holes]) @ -sides
        self._edges[name].add(float(edges.mean()))
        share = (1 if name == self.names[0] else -1) / len(seats)
        self._deal.append((record, share * edges, share * sides @ self._luck.measure(seen)))
        self._tally.add(record.key.deal_key, seats, record.places)
        self.matches += 1
        for seat, bot in enumerate(seats):
            if bot in self.names:
                _count_habits(self.habits[bot], record, seen, seat)
        if len(self._deal) < self._per_deal:
            return False
        self._close_deal()
        return not self.fixed and self.verdict != "undecided"

    @property
    def verdict(self) -> Verdict:
        return self.margin.verdict(self.equal_within, looks_often=not self.fixed)

    @property
    def interval(self) -> tuple[float, float]:
        return self.margin.interval(looks_often=not self.fixed)

    def win_rate(self, name: str) -> float:
        """A shared first place counts in part."""
        return self.habits[name]["wins"] / max(1, self.habits[name]["matches"])

    def elo_gap(self) -> Estimate | None:
        return Fit(self._tally).gap(*self.names)

    def wins_disagree(self) -> bool:
        """Whether the wins lean against the verdict on points, or clearly break its tie."""
        gap = self.elo_gap()
        if gap is None:
            return False
        if self.verdict in ("first", "second"):
            return gap.elo * self.margin.value < -1e-6
        return gap.low > 0 or gap.high < 0

    def savings(self) -> tuple[float, float] | None:
        """How many times more matches this error would need, with independent deals; and with
        mirrored ones, but their luck left in."""
        if self.margin.count < 2 or self.margin.variance < 1e-12:
            return None
        edges = [edge.variance for edge in self._edges.values()]
        independent = edges[0] if self.head_to_head else 2 * sum(edges)
        variance = self.margin.variance
        return independent / (variance * self._per_deal), self.raw_margin.variance / variance

    def _close_deal(self) -> None:
        records, edges, luck = zip(*self._deal, strict=True)
        self._deal = []
        margins = np.sum(edges, axis=0)
        self.margin.add(self._weights.correct(margins, np.sum(luck, axis=0)))
        self.raw_margin.add(raw := float(margins.mean()))
        if abs(raw) > 1e-9:
            half = len(records) // 2
            first = int(np.argmax([raw * (edges[n] + edges[n + half]).sum() for n in range(half)]))
            hole = int(np.argmax(raw * (edges[first] + edges[first + half])))
            swing = Swing(
                raw, hole, (records[first].key.match_id, records[first + half].key.match_id)
            )
            self.swings = sorted([*self.swings, swing], key=lambda s: -abs(s.margin))[:_DEALS_SHOWN]


def _count_habits(habits: dict[str, float], record: MatchRecord, seen: Reveals, seat: int) -> None:
    habits["matches"] += 1
    habits["wins"] += (record.places[seat] == 1) / record.places.count(1)
    habits["faults"] += sum(fault.seat == seat for fault in record.faults)
    habits["discards_taken"] += seen.discards_taken[seat]
    for hole in seen.holes:
        scorer, grid = hole.rules._scorer, hole.cards.grid(seat)
        score, values = scorer.score(grid), [scorer.values[card] for card in grid]
        hidden = [v for slot, v in enumerate(values) if hole.cards.face_down[seat] >> slot & 1]
        habits["holes"] += 1
        habits["points"] += hole.scores[seat]
        habits["finished"] += hole.finisher == seat
        habits["lines_matched"] += len(scorer.cancelled(grid))
        habits["points_cancelled"] += sum(values) - score
        habits["face_down"] += len(hidden)
        habits["points_face_down"] += sum(hidden)
        habits["points_from_knocks"] += hole.scores[seat] - score
