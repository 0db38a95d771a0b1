"""A match before it is played, and after."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from ninehole.rules import actions
from ninehole.rules.dealing import Deal
from ninehole_server.model.bots import BotVersion

FaultKind = Literal["error", "illegal", "timeout", "crash"]
MAX_PROCESSES = 64  # Bot processes at once. The order of a large schedule depends on this.
MOST_ROTATIONS = 256  # A match's id is made from one byte of its rotation.
ID_LENGTH = 10
# A judged match stores so many measures, by its duel's method. `ratings.luck` says what they are.
FIRST_JUDGED_MEASURES, JUDGED_MEASURES = 9, 55
NO_STEP = 2**31 - 1  # When a replaced entrant was withdrawn, so that no earlier step changes.
KILLED = "and then it was killed"


@dataclass(frozen=True, slots=True)
class Limits:
    move_time: float = 1.0
    time_bank: float = 1.0
    start_time: float = 60.0
    join_time: float = 600.0
    max_faults: int = 3
    memory_limit: int = 2048
    """In MiB."""
    sandbox: bool = False
    """For every bot. Without it, only those that are `confined` run in the sandbox."""
    trusted: bool = False
    """No bot runs in the sandbox."""

    def sandboxes(self, bot: BotVersion) -> bool:
        return not self.trusted and (self.sandbox or bot.confined)


@dataclass(frozen=True, slots=True)
class MatchKey:
    """Identifies a match within its tournament. `deal_key` decides its cards."""

    stage: int
    round: int
    rotation: int
    seats: tuple[str, ...]
    deal_key: bytes
    extension: int = 0
    redeal: int = 0
    """If the match has its own cards, the number of the session that dealt them. Otherwise 0."""

    @property
    def deal_id(self) -> str:
        return hashlib.sha256(b"deal" + self.deal_key).hexdigest()[:16]

    @property
    def match_id(self) -> str:
        return self.long_id[:ID_LENGTH]

    @property
    def long_id(self) -> str:
        """The id with more digits, to tell apart two matches that share one."""
        return hashlib.sha256(b"match" + self.deal_key + bytes([self.rotation])).hexdigest()[:20]


@dataclass(frozen=True, slots=True)
class MatchSpec:
    """All that a runner needs to play one match. It holds no secret."""

    key: MatchKey
    rng_seeds: tuple[bytes, ...]
    initial_moves: bytes = b""
    """Moves that are made before any bot is asked."""
    moves_asked: int | None = None
    """If set, bots are asked for only this many moves. Default moves then finish the match."""
    params: tuple[str, ...] = ()
    """In a tuning: by seat, all the bot's params as JSON, or "" if they are as it entered."""

    @classmethod
    def of(
        cls,
        deal: Deal,
        rotation: int,
        extension: int = 0,
        redeal: int = 0,
        entrants: Mapping[str, str] | None = None,
    ) -> "MatchSpec":
        """`entrants` gives the entrant for each seat name of the deal, if they differ."""
        seating = deal.seating(rotation)
        seats = tuple([entrants[name] for name in seating]) if entrants else seating
        key = deal.fresh_key(rotation, redeal) if redeal else deal.key
        match_key = MatchKey(deal.stage, deal.round, rotation, seats, key, extension, redeal)
        return cls(match_key, tuple(deal.rng_seed(bot, rotation) for bot in seating))


@dataclass(frozen=True, slots=True)
class FaultCause:
    """What went wrong. `trace` may name temporary paths and the like, and is not exported."""

    kind: FaultKind
    detail: str
    trace: str = ""
    busy_machine: bool = field(default=False, compare=False)
    """For the host's warning. It is not stored, as the detail says the same."""

    @property
    def killed(self) -> bool:
        return self.kind == "timeout" and KILLED in self.detail


@dataclass(frozen=True, slots=True)
class Fault:
    """Something that went wrong in one move. `move` counts from 0 within the hole."""

    seat: int
    hole: int
    move: int
    cause: FaultCause


class MoveOutput(NamedTuple):
    """What a bot printed as it chose one move."""

    seat: int
    hole: int
    move: int
    text: str


class Result(NamedTuple):
    """The part of a match that standings and ratings need. Each tuple is indexed by seat."""

    deal: bytes
    bots: tuple[str, ...]
    totals: tuple[int, ...]
    places: tuple[int, ...]
    faults: tuple[int, ...]
    forfeits: tuple[bool, ...]
    stage: int = 0
    round: int = 0
    holes: int = 1

    @property
    def forfeited_seats(self) -> list[int]:
        return [seat for seat, forfeit in enumerate(self.forfeits) if forfeit]


class Withdrawal(NamedTuple):
    reason: str
    step: int
    """The step of the schedule in which it happened, counted from 1. It is 0 before play."""


@dataclass(frozen=True)
class MatchRecord:
    """A played match. Every card can be worked out again from the rules, its key and its moves."""

    key: MatchKey
    moves: bytes
    totals: tuple[int, ...]
    places: tuple[int, ...]
    forfeits: tuple[int, ...]
    faults: tuple[Fault, ...]
    holes: int
    """How many were played. With `play_to`, that may be fewer than the rules allow."""
    output: tuple[MoveOutput, ...] = field(default=(), compare=False, repr=False)
    """A stored record comes without it, and `store/output.py` reads it when it is needed."""
    judged_luck: bytes | None = field(default=None, compare=False, repr=False)
    """From `judge.luck`, for some duels: a 32-bit float by hole, seat and measure."""

    @property
    def decisions(self) -> int:
        return len(self.moves) // actions.CODE_SIZE

    @cached_property
    def result(self) -> Result:
        seats = range(len(self.totals))
        faults = tuple(sum(fault.seat == seat for fault in self.faults) for seat in seats)
        forfeits = tuple(seat in self.forfeits for seat in seats)
        by_seat = self.key.seats, self.totals, self.places, faults, forfeits
        return Result(self.key.deal_key, *by_seat, self.key.stage, self.key.round, self.holes)
