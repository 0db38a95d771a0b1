"""The cards of one hole: where each lies, and who knows it. The order of play is in `hole`."""

from typing import Any

from ninehole.rules.cards import NO_CARD
from ninehole.rules.dealing import Shuffle
from ninehole.rules.options import Rules
from ninehole.rules.pickling import by_slots

_ONE = 1  # Compiled, it has 64 bits, as a mask of slots needs.


class Layout:
    """A place is `seat * size + slot`. `seen[seat]` holds only what that seat knows."""

    __slots__ = (
        "_hole", "_restocked", "_seats", "_shuffle", "dealt", "everyone", "face_down", "face_up",
        "grids", "known_by", "pile", "reshuffles", "seen", "size", "stock", "stock_size", "upcard",
    )  # fmt: skip

    def __init__(self, rules: Rules, seats: int, hole: int, shuffle: Shuffle) -> None:
        self.size = rules.rows * rules.columns
        self.everyone = (1 << seats) - 1
        self.reshuffles = 0
        self._hole, self._shuffle, self._seats = hole, shuffle, seats

        pack = bytearray(shuffle(rules._pack, hole, 0))
        places = seats * self.size
        self.dealt = bytes(pack[:places])
        self.upcard = pack[places]
        self.grids = bytearray(self.dealt)
        self.pile = pack[places : places + 1]
        self.stock = pack[places + 1 :]
        self.stock_size = len(self.stock)

        self.face_up = bytearray(places)
        self.face_down = [(_ONE << self.size) - 1] * seats  # The same, as a mask of slots by seat.
        self.known_by = bytearray(places)
        self.seen = [bytearray(places) for _ in range(seats)]
        self._restocked: set[int] = set()  # Places hiding a card drawn since the last reshuffle.

    def copy(self) -> "Layout":
        twin = Layout.__new__(Layout)
        twin.size, twin.everyone, twin.reshuffles = self.size, self.everyone, self.reshuffles
        twin._hole, twin._shuffle, twin._seats = self._hole, self._shuffle, self._seats
        twin.dealt, twin.upcard, twin.stock_size = self.dealt, self.upcard, self.stock_size
        twin.grids, twin.pile, twin.stock = self.grids[:], self.pile[:], self.stock[:]
        twin.face_up, twin.face_down = self.face_up[:], self.face_down[:]
        twin.known_by, twin.seen = self.known_by[:], [seen[:] for seen in self.seen]
        twin._restocked = self._restocked.copy()
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        return by_slots(self, Layout)

    def grid(self, seat: int) -> bytes:
        return bytes(self.grids[seat * self.size : (seat + 1) * self.size])

    def draw(self, seat: int, turn: int) -> int:
        """The seat and its turn fix the place, so that mirrored matches draw alike."""
        stock = self.stock
        for step in range(len(stock)):
            place = (turn * self._seats + seat + step) % len(stock)
            if card := stock[place]:
                stock[place] = NO_CARD
                self.stock_size -= 1
                return card
        raise ValueError("the stock is empty")

    def reshuffle(self) -> None:
        self.reshuffles += 1
        self.stock = bytearray(self._shuffle(self.pile[:-1], self._hole, self.reshuffles))
        self.stock_size = len(self.stock)
        del self.pile[:-1]
        self._restocked.clear()

    def lay_up(self, seat: int, slot: int, card: int) -> None:
        place = seat * self.size + slot
        self.grids[place] = card
        self.face_up[place] = 1
        down = self.face_down[seat]
        self.face_down[seat] = down & ~(_ONE << slot)
        self.known_by[place] = self.everyone
        for seen in self.seen:
            seen[place] = card

    def lay_down(self, seat: int, slot: int, card: int, known_by: int) -> None:
        place = seat * self.size + slot
        self.grids[place] = card
        self.face_up[place] = 0
        self.face_down[seat] |= _ONE << slot
        self.known_by[place] = known_by
        for viewer, seen in enumerate(self.seen):
            seen[place] = card if known_by >> viewer & 1 else NO_CARD

    def hide_drawn(self, seat: int, slot: int, card: int) -> None:
        self.lay_down(seat, slot, card, 1 << seat)
        if self.reshuffles:
            self._restocked.add(seat * self.size + slot)

    def show(self, viewer: int, seat: int, slot: int) -> int:
        place = seat * self.size + slot
        self.known_by[place] |= 1 << viewer
        self.seen[viewer][place] = self.grids[place]
        return self.grids[place]

    def exchange(self, seat: int, slot: int, other: int, their_slot: int) -> None:
        """Each card keeps its face, and whoever knew it still does."""
        a, b = seat * self.size + slot, other * self.size + their_slot
        if self.face_up[a] != self.face_up[b]:
            self.face_down[seat] ^= _ONE << slot
            self.face_down[other] ^= _ONE << their_slot
        for row in (self.grids, self.face_up, self.known_by, *self.seen):
            row[a], row[b] = row[b], row[a]
        if (a in self._restocked) != (b in self._restocked):
            self._restocked ^= {a, b}

    def recycled(self, viewer: int) -> bytes:
        """The cards of the last reshuffle that `viewer` has not seen since, in sorted order."""
        hidden = [self.grids[place] for place in self._restocked if not self.seen[viewer][place]]
        return bytes(sorted(filter(None, [*self.stock, *hidden])))
