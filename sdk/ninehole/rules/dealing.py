"""Secret, checkable deals. Stored matches depend on every byte here: see docs/methods.md."""

import hashlib
import hmac
import struct
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from ninehole.rules.shuffling import shuffle_cards

T = TypeVar("T")

Shuffle = Callable[[Sequence[int], int, int], Sequence[int]]
"""Takes cards, the hole, and how many times that hole has been shuffled before."""


def secret_from_seed(seed: int | str) -> bytes:
    return hashlib.sha256(f"seed\n{seed}".encode()).digest()


def commitment(secret: bytes) -> str:
    return hashlib.sha256(secret).hexdigest()


def shuffled(items: Sequence[T], key: bytes, label: str) -> list[T]:
    stream = hashlib.shake_256(key + label.encode()).digest(8 * len(items))
    tickets = struct.unpack(f">{len(items)}Q", stream)
    return [items[place] for place in sorted(range(len(items)), key=tickets.__getitem__)]


def shuffle_by(key: bytes) -> Shuffle:
    return partial(shuffle_cards, key)  # Unlike a lambda, this can be pickled.


@dataclass(frozen=True, slots=True)
class Deal:
    """The cards of one table of bots in one round, to be played once in each rotation."""

    secret: bytes
    stage: int
    round: int
    bots: tuple[str, ...]

    @classmethod
    def of(cls, secret: bytes, stage: int, round: int, bots: Iterable[str]) -> "Deal":
        return cls(secret, stage, round, tuple(sorted(bots)))

    @property
    def key(self) -> bytes:
        return self._derive("deal")

    def fresh_key(self, rotation: int, session: int) -> bytes:
        """For a match whose cards no other may share, not even an earlier try at the same one."""
        return self._derive("redeal", str(rotation), str(session))

    def seating(self, rotation: int) -> tuple[str, ...]:
        order = shuffled(self.bots, self.key, "seating")
        return (*order[rotation:], *order[:rotation])

    def rng_seed(self, bot: str, rotation: int) -> bytes:
        # It differs by rotation, or it would tell two processes of a bot that they share a deal.
        return self._derive("rng", str(rotation), bot)[:16]

    def _derive(self, *purpose: str) -> bytes:
        message = "\n".join((*purpose, str(self.stage), str(self.round), *self.bots))
        return hmac.digest(self.secret, message.encode(), "sha256")
