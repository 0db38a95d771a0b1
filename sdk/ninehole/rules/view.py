"""What one seat knows when it is asked to move."""

import math
import struct
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from ninehole.rules.actions import Action, Menu, Trade
from ninehole.rules.cards import CARD_OR_NONE, CARDS, Card
from ninehole.rules.odds import Odds
from ninehole.rules.options import Rules
from ninehole.rules.phases import PHASES, Phase

T = TypeVar("T")
Grid = tuple[Card | None, ...]

NOBODY = 255

# The layout is that of `Requests.views` in the protocol.
HEADER = struct.Struct("<5B5H")
(
    _PHASE,
    _DRAWN,
    _FINISHER,
    _KNOCKER,
    _TURNS_AFTER,
    _HOLE,
    _TURN,
    _STOCK_SIZE,
    _PILE_SIZE,
    _RECYCLED_SIZE,
) = range(10)
_CARDS, _FACE_UP, _KNOWN_BY, _TOTALS = range(4)


def _no_clock() -> float:
    return math.inf


class View:
    """A seat's knowledge of the table. It is read-only, and each part is decoded on demand."""

    __slots__ = (
        "_clock",
        "_data",
        "_grid",
        "_grids",
        "_menu",
        "_odds",
        "_rules",
        "_seat",
        "_seats",
    )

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
        return struct.unpack_from(f"<{self._seats}i", self._data, self._start(_TOTALS))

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
            self._grids = self._by_seat([CARD_OR_NONE[code] for code in self._part(_CARDS)])
        return self._grids

    @property
    def grid(self) -> Grid:
        """This seat's own grid."""
        if not self._grid:
            self._grid = tuple([CARD_OR_NONE[code] for code in self._codes(self._seat)])
        return self._grid

    @property
    def face_up(self) -> tuple[tuple[bool, ...], ...]:
        """`face_up[seat][slot]`."""
        return self._by_seat(list(map(bool, self._part(_FACE_UP))))

    @property
    def known_by(self) -> tuple[tuple[frozenset[int], ...], ...]:
        """`known_by[seat][slot]` is the set of seats that know that card."""
        seats = range(self._seats)
        masks = self._part(_KNOWN_BY)
        return self._by_seat([frozenset(s for s in seats if mask >> s & 1) for mask in masks])

    @property
    def discards(self) -> tuple[Card, ...]:
        """The discard pile, with its top card last."""
        return tuple(CARDS[code] for code in self._pile_and_recycled()[0])

    @property
    def top_discard(self) -> Card | None:
        """`None` only while the pile's one card is in this seat's hand."""
        pile = self._pile_and_recycled()[0]
        return CARDS[pile[-1]] if pile else None

    @property
    def stock_size(self) -> int:
        return self._field(_STOCK_SIZE)

    def unseen(self) -> tuple[Card, ...]:
        """The cards that an unknown card in a grid may be, each copy listed once."""
        return tuple(CARDS[code] for code in sorted(self._counted().unseen))

    def draw_odds(self) -> dict[Card, float]:
        """The chance of drawing each card. After a reshuffle these are old discards."""
        pile, recycled = self._pile_and_recycled()
        if recycled or self.stock_size:
            pool: Sequence[int] = recycled or self._counted().unseen
        else:  # The next draw will come from the pile.
            pool = pile
        return {CARDS[code]: count / len(pool) for code, count in sorted(Counter(pool).items())}

    def expected_score(self, grid: Sequence[Card | None] | None = None) -> float:
        """The mean score of a grid, by default this seat's, if each `None` is an unseen card."""
        return self._counted().expected_score(
            self._rules._codes(self.grid if grid is None else grid)
        )

    def swap_gains(self, card: Card, seat: int | None = None) -> tuple[float, ...]:
        """By slot, the points that `card` would take off a seat's expected score.

        The seat is this one by default.
        """
        grid = self._codes(self._seat if seat is None else seat)
        return (self._odds or self._counted()).gains(grid, card._code)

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
            " ".join(names[at : at + columns]) for at in range(0, len(names), columns)
        )
        return (
            f"<View seat={self._seat} hole={self.hole} phase={self.phase} grid=[{grid}] "
            f"top_discard={self.top_discard} drawn={self.drawn}>"
        )

    def _field(self, index: int) -> int:
        value: int = HEADER.unpack_from(self._data)[index]
        return value

    def _start(self, part: int) -> int:
        return HEADER.size + part * self._seats * self._rules.rows * self._rules.columns

    def _part(self, part: int) -> bytes:
        return self._data[self._start(part) : self._start(part + 1)]

    def _codes(self, seat: int) -> bytes:
        if not 0 <= seat < self._seats:
            raise IndexError(f"there is no seat {seat} at a table of {self._seats}")
        size = self._rules.rows * self._rules.columns
        start = HEADER.size + size * seat
        return self._data[start : start + size]

    def _by_seat(self, items: list[T]) -> tuple[tuple[T, ...], ...]:
        size = len(items) // self._seats
        return tuple([tuple(items[at : at + size]) for at in range(0, len(items), size)])

    def _pile_and_recycled(self) -> tuple[bytes, bytes]:
        header = HEADER.unpack_from(self._data)
        start = self._start(_TOTALS) + 4 * self._seats
        middle = start + header[_PILE_SIZE]
        return self._data[start:middle], self._data[middle : middle + header[_RECYCLED_SIZE]]

    def _counted(self) -> Odds:
        if self._odds is None:
            pile, recycled = self._pile_and_recycled()
            placed = self._part(_CARDS) + pile + self._data[_DRAWN : _DRAWN + 1]
            # More recycled cards than the stock holds means that some lie face down in grids.
            if len(recycled) == self.stock_size:
                placed += recycled
            unseen = bytearray(self._rules._pack)
            for code in placed:
                if code:
                    unseen.remove(code)
            self._odds = Odds(self._rules._scorer, bytes(unseen))
        return self._odds
