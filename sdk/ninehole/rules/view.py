# cython: binding=True
"""What one seat knows when it is asked to move."""

import math
import struct
from collections.abc import Callable, Sequence
from typing import Any

from ninehole.rules.actions import Action, Trade
from ninehole.rules.cards import CARD_OR_NONE, CARDS, Card
from ninehole.rules.menus import Menu
from ninehole.rules.odds import Odds
from ninehole.rules.options import Rules
from ninehole.rules.phases import PHASES, Phase

Grid = tuple[Card | None, ...]

NOBODY = 255

# The layout is that of `Requests.views` in the protocol: this header, and then the parts.
HEADER = struct.Struct("<5B5H")
_PHASE, _DRAWN, _FINISHER, _KNOCKER = range(4)  # Where each byte is.
_HOLE, _TURN, _STOCK_SIZE, _PILE_SIZE, _RECYCLED_SIZE = range(5, HEADER.size, 2)
_PARTS_START = HEADER.size
CARDS_PART, FACE_UP_PART, KNOWN_BY_PART, _TOTALS = range(4)

_SEATS_IN = tuple([frozenset([s for s in range(8) if mask >> s & 1]) for mask in range(256)])
_TOTALS_BY_SEATS = tuple([struct.Struct(f"<{seats}i") for seats in range(9)])
_IS_SET = (False, *[True] * 255)


def _no_clock() -> float:
    return math.inf


class View:
    """A seat's knowledge of the table. It is read-only, and each part is decoded on demand."""

    __slots__ = (
        "_clock", "_data", "_grid", "_grid_codes", "_grids", "_menu", "_odds", "_rules", "_seat",
        "_seats", "_size",
    )  # fmt: skip

    def __init__(
        self,
        rules: Rules,
        seats: int,
        seat: int,
        data: bytes,
        menu: Menu,
        clock: Callable[[], float] = _no_clock,
    ) -> None:
        self._rules = rules
        self._seats = seats
        self._seat = seat
        self._data = data
        self._menu = menu
        self._clock = clock
        self._size = 0
        self._grid_codes: list[bytes] | None = None
        self._grid: Grid = ()
        self._grids: tuple[Grid, ...] = ()
        self._odds: Odds | None = None

    @property
    def legal_actions(self) -> tuple[Action, ...]:
        """Everything that may be played now, in a fixed order."""
        return self._menu.actions

    @property
    def rules(self) -> Rules:
        return self._rules

    @property
    def seat(self) -> int:
        return self._seat

    @property
    def seats(self) -> int:
        return self._seats

    @property
    def phase(self) -> Phase:
        return PHASES[self._data[_PHASE]]

    @property
    def hole(self) -> int:
        """The hole being played, counted from 0."""
        return self._field(_HOLE)

    @property
    def turn(self) -> int:
        """How many turns this seat has finished in this hole."""
        return self._field(_TURN)

    @property
    def totals(self) -> tuple[int, ...]:
        """Each seat's points from the holes that are over."""
        return _TOTALS_BY_SEATS[self._seats].unpack_from(self._data, self._start(_TOTALS))

    @property
    def finisher(self) -> int | None:
        """The seat that began the last round."""
        return None if self._data[_FINISHER] == NOBODY else self._data[_FINISHER]

    @property
    def knocker(self) -> int | None:
        """The finisher, if it knocked."""
        return None if self._data[_KNOCKER] == NOBODY else self._data[_KNOCKER]

    @property
    def last_round(self) -> bool:
        return self._data[_FINISHER] != NOBODY

    @property
    def time_left(self) -> float:
        """Seconds left for this decision, read afresh each time. Infinite with no clock."""
        return self._clock()

    @property
    def drawn(self) -> Card | None:
        """The card in hand, drawn or taken."""
        return CARD_OR_NONE[self._data[_DRAWN]]

    @property
    def grids(self) -> tuple[Grid, ...]:
        """`grids[seat][slot]` is a card, or `None` where this seat does not know it."""
        if not self._grids:
            self._grids = self._by_seat(CARDS_PART, CARD_OR_NONE)
        return self._grids

    @property
    def grid(self) -> Grid:
        """This seat's own grid."""
        if not self._grid:
            self._grid = _look_up(self._codes(self._seat), CARD_OR_NONE)
        return self._grid

    @property
    def face_up(self) -> tuple[tuple[bool, ...], ...]:
        """`face_up[seat][slot]`."""
        return self._by_seat(FACE_UP_PART, _IS_SET)

    @property
    def known_by(self) -> tuple[tuple[frozenset[int], ...], ...]:
        """`known_by[seat][slot]` is the set of seats that know that card."""
        return self._by_seat(KNOWN_BY_PART, _SEATS_IN)

    @property
    def discards(self) -> tuple[Card, ...]:
        """The discard pile, with its top card last."""
        return _look_up(self._pile(), CARD_OR_NONE)

    @property
    def top_discard(self) -> Card | None:
        """`None` only while the pile's one card is in this seat's hand."""
        size = self._field(_PILE_SIZE)
        return CARD_OR_NONE[self._data[self._pile_start() + size - 1]] if size else None

    @property
    def stock_size(self) -> int:
        return self._field(_STOCK_SIZE)

    def unseen(self) -> tuple[Card, ...]:
        """The cards that an unknown card in a grid may be, each copy listed once."""
        return _look_up(each_copy(self._counted().copies), CARD_OR_NONE)

    def draw_odds(self) -> dict[Card, float]:
        """The chance of drawing each card. After a reshuffle these are old discards."""
        return _shares(self._drawable())

    def expected_score(self, grid: Sequence[Card | str | None] | None = None) -> float:
        """The mean score of a grid, by default this seat's, if each `None` is an unseen card."""
        codes = self._codes(self._seat) if grid is None else bytes(self._rules._codes(grid))
        return self._counted().expected_score(codes)

    def swap_gains(self, card: Card | str, seat: int | None = None) -> tuple[float, ...]:
        """By slot, the points that `card` would take off a seat's expected score.

        The seat is this one by default.
        """
        grid = self._codes(self._seat if seat is None else seat)
        code = card._code if type(card) is Card else self._rules._code(card)
        return self._counted().gains(grid, code)

    def trade_gains(self, trade: Trade) -> tuple[float, float]:
        """The points that a trade would take off this seat's expected score, and the other's."""
        mine, theirs = self._codes(self._seat), self._codes(trade.seat)
        odds = self._counted()
        return (
            odds.gains(mine, theirs[trade.their_slot])[trade.slot],
            odds.gains(theirs, mine[trade.slot])[trade.their_slot],
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return View, (self._rules, self._seats, self._seat, self._data, self._menu, self._clock)

    def __repr__(self) -> str:
        columns = self._rules.columns
        names = [str(card or "?") for card in self.grid]
        grid = " / ".join(
            [" ".join(names[at : at + columns]) for at in range(0, len(names), columns)]
        )
        return (
            f"<View seat={self._seat} hole={self.hole} phase={self.phase} grid=[{grid}] "
            f"top_discard={self.top_discard} drawn={self.drawn}>"
        )

    def _repr_html_(self) -> str:
        from ninehole.rules.drawing import as_html  # Not at the top: it imports this module.

        return as_html(self)

    def _field(self, at: int) -> int:
        low, high = self._data[at], self._data[at + 1]
        return low + 256 * high

    def _grid_size(self) -> int:
        if not self._size:
            self._size = self._rules.rows * self._rules.columns
        return self._size

    def _start(self, part: int) -> int:
        return _PARTS_START + part * self._seats * self._grid_size()

    def _part(self, part: int) -> bytes:
        return self._data[self._start(part) : self._start(part + 1)]

    def _rows(self, part: int) -> list[bytes]:
        """The part, cut up by seat."""
        start, size = self._start(part), self._grid_size()
        return [self._data[start + size * s : start + size * (s + 1)] for s in range(self._seats)]

    def _codes(self, seat: int) -> bytes:
        if not 0 <= seat < self._seats:
            raise IndexError(f"there is no seat {seat} at a table of {self._seats}")
        if self._grid_codes is None:
            self._grid_codes = self._rows(CARDS_PART)
        return self._grid_codes[seat]

    def _by_seat(self, part: int, meanings: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple([_look_up(row, meanings) for row in self._rows(part)])

    def _pile_start(self) -> int:
        return self._start(_TOTALS) + 4 * self._seats

    def _pile(self) -> bytes:
        start = self._pile_start()
        return self._data[start : start + self._field(_PILE_SIZE)]

    def _recycled(self) -> bytes:
        start = self._pile_start() + self._field(_PILE_SIZE)
        return self._data[start : start + self._field(_RECYCLED_SIZE)]

    def _unplaced(self, less_recycled: bool) -> bytes:
        """By card code, the copies that this seat cannot see in a grid, the pile or its hand."""
        copies = bytearray(self._rules._copies)
        _take_out(copies, self._part(CARDS_PART))
        _take_out(copies, self._pile())
        _take_out(copies, self._data[_DRAWN : _DRAWN + 1])
        if less_recycled:
            _take_out(copies, self._recycled())
        return bytes(copies)

    def _counted(self) -> Odds:
        if self._odds is None:
            # More recycled cards than the stock holds means that some lie face down in grids.
            copies = self._unplaced(self._field(_RECYCLED_SIZE) == self._field(_STOCK_SIZE))
            self._odds = Odds(self._rules._scorer, self._rules._terms, copies)
        return self._odds

    def _drawable(self) -> bytes:
        """By card code, the copies among which the next draw is made."""
        pool = self._recycled()
        if not pool:
            if self._field(_STOCK_SIZE):
                return self._counted().copies
            pool = self._pile()  # It is about to be reshuffled.
        return bytes([pool.count(code) for code in range(len(CARD_OR_NONE))])


def each_copy(copies: bytes) -> bytes:
    """Each card code, as many times as there are copies of it."""
    cards = bytearray()
    for code in range(len(copies)):
        for _ in range(copies[code]):
            cards.append(code)
    return bytes(cards)


def _take_out(copies: bytearray, cards: bytes) -> None:
    for card in cards:
        if card:
            copies[card] -= 1  # A card that the pack lacks raises ValueError.


def _look_up(codes: bytes, meanings: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple([meanings[codes[at]] for at in range(len(codes))])


def _shares(copies: bytes) -> dict[Card, float]:
    shares, total = {}, sum(copies)
    for code in range(len(copies)):
        count = copies[code]
        if count:
            shares[CARDS[code]] = count / total
    return shares
