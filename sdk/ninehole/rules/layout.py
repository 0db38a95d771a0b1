"""The cards of one hole: where each lies, and who knows it. The order of play is in `hole`."""

import struct
from collections.abc import Sequence
from typing import Any

from ninehole.rules.cards import NO_CARD
from ninehole.rules.checks import MAX_SEATS
from ninehole.rules.dealing import Shuffle
from ninehole.rules.options import Rules
from ninehole.rules.pickling import by_slots
from ninehole.rules.view import HEADER

_ONE = 1  # Compiled, it has 64 bits, as a mask of slots needs.
_HEADER_SIZE = HEADER.size
_NOWHERE: frozenset[int] = frozenset()


class Layout:
    """A place is `seat * size + slot`. `face_down[seat]` is a mask of slots.

    All else lies in one short array, so that thousands of holes fit in the processor's cache:

        header, seen, face_up, known_by, totals, pile, grids, stock

    As far as the top of the pile, that is the form of a view. `observe` fills in the first two
    parts. The properties give copies of the parts.
    """

    __slots__ = (
        "_data", "_face_up_at", "_grids_at", "_hole", "_known_by_at", "_pile_at", "_places",
        "_restocked", "_seats", "_shuffle", "_stock_at", "dealt", "everyone", "face_down",
        "pile_size", "reshuffles", "size", "stock_size", "upcard",
    )  # fmt: skip

    def __init__(self, rules: Rules, totals: Sequence[int], hole: int, shuffle: Shuffle) -> None:
        self._hole, self._shuffle, self._seats = hole, shuffle, len(totals)
        if self._seats > MAX_SEATS:
            raise ValueError(f"a table has at most {MAX_SEATS} seats")
        self.size = rules.rows * rules.columns
        self.everyone = (1 << self._seats) - 1
        self.reshuffles = 0
        self.face_down = [(_ONE << self.size) - 1] * 8  # Compiled, a C array for any table.
        self._restocked = _NOWHERE  # Places hiding a card drawn since the last reshuffle.

        pack = bytes(shuffle(rules._pack, hole, 0))
        self._places = places = self._seats * self.size
        self.dealt, self.upcard = pack[:places], pack[places]
        self.pile_size, self.stock_size = 1, len(pack) - places - 1

        self._face_up_at = _HEADER_SIZE + places
        self._known_by_at = self._face_up_at + places
        start = bytes(self._known_by_at + places) + struct.pack(f"<{self._seats}i", *totals)
        self._pile_at = len(start)
        self._grids_at = self._pile_at + len(pack) - places
        self._stock_at = self._grids_at + places
        # The pile starts with the upcard. The cards after it only keep room for the pile to grow.
        self._data = bytearray(start + pack[places:] + self.dealt + pack[places + 1 :])

    def copy(self) -> "Layout":
        twin = Layout.__new__(Layout)
        twin.size, twin.everyone, twin.reshuffles = self.size, self.everyone, self.reshuffles
        twin._hole, twin._shuffle, twin._seats = self._hole, self._shuffle, self._seats
        twin.dealt, twin.upcard, twin._restocked = self.dealt, self.upcard, self._restocked
        twin.pile_size, twin.stock_size = self.pile_size, self.stock_size
        twin._data, twin.face_down, twin._places = self._data[:], self.face_down[:], self._places
        twin._face_up_at, twin._known_by_at = self._face_up_at, self._known_by_at
        twin._pile_at, twin._grids_at = self._pile_at, self._grids_at
        twin._stock_at = self._stock_at
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        return by_slots(self, Layout)

    # Reading

    @property
    def grids(self) -> bytearray:
        """By place, the true card."""
        return self._data[self._grids_at : self._stock_at]

    @property
    def face_up(self) -> bytearray:
        return self._data[self._face_up_at : self._known_by_at]

    @property
    def known_by(self) -> bytearray:
        """By place, a mask of the seats that know the card."""
        return self._data[self._known_by_at : self._known_by_at + self._places]

    @property
    def seen(self) -> list[bytes]:
        """By seat and then by place, the cards that the seat knows."""
        return [self._seen_by(seat) for seat in range(self._seats)]

    @property
    def pile(self) -> bytearray:
        return self._data[self._pile_at : self._pile_at + self.pile_size]

    @property
    def stock(self) -> bytearray:
        """A card that has been drawn leaves a gap."""
        return self._data[self._stock_at :]

    def grid(self, seat: int) -> bytes:
        start = self._grids_at + seat * self.size
        return self._read(start, start + self.size)

    def card(self, seat: int, slot: int) -> int:
        return self._data[self._grids_at + seat * self.size + slot]

    def recycled(self, viewer: int) -> bytes:
        """The cards of the last reshuffle that `viewer` has not seen since, in sorted order."""
        grids, seen = self.grids, self._seen_by(viewer)
        hidden = [grids[place] for place in self._restocked if not seen[place]]
        return bytes(sorted(filter(None, [*self.stock, *hidden])))

    def observe(
        self, seat: int, phase: int, hand: int, finisher: int, knocker: int, to_play: int, turn: int
    ) -> bytes:
        """The bytes of a seat's view. The arguments are the parts of `HEADER` that a hole knows."""
        data = self._data
        recycled = self.recycled(seat) if self.reshuffles else b""
        data[0], data[1], data[2], data[3], data[4] = phase, hand, finisher, knocker, to_play
        counts = [self._hole, turn, self.stock_size, self.pile_size, len(recycled)]
        for at in range(5):
            data[5 + 2 * at], data[6 + 2 * at] = counts[at] & 255, counts[at] >> 8
        for place in range(self._places):  # As `_seen_by`, but with no copies.
            knows = data[self._known_by_at + place] >> seat & 1
            data[_HEADER_SIZE + place] = data[self._grids_at + place] if knows else NO_CARD
        view = self._read(0, self._pile_at + self.pile_size)
        return view + recycled if recycled else view

    def _seen_by(self, viewer: int) -> bytes:
        places = zip(self.grids, self.known_by, strict=True)
        return bytes([card if seats >> viewer & 1 else NO_CARD for card, seats in places])

    def _read(self, start: int, end: int) -> bytes:
        if not 0 <= start <= end <= len(self._data):
            raise IndexError("there is no such part of the table")
        data = self._data  # Compiled, it is a pointer, and its slice is made with one copy.
        return bytes(data[start:end])

    # The stock and the pile

    def draw(self, seat: int, turn: int) -> int:
        """The seat and its turn fix the place, so that mirrored matches draw alike."""
        length = len(self._data) - self._stock_at
        for step in range(length):
            at = self._stock_at + (turn * self._seats + seat + step) % length
            if card := self._data[at]:
                self._data[at] = NO_CARD
                self.stock_size -= 1
                return card
        raise ValueError("the stock is empty")

    def take(self) -> int:
        if not self.pile_size:
            raise ValueError("the pile is empty")
        self.pile_size -= 1
        return self._data[self._pile_at + self.pile_size]

    def discard(self, card: int) -> None:
        self._data[self._pile_at + self.pile_size] = card
        self.pile_size += 1

    def reshuffle(self) -> None:
        self.reshuffles += 1
        top = self.take()
        self.set_stock(bytes(self._shuffle(self.pile, self._hole, self.reshuffles)))
        self.stock_size, self.pile_size = self.pile_size, 0
        self.discard(top)
        self._restocked = _NOWHERE

    def set_stock(self, cards: bytes) -> None:
        """This leaves `stock_size` as it is."""
        self._data[self._stock_at :] = cards

    # The grids

    def lay_up(self, seat: int, slot: int, card: int) -> None:
        self._lay(seat, slot, card, True, self.everyone)

    def lay_down(self, seat: int, slot: int, card: int, known_by: int) -> None:
        self._lay(seat, slot, card, False, known_by)

    def hide_drawn(self, seat: int, slot: int, card: int) -> None:
        self.lay_down(seat, slot, card, 1 << seat)
        if self.reshuffles:
            self._restocked |= {seat * self.size + slot}

    def show(self, viewer: int, seat: int, slot: int) -> int:
        self._data[self._known_by_at + seat * self.size + slot] |= 1 << viewer
        return self.card(seat, slot)

    def exchange(self, seat: int, slot: int, other: int, their_slot: int) -> None:
        """Each card keeps its face, and whoever knew it still does."""
        a, b = seat * self.size + slot, other * self.size + their_slot
        grids, face_up, known_by = self.grids, self.face_up, self.known_by
        self._lay(seat, slot, grids[b], bool(face_up[b]), known_by[b])
        self._lay(other, their_slot, grids[a], bool(face_up[a]), known_by[a])
        if (a in self._restocked) != (b in self._restocked):
            self._restocked ^= {a, b}

    def _lay(self, seat: int, slot: int, card: int, face_up: bool, known_by: int) -> None:
        place = seat * self.size + slot
        self._data[self._grids_at + place] = card
        self._data[self._face_up_at + place] = face_up
        self._data[self._known_by_at + place] = known_by
        if face_up:
            self.face_down[seat] &= ~(_ONE << slot)
        else:
            self.face_down[seat] |= _ONE << slot
