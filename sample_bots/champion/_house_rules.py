"""Random rules to train on. Options that people often play are drawn most often."""

from collections.abc import Iterator
from random import Random
from typing import Any

from ninehole import Rules

from ._table import POWERS
from ._model import GRIDS
from ._selfplay import first_view

_PRESETS = {
    "six": 3,
    "six-strict": 1,
    "six-jokers": 1,
    "six-powers": 3,
    "four": 2,
    "nine": 2,
    "cambio": 4,
}
_PRESET_SHARE = 0.3
_SEATS = {2: 68, 3: 9, 4: 16, 5: 3, 6: 3, 8: 1}
_RANKS = "A23456789TJQK"
_USUAL_CHANGES = [
    {"2": 2}, {"K": 10}, {"J": 11, "Q": 12, "K": 13}, {"Q": 13}, {"J": 0}, {"J": -1}, {"5": -5},
    {"8": 0}, {"Q": 0}, {"A": -1}, {"X": -2}, {"X": 0}, {"X": -3}, {"K": 13, "KH": 0, "KD": 0},
    {"K": 10, "KH": -1, "KD": -1}, {"QS": 40}, {"J": 20, "Q": 20},
]  # fmt: skip


def tables(seed: int, only: Rules | None = None) -> Iterator[tuple[Rules, int]]:
    """Rules and a number of seats, without end: presets and house rules, or else `only`."""
    rng = Random(f"train {seed}")
    while True:
        [preset] = rng.choices(list(_PRESETS), list(_PRESETS.values()))
        [seats] = rng.choices(list(_SEATS), list(_SEATS.values()))
        rules = only or (
            Rules.preset(preset) if rng.random() < _PRESET_SHARE else random_rules(rng)
        )
        try:
            dealt = first_view(rules, seats, "").rules  # These have their number of decks.
        except ValueError:
            continue
        yield dealt, seats


def share_of(preset: str) -> float:
    """Of the tables that `tables` gives."""
    return _PRESET_SHARE * _PRESETS[preset] / sum(_PRESETS.values())


def random_rules(rng: Random) -> Rules:
    while True:
        try:
            return Rules(**_options(rng))
        except ValueError:
            continue  # Some options cannot be played together.


def _options(rng: Random) -> dict[str, Any]:
    def seldom(chance: float, usual: object, *others: object) -> object:
        return rng.choice(others) if rng.random() < chance else usual

    rows, columns = rng.choices(GRIDS, [4, 4, 2])[0]
    knock, flip = rng.random() < 0.45, rng.random() < 0.3
    kinds_of_line = ["columns", "rows"] + ["diagonals"] * (rows == columns)
    return {
        "rows": rows,
        "columns": columns,
        "decks": seldom(0.3, None, 1, 1, 2, 2, 3, 4),
        "opening": seldom(0.3, "any", "column", "peek", "peek"),
        "opening_cards": seldom(0.45, 2, 0, 0, 1, 1, 3, 3, 4, 5),
        "final_turn_take": rng.random() < 0.75,
        "flip_after_discard": flip,
        "lines": seldom(0.55, ["columns"], [line for line in kinds_of_line if rng.random() < 0.55]),
        "values": _values(rng),
        "jokers": seldom(0.45, 0, 1, 2, 2, 2, 3, 4, 4, 6, 8),
        "joker_line": seldom(0.4, 0, -4, -10, -10, -20, -25, 5, 10),
        "wild_jacks": rng.random() < 0.2,
        "knock": knock,
        "knock_penalty": seldom(0.75 * knock, "none", "add", "add", "double", "highest"),
        "knock_bonus": seldom(0.5 * knock, "none", "zero", "subtract", "steal"),
        "penalty_points": seldom(0.5, 10, 2, 5, 5, 15, 20, 30),
        "bonus_points": seldom(0.5, 5, 1, 3, 10, 10, 15, 20),
        "powers": _powers(rng),
        "swap_face_down": (knock or flip) and rng.random() < 0.3,
        "turn_limit": seldom(0.12, 50, 1, 2, 3, 4, 5, 6, 8, 10, 12, 20),
    }


def _values(rng: Random) -> dict[str, int]:
    values: dict[str, int] = {}
    for _ in range(rng.choice([0, 0, 0, 1, 1, 2, 3, 5])):
        if rng.random() < 0.5:
            values |= rng.choice(_USUAL_CHANGES)
        else:
            value = rng.randint(-5, 15) if rng.random() < 0.85 else rng.randint(-15, 30)
            values[_name(rng)] = value
    return values


def _powers(rng: Random) -> dict[str, object]:
    if rng.random() < 0.05:
        return dict(Rules.preset("cambio").powers)
    count = rng.choice([1, 2, 2, 3, 4, 6]) if rng.random() < 0.3 else 0
    return {_name(rng): rng.choice(POWERS[1:]) for _ in range(count)}


def _name(rng: Random) -> str:
    return rng.choice(_RANKS) + (rng.choice("SHDC") if rng.random() < 0.1 else "")
