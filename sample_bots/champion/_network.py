"""The value network: by how much a seat will beat its mean rival in this hole, after a move.

One layer reads every grid alike. Two more weigh the mover's against the next seat's and the mean
rival's. They learn only the difference from the lead as the grids lie.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from ._features import Features
from ._game import Floats, Game

GRID_UNITS = 64

Layers = dict[str, Floats]


@cache
def keep_freed_memory() -> None:
    """Once glibc has freed a large block, it stops handing smaller ones back to the kernel.

    To fetch each batch's arrays from the kernel again would take a third of the time.
    """
    np.empty(30 << 20, np.uint8)


class _Activity(NamedTuple):
    grids: Floats
    tables: Floats
    first: Floats
    second: Floats
    values: Floats


class Network:
    """For one set of rules, with a row of weights for each of their patterns and kinds."""

    def __init__(self, game: Game, layers: Layers) -> None:
        self.game, self.layers = game, layers

    def values(self, features: Features) -> Floats:
        """In points, by move and table."""
        return self._run(features).values

    def gradients(self, features: Features, targets: Floats) -> Layers:
        """Of half the mean squared error, counted in `game.unit`, for one move a table."""
        layers, seen = self.layers, self._run(features)
        error = (seen.values[0] - targets) * ~features.settled[0]
        error /= self.game.unit * len(targets)
        second = np.outer(error, layers["value"]) * (seen.second > 0)
        first = second @ layers["second"].T * (seen.first > 0)
        tables = first @ layers["table"][: 2 * GRID_UNITS].T
        grids = np.empty_like(seen.grids)
        grids[0] = first @ layers["mover"].T
        grids[1:] = tables[:, GRID_UNITS:] / (len(grids) - 1)
        grids[1] += tables[:, :GRID_UNITS]
        flat = _flat(grids * (seen.grids > 0))
        present = np.zeros((len(flat), len(self.game.patterns)), np.float32)
        for window in features.patterns:
            present[np.arange(len(flat)), window.ravel()] += 1
        return {
            "patterns": present.T @ flat,
            "grid": _flat(features.grids).T @ flat,
            "mover": seen.grids[0].T @ first,
            "move": features.moves[0].T @ first,
            "top": np.eye(self.game.kinds + 1, dtype=np.float32)[features.top[0]].T @ first,
            "odds": features.odds.T @ first,
            "first_bias": first.sum(0),
            "table": seen.tables.T @ first,
            "second": seen.first.T @ second,
            "bias": second.sum(0),
            "value": error @ seen.second,
        }

    def _run(self, features: Features) -> _Activity:
        layers, (moves, count) = self.layers, features.lead.shape
        grids = (_flat(features.grids) @ layers["grid"]).reshape(-1, count, GRID_UNITS)
        for window in features.patterns:
            grids += layers["patterns"].take(window, 0)
        _rectify(grids)
        mean_rival = grids[moves:].sum(0) / (len(grids) - moves)
        tables = np.concatenate([grids[moves], mean_rival, features.tables], 1)
        first = _flat(grids[:moves]) @ layers["mover"]
        first += _flat(features.moves) @ layers["move"]
        by_move = first.reshape(moves, count, -1)
        by_move += layers["top"].take(features.top, 0)
        by_move += tables @ layers["table"] + features.odds @ layers["odds"] + layers["first_bias"]
        second = _rectify(first) @ layers["second"]
        second += layers["bias"]
        learnt = (_rectify(second) @ layers["value"]).reshape(moves, count)
        values = features.lead + learnt * ~features.settled * self.game.unit
        return _Activity(grids, tables, first, second, np.asarray(values))


def _flat(array: Floats) -> Floats:
    return array.reshape(-1, array.shape[-1])


def _rectify(array: Floats) -> Floats:
    return array.clip(0, np.inf, out=array)  # Twice as quick as `np.maximum` with a scalar.
