"""Unusual positions, found by playing holes at random until each one occurs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import count
from random import Random

from ninehole.rules import actions, phases
from ninehole.rules.cards import JOKER
from ninehole.rules.hole import Hole
from ninehole.rules.options import Rules
from ninehole.rules.view import NOBODY
from ninehole_server.replay.walk import deal_again

_MOST_MOVES = 30_000  # A limit is needed, as some positions cannot occur under some rules.
_KNOCK, _PASS = actions.encode(actions.KNOCK), actions.encode(actions.PASS)


@dataclass(frozen=True)
class Position:
    key: bytes
    moves: bytes
    seat: int


def _in_phase(phase: int, hole: Hole) -> bool:
    return hole.phase == phase


_turn = partial(_in_phase, phases.TURN)


_WANTED: dict[str, Callable[[Hole], object]] = {
    **{f'phase "{name}"': partial(_in_phase, phase) for phase, name in enumerate(phases.PHASES)},
    "an empty pile": lambda h: not h.cards.pile,
    "a joker in hand": lambda h: h.hand == JOKER,
    "one card face down": lambda h: _turn(h) and h.cards.face_down[h.seat].bit_count() == 1,
    "a flip that may be skipped": lambda h: h.phase == phases.FLIP and _PASS in h.menu.allowed,
    "a flip as a turn": lambda h: _turn(h) and h.rules.flip_turn and h.cards.face_down[h.seat],
    "no card face down": lambda h: _turn(h) and not h.cards.face_down[h.seat],
    "the last round": lambda h: _turn(h) and h.finisher != NOBODY and h.knocker == NOBODY,
    "a rival's knock": lambda h: _turn(h) and h.knocker != NOBODY,
    "a power with only a pass": lambda h: h.phase >= phases.PEEK_OWN and len(h.menu.actions) == 1,
    "an empty stock": lambda h: not h.cards.stock_size,
    "a reshuffle": lambda h: _turn(h) and h.cards.reshuffles,
    "the turn limit": lambda h: _turn(h) and h.turns[h.seat] == h.rules.turn_limit - 1,
}


def find_positions(rules: Rules, seats: int, secret: bytes) -> dict[str, Position]:
    found: dict[str, Position] = {}
    rng, wanted, moves = Random(secret), dict(_WANTED), 0
    for attempt in count():
        if not wanted or moves > _MOST_MOVES:
            break
        key = secret + b"%d" % attempt
        match, use_up_stock = deal_again(rules, seats, key), attempt % 4 == 0
        while not match.scores:
            for name in [name for name, holds in wanted.items() if holds(match.hole)]:
                found[name] = Position(key, bytes(match.moves), match.hole.seat)
                del wanted[name]
            match.play(_any_move(match.hole, rng, use_up_stock))
        moves += len(match.moves) // actions.CODE_SIZE

    match = deal_again(rules, seats, secret)
    while not match.over:
        if not match.moves_in_hole:
            last_hole = Position(secret, bytes(match.moves), match.hole.seat)
        match.play(match.hole.default_move())
    return {name: found[name] for name in _WANTED if name in found} | {"the last hole": last_hole}


def _any_move(hole: Hole, rng: Random, use_up_stock: bool) -> bytes:
    """With `use_up_stock`, every turn is a draw and a discard, so that the stock runs out."""
    codes = actions.split(hole.menu.codes)
    if use_up_stock:
        return codes[0] if _turn(hole) else codes[-1]
    if _KNOCK in codes and rng.random() < 0.9:
        codes.remove(_KNOCK)
    return rng.choice(codes)
