"""Reading the rule options that people write, and refusing those that cannot be played."""

from collections.abc import Callable, Iterable, Mapping
from types import MappingProxyType
from typing import Any

from ninehole.rules.cards import read_name
from ninehole.rules.spelling import nearest, plain_choice, unknown

MIN_SEATS, MAX_SEATS = 2, 8
MAX_SLOTS = 40
POWERS = ("peek-own", "peek-other", "trade", "peek-trade")
LINES = ("columns", "rows", "diagonals")
_WAYS_TO_FINISH = ("knock", "flip_after_discard", "flip_turn")  # Besides a face-up swap.

Reader = Callable[[Any], Any]


class RulesError(ValueError):
    """Rules that cannot be played. The message gives the option and the reason."""


def shown(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return f'"{value}"' if isinstance(value, str) else f"{value!r:.60}"


def _number(least: int, most: int) -> Reader:
    def read(value: object) -> int:
        if not isinstance(value, int) or isinstance(value, bool):
            raise ValueError(f"must be a whole number, not {shown(value)}")
        if not least <= value <= most:
            raise ValueError(f"must be from {least} to {most}, not {value}")
        return value

    return read


def _flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"must be true or false, not {shown(value)}")
    return value


def _choice(what: str, *choices: str) -> Reader:
    def read(value: object) -> str:
        if not isinstance(value, str):
            raise ValueError(f"must be one of {', '.join(choices)}, not {shown(value)}")
        if plain_choice(value) not in choices:
            raise ValueError(unknown(what, value, choices))
        return plain_choice(value)

    return read


def _lines(value: object) -> tuple[str, ...]:
    if not isinstance(value, list | tuple):
        raise ValueError(f'must be a list such as ["columns", "rows"], not {shown(value)}')
    chosen = set(map(_choice("line", *LINES), value))
    return tuple(line for line in LINES if line in chosen)


def _by_card(read_entry: Reader, example: str) -> Reader:
    def read(table: object) -> Mapping[str, Any]:
        if not isinstance(table, Mapping):
            raise ValueError(f"must be a table such as {example}, not {shown(table)}")
        entries = {}
        for key, entry in table.items():
            name = read_name(str(key))
            if name in entries:
                raise ValueError(f"{name} is given twice")
            try:
                entries[name] = read_entry(entry)
            except ValueError as error:
                raise ValueError(f"{key}: {error}") from None
        return MappingProxyType(dict(sorted(entries.items())))

    return read


def _set_bonus(table: object) -> Mapping[int, int]:
    if not isinstance(table, Mapping):
        raise ValueError(f"must be a table such as {{2 = -10, 3 = -15}}, not {shown(table)}")
    entries = {}
    for key, points in table.items():
        if not (str(key).isdecimal() and len(str(key)) < 9 and 2 <= int(key) <= MAX_SLOTS):
            raise ValueError(f"a key is a number of lines, from 2 to {MAX_SLOTS}, not {shown(key)}")
        if int(key) in entries:
            raise ValueError(f"{key} is given twice")
        try:
            entries[int(key)] = _number(-1000, 1000)(points)
        except ValueError as error:
            raise ValueError(f"{key}: {error}") from None
    return MappingProxyType(dict(sorted(entries.items())))


def _play_to(value: object) -> int | None:
    if value is None or (isinstance(value, str) and plain_choice(value) == "none"):
        return None
    total: int = _number(1, 100_000)(value)
    return total


READERS: dict[str, Reader] = {
    "holes": _number(1, 1000),
    "rows": _number(1, 10),
    "columns": _number(1, 10),
    "decks": lambda value: None if value is None else _number(1, 16)(value),
    "opening": _choice("opening", "any", "column", "peek"),
    "opening_cards": _number(0, MAX_SLOTS),
    "final_turn_take": _flag,
    "flip_after_discard": _flag,
    "lines": _lines,
    "values": _by_card(_number(-1000, 1000), "{Q = 13, KH = -1}"),
    "jokers": _number(0, 64),
    "joker_line": _number(-1000, 1000),
    "wild_jacks": _flag,
    "knock": _flag,
    "knock_penalty": _choice("penalty", "none", "add", "double", "highest"),
    "knock_bonus": _choice("bonus", "none", "zero", "subtract", "steal"),
    "penalty_points": _number(0, 1000),
    "bonus_points": _number(0, 1000),
    "powers": _by_card(_choice("power", *POWERS, "none"), '{J = "peek-own"}'),
    "swap_face_down": _flag,
    "turn_limit": _number(1, 1000),
    "last_round": _flag,
    "skip_flip": _choice("choice", "never", "always", "last-card"),
    "flip_turn": _flag,
    "finisher_knocks": _flag,
    "keep_negative": _flag,
    "set_bonus": _set_bonus,
    "play_to": _play_to,
}
# Stored rules, and those that a host sends, may lack these. Their defaults then apply.
OPTIONAL = (
    "last_round", "skip_flip", "flip_turn", "finisher_knocks", "keep_negative", "set_bonus",
    "play_to",
)  # fmt: skip
# What people call an option when they guess. Some are spelt like a different one.
_OTHER_NAMES = {
    "finisher_knocks": "finish_penalty finisher_penalty finish_bonus finisher_bonus out_penalty",
    "last_round": "final_turn final_round last_turn extra_turn end_at_once sudden_death",
    "play_to": "target_score target max_score score_limit point_limit end_score max_points",
    "skip_flip": "optional_flip flip_optional may_skip_flip",
    "flip_turn": "flip_as_turn flip_only allow_flip",
    "keep_negative": "negative_pairs negatives_cancel cancel_negative",
    "set_bonus": "four_of_a_kind square_bonus block_bonus match_bonus pair_bonus",
    "holes": "hands deals",
    "decks": "packs",
}
_NEEDED_TOO = {"finisher_knocks": ' It gives the finisher any "knock_penalty" or "knock_bonus".'}


def option_meant_by(word: str, also: Iterable[str] = ()) -> str | None:
    """The option, or the word of `also`, that is nearest in spelling or meaning."""
    meanings = {name: option for option, names in _OTHER_NAMES.items() for name in names.split()}
    guess = nearest(plain_choice(word).replace("-", "_"), [*also, *READERS, *meanings])
    return guess and meanings.get(guess, guess)


def unknown_option(word: str, also: Iterable[str] = ()) -> str:
    if option := option_meant_by(word, also):
        return f'unknown option "{word}". Did you mean "{option}"?{_NEEDED_TOO.get(option, "")}'
    return f'unknown option "{word}". Choose from: {", ".join([*also, *READERS])}'


def read_option(option: str, value: object) -> Any:
    """The value in its standard form."""
    if option not in READERS:
        raise RulesError(unknown_option(option))
    try:
        return READERS[option](value)
    except ValueError as error:
        raise RulesError(f"{option}: {error}") from None


def find_conflict(options: Mapping[str, Any]) -> str | None:
    """Why options that are each valid cannot be played together, if that is so."""
    rows, columns, lines = options["rows"], options["columns"], options["lines"]
    grid = f"a {rows}x{columns} grid"
    turned = 0 if options["opening"] == "peek" else options["opening_cards"]
    if rows * columns > MAX_SLOTS:
        return f"{grid} has {rows * columns} cards, and the limit is {MAX_SLOTS}"
    if turned >= rows * columns:
        return f"opening_cards: turning {turned} leaves no card of {grid} face down"
    if options["opening"] == "column" and turned > rows:
        return f"opening_cards: {turned} cards do not fit in one column of {grid}"
    if "diagonals" in lines and rows != columns:
        return f"lines: diagonals need a square grid, not {grid}"
    for line, length in zip(LINES, (rows, columns, rows), strict=True):
        if line in lines and length == 1:
            return f"lines: the {line} of {grid} are lines of one card, which would always match"
    for option in ("knock_penalty", "knock_bonus"):
        if options[option] != "none" and not (options["knock"] or options["finisher_knocks"]):
            return (
                f'{option}: "{options[option]}" needs knock = true or finisher_knocks = true; '
                f'or set {option} = "none"'
            )
    if options["swap_face_down"] and not any(map(options.get, _WAYS_TO_FINISH)):
        return (
            "swap_face_down needs knock, flip_after_discard or flip_turn, "
            "or no seat could end a hole"
        )
    if options["skip_flip"] != "never" and not options["flip_after_discard"]:
        choice = options["skip_flip"]
        return f'skip_flip: "{choice}" needs flip_after_discard = true; or set skip_flip = "never"'
    if options["keep_negative"] and options["joker_line"]:
        return "keep_negative and joker_line both say what matched jokers score, so set only one"
    return None
