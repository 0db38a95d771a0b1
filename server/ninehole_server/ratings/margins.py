"""The margin between two bots, deal by deal, and when it is known well enough."""

import copy
import math
from statistics import NormalDist
from typing import Literal

import numpy as np

from ninehole_server.ratings.strengths import Array

Verdict = Literal["first", "second", "equal", "undecided"]

RISK = 0.05
FEWEST_DEALS = 10
_MOST_DEALS = 50_000_000
_TIGHTEST_AT = 200  # Deals. The interval is valid at every check, and best after about this many.
_IMAGINARY_SWING = 3.0  # Points a hole on one more deal, so that similar bots are not judged early.


class Mean:
    """Total points over total holes. Its error is that of a ratio, by the delta method."""

    def __init__(self) -> None:
        self.count = 0
        self.value = 0.0
        self._squares = 0.0
        self._holes = self._squared_holes = 0
        # The mean and its squares again, with each sample weighted by the square of its holes.
        self._second_mean = self._second_squares = 0.0

    def add(self, points: float, holes: int = 1) -> None:
        """One sample, such as all the matches of a deal."""
        sample = points / holes
        self.count += 1
        self._holes += holes
        self._squared_holes += holes**2
        self.value += (sample - self.value) * holes / self._holes
        step = sample - self._second_mean
        self._second_mean += step * holes**2 / self._squared_holes
        self._second_squares += step * holes**2 * (sample - self._second_mean)
        offset = self._squared_holes * (self._second_mean - self.value) ** 2
        self._squares = (self._second_squares + offset) / (self._holes / self.count) ** 2

    @property
    def variance(self) -> float:
        return self._squares / max(1, self.count - 1)

    @property
    def error(self) -> float:
        return math.sqrt(self.variance / max(1, self.count))

    def interval(self, sequential: bool) -> tuple[float, float]:
        """A 95% interval. With `sequential`, it is valid however often it is checked."""
        radius = self._radius(max(1, self.count), sequential)
        return self.value - radius, self.value + radius

    def _radius(self, count: int, sequential: bool) -> float:
        if sequential:  # Robbins's normal mixture.
            spread = 1 + 8 * count / _TIGHTEST_AT
            errors = math.sqrt(spread / (spread - 1) * math.log(spread / RISK**2))
        else:  # Student's t, by Fisher's expansion.
            z = NormalDist().inv_cdf(1 - RISK / 2)
            errors = z + (z**3 + z) / (4 * max(1, count - 1))
        variance = self.variance + _IMAGINARY_SWING**2 / count
        return errors * math.sqrt(variance / count)

    def overstatement(self) -> float:
        """By how much `value` is too large on average, if sampling stopped at the first verdict.

        A random walk that is stopped at a line overstates its slope by its variance over the line's
        intercept. Here the line is the tangent to the limit that the sum has just crossed.
        """
        verdict = self.verdict(equal_within=0, sequential=True)
        if verdict == "undecided" or self.count <= FEWEST_DEALS:  # Then no choice was made to stop.
            return 0.0
        narrowing = self._radius(self.count - 1, True) - self._radius(self.count, True)
        intercept = narrowing * self.count * (self.count - 1)
        return math.copysign(self.variance / intercept, self.value)

    def verdict(self, equal_within: float, sequential: bool) -> Verdict:
        low, high = self.interval(sequential)
        if self.count < FEWEST_DEALS:
            return "undecided"
        if low > 0 or high < 0:
            return "first" if low > 0 else "second"
        return "equal" if -equal_within < low and high < equal_within else "undecided"

    def deals_for_verdict(self, equal_within: float, sequential: bool) -> int | None:
        """About how many deals in all, if the mean and variance stay. `None` if none is enough."""
        later = copy.copy(self)
        while 0 < later.count < _MOST_DEALS:
            later.count = math.ceil(later.count * 1.05)
            later._squares = self.variance * (later.count - 1)
            if later.verdict(equal_within, sequential) != "undecided":
                return later.count
        return None


class SumOfMeans(Mean):
    """Each part has its own holes, as when two bots each play the same deals among rivals."""

    def __init__(self) -> None:
        super().__init__()
        self._means: Array = np.zeros(1)  # Of each part's points, and then of each part's holes.
        self._products: Array = np.zeros((1, 1))

    def add_parts(self, points: Array, holes: Array) -> None:
        sample = np.concatenate([points, holes])
        self.count += 1
        step = sample - self._means
        self._means = self._means + step / self.count
        self._products = self._products + np.outer(step, sample - self._means)
        points, holes = self._means.reshape(2, -1)
        self.value = float(np.sum(points / holes))
        slopes = np.concatenate([1 / holes, -points / holes**2])
        self._squares = max(0.0, float(slopes @ self._products @ slopes))
