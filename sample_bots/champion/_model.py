"""What is trained and stored: weights that make a `Network` for any rules and size of table.

Each weight is a sum of parts: a common one, and one for each thing that is true of the game, such
as its grid or that seats may knock. A small network then turns the traits of each pattern and
each kind of card into the rows that a `Network` looks up.
"""

from math import prod

import numpy as np

from ._features import GRID_FEATURES, MOVE_FEATURES, TABLE_FEATURES, Features
from ._game import Floats, Game
from ._grids import GRIDS
from ._network import GRID_UNITS, Layers, Network
from ._threads import one_thread
from ._traits import KIND_TRAITS, PATTERN_TRAITS, RULE_TRAITS, traits_of

COMMON, MORE_SEATS = "common", "more seats"

_PATTERN_UNITS, _FIRST_UNITS, _SECOND_UNITS = 96, 96, 48
SHAPES: dict[str, tuple[int, ...]] = {
    "pattern_traits": (PATTERN_TRAITS, _PATTERN_UNITS),
    "pattern_rules": (RULE_TRAITS, _PATTERN_UNITS),
    "pattern_rows": (_PATTERN_UNITS, GRID_UNITS),
    "grid": (GRID_FEATURES, GRID_UNITS),
    "mover": (GRID_UNITS, _FIRST_UNITS),
    "move": (MOVE_FEATURES, _FIRST_UNITS),
    "top_traits": (KIND_TRAITS, _FIRST_UNITS),
    "table": (2 * GRID_UNITS + TABLE_FEATURES, _FIRST_UNITS),
    "odds_traits": (KIND_TRAITS, _FIRST_UNITS),
    "table_rules": (RULE_TRAITS, _FIRST_UNITS),
    "second": (_FIRST_UNITS, _SECOND_UNITS),
    "bias": (_SECOND_UNITS,),
    "value": (_SECOND_UNITS,),
}
_ENDS = np.cumsum([prod(shape) for shape in SHAPES.values()]).tolist()
SIZE: int = _ENDS[-1]


def conditions(game: Game, seats: int) -> dict[str, bool]:
    """For each part, whether it counts. Another grid takes the parts of the nearest in size."""
    rules = game.rules
    rows, columns = min(GRIDS, key=lambda grid: abs(prod(grid) - game.size))
    return {
        COMMON: True,
        MORE_SEATS: seats > 2,
        "2x2": columns == 2,
        # A wider grid adds its part to those of the narrower ones.
        **{f"2x{least}": rows == 2 and columns >= least for least in (3, 4, 5)},
        **{f"3x{least}": rows == 3 and columns >= least for least in (3, 4)},
        "no lines": not rules.line_slots,
        "lines cross": game.lines_cross,
        "knock": rules.knock,
        "flip after discard": rules.flip_after_discard,
        "swap face down": rules.swap_face_down,
        "secrets": game.has_secrets,
        "trades": game.has_trades,
        "long lines": game.lines.shape[1] > 3,
        "no last round": not rules.last_round,
        "skip flip": rules.skip_flip != "never",
        "flip turn": rules.flip_turn,
        "finisher knocks": game.finisher_knocks,
        "keep negative": rules.keep_negative,
        "set bonus": len(game.set_bonuses) > 0,
    }


class Model:
    def __init__(self, parts: dict[str, Floats]) -> None:
        """Each part has all the layers of `SHAPES`, end to end."""
        self.parts = parts

    @classmethod
    def untrained(cls, game: Game, rng: np.random.Generator) -> "Model":
        """It values a position at its lead, and so plays much as `counter` does."""
        parts = {name: np.zeros(SIZE, np.float32) for name in conditions(game, 2)}
        for name, layer in unpack(parts[COMMON]).items():
            if layer.ndim == 2:
                scale = 0.4 if name in ("pattern_rules", "pattern_rows", "odds_traits") else 1
                layer[:] = rng.normal(0, scale * len(layer) ** -0.5, layer.shape)
        return cls(parts)

    def narrowed(self, game: Game) -> "Model":
        """A copy that plays these rules just the same, and has no parts for any others."""
        return Model({COMMON: self._sum(game, 2), MORE_SEATS: self.parts[MORE_SEATS].copy()})

    def parts_for(self, game: Game, seats: int) -> list[str]:
        counts = conditions(game, seats)
        return [name for name in self.parts if counts[name]]

    def network(self, game: Game, seats: int) -> Network:
        return _make_network(game, unpack(self._sum(game, seats)))[0]

    def gradient(self, game: Game, features: Features, targets: Floats) -> Floats:
        """As `Network.gradients`. It is the same for each of the parts that count."""
        weights, traits = unpack(self._sum(game, features.seats)), traits_of(game)
        network, units = _make_network(game, weights)
        slopes = network.gradients(features, targets)
        by_unit = slopes["patterns"] @ weights["pattern_rows"].T * (units > 0)
        slopes |= {
            "pattern_traits": traits.patterns.T @ by_unit,
            "pattern_rules": np.outer(traits.rules, by_unit.sum(0)),
            "pattern_rows": units.T @ slopes["patterns"],
            "top_traits": traits.kinds.T @ slopes["top"],
            "odds_traits": traits.kinds[:-1].T @ slopes["odds"],
            "table_rules": np.outer(traits.rules, slopes["first_bias"]),
        }
        return pack(slopes)

    def _sum(self, game: Game, seats: int) -> Floats:
        first, *others = self.parts_for(game, seats)
        total = self.parts[first].copy()
        for name in others:
            total += self.parts[name]
        return total


def unpack(part: Floats) -> Layers:
    """The layers, as views of the part."""
    places = zip(SHAPES.items(), [0, *_ENDS], _ENDS, strict=False)
    return {name: part[start:end].reshape(shape) for (name, shape), start, end in places}


def pack(layers: Layers) -> Floats:
    return np.concatenate([layers[name].ravel() for name in SHAPES])


@one_thread()
def _make_network(game: Game, weights: Layers) -> tuple[Network, Floats]:
    """With the hidden units of each pattern."""
    traits = traits_of(game)
    units = traits.patterns @ weights["pattern_traits"] + traits.rules @ weights["pattern_rules"]
    units.clip(0, np.inf, out=units)
    made = {
        "patterns": units @ weights["pattern_rows"],
        "top": traits.kinds @ weights["top_traits"],
        "odds": traits.kinds[:-1] @ weights["odds_traits"],
        "first_bias": traits.rules @ weights["table_rules"],
    }
    return Network(game, weights | made), units
