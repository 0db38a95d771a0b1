"""A table at one moment, as one viewer knows it."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

from ninehole.rules.cards import Card
from ninehole.rules.options import Rules


def cancelled_slots(rules: Rules, grid: Sequence[int]) -> set[int]:
    return {slot for line in rules._scorer.cancelled(grid) for slot in line}


@dataclass(frozen=True, kw_only=True)
class Board:
    """A card that the viewer does not know is `None`. `scores` has the holes that are over."""

    rules: Rules
    names: Sequence[str]
    hole: int
    grids: Sequence[Sequence[Card | None]]
    face_up: Sequence[Sequence[bool]]
    scores: Sequence[Sequence[int]]
    top_discard: Card | None = None
    stock_size: int | None = None
    holding: bool = False
    hand: Card | None = None
    mover: int | None = None
    finisher: int | None = None
    marked: Set[tuple[int, int]] = frozenset()
    numbered: bool = False
    """Whether to show the numbers of seats and slots, for typing moves."""
