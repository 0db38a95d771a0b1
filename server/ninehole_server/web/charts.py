"""Lays out charts. Positions are percentages, so that text keeps its size on a phone."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from ninehole_server.ratings.fit import MEAN, Estimate

MOST_CURVES = 8  # As many colours as can be told apart.
MOST_POINTS = 100

Curve = Sequence[tuple[float, float]]


@dataclass(frozen=True)
class Scale:
    low: float
    high: float

    def at(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low), 1)

    def ticks(self) -> range:
        """A few round numbers, to label the axis."""
        least = max(1, (self.high - self.low) / 6)
        unit = 10 ** int(math.log10(least))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= least)
        return range(math.ceil(self.low / step) * step, math.floor(self.high) + 1, step)


@dataclass(frozen=True)
class Chart:
    """Positions are measured from the top left."""

    lines: dict[str, Curve]
    across: list[tuple[float, int]]
    down: list[tuple[float, int]]


def elo_scale(values: Iterable[float]) -> Scale:
    known = [MEAN, *values]
    room = max(10, (max(known) - min(known)) / 25)
    return Scale(min(known) - room, max(known) + room)


def interval_scale(ratings: Iterable[Estimate | None]) -> Scale:
    return elo_scale(end for rating in ratings if rating for end in (rating.low, rating.high))


def scale_of(rows: Iterable[Mapping[str, float | None]]) -> Scale:
    """For rows of JSON."""
    return elo_scale(end for row in rows for key in ("elo_low", "elo_high") if (end := row[key]))


def chart_of(curves: Mapping[str, Curve]) -> Chart | None:
    points = [point for curve in curves.values() for point in curve]
    if len(steps := {x for x, _ in points}) < 2:
        return None
    time, elo = Scale(min(steps), max(steps)), elo_scale(y for _, y in points)
    lines: dict[str, Curve] = {
        name: [(time.at(x), round(100 - elo.at(y), 1)) for x, y in curve]
        for name, curve in curves.items()
        if curve
    }
    across = [(time.at(tick), tick) for tick in time.ticks()]
    return Chart(lines, across, [(round(100 - elo.at(tick), 1), tick) for tick in elo.ticks()])
