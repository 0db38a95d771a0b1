"""The named variants. Each states only how it differs from the defaults."""

from typing import Any

PRESETS: dict[str, dict[str, Any]] = {
    "six": {},
    "six-strict": {"opening": "column", "final_turn_take": False},
    "six-jokers": {"jokers": 2},
    "six-powers": {"powers": {"J": "peek-own", "K": "trade"}},
    "four": {"columns": 2, "knock": True, "knock_penalty": "add"},
    "nine": {"rows": 3, "lines": ["columns", "rows"]},
    "eight": {
        "columns": 4,
        "decks": 2,
        "jokers": 4,
        "values": {"2": 2, "J": 11, "Q": 12},
        "flip_after_discard": True,
        "skip_flip": "last-card",
        "keep_negative": True,
        "set_bonus": {2: -10, 3: -15, 4: -20},
    },
    "cambio": {
        "columns": 2,
        "opening": "peek",
        "swap_face_down": True,
        "lines": [],
        "jokers": 2,
        "knock": True,
        "values": {"2": 2, "K": 10, "KH": -1, "KD": -1, "X": 0},
        "powers": {
            **dict.fromkeys(["7", "8"], "peek-own"),
            **dict.fromkeys(["9", "T"], "peek-other"),
            **dict.fromkeys(["J", "Q"], "trade"),
            **dict.fromkeys(["KS", "KC"], "peek-trade"),
        },
    },
}
