# cython: wraparound=False
"""The encoding, which docs/search-and-learning.md lists. Trained weights depend on every position.

Seats are counted round from the one that looks, so that one policy serves in any seat.
The arrays are flat and start as zeros, so only the other numbers are written.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from operator import index as as_integer
from typing import Any, SupportsIndex

from ninehole.rules import actions
from ninehole.rules.actions import IllegalMove
from ninehole.rules.cards import CARDS, RANK_OF, RANKS
from ninehole.rules.checks import POWERS
from ninehole.rules.menus import Menu
from ninehole.rules.options import Rules
from ninehole.rules.phases import PHASES
from ninehole.rules.view import HEADER, NOBODY, View

Floats = Any  # A memoryview of float32.
Flags = Any  # A memoryview of int8.

# Where things are in the bytes of a view.
_PHASE, _DRAWN, _FINISHER, _KNOCKER = range(4)
_HOLE, _TURN, _STOCK_SIZE, _PILE_SIZE, _RECYCLED_SIZE = range(5, HEADER.size, 2)
_GRIDS = HEADER.size

_RANKS, _PHASES = len(RANKS), len(PHASES)
_VALUE, _WILD, _POWER = range(_RANKS, _RANKS + 3)  # Where each is among the numbers of a card.
_CARD = _POWER + len(POWERS)
_GREATEST_LEAD = 100
_MOST_MENUS = 4096


class Encoder:
    """For one size of table. An observation has `inputs` numbers, and a mask has `actions`."""

    def __init__(self, rules: Rules, seats: int) -> None:
        self.rules, self.seats = rules, seats
        self._size = rules.rows * rules.columns
        self._places = places = seats * self._size
        self._holes, self._turn_limit = rules.holes, rules.turn_limit
        self._pack_size, self._play_to = len(rules._pack), rules.play_to or 0
        ranks = [RANK_OF[card] for card in rules._pack]
        self._pack_by_rank = [ranks.count(rank) for rank in range(_RANKS + 1)]

        # By card. These are C arrays, with room for any byte. An unknown card has the last rank.
        scorer, scale = rules._scorer, max(map(abs, rules._scorer.values)) or 1
        self._ranks = [RANK_OF[card] if card in CARDS else _RANKS for card in range(256)]
        self._values = [scorer.values[card] / scale if card in CARDS else 0 for card in range(256)]
        self._wild = [float(card in scorer.wild) for card in range(256)]
        powers = [_POWER + POWERS.index(power) if power else 0 for power in rules._powers]
        self._powers = powers + [0] * (256 - len(powers))

        self.codes = [_all_codes(rules, seats, seat) for seat in range(seats)]
        self.numbers = [{code: n for n, code in enumerate(codes)} for codes in self.codes]
        self._legal: list[dict[bytes, list[int]]] = [{} for _ in range(seats)]
        self.actions = len(self.codes[0])
        self.inputs = _CARD * (places + 2) + places * (1 + seats) + 2 * _RANKS + _PHASES
        self.inputs += 3 * seats + (seats - 1) + 3
        if self._play_to:
            self.inputs += seats

    def code(self, seat: int, number: SupportsIndex) -> bytes:
        at = as_integer(number)
        if not 0 <= at < self.actions:
            raise IllegalMove(f"there is no action {at}: they run from 0 to {self.actions - 1}")
        return self.codes[seat][at]

    def write_mask(self, menu: Menu, seat: int, masks: Flags, row: int) -> None:
        by_menu = self._legal[seat]
        legal = by_menu.get(menu.codes)
        if legal is None:
            if len(by_menu) >= _MOST_MENUS:
                by_menu.clear()
            legal = [self.numbers[seat][code] for code in actions.split(menu.codes)]
            by_menu[menu.codes] = legal
        for number in legal:
            masks[row * self.actions + number] = 1

    def write(self, view: bytes, seat: int, out: Floats, row: int) -> None:
        """`view` is the bytes of the seat's view."""
        seats, places, first = self.seats, self._places, seat * self._size
        totals = _GRIDS + 3 * places
        pile = totals + 4 * seats
        data = view  # Compiled, it is a pointer, so all that is read from it is checked here.
        if not 0 <= seat < seats:
            raise ValueError(f"there is no seat {seat} at a table of {seats}")
        if len(view) < pile or len(view) < pile + _cards_listed(data):
            raise ValueError("the view is too short for its rules")
        pile_size = _short(data, _PILE_SIZE)

        at = self._write_cards(data, _GRIDS + first, places - first, out, row * self.inputs)
        at = self._write_cards(data, _GRIDS, first, out, at)
        at = self._write_cards(data, _DRAWN, 1, out, at)
        if pile_size:
            self._write_cards(data, pile + pile_size - 1, 1, out, at)
        at = self._write_knowledge(data, seat, out, at + _CARD)
        at = self._write_shares(data, pile, out, at)

        out[at + data[_PHASE]] = 1
        at = self._write_seat(_short(data, _HOLE) % seats, seat, out, at + _PHASES)
        at = self._write_seat(data[_FINISHER], seat, out, at)
        at = self._write_seat(data[_KNOCKER], seat, out, at)

        own = _signed(data, totals + 4 * seat)
        for step in range(1, seats):
            lead = (_signed(data, totals + 4 * ((seat + step) % seats)) - own) / _GREATEST_LEAD
            out[at] = max(-1.0, min(1.0, lead))
            at += 1
        out[at] = _short(data, _HOLE) / self._holes
        out[at + 1] = min(1.0, _short(data, _TURN) / self._turn_limit)
        out[at + 2] = _short(data, _STOCK_SIZE) / self._pack_size
        if self._play_to:
            for step in range(seats):
                share = _signed(data, totals + 4 * ((seat + step) % seats)) / self._play_to
                out[at + 3 + step] = max(-1.0, min(1.0, share))

    def __reduce__(self) -> tuple[Any, ...]:
        return Encoder, (self.rules, self.seats)

    # A method that returns a number returns the position of the next part.

    def _write_cards(self, data: bytes, start: int, count: int, out: Floats, at: int) -> int:
        for place in range(start, start + count):
            card = data[place]
            if card:
                out[at + self._ranks[card]] = 1
                out[at + _VALUE] = self._values[card]
                out[at + _WILD] = self._wild[card]
                if self._powers[card]:
                    out[at + self._powers[card]] = 1
            at += _CARD
        return at

    def _write_knowledge(self, data: bytes, seat: int, out: Floats, at: int) -> int:
        """Whether each card is face up, and then which seats know it."""
        seats, places = self.seats, self._places
        place, known_by = seat * self._size, at + places
        for step in range(places):
            out[at + step] = data[_GRIDS + places + place]
            knowers = data[_GRIDS + 2 * places + place]
            knowers = knowers >> seat | knowers << (seats - seat)  # This seat's bit is now lowest.
            for other in range(seats):
                out[known_by + other] = knowers >> other & 1
            known_by += seats
            place = place + 1 if place + 1 < places else 0
        return known_by

    def _write_shares(self, data: bytes, pile: int, out: Floats, at: int) -> int:
        """`View.unseen` and `View.draw_odds`, by rank."""
        pile_size, stock_size = _short(data, _PILE_SIZE), _short(data, _STOCK_SIZE)
        recycled, recycled_size = pile + pile_size, _short(data, _RECYCLED_SIZE)

        counts = self._pack_by_rank[:]  # A C array: the 14 ranks, then unknown cards.
        self._count(data, _GRIDS, self._places, -1, counts)
        self._count(data, _DRAWN, 1, -1, counts)
        self._count(data, pile, pile_size, -1, counts)
        if recycled_size == stock_size:
            self._count(data, recycled, recycled_size, -1, counts)
        at = _write_as_shares(counts, out, at)

        if recycled_size:
            counts = [0] * 15
            self._count(data, recycled, recycled_size, 1, counts)
        elif not stock_size:  # The pile is about to be reshuffled.
            counts = [0] * 15
            self._count(data, pile, pile_size, 1, counts)
        return _write_as_shares(counts, out, at)

    def _write_seat(self, which: int, seat: int, out: Floats, at: int) -> int:
        if which != NOBODY:
            out[at + (which - seat) % self.seats] = 1
        return at + self.seats

    def _count(self, data: bytes, start: int, count: int, sign: int, counts: list[int]) -> None:
        for place in range(start, start + count):
            counts[self._ranks[data[place]]] += sign


encoder_for = lru_cache(Encoder)


def write_views(first: Encoder, views: Sequence[View], out: Floats, masks: Flags) -> None:
    """`first` is the encoder for the first view."""
    encoder = first
    for row, view in enumerate(views):
        if view.rules is not encoder.rules or view.seats != encoder.seats:
            encoder = encoder_for(view.rules, view.seats)
            if encoder.inputs != first.inputs or encoder.actions != first.actions:
                raise ValueError(
                    f"views 0 and {row} cannot share an array: they differ in the size of "
                    "the grid, the number of seats, or in having power cards, skip_flip or play_to"
                )
        encoder.write(view._data, view.seat, out, row)
        encoder.write_mask(view._menu, view.seat, masks, row)


def _short(data: bytes, at: int) -> int:
    return data[at] | data[at + 1] << 8


def _cards_listed(data: bytes) -> int:
    return _short(data, _PILE_SIZE) + _short(data, _RECYCLED_SIZE)


def _signed(data: bytes, at: int) -> int:
    high = _short(data, at + 2)
    return _short(data, at) + 0x10000 * (high if high < 0x8000 else high - 0x10000)


def _write_as_shares(counts: list[int], out: Floats, at: int) -> int:
    total = 0
    for rank in range(_RANKS):
        total += counts[rank]
    for rank in range(_RANKS if total else 0):
        out[at + rank] = counts[rank] / total
    return at + _RANKS


def _all_codes(rules: Rules, seats: int, seat: int) -> list[bytes]:
    """The code of each action, in the order of their numbers."""
    slots = range(rules.rows * rules.columns)
    order = [(seat + step) % seats for step in range(seats)]
    moves: list[tuple[int, ...]] = []
    moves += product([actions.DRAW, actions.TAKE, actions.DISCARD, actions.KNOCK])
    moves += product([actions.FLIP, actions.SWAP], slots)
    if any(rules._powers) or rules.skip_flip != "never":
        moves += product([actions.PASS])
    if any(rules._powers):
        moves += product([actions.PEEK], order, slots)
        moves += product([actions.TRADE], slots, order[1:], slots)
    return [actions.encode(*move) for move in moves]
