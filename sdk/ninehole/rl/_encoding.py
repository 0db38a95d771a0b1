"""Views to arrays, and numbers to actions. Trained weights depend on every position.

docs/search-and-learning.md lists them.
Seats are counted round from the one that looks, so that one policy serves in any seat.
"""

from array import array
from functools import lru_cache
from itertools import product
from operator import index as as_integer
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from ninehole.rules.actions import (
    Action,
    Discard,
    Draw,
    Flip,
    IllegalMove,
    Knock,
    Pass,
    Peek,
    Swap,
    Take,
    Trade,
)
from ninehole.rules.cards import CARDS, JOKER, RANKS, code_of
from ninehole.rules.checks import POWERS
from ninehole.rules.menus import Menu
from ninehole.rules.options import Rules
from ninehole.rules.phases import PHASES
from ninehole.rules.view import CARDS_PART, FACE_UP_PART, KNOWN_BY_PART, View

Observation = dict[str, NDArray[Any]]

_GREATEST_LEAD = 100
_MOST_MASKS = 4096


def encode(view: View) -> Observation:
    """The seat's `"observation"`, from -1 to 1, and its `"action_mask"`, which is 1 where legal."""
    return encoder_for(view.rules, view.seats, view.seat).encode(view)


def decode(view: View, number: SupportsIndex) -> Action:
    """The action that a number stands for. Raises `IllegalMove` unless the mask allows it."""
    action = encoder_for(view.rules, view.seats, view.seat).action(number)
    view._menu.find(action)
    return action


def number_of(view: View, action: Action) -> int:
    """The number that `decode` turns into this action. Raises `IllegalMove` unless it is legal."""
    view._menu.find(action)
    return encoder_for(view.rules, view.seats, view.seat).numbers[action]


class Encoder:
    """For one seat. It joins pieces of bytes that are made beforehand, each a run of float32."""

    def __init__(self, rules: Rules, seats: int, seat: int) -> None:
        self._rules, self._seat = rules, seat
        self._order = order = [(seat + step) % seats for step in range(seats)]
        self._cards = _card_features(rules)
        self._flags = [_floats([0]), _floats([1])]
        self._knowers = [_floats([mask >> s & 1 for s in order]) for mask in range(1 << seats)]
        self._phases = {phase: _floats([phase == each for each in PHASES]) for phase in PHASES}
        self._roles = {role: _floats([role == s for s in order]) for role in (*order, None)}
        self._actions = _all_actions(rules, order)
        self.numbers = {action: number for number, action in enumerate(self._actions)}
        self._masks: dict[bytes, NDArray[np.int8]] = {}

    def encode(self, view: View) -> Observation:
        rules, order, totals = self._rules, self._order, view.totals
        grids, face_up, known_by = map(view._rows, (CARDS_PART, FACE_UP_PART, KNOWN_BY_PART))
        cards, flags, knowers = self._cards, self._flags, self._knowers
        leads = [(totals[seat] - totals[self._seat]) / _GREATEST_LEAD for seat in order[1:]]
        progress = view.hole / rules.holes, min(1.0, view.turn / rules.turn_limit)
        pieces = [
            *[cards[card] for seat in order for card in grids[seat]],
            cards[code_of(view.drawn)],
            cards[code_of(view.top_discard)],
            *[flags[up] for seat in order for up in face_up[seat]],
            *[knowers[mask] for seat in order for mask in known_by[seat]],
            _shares_by_rank(view._counted().copies),
            _shares_by_rank(view._drawable()),
            self._phases[view.phase],
            *[self._roles[role] for role in (view.hole % view.seats, view.finisher, view.knocker)],
            _floats([-1 if lead < -1 else 1 if lead > 1 else lead for lead in leads]),
            _floats([*progress, view.stock_size / len(rules._pack)]),
        ]
        observation = np.frombuffer(bytearray().join(pieces), np.float32)
        return {"observation": observation, "action_mask": self._mask(view._menu).copy()}

    def action(self, number: SupportsIndex) -> Action:
        number, last = as_integer(number), len(self._actions) - 1
        if not 0 <= number <= last:
            raise IllegalMove(f"there is no action {number}: they run from 0 to {last}")
        return self._actions[number]

    def _mask(self, menu: Menu) -> NDArray[np.int8]:
        if menu.codes not in self._masks:
            if len(self._masks) == _MOST_MASKS:
                self._masks.clear()
            legal = [action in menu.code_of for action in self._actions]
            self._masks[menu.codes] = np.array(legal, np.int8)
        return self._masks[menu.codes]


encoder_for = lru_cache(Encoder)


def _floats(numbers: list[float]) -> bytes:
    return array("f", numbers).tobytes()


@lru_cache(maxsize=8)
def _shares_by_rank(copies: bytes) -> bytes:
    """`copies` is by card code. The four suits of a rank have codes that follow one another."""
    by_suit = (copies[suit:JOKER:4] for suit in range(1, 5))
    counts, total = [*map(sum, zip(*by_suit, strict=True)), copies[JOKER]], sum(copies) or 1
    return _floats([count / total for count in counts])


def _card_features(rules: Rules) -> list[bytes]:
    """A row for each card code. That of an unknown card is all zeros."""
    scale = max(map(abs, rules._scorer.values)) or 1
    rows = [
        [
            *(card.rank == rank for rank in RANKS),
            rules.value(card) / scale,
            code in rules._scorer.wild,
            *(rules.power(card) == power for power in POWERS),
        ]
        for code, card in CARDS.items()
    ]
    return [_floats(row) for row in ([0.0] * len(rows[0]), *rows)]


def _all_actions(rules: Rules, order: list[int]) -> tuple[Action, ...]:
    slots = range(rules.rows * rules.columns)
    actions = [Draw(), Take(), Discard(), Knock(), *map(Flip, slots), *map(Swap, slots)]
    if any(rules._powers):
        actions.append(Pass())
        actions += [Peek(*fields) for fields in product(order, slots)]
        actions += [Trade(*fields) for fields in product(slots, order[1:], slots)]
    return tuple(actions)
