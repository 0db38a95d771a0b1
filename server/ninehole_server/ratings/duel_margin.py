"""A duel's margin, from the points and the luck in each hole."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ninehole_server.model.kinds import DuelTerms
from ninehole_server.ratings.luck_weights import LuckWeights
from ninehole_server.ratings.margins import FEWEST_DEALS, SumOfMeans, Verdict
from ninehole_server.ratings.strengths import Array

_GROUPS = 10
_GROWTH = 1.15  # The weights are fitted again when there are so many times the deals.


class Played(NamedTuple):
    """A match, as one of the two bots played it. The arrays are by hole, and favour the first."""

    side: int
    """0 for the first bot. 1 for the second, which has matches of its own only among rivals."""
    edges: Array
    luck: Array


class _Sums(NamedTuple):
    """Of one deal, by side."""

    points: Array
    holes: Array
    luck: Array


class DuelMargin:
    """`raw` is as played, and `corrected` has the luck taken out."""

    def __init__(self, terms: DuelTerms) -> None:
        self.corrected, self.raw = SumOfMeans(), SumOfMeans()
        self._terms, self._groups = terms, 1 if terms.method == 1 else _GROUPS
        self._weights: LuckWeights | None = None
        self._deals: list[_Sums] = []
        self._next_fit = float(FEWEST_DEALS)
        self.stopped_at: int | None = None
        """The number of deals at the first verdict, unless the length is fixed."""

    @property
    def verdict(self) -> Verdict:
        return self.corrected.verdict(self._terms.equal_within, not self._terms.fixed_length)

    @property
    def estimate(self) -> float:
        """The corrected margin, less what stopping at a verdict adds to it."""
        if self.stopped_at == self.corrected.count and self._terms.method > 1:
            return self.corrected.value - self.corrected.overstatement()
        return self.corrected.value

    def add(self, deal: Sequence[Played], usual: Array, judged: bool = False) -> float:
        """Returns this deal's raw margin. `usual` has the first weights, and the rest are 0."""
        if self._weights is None:
            usual = np.pad(usual, (0, deal[0].luck.shape[1] - len(usual)))
            self._weights = LuckWeights(usual, self._groups)
        weights = self._weights
        sides = np.array([match.side for match in deal])
        by_side = np.eye(sides.max() + 1)[sides].T  # It adds up the matches of each side.
        sums = _Sums(
            by_side @ [match.edges.sum() for match in deal],
            by_side @ [len(match.edges) for match in deal],
            by_side @ [match.luck.sum(axis=0) for match in deal],
        )
        self._deals.append(sums)
        self.raw.add_parts(sums.points, sums.holes)
        self._correct_new_deals(weights)
        self._learn(weights, deal, sides, judged)
        if self._terms.method == 1:
            weights.fit()
        elif len(self._deals) >= self._next_fit:
            self._next_fit = len(self._deals) * _GROWTH
            weights.fit()
            self.corrected = SumOfMeans()
            self._correct_new_deals(weights)
        if not (self._terms.fixed_length or self.stopped_at or self.verdict == "undecided"):
            self.stopped_at = len(self._deals)
        return float(np.sum(sums.points / sums.holes))

    def _correct_new_deals(self, weights: LuckWeights) -> None:
        for number in range(self.corrected.count, len(self._deals)):
            points, holes, luck = self._deals[number]
            self.corrected.add_parts(points - weights.worth(luck, number % self._groups), holes)

    def _learn(
        self, weights: LuckWeights, deal: Sequence[Played], sides: Array, judged: bool
    ) -> None:
        """From the holes that every match reached, as only those compare the same cards."""
        group, holes = (len(self._deals) - 1) % self._groups, min(len(m.edges) for m in deal)
        edges = np.array([match.edges[:holes] for match in deal]) / np.sum(sides == 0)
        luck = np.array([match.luck[:holes] for match in deal]) / np.sum(sides == 0)
        weights.learn(edges.sum(axis=0), luck.sum(axis=0), group)
        if judged and self._terms.method > 1:
            # How one bot's matches differ shows the worth of luck even if the bots play alike.
            # Without the judge, too much of that difference is unexplained, and it misleads.
            own_edges, own_luck = edges[sides == 0], luck[sides == 0]
            own_edges, own_luck = own_edges - own_edges.mean(0), own_luck - own_luck.mean(0)
            weights.learn(own_edges.ravel(), np.vstack(own_luck), group, centred=True)
