"""The legal actions in each phase, in their fixed order."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from ninehole.rules import actions
from ninehole.rules.actions import encode

_MOST_SCANNED = 12


class Menu:
    """The legal actions of a position, in each form that is needed. Get one from `menu`."""

    __slots__ = ("_split_codes", "actions", "allowed", "code_of", "codes")

    def __init__(self, codes: bytes) -> None:
        self.codes = codes
        self.code_of = {actions.decode(code): code for code in actions.split(codes)}
        self.actions = tuple(self.code_of)
        self._split_codes = tuple(self.code_of.values())
        self.allowed = frozenset(self._split_codes)

    def find(self, answer: object) -> bytes:
        """The code of what a bot returned, which may be anything at all."""
        for at in range(min(len(self.actions), _MOST_SCANNED)):
            if self.actions[at] is answer:  # Far quicker than to hash an action.
                return self._split_codes[at]
        try:
            return self.code_of[answer]  # type: ignore[index]
        except Exception:  # The answer's own `__hash__` or `__eq__` may raise anything.
            raise actions.refusal(answer, self.actions) from None

    def __reduce__(self) -> tuple[Any, ...]:
        return Menu, (self.codes,)


menu = lru_cache(maxsize=4096)(Menu)


def _menu(codes: Iterable[bytes]) -> Menu:
    return menu(b"".join(codes))


def _slots(mask: int) -> list[int]:
    return [slot for slot in range(mask.bit_length()) if mask >> slot & 1]


NOTHING = _menu([])


@lru_cache(maxsize=4096)
def flips(mask: int, may_pass: bool = False) -> Menu:
    codes = [encode(actions.FLIP, slot) for slot in _slots(mask)]
    return _menu([*codes, encode(actions.PASS)] if may_pass else codes)


def flips_after_discard(mask: int, skip_flip: str) -> Menu:
    is_last_card = mask.bit_count() == 1
    return flips(mask, skip_flip == "always" or (skip_flip == "last-card" and is_last_card))


@lru_cache(maxsize=4096)
def with_flips(other: Menu, mask: int) -> Menu:
    return menu(other.codes + flips(mask).codes)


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
