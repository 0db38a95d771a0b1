"""A match: its holes in order, and what each seat may know of them."""

from operator import add
from typing import Any

from ninehole.rules.dealing import Shuffle
from ninehole.rules.hole import Hole
from ninehole.rules.options import Rules, for_seats
from ninehole.rules.pickling import by_slots
from ninehole.rules.view import View


class Match:
    """`hole.seat` is to move until the match is `over`. `logs[seat]` is all that it was told.

    A match that is not `logged` has no logs, and is quicker.
    """

    __slots__ = (
        "_shuffle", "hole", "logs", "moves", "moves_in_hole", "over", "rules", "scores", "seats",
        "totals",
    )  # fmt: skip

    def __init__(self, rules: Rules, seats: int, shuffle: Shuffle, logged: bool = True) -> None:
        self.rules = for_seats(rules, seats)
        self.seats = seats
        self.logs = [bytearray() for _ in range(seats)] if logged else []
        self.totals = (0,) * seats
        self.scores: list[tuple[int, ...]] = []
        self.moves = bytearray()
        self.moves_in_hole = 0
        self.over = False
        self._shuffle = shuffle
        self._deal()

    def play(self, code: bytes) -> None:
        """Make a move, or raise `IllegalMove` and change nothing."""
        hole = self.hole
        hole.play(code)
        self.moves += code
        self.moves_in_hole += 1
        if hole.scores:
            self.scores.append(hole.scores)
            self.totals = tuple(map(add, self.totals, hole.scores))
            if len(self.scores) == self.rules.holes:
                self.over = True
            else:
                self._deal()

    def view(self) -> View:
        return self.hole.view()

    def __reduce__(self) -> tuple[Any, ...]:
        return by_slots(self, Match)

    def _deal(self) -> None:
        self.hole = Hole(self.rules, len(self.scores), self._shuffle, self.logs, self.totals)
        self.moves_in_hole = 0
