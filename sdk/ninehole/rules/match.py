"""A match: its holes in order, and what each seat may know of them."""

import struct

from ninehole.rules.dealing import Shuffle
from ninehole.rules.hole import Hole
from ninehole.rules.options import Rules, for_seats
from ninehole.rules.view import HEADER, View


class Match:
    """`hole.seat` is to move until the match is `over`. `logs[seat]` is all that it was told."""

    def __init__(self, rules: Rules, seats: int, shuffle: Shuffle) -> None:
        self.rules = for_seats(rules, seats)
        self.seats = seats
        self.logs = [bytearray() for _ in range(seats)]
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
            self.totals = tuple(map(sum, zip(self.totals, hole.scores, strict=True)))
            if len(self.scores) == self.rules.holes:
                self.over = True
            else:
                self._deal()

    def observe(self) -> bytes:
        """The view of the seat that is to move, as it is sent."""
        hole = self.hole
        cards, seat = hole.cards, hole.seat
        recycled = cards.recycled(seat) if cards.reshuffles else b""
        header = HEADER.pack(
            hole.phase,
            hole.hand,
            hole.finisher,
            hole.knocker,
            len(hole.still_to_play),
            hole.number,
            hole.turns[seat],
            cards.stock_size,
            len(cards.pile),
            len(recycled),
        )
        grids = cards.seen[seat]
        return b"".join(
            (header, grids, cards.face_up, cards.known_by, self._totals, cards.pile, recycled)
        )

    def view(self) -> View:
        return View(self.rules, self.seats, self.hole.seat, self.observe(), self.hole.menu)

    def _deal(self) -> None:
        self.hole = Hole(self.rules, len(self.scores), self._shuffle, self.logs)
        self.moves_in_hole = 0
        self._totals = struct.pack(f"<{self.seats}i", *self.totals)
