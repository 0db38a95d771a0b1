"""The value network: by how much a seat will beat its mean rival in this hole, after a move.

One layer reads every grid alike. Two more weigh the mover's against the next seat's and the mean
rival's. They learn only the difference from the lead as the grids lie.
"""

from functools import cache
from typing import NamedTuple, TypeVar

import numpy as np

from ._features import Features
from ._game import Floats, Game, Ints
from ._threads import one_thread

GRID_UNITS = 64

Layers = dict[str, Floats]
_Array = TypeVar("_Array", Floats, Ints)


@cache
def keep_freed_memory() -> None:
    """Once glibc has freed a large block, it stops handing smaller ones back to the kernel.

    To fetch each batch's arrays from the kernel again would take a third of the time.
    """
    np.empty(30 << 20, np.uint8)


class _Activity(NamedTuple):
    own: Floats
    rivals: Floats
    mean_rival: Floats
    first: Floats
    second: Floats
    values: Floats


class Network:
    """For one set of rules, with a row of weights for each of their patterns and kinds."""

    def __init__(self, game: Game, layers: Layers) -> None:
        self.game, self.layers = game, layers

    def values(self, features: Features) -> Floats:
        """In points, by position. It spends no time on the settled ones that come last."""
        unsettled = np.flatnonzero(~features.settled)
        if not len(unsettled):
            return features.lead
        count = int(unsettled[-1]) + 1
        with one_thread():
            seen = self._run(features.first(count, int(features.table[count - 1]) + 1))
        return np.concatenate([seen.values, features.lead[count:]])

    def gradients(self, features: Features, targets: Floats) -> Layers:
        """Of half the mean squared error, counted in `game.unit`, for one position a table."""
        layers, seen = self.layers, self._run(features)
        error = (seen.values - targets) * ~features.settled
        error /= self.game.unit * len(targets)
        second = np.outer(error, layers["value"]) * (seen.second > 0)
        first = second @ layers["second"].T * (seen.first > 0)
        tables = first @ layers["table"][: 2 * GRID_UNITS].T
        units = _by_seat(seen.own, seen.rivals)
        grids = np.empty_like(units)
        grids[:, 0] = first @ layers["mover"].T
        grids[:, 1:] = tables[:, None, GRID_UNITS:] / (features.seats - 1)
        grids[:, 1] += tables[:, :GRID_UNITS]
        flat = _flat(grids * (units > 0))
        present = np.zeros((len(flat), len(self.game.patterns)), np.float32)
        for window in _flat(_by_seat(features.patterns, features.rival_patterns)).T:
            present[np.arange(len(flat)), window] += 1
        grid = _flat(_by_seat(features.grids, features.rival_grids)).T @ flat
        return {
            "patterns": present.T @ flat,
            "grid": padded(grid, len(layers["grid"])),
            "mover": seen.own.T @ first,
            "move": padded(features.moves.T @ first, len(layers["move"])),
            "top": np.eye(self.game.kinds + 1, dtype=np.float32)[features.top].T @ first,
            "odds": features.odds.T @ first,
            "first_bias": first.sum(0),
            "table": np.hstack([seen.rivals[:, 0], seen.mean_rival, features.tables]).T @ first,
            "second": seen.first.T @ second,
            "bias": second.sum(0),
            "value": error @ seen.second,
        }

    def _run(self, features: Features) -> _Activity:
        layers = self.layers
        of_next, of_mean = layers["table"][:GRID_UNITS], layers["table"][GRID_UNITS:][:GRID_UNITS]
        rivals = self._read_grids(_flat(features.rival_grids), _flat(features.rival_patterns))
        rivals = rivals.reshape(len(features.tables), -1, GRID_UNITS)
        if features.seats == 2:  # The next seat is the mean rival, so one product does for both.
            mean_rival = rivals[:, 0]
            tables = mean_rival @ (of_next + of_mean)
        else:
            mean_rival = rivals.sum(1) / (features.seats - 1)
            tables = rivals[:, 0] @ of_next + mean_rival @ of_mean
        tables += features.tables @ layers["table"][2 * GRID_UNITS :]
        tables += features.odds @ layers["odds"]

        own = self._read_grids(features.grids, features.patterns)
        first = own @ layers["mover"]
        first += features.moves @ layers["move"][: features.moves.shape[1]]
        first += (layers["top"] + layers["first_bias"]).take(features.top, 0)
        first += tables.take(features.table, 0)
        second = _rectify(first) @ layers["second"]
        second += layers["bias"]
        learnt = _rectify(second) @ layers["value"]
        values = features.lead + learnt * ~features.settled * self.game.unit
        return _Activity(own, rivals, mean_rival, first, second, np.asarray(values))

    def _read_grids(self, grids: Floats, patterns: Ints) -> Floats:
        units = grids @ self.layers["grid"][: grids.shape[1]]
        for window in patterns.T:
            units += self.layers["patterns"].take(window, 0)
        return _rectify(units)


def padded(layer: Floats, rows: int) -> Floats:
    """With rows of zeros at the end."""
    return np.concatenate([layer, np.zeros((rows - len(layer), layer.shape[1]), layer.dtype)])


def _by_seat(own: _Array, rivals: _Array) -> _Array:
    return np.concatenate([own[:, None], rivals], 1)


def _flat(array: _Array) -> _Array:
    return array.reshape(-1, array.shape[-1])


def _rectify(array: Floats) -> Floats:
    return array.clip(0, np.inf, out=array)  # Twice as quick as `np.maximum` with a scalar.
