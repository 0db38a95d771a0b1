"""The arithmetic of the Bradley-Terry fit, for one group of bots that matches link."""

import math
from collections import defaultdict
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from ninehole_server.ratings.tally import TableTally, pair_score, points

Array = NDArray[np.float64]

PRIOR_DEALS = 3.0  # Imaginary deals that one side wins in every seat. They only widen intervals.


class Strengths:
    """Strengths are in logits, and sum to zero. Pairs that met are rows of `_a` and `_b`."""

    def __init__(self, tables: dict[tuple[str, ...], TableTally], prior: float) -> None:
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

        chance = logistic(self._gaps(self._strengths))
        self._covariance = self._inverse(self._games * chance * (1 - chance))
        # The variance between deals: as observed, and as it would be with independent results.
        imaginary = PRIOR_DEALS * share * per_deal[a, b] / 4
        self._observed = self._spread(tables) + self._laplacian(imaginary * per_deal[a, b])
        self._modelled = self._laplacian(played * chance * (1 - chance) + imaginary)

    def unit(self, bot: str) -> Array:
        vector = np.zeros(len(self.index))
        vector[self.index[bot]] = 1
        return vector

    def estimate(self, weights: Array, chi_square: float) -> tuple[float, float, float]:
        """A weighted sum of strengths, and the two ends of its likelihood interval."""
        path = self._covariance @ weights
        variance = float(weights @ path)
        inflation = float(path @ self._observed @ path / (path @ self._modelled @ path))
        allowed = chi_square * inflation / 2
        guess = math.sqrt(2 * allowed * variance)
        centre = float(weights @ self._strengths)
        down, up = (self._distance(sign * path / variance, allowed, guess) for sign in (-1, 1))
        return centre, centre - down, centre + up

    def _distance(self, path: Array, allowed: float, distance: float) -> float:
        """The distance at which the loss is up by `allowed`. It is convex, so Newton converges."""
        start, step = self._gaps(self._strengths), self._gaps(path)
        limit = self._loss(start) + allowed
        for _ in range(100):
            gaps = start + distance * step
            slope = float((self._games * logistic(gaps) - self._wins) @ step)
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
            chance = logistic(gaps)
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

    def _spread(self, tables: dict[tuple[str, ...], TableTally]) -> Array:
        """The sum over deals of r r', where r is each bot's points minus its expected points."""
        spread = np.zeros((len(self.index),) * 2)
        by_size: defaultdict[int, list[tuple[object, ...]]] = defaultdict(list)
        for names, table in tables.items():
            bots = [self.index[name] for name in names]
            by_size[len(names)] += ((bots, points(deal), len(deal), n) for deal, n in table.deals())
        for rows in by_size.values():
            seated, scored, matches, deals = map(np.array, zip(*rows, strict=True))
            strengths = self._strengths[seated]
            expected = logistic(strengths[:, :, None] - strengths[:, None]).sum(axis=2) - 0.5
            residuals = scored - matches[:, None] * expected
            products = deals[:, None, None] * residuals[:, :, None] * residuals[:, None]
            np.add.at(spread, (seated[:, :, None], seated[:, None]), products)
        return spread

    def _gaps(self, strengths: Array) -> Array:
        return strengths[self._a] - strengths[self._b]

    def _loss(self, gaps: Array) -> float:
        return float(self._games @ np.logaddexp(0, gaps) - self._wins @ gaps)

    def _laplacian(self, weights: Array) -> Array:
        return laplacian(len(self.index), self._a, self._b, weights)

    def _inverse(self, weights: Array) -> Array:
        # Adding a constant to every strength changes nothing, so that direction is pinned.
        pin = 1 / len(self.index)
        return np.asarray(np.linalg.inv(self._laplacian(weights) + pin) - pin, dtype=np.float64)


def laplacian(size: int, a: NDArray[np.intp], b: NDArray[np.intp], weights: Array) -> Array:
    """For the pairs of bots in `a` and `b`, each with its weight."""
    matrix = np.zeros((size, size))
    matrix[a, b] = matrix[b, a] = -weights
    matrix -= np.diag(matrix.sum(axis=1))
    return matrix


def logistic(gaps: Array) -> Array:
    return np.asarray(np.exp(-np.logaddexp(0, -gaps)))
