"""What a seat is told. A card that the seat may not see is `None`.

In the engine and on the wire an event is a kind byte, a size byte, then that many bytes of fields.
"""

import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ninehole.rules.cards import CARD_OR_NONE, CARDS, Card

(
    HOLE_STARTED,
    FLIPPED,
    DREW,
    TOOK,
    SWAPPED,
    DISCARDED,
    KNOCKED,
    PEEKED,
    TRADED,
    PASSED,
    RESHUFFLED,
    LAST_ROUND,
    SCORED,
) = range(1, 14)

HOLE_STARTED_FIELDS = struct.Struct("<HBB")
SCORED_FIELDS = struct.Struct("<Bi")


@dataclass(frozen=True, slots=True)
class Event:
    """Something that happened at the table. Later releases may add kinds."""


@dataclass(frozen=True, slots=True)
class HoleStarted(Event):
    hole: int
    first: int
    upcard: Card


@dataclass(frozen=True, slots=True)
class Flipped(Event):
    seat: int
    slot: int
    card: Card


@dataclass(frozen=True, slots=True)
class Drew(Event):
    seat: int
    card: Card | None


@dataclass(frozen=True, slots=True)
class Took(Event):
    seat: int
    card: Card


@dataclass(frozen=True, slots=True)
class Swapped(Event):
    seat: int
    slot: int
    card: Card | None
    discarded: Card


@dataclass(frozen=True, slots=True)
class Discarded(Event):
    seat: int
    card: Card


@dataclass(frozen=True, slots=True)
class Knocked(Event):
    seat: int


@dataclass(frozen=True, slots=True)
class Peeked(Event):
    """`seat` looked at `slot` of `owner`."""

    seat: int
    owner: int
    slot: int
    card: Card | None


@dataclass(frozen=True, slots=True)
class Traded(Event):
    seat: int
    slot: int
    other: int
    their_slot: int


@dataclass(frozen=True, slots=True)
class Passed(Event):
    seat: int


@dataclass(frozen=True, slots=True)
class Reshuffled(Event):
    """All discards but the top one became the new stock."""


@dataclass(frozen=True, slots=True)
class LastRound(Event):
    finisher: int


@dataclass(frozen=True, slots=True)
class Scored(Event):
    """One for each seat ends a hole. `score` includes what a knock added or took away."""

    seat: int
    score: int
    grid: tuple[Card, ...]


def encode(kind: int, fields: bytes = b"") -> bytes:
    return bytes((kind, len(fields))) + fields


def _hole_started(fields: bytes) -> Event:
    hole, first, upcard = HOLE_STARTED_FIELDS.unpack_from(fields)
    return HoleStarted(hole, first, CARDS[upcard])


def _scored(fields: bytes) -> Event:
    seat, score = SCORED_FIELDS.unpack_from(fields)
    return Scored(seat, score, tuple(CARDS[code] for code in fields[SCORED_FIELDS.size :]))


_DECODERS: dict[int, Callable[[bytes], Event]] = {
    HOLE_STARTED: _hole_started,
    FLIPPED: lambda f: Flipped(f[0], f[1], CARDS[f[2]]),
    DREW: lambda f: Drew(f[0], CARD_OR_NONE[f[1]]),
    TOOK: lambda f: Took(f[0], CARDS[f[1]]),
    SWAPPED: lambda f: Swapped(f[0], f[1], CARD_OR_NONE[f[2]], CARDS[f[3]]),
    DISCARDED: lambda f: Discarded(f[0], CARDS[f[1]]),
    KNOCKED: lambda f: Knocked(f[0]),
    PEEKED: lambda f: Peeked(f[0], f[1], f[2], CARD_OR_NONE[f[3]]),
    TRADED: lambda f: Traded(f[0], f[1], f[2], f[3]),
    PASSED: lambda f: Passed(f[0]),
    RESHUFFLED: lambda f: Reshuffled(),
    LAST_ROUND: lambda f: LastRound(f[0]),
    SCORED: _scored,
}


def decode(data: bytes) -> Iterator[Event]:
    """The events in `data`, less any of a kind that a later release added."""
    at = 0
    while at < len(data):
        end = at + 2 + data[at + 1]
        if decoder := _DECODERS.get(data[at]):
            yield decoder(data[at + 2 : end])
        at = end
