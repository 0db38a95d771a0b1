"""The Bradley-Terry fit, on the Elo scale, with 95% intervals."""

import math
from collections import defaultdict
from dataclasses import dataclass
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from ninehole_server.ratings.tally import TableTally, Tally, pair_score, points

Array = NDArray[np.float64]
Tables = dict[tuple[str, ...], TableTally]

MEAN = 1500.0
ELO_PER_LOGIT = 400 / math.log(10)
PRIOR_TIES = 1.0  # Imaginary ties, shared among a bot's rivals. An unbeaten bot's Elo stays finite.
PRIOR_DEALS = 3.0  # Imaginary deals that one side wins in every seat. They only widen intervals.
_CHI_SQUARE_95 = 3.841459


@dataclass(frozen=True, slots=True)
class Estimate:
    elo: float
    low: float
    high: float


class Fit:
    """Bots that are not linked by matches fall in separate groups, each with a mean of 1500."""

    def __init__(self, tally: Tally, prior: float = PRIOR_TIES) -> None:
        self._groups = [_Group(tables, prior) for tables in _linked(tally.tables)]
        self._group_of = {bot: group for group in self._groups for bot in group.index}

    @property
    def groups(self) -> list[list[str]]:
        return [list(group.index) for group in self._groups]

    def rating(self, bot: str) -> Estimate | None:
        group = self._group_of.get(bot)
        if group is None:
            return None
        above = group.estimate(group.unit(bot) - 1 / len(group.index))
        return Estimate(MEAN + above.elo, MEAN + above.low, MEAN + above.high)

    def gap(self, bot: str, other: str, chi_square: float = _CHI_SQUARE_95) -> Estimate | None:
        """How far `bot` is above `other`, if matches link them."""
        group = self._group_of.get(bot)
        if group is None or other not in group.index:
            return None
        return group.estimate(group.unit(bot) - group.unit(other), chi_square)

    def tells_apart(self, bot: str, other: str) -> bool:
        gap = self.gap(bot, other)
        return gap is not None and not gap.low <= 0 <= gap.high


def _linked(tables: Tables) -> list[Tables]:
    parent: dict[str, str] = {}

    def find(bot: str) -> str:
        while parent.setdefault(bot, bot) != bot:
            parent[bot] = parent[parent[bot]]
            bot = parent[bot]
        return bot

    played = sorted(names for names in tables if len(set(names)) > 1)
    for names in played:
        for name in names:
            parent[find(name)] = find(names[0])
    groups: dict[str, Tables] = {}
    for names in played:
        groups.setdefault(find(names[0]), {})[names] = tables[names]
    return list(groups.values())


class _Group:
    """Strengths are in logits, and sum to zero. Pairs that met are rows of `_a` and `_b`."""

    def __init__(self, tables: Tables, prior: float) -> None:
        bots = sorted({bot for names in tables for bot in names})
        self.index = {bot: number for number, bot in enumerate(bots)}
        size = len(bots)
        wins, per_deal = np.zeros((size, size)), np.zeros((size, size))
        for names, table in tables.items():
            for (x, first), (y, second) in permutations(enumerate(names), 2):
                cell = self.index[first], self.index[second]
                wins[cell] += sum(n * pair_score(p[x], p[y]) for p, n in table.outcomes.items())
                per_deal[cell] = len(names)

        self._a, self._b = a, b = np.nonzero(np.triu(per_deal, 1))
        rivals = np.bincount(np.concatenate((a, b)))
        share = (1 / rivals[a] + 1 / rivals[b]) / 2
        played = wins[a, b] + wins[b, a]
        self._games = played + prior * share
        self._wins = wins[a, b] + prior * share / 2
        self._strengths = self._solve()

        chance = _logistic(self._gaps(self._strengths))
        self._covariance = self._inverse(self._games * chance * (1 - chance))
        # The variance between deals: as observed, and as it would be with independent results.
        imaginary = PRIOR_DEALS * share * per_deal[a, b] / 4
        self._observed = self._spread(tables) + self._laplacian(imaginary * per_deal[a, b])
        self._modelled = self._laplacian(played * chance * (1 - chance) + imaginary)

    def unit(self, bot: str) -> Array:
        vector = np.zeros(len(self.index))
        vector[self.index[bot]] = 1
        return vector

    def estimate(self, weights: Array, chi_square: float = _CHI_SQUARE_95) -> Estimate:
        """A weighted sum of strengths, in Elo, with its likelihood interval."""
        path = self._covariance @ weights
        variance = float(weights @ path)
        inflation = float(path @ self._observed @ path / (path @ self._modelled @ path))
        allowed = chi_square * inflation / 2
        guess = math.sqrt(2 * allowed * variance)
        centre = float(weights @ self._strengths)
        down, up = (self._distance(sign * path / variance, allowed, guess) for sign in (-1, 1))
        return Estimate(*(ELO_PER_LOGIT * value for value in (centre, centre - down, centre + up)))

    def _distance(self, path: Array, allowed: float, distance: float) -> float:
        """The distance at which the loss is up by `allowed`. It is convex, so Newton converges."""
        start, step = self._gaps(self._strengths), self._gaps(path)
        limit = self._loss(start) + allowed
        for _ in range(100):
            gaps = start + distance * step
            slope = float((self._games * _logistic(gaps) - self._wins) @ step)
            correction = (self._loss(gaps) - limit) / slope
            distance -= correction
            if abs(correction) < 1e-4:
                break
        return distance

    def _solve(self) -> Array:
        size = len(self.index)
        strengths = np.zeros(size)
        for _ in range(200):
            gaps = self._gaps(strengths)
            chance = _logistic(gaps)
            surplus = self._wins - self._games * chance
            gradient = np.bincount(self._a, surplus, size) - np.bincount(self._b, surplus, size)
            step = self._inverse(self._games * chance * (1 - chance)) @ gradient
            loss = self._loss(gaps)
            while np.abs(step).max() > 1e-3 and self._loss(self._gaps(strengths + step)) > loss:
                step /= 2
            strengths += step
            if np.abs(step).max() < 1e-9:
                break
        return strengths - float(strengths.mean())

    def _spread(self, tables: Tables) -> Array:
        """The sum over deals of r r', where r is each bot's points minus its expected points."""
        spread = np.zeros((len(self.index),) * 2)
        by_size: defaultdict[int, list[tuple[object, ...]]] = defaultdict(list)
        for names, table in tables.items():
            bots = [self.index[name] for name in names]
            by_size[len(names)] += ((bots, points(deal), len(deal), n) for deal, n in table.deals())
        for rows in by_size.values():
            seated, scored, matches, deals = map(np.array, zip(*rows, strict=True))
            strengths = self._strengths[seated]
            expected = _logistic(strengths[:, :, None] - strengths[:, None]).sum(axis=2) - 0.5
            residuals = scored - matches[:, None] * expected
            products = deals[:, None, None] * residuals[:, :, None] * residuals[:, None]
            np.add.at(spread, (seated[:, :, None], seated[:, None]), products)
        return spread

    def _gaps(self, strengths: Array) -> Array:
        return strengths[self._a] - strengths[self._b]

    def _loss(self, gaps: Array) -> float:
        return float(self._games @ np.logaddexp(0, gaps) - self._wins @ gaps)

    def _laplacian(self, weights: Array) -> Array:
        matrix = np.zeros((len(self.index),) * 2)
        matrix[self._a, self._b] = matrix[self._b, self._a] = -weights
        matrix -= np.diag(matrix.sum(axis=1))
        return matrix

    def _inverse(self, weights: Array) -> Array:
        # Adding a constant to every strength changes nothing, so that direction is pinned.
        pin = 1 / len(self.index)
        return np.asarray(np.linalg.inv(self._laplacian(weights) + pin) - pin, dtype=np.float64)


def _logistic(gaps: Array) -> Array:
    return np.asarray(np.exp(-np.logaddexp(0, -gaps)))
