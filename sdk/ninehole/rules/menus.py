"""The legal actions in each phase, in their fixed order."""

from collections.abc import Iterable
from functools import lru_cache

from ninehole.rules import actions
from ninehole.rules.actions import Menu, encode


def _menu(codes: Iterable[bytes]) -> Menu:
    return actions.menu(b"".join(codes))


def _slots(mask: int) -> list[int]:
    return [slot for slot in range(mask.bit_length()) if mask >> slot & 1]


NOTHING = _menu([])


@lru_cache(maxsize=4096)
def flips(mask: int) -> Menu:
    return _menu(encode(actions.FLIP, slot) for slot in _slots(mask))


@lru_cache
def turn(take: bool, knock: bool) -> Menu:
    kinds = [actions.DRAW] + [actions.TAKE] * take + [actions.KNOCK] * knock
    return _menu(map(encode, kinds))


@lru_cache
def swaps(size: int, discard: bool) -> Menu:
    codes = [encode(actions.SWAP, slot) for slot in range(size)]
    return _menu(codes + [encode(actions.DISCARD)] * discard)


def peeks(masks: dict[int, int]) -> Menu:
    """`masks` gives the face-down slots of each seat that may be peeked at."""
    codes = [encode(actions.PEEK, seat, slot) for seat in masks for slot in _slots(masks[seat])]
    return _menu([*codes, encode(actions.PASS)])


@lru_cache
def trades(size: int, others: tuple[int, ...]) -> Menu:
    codes = [
        encode(actions.TRADE, slot, seat, their_slot)
        for slot in range(size)
        for seat in others
        for their_slot in range(size)
    ]
    return _menu([*codes, encode(actions.PASS)])
