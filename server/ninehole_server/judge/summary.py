"""What one bot gives away, and how its kinds of mistake share that out.

The sum of the judge's costs includes the judge's own errors, so it is only an opinion. The bot's
margin against the judge has no such bias, and is the total wherever it could be measured.
"""

import heapq
import statistics
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ninehole import Rules
from ninehole_server.judge.costs import Mistake
from ninehole_server.judge.situations import Situation, facts_of
from ninehole_server.model.matches import MatchRecord
from ninehole_server.replay.walk import finished_holes

FEWEST_MEASURED_DEALS = 5  # With fewer, the spread of the margins is not known well enough.
_MOST_WORST = 10


class Kind(NamedTuple):
    kind: str
    count: int  # type: ignore[assignment]
    share: float
    """Of the sum of the judge's costs."""
    cost_per_hole: float
    """That share of the total, or 0 if the bot gives nothing away."""
    situation: Situation | None


class Measured(NamedTuple):
    """The points a hole by which the bot is behind the judge, with the luck taken out."""

    behind: float
    error: float
    low: float
    high: float
    """With `low`, a 95% interval."""
    matches: int


class HoleSplit(NamedTuple):
    """One seat's margin is its luck, less its own costs, plus the mean of its rivals' costs."""

    margin: float
    luck: float
    costs: list[float]
    """By seat."""


class Summary:
    def __init__(self, bot: str, judge: str, rules: Rules, wanted: str = "") -> None:
        self.bot, self.judge, self.rules = bot, judge, rules
        self.wanted = wanted
        """The `worst` are only of the kinds that have these words in their names."""
        self.matches = self.holes = self.faults = 0
        self.measured: Measured | None = None
        self.worst: list[Mistake] = []
        self.only: tuple[MatchRecord, list[HoleSplit]] | None = None
        """For a review of one match."""
        self.situations: dict[str, Situation] = {}
        """By kind."""
        self.values: list[tuple[MatchRecord, array[float]]] = []
        """For a frame: each match, and the values of the bot's choices in it, end to end."""
        self._counts: Counter[str] = Counter()
        self._costs: defaultdict[str, float] = defaultdict(float)
        self._split: defaultdict[str, dict[str, float]] = defaultdict(dict)
        self._by_cards: defaultdict[tuple[bytes, int], list[float]] = defaultdict(list)

    def add(self, record: MatchRecord, mistakes: Sequence[Mistake]) -> None:
        """A match, with the bot's mistakes in it."""
        self.matches += 1
        self.faults += record.result.faults[record.key.seats.index(self.bot)]
        by_hole = [0.0] * record.holes
        self.holes += record.holes
        for mistake in mistakes:
            self._counts[mistake.kind] += 1
            self._costs[mistake.kind] += mistake.cost
            by_hole[mistake.hole] += mistake.cost
        for hole, cost in enumerate(by_hole):
            self._by_cards[record.key.deal_key, hole].append(cost)
        wanted = [mistake for mistake in mistakes if self.wanted in mistake.kind]
        self.worst = heapq.nlargest(_MOST_WORST, [*self.worst, *wanted], lambda each: each.cost)
        for mistake in wanted if self.wanted else ():
            for fact, group in facts_of(mistake.view).groups().items():
                self._split[fact][group] = self._split[fact].get(group, 0) + mistake.cost

    @property
    def opinion_per_hole(self) -> float:
        return sum(self._costs.values()) / self.holes

    @property
    def cost_per_hole(self) -> float:
        """The total. It is negative for a bot that is ahead of the judge."""
        return self.measured.behind if self.measured else self.opinion_per_hole

    @property
    def cost_error(self) -> float | None:
        """The standard error. For an opinion, holes that had the same cards are one sample."""
        if self.measured:
            return self.measured.error
        if len(self._by_cards) < 2:
            return None
        mean = self.opinion_per_hole
        excesses = [sum(costs) - mean * len(costs) for costs in self._by_cards.values()]
        return float(statistics.stdev(excesses) * len(excesses) ** 0.5 / self.holes)

    @property
    def has_points_to_share(self) -> bool:
        """If the bot may well give nothing away, reports show the kinds' shares, and no points."""
        return self.measured is None or self.measured.low > 0

    @property
    def kinds(self) -> list[Kind]:
        """The dearest first."""
        all_costs, total = sum(self._costs.values()), max(0.0, self.cost_per_hole)
        kinds = []
        for kind in sorted(self._costs, key=self._costs.__getitem__, reverse=True):
            share, situation = self._costs[kind] / all_costs, self.situations.get(kind)
            kinds.append(Kind(kind, self._counts[kind], share, share * total, situation))
        return kinds

    @property
    def split(self) -> dict[str, dict[str, float]]:
        """By fact and group, the share of the wanted kinds' cost. The largest is first."""
        shares = {}
        for fact, costs in self._split.items():
            dearest = sorted(costs, key=costs.__getitem__, reverse=True)
            shares[fact] = {group: costs[group] / sum(costs.values()) for group in dearest}
        return shares


def split_holes(
    record: MatchRecord, rules: Rules, seat: int, mistakes: Iterable[Mistake]
) -> list[HoleSplit]:
    """Luck is what the mistakes of all the seats leave unexplained."""
    seats = len(record.key.seats)
    finished = finished_holes(record, rules)
    costs = [[0.0] * seats for _ in finished]
    for mistake in mistakes:
        costs[mistake.hole][mistake.view.seat] += mistake.cost

    def lead(points: Sequence[float]) -> float:
        return (sum(points) - points[seat]) / (seats - 1) - points[seat]

    holes = zip(finished, costs, strict=True)
    return [HoleSplit(lead(hole.scores), lead(hole.scores) - lead(own), own) for hole, own in holes]
