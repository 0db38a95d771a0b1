# cython: wraparound=False
"""What the mover knows of one table, with each card as its kind."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ninehole import View

if TYPE_CHECKING:
    from ._game import Game

POWERS = None, "peek-own", "peek-other", "trade", "peek-trade"
NO_POWER, PEEK_OWN, PEEK_OTHER, TRADE, PEEK_TRADE = range(len(POWERS))

# Where each fact lies in the bytes of a view. referee.proto describes them, under VIEW.
_PHASE, _IN_HAND, _FINISHER, _KNOCKER = range(4)
_HOLE, _TURN, _STOCK_SIZE, _PILE_SIZE, _RECYCLED_SIZE, _CARDS = range(5, 17, 2)
_OPENING, _DRAWN, _TAKEN = 0, 2, 3
_NOBODY = 255


class Table:
    """Seats count from the mover's. A place is `seat * game.size + slot`."""

    def __init__(
        self, game: Game, mover: int, cards: bytes, face_up: bytes, known_by: bytes
    ) -> None:
        """These are as the referee has them: by place from seat 0, and with cards as codes."""
        self.seats = len(cards) // game.size
        self.cards, self.face_up = bytearray(cards), bytearray(face_up)
        self.known_by = bytearray(known_by)
        """The seats that know each card, as bits. The lowest is the mover."""
        self._lay_out(game, mover, cards, face_up, known_by)
        self.unseen = b""
        """By kind, how many an unknown card in a grid may be."""
        self.drawable = b""
        """By kind, how many the next draw may be. It is empty while that is the same as unseen."""
        self.card = 0
        """The card in hand, or else the top discard."""
        self.offered = 0
        """The top discard when the turn began."""
        self.finisher = 0
        """0 before the last round, in which the finisher does not move."""
        self.order = 0
        """How many seats had their first turn before the mover."""
        self.turn = 0
        self.knocked = self.opening = False

    def trade(self, place: int, other: int) -> None:
        for row in self.cards, self.face_up, self.known_by:
            row[place], row[other] = row[other], row[place]

    def _lay_out(
        self, game: Game, mover: int, cards: bytes, face_up: bytes, known_by: bytes
    ) -> None:
        size, kind_by_code, everyone = game.size, game.kind_by_code, (1 << self.seats) - 1
        for place in range(len(cards)):
            given = (place + mover * size) % len(cards)
            self.cards[place], self.face_up[place] = kind_by_code[cards[given]], face_up[given]
            seats = known_by[given]
            self.known_by[place] = (seats >> mover | seats << (self.seats - mover)) & everyone


def read_view(game: Game, view: View) -> Table:
    """It reads the view's bytes, which takes a tenth of the time that its attributes would."""
    data, mover, seats, kind_by_code = view._data, view.seat, view.seats, game.kind_by_code
    places = seats * game.size
    face_up, known_by, totals = _CARDS + places, _CARDS + 2 * places, _CARDS + 3 * places
    cards = data[_CARDS:face_up]
    table = Table(game, mover, cards, data[face_up:known_by], data[known_by:totals])
    pile_start = totals + 4 * seats
    pile_end = pile_start + _number(data, _PILE_SIZE)
    recycled_end = pile_end + _number(data, _RECYCLED_SIZE)

    phase, top = data[_PHASE], data[pile_end - 1] if pile_end > pile_start else 0
    table.card = kind_by_code[data[_IN_HAND] or top]
    if phase == _TAKEN:
        table.offered = table.card
    elif phase <= _DRAWN:
        table.offered = kind_by_code[top]
    else:  # The mover has already discarded.
        table.offered = kind_by_code[data[max(pile_end - 2, pile_start)]]
    if data[_FINISHER] != _NOBODY:
        table.finisher = (data[_FINISHER] - mover) % seats
    table.knocked, table.opening = data[_KNOCKER] != _NOBODY, phase == _OPENING
    table.turn, table.order = _number(data, _TURN), (mover - _number(data, _HOLE)) % seats

    stock_size, unseen = _number(data, _STOCK_SIZE), bytearray(game.copies)
    # More recycled cards than the stock holds means that some lie face down in grids.
    seen_end = recycled_end if recycled_end - pile_end == stock_size else pile_end
    _take_out(unseen, cards, kind_by_code)
    elsewhere = _take_out(unseen, data[pile_start:seen_end], kind_by_code)
    elsewhere += _take_out(unseen, data[_IN_HAND : _IN_HAND + 1], kind_by_code)
    table.unseen = bytes(unseen)
    if places + stock_size + elsewhere != game.pack_size:  # The stock is old discards.
        if stock_size and recycled_end == pile_end:
            table.drawable = table.unseen
        else:
            drawable = bytearray(len(unseen))
            for code in data[pile_end:recycled_end] or data[pile_start:pile_end]:
                drawable[kind_by_code[code]] += 1
            table.drawable = bytes(drawable)
    return table


def _number(data: bytes, at: int) -> int:
    low, high = data[at], data[at + 1]
    return low + 256 * high


def _take_out(copies: bytearray, codes: bytes, kind_by_code: bytes) -> int:
    """Returns how many of the cards were known."""
    known = 0
    for code in codes:
        if code:
            copies[kind_by_code[code]] -= 1
            known += 1
    return known
