"""A table at one moment, as one viewer knows it."""

from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass

from ninehole.rules.cards import Card
from ninehole.rules.options import Rules

_PLURALS = (
    *("aces", "twos", "threes", "fours", "fives", "sixes", "sevens", "eights", "nines", "tens"),
    *("jacks", "queens", "kings", "jokers"),
)


def cancelled_slots(rules: Rules, codes: Iterable[int]) -> set[int]:
    """The cards that are seen to be in a matched line, but for any that keep a negative value."""
    scorer, grid = rules._scorer, bytes(codes)
    lines = (line for line in scorer.cancelled(grid) if all(grid[slot] for slot in line))
    matched = {slot for line in lines for slot in line}
    return {slot for slot in matched if scorer.savings[grid[slot]] == scorer.values[grid[slot]]}


def set_bonuses_of(rules: Rules, codes: Iterable[int]) -> Iterator[tuple[str, int]]:
    """Each set that has a bonus: words such as "2 lines of queens", and its points."""
    scorer = rules._scorer
    for rank, lines in scorer.sets(bytes(codes)).items():
        if scorer.set_bonuses and (points := scorer.set_bonuses[lines]):
            yield f"{lines} {line_word(rules)}s of {_PLURALS[rank]}", points


def line_word(rules: Rules) -> str:
    return rules.lines[0].removesuffix("s") if len(rules.lines) == 1 else "line"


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
