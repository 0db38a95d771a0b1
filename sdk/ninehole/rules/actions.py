"""What a seat can do. In the engine and on the wire an action is four bytes: kind, then fields."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

FLIP, DRAW, TAKE, SWAP, DISCARD, KNOCK, PEEK, TRADE, PASS = range(1, 10)
CODE_SIZE = 4
_MOST_LISTED = 12


@dataclass(frozen=True, slots=True)
class Action:
    """One decision. `str(action)` is its text in the rules, such as `"swap 3"`."""

    def __str__(self) -> str:
        return " ".join(map(str, (type(self).__name__.lower(), *_values(self))))


def _values(action: Action) -> list[object]:
    return [getattr(action, field.name) for field in dataclasses.fields(action)]


@dataclass(frozen=True, slots=True)
class Flip(Action):
    """Turn up one of your face-down cards."""

    slot: int


@dataclass(frozen=True, slots=True)
class Draw(Action):
    """Draw from the stock. Only you see the card."""


@dataclass(frozen=True, slots=True)
class Take(Action):
    """Take the top discard. It cannot be thrown back."""


@dataclass(frozen=True, slots=True)
class Swap(Action):
    """Put the card in hand in a slot, and discard the card that was there."""

    slot: int


@dataclass(frozen=True, slots=True)
class Discard(Action):
    """Throw away the card that you drew."""


@dataclass(frozen=True, slots=True)
class Knock(Action):
    """Spend your turn to begin the last round."""


@dataclass(frozen=True, slots=True)
class Peek(Action):
    """Look at a face-down card, by a power."""

    seat: int
    slot: int


@dataclass(frozen=True, slots=True)
class Trade(Action):
    """Exchange your `slot` with `their_slot` of another `seat`, by a power."""

    slot: int
    seat: int
    their_slot: int


@dataclass(frozen=True, slots=True)
class Pass(Action):
    """Decline a power, or a flip that may be skipped."""


_TYPES: dict[int, type[Action]] = dict(
    enumerate((Flip, Draw, Take, Swap, Discard, Knock, Peek, Trade, Pass), start=FLIP)
)


def encode(kind: int, *fields: int) -> bytes:
    return bytes((kind, *fields)).ljust(CODE_SIZE, b"\0")


@lru_cache(maxsize=4096)
def decode(code: bytes) -> Action:
    if len(code) == CODE_SIZE and (kind := _TYPES.get(code[0])):
        end = 1 + len(dataclasses.fields(kind))
        if not any(code[end:]):
            return kind(*code[1:end])
    raise ValueError(f"the bytes {list(code[:8])} are no action")


def split(codes: bytes) -> list[bytes]:
    return [codes[at : at + CODE_SIZE] for at in range(0, len(codes), CODE_SIZE)]


class IllegalMove(ValueError):
    """A bot chose something that is not among its legal actions."""


def refusal(answer: object, legal: Sequence[Action]) -> IllegalMove:
    try:
        problem, is_action = _what_is_wrong(answer), isinstance(answer, Action)
    except Exception:
        problem = f"act returned a {type(answer).__name__} that is not legal and cannot be shown"
        is_action = False
    # An author who returned no Action needs to see how one is written.
    listed = ", ".join(map(str if is_action else _as_code, legal[:_MOST_LISTED]))
    more = ", ..." if len(legal) > _MOST_LISTED else ""
    return IllegalMove(f"{problem}; the legal actions are {listed}{more}")


def _what_is_wrong(answer: object) -> str:
    if isinstance(answer, Action):
        plain = all(type(value) is int for value in _values(answer))
        return f"{answer if plain else repr(answer)} is not legal here"
    if isinstance(answer, type) and issubclass(answer, Action):
        fields = ", ".join(field.name for field in dataclasses.fields(answer))
        return f"act returned the class {answer.__name__}: write {answer.__name__}({fields})"
    if answer is None or type(answer) in (str, int):
        return f"act returned {answer!r:.60}, which is not an Action"
    # A repr may hold an address, and records must repeat.
    return f"act returned a {type(answer).__name__}, which is not an Action"


def _as_code(action: Action) -> str:
    return f"{type(action).__name__}({', '.join(map(str, _values(action)))})"
