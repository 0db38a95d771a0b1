"""Weights as release 0.1.0 trained them: two whole networks for one set of rules.

Their features are the first ones of today's, so the rows for all the others are zeros.
"""

from functools import lru_cache
from math import comb
from typing import Any

import numpy as np

from ninehole import Rules

from ._features import GRID_FEATURES, MOVE_FEATURES, TABLE_FEATURES
from ._game import Game
from ._network import GRID_UNITS, Network, padded

_TWO_SEATS, _MORE_SEATS = "two_seats", "more_seats"
_GRID_ROWS, _MOVE_ROWS, _TABLE_ROWS = 11, 13, 2 * GRID_UNITS + 14
_FIRST_UNITS, _SECOND_UNITS = 64, 32
_MOST_PATTERNS = 1600


class _FirstGame(Game):
    """Describes positions as they were described when these weights were trained."""

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self.tracks_knowledge = self.weighs_knocks = self.lines_cross = False

    def _widest_pattern(self) -> int:
        return 2 if comb(self.kinds + 4, 3) > _MOST_PATTERNS else 3


_game_of = lru_cache(_FirstGame)


def shapes(rules: Rules) -> dict[str, tuple[int, ...]]:
    game = _game_of(rules)
    layers = {
        "patterns": (len(game.patterns), GRID_UNITS),
        "grid": (_GRID_ROWS, GRID_UNITS),
        "mover": (GRID_UNITS, _FIRST_UNITS),
        "move": (_MOVE_ROWS + game.kinds + 1, _FIRST_UNITS),
        "table": (_TABLE_ROWS + game.kinds, _FIRST_UNITS),
        "second": (_FIRST_UNITS, _SECOND_UNITS),
        "bias": (_SECOND_UNITS,),
        "value": (_SECOND_UNITS,),
    }
    return {
        f"{table}.{name}": shape
        for table in (_TWO_SEATS, _MORE_SEATS)
        for name, shape in layers.items()
    }


def network(arrays: dict[str, Any], rules: Rules, more_seats: bool) -> Network:
    prefix = f"{_MORE_SEATS if more_seats else _TWO_SEATS}."
    stored = {
        name.removeprefix(prefix): arrays[name].astype(np.float32)
        for name in shapes(rules)
        if name.startswith(prefix)
    }
    rearranged = {
        "grid": padded(stored["grid"], GRID_FEATURES),
        "move": padded(stored["move"][:_MOVE_ROWS], MOVE_FEATURES),
        "top": stored["move"][_MOVE_ROWS:],
        "table": padded(stored["table"][:_TABLE_ROWS], 2 * GRID_UNITS + TABLE_FEATURES),
        "odds": stored["table"][_TABLE_ROWS:],
        "first_bias": np.zeros(_FIRST_UNITS, np.float32),
    }
    return Network(_game_of(rules), stored | rearranged)
