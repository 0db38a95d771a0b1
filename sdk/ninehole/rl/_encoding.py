"""Views to arrays, and numbers to actions. Trained weights depend on every position: docs/rl.md.

Seats are counted round from the one that looks, so that one policy serves in any seat.
"""

from collections.abc import Mapping
from functools import lru_cache
from itertools import product
from operator import index as as_integer
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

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
from ninehole.rules.cards import CARDS, RANK_OF, RANKS, Card, code_of
from ninehole.rules.checks import POWERS
from ninehole.rules.options import Rules
from ninehole.rules.phases import PHASES
from ninehole.rules.view import View

Observation = dict[str, NDArray[Any]]

_GREATEST_LEAD = 100


def encode(view: View) -> Observation:
    """The seat's `"observation"`, from -1 to 1, and its `"action_mask"`, which is 1 where legal."""
    rules, seats, totals = view.rules, view.seats, view.totals
    order = [(view.seat + step) % seats for step in range(seats)]
    grids, face_up, known_by = view.grids, view.face_up, view.known_by
    cards = [*(card for seat in order for card in grids[seat]), view.drawn, view.top_discard]
    unseen = view.unseen()
    parts: list[ArrayLike] = [
        _card_features(rules)[[code_of(card) for card in cards]].ravel(),
        [up for seat in order for up in face_up[seat]],
        [other in knowers for seat in order for knowers in known_by[seat] for other in order],
        _by_rank({card: unseen.count(card) / len(unseen) for card in set(unseen)}),
        _by_rank(view.draw_odds()),
        [view.phase == phase for phase in PHASES],
        [
            seat == role
            for role in (view.hole % seats, view.finisher, view.knocker)
            for seat in order
        ],
        [(totals[seat] - totals[view.seat]) / _GREATEST_LEAD for seat in order[1:]],
        [view.hole / rules.holes, view.turn / rules.turn_limit, view.stock_size / len(rules._pack)],
    ]
    numbers = _numbers(rules, seats, view.seat)
    mask = np.zeros(len(numbers), np.int8)
    mask[[numbers[action] for action in view.legal_actions]] = 1
    return {"observation": np.concatenate(parts, dtype=np.float32).clip(-1, 1), "action_mask": mask}


def decode(view: View, number: SupportsIndex) -> Action:
    """The action that a number stands for. Raises `IllegalMove` unless the mask allows it."""
    actions, number = _actions(view.rules, view.seats, view.seat), as_integer(number)
    if not 0 <= number < len(actions):
        raise IllegalMove(f"there is no action {number}: they run from 0 to {len(actions) - 1}")
    view._menu.find(actions[number])
    return actions[number]


def _by_rank(odds: Mapping[Card, float]) -> list[float]:
    shares = [0.0] * len(RANKS)
    for card, chance in odds.items():
        shares[RANK_OF[card._code]] += chance
    return shares


@lru_cache
def _card_features(rules: Rules) -> NDArray[np.float32]:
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
    return np.array([[0] * len(rows[0]), *rows], np.float32)


@lru_cache
def _actions(rules: Rules, seats: int, seat: int) -> tuple[Action, ...]:
    slots = range(rules.rows * rules.columns)
    actions = [Draw(), Take(), Discard(), Knock(), *map(Flip, slots), *map(Swap, slots)]
    if any(rules._powers):
        order = [(seat + step) % seats for step in range(seats)]
        actions.append(Pass())
        actions += [Peek(*fields) for fields in product(order, slots)]
        actions += [Trade(*fields) for fields in product(slots, order[1:], slots)]
    return tuple(actions)


@lru_cache
def _numbers(rules: Rules, seats: int, seat: int) -> dict[Action, int]:
    return {action: number for number, action in enumerate(_actions(rules, seats, seat))}
