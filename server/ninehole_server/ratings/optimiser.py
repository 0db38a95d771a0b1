"""Proposes a tuning's candidates, by CMA-ES, and estimates the best point."""

from collections.abc import Sequence

import numpy as np
from cmaes import CMA

from ninehole_server.model.spaces import Point
from ninehole_server.ratings.strengths import Array

_FIRST_SPREAD = 0.3  # Of each range, so that the first candidates reach all of it.
_AVERAGED = 1 / 3  # The share of the generations, the latest, over which the estimate is a mean.
_DIGITS = 4


class Optimiser:
    def __init__(self, coordinates: int, candidates: int) -> None:
        middle, bounds = np.full(coordinates, 0.5), np.tile([0.0, 1.0], (coordinates, 1))
        self._cma = CMA(middle, _FIRST_SPREAD, bounds, population_size=candidates)
        self._centres: list[Array] = [middle.copy()]

    @property
    def best(self) -> list[float]:
        """Where the search has lately been centred. No one candidate's luck can move that far."""
        latest = self._centres[-max(1, round(_AVERAGED * len(self._centres))) :]
        return _as_point(np.mean(latest, axis=0))

    def propose(self, seed: int) -> list[list[float]]:
        self._cma.reseed_rng(seed)
        return [_as_point(self._cma.ask()) for _ in range(self._cma.population_size)]

    def learn(self, points: Sequence[Point], scores: Array) -> None:
        self._cma.tell([(np.array(p), -score) for p, score in zip(points, scores, strict=True)])
        self._centres.append(self._cma.mean.copy())


def _as_point(array: Array) -> list[float]:
    point: list[float] = array.clip(0, 1).round(_DIGITS).tolist()
    return point
