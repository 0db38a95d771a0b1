"""How a tournament went for its leaders: who beat whom, and their running Elo."""

import math
from collections import Counter
from collections.abc import Iterable
from itertools import permutations
from typing import NamedTuple

from ninehole_server.model.matches import Result
from ninehole_server.ratings import running_elo
from ninehole_server.ratings.fit import MEAN
from ninehole_server.ratings.tally import pair_score
from ninehole_server.store.reports import Report
from ninehole_server.web.charts import MOST_CURVES, MOST_POINTS, chart_of

MOST_RIVALS = 12


class Meetings(NamedTuple):
    wins: int
    ties: int
    losses: int

    @property
    def percent(self) -> int:
        return round(100 * (self.wins + self.ties / 2) / sum(self))


class Leaders:
    """As in the standings, a withdrawn bot's matches do not count."""

    def __init__(self, report: Report, results: Iterable[Result]) -> None:
        rated = [row.name for row in report.standings if row.rating]
        self.rated_bots, self.rivals = len(rated), rated[:MOST_RIVALS]
        self.matches_per_point = max(1, math.ceil(report.tournament.matches / MOST_POINTS))
        """Each point of a curve is the mean over this many matches."""
        self._scores: Counter[tuple[str, str, float]] = Counter()

        withdrawn, matches = report.tournament.not_counted.keys(), report.tournament.matches
        curves = {name: [(0, MEAN)] for name in rated[:MOST_CURVES]}
        elo: dict[str, float] = {}
        sums = dict.fromkeys(curves, 0.0)
        for number, result in enumerate(results, start=1):
            if withdrawn.isdisjoint(result.bots):
                running_elo.update(elo, result.bots, result.places)
                self._meet(result)
            for name in curves:
                sums[name] += elo.get(name, MEAN)
            if number % self.matches_per_point == 0 or number == matches:
                for name, curve in curves.items():
                    curve.append((number, sums[name] / (number - curve[-1][0])))
                    sums[name] = 0
        self.curves, self.chart = curves, chart_of(curves)

    def meetings(self, bot: str, rival: str) -> Meetings | None:
        counts = [self._scores[bot, rival, score] for score in (1, 0.5, 0)]
        return Meetings(*counts) if any(counts) else None

    def _meet(self, result: Result) -> None:
        seated = zip(result.bots, result.places, strict=True)
        shown = [(bot, place) for bot, place in seated if bot in self.rivals]
        for (bot, place), (rival, other) in permutations(shown, 2):
            self._scores[bot, rival, pair_score(place, other)] += 1
