"""Random rules to train on. Options that people often play are drawn most often."""

from collections.abc import Iterator
from random import Random
from typing import Any

from ninehole import Rules

from ._grids import GRIDS
from ._selfplay import first_view
from ._table import POWERS

_KNOWN_GAMES = [
    (Rules.preset("eight"), 3),
    (Rules(columns=4), 1),
    (Rules(columns=5), 2),
    (Rules(rows=3, columns=4), 2),
    (Rules(last_round=False), 2),
    (Rules(flip_after_discard=True, skip_flip="always"), 1),
    (Rules(flip_after_discard=True, skip_flip="last-card"), 1),
    (Rules(flip_turn=True), 1),
    (Rules(finisher_knocks=True, knock_penalty="add"), 1),
    (Rules(finisher_knocks=True, knock_penalty="double"), 1),
    (Rules(keep_negative=True), 1),
    (Rules(set_bonus={2: -10, 3: -15}), 1),
]
"""Each with how often it is drawn."""
_KNOWN_SHARE = 0.35
_SEATS = {2: 68, 3: 9, 4: 16, 5: 3, 6: 3, 8: 1}
_RANKS = "A23456789TJQK"
_USUAL_CHANGES = [
    {"2": 2}, {"K": 10}, {"J": 11, "Q": 12, "K": 13}, {"Q": 13}, {"J": 0}, {"J": -1}, {"5": -5},
    {"8": 0}, {"Q": 0}, {"A": -1}, {"X": -2}, {"X": 0}, {"X": -3}, {"K": 13, "KH": 0, "KD": 0},
    {"K": 10, "KH": -1, "KD": -1}, {"QS": 40}, {"J": 20, "Q": 20},
]  # fmt: skip
_SET_BONUSES = {2: -10}, {2: -10, 3: -15, 4: -20}, {2: -20}, {2: -5, 3: -10}, {2: -25}, {3: -20}


def tables(seed: int, only: Rules | None = None) -> Iterator[tuple[Rules, int]]:
    """Rules and a number of seats, without end: known games and house rules, or `only`."""
    rng = Random(f"train {seed}")
    while True:
        [(known, _)] = rng.choices(_KNOWN_GAMES, [weight for _, weight in _KNOWN_GAMES])
        [seats] = rng.choices(list(_SEATS), list(_SEATS.values()))
        rules = only or (known if rng.random() < _KNOWN_SHARE else random_rules(rng))
        try:
            dealt = first_view(rules, seats, "").rules  # These have their number of decks.
        except ValueError:
            continue
        yield dealt, seats


def random_rules(rng: Random) -> Rules:
    while True:
        try:
            return Rules(**_options(rng))
        except ValueError:
            continue  # Some options cannot be played together.


def _options(rng: Random) -> dict[str, Any]:
    def seldom(chance: float, usual: object, *others: object) -> object:
        return rng.choice(others) if rng.random() < chance else usual

    rows, columns = rng.choices(GRIDS, [4, 7, 2, 3, 2, 2])[0]
    knock, flip, flip_turn = rng.random() < 0.35, rng.random() < 0.35, rng.random() < 0.25
    finisher_knocks, keep_negative = rng.random() < 0.3, rng.random() < 0.3
    has_stakes = knock or finisher_knocks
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
        "joker_line": 0 if keep_negative else seldom(0.4, 0, -4, -10, -10, -20, -25, 5, 10),
        "wild_jacks": rng.random() < 0.2,
        "knock": knock,
        "knock_penalty": seldom(0.75 * has_stakes, "none", "add", "add", "double", "highest"),
        "knock_bonus": seldom(0.5 * has_stakes, "none", "zero", "subtract", "steal"),
        "penalty_points": seldom(0.5, 10, 2, 5, 5, 15, 20, 30),
        "bonus_points": seldom(0.5, 5, 1, 3, 10, 10, 15, 20),
        "powers": _powers(rng),
        "swap_face_down": (knock or flip or flip_turn) and rng.random() < 0.25,
        "turn_limit": seldom(0.12, 50, 1, 2, 3, 4, 5, 6, 8, 10, 12, 20),
        "last_round": rng.random() < 0.7,
        "skip_flip": seldom(0.6 * flip, "never", "always", "last-card"),
        "flip_turn": flip_turn,
        "finisher_knocks": finisher_knocks,
        "keep_negative": keep_negative,
        "set_bonus": seldom(0.3, {}, *_SET_BONUSES),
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
