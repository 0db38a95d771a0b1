"""What the scheduler and a runner tell each other: orders go out, and events come back.

It is the same whether the runner is in the host's process, in a worker or on a Dask cluster. All
the runners of a session put their events on one queue, which the scheduler alone reads.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream

from ninehole.rules.options import Rules
from ninehole_server.judge.use import WhenToJudge
from ninehole_server.model.bots import Entrant
from ninehole_server.model.matches import Fault, Limits, MatchKey, MatchRecord, MatchSpec

HOST = "the host"  # The name of the runner in the host's own process.


@dataclass(frozen=True)
class Setup:
    """All that a runner needs to know of a tournament."""

    entrants: Sequence[Entrant]
    rules: Rules
    limits: Limits
    private: Sequence[Path] = ()
    """Paths that a sandbox must hide. The bots' own folders are always hidden."""
    judge: WhenToJudge = "never"
    timed: bool = False
    """Whether to send `Worked` events."""


class Play(NamedTuple):
    """Play these matches, earliest first."""

    specs: Sequence[MatchSpec]


class Withdraw(NamedTuple):
    """Stop this bot's processes, and drop its matches that are not over."""

    bot: str
    reason: str


class WantedMatch(NamedTuple):
    """What a spectator asks for: the `last` match that it was shown, or else `another`."""

    last: MatchKey | None
    another: bool
    bot: str = ""
    """If it is given, another match must seat this bot."""

    def suits(self, key: MatchKey) -> bool:
        return key != self.last and (not self.bot or self.bot in key.seats)


class FindMatch(NamedTuple):
    """Answer at once, with a `MatchFound` that has this number."""

    number: int
    wanted: WantedMatch


class UseJudge(NamedTuple):
    """A duel's first match has settled whether its matches are judged."""

    used: bool


Order = Play | Withdraw | FindMatch | UseJudge


class Runner(Protocol):
    name: str
    cores: int

    def send(self, order: Order) -> None: ...


class Finished(NamedTuple):
    record: MatchRecord


class CannotStart(NamedTuple):
    """The runner has dropped this bot's matches, and will ignore any more of them."""

    runner: str
    bot: str
    reason: str


class Printed(NamedTuple):
    bot: str
    text: str


class Worked(NamedTuple):
    """For so many more seconds, the referee has waited for this bot."""

    bot: str
    seconds: float


class SeatChanged(NamedTuple):
    """A remote bot or a person has connected, or has lost the connection."""

    name: str
    connected: bool


class MatchSoFar(NamedTuple):
    key: MatchKey
    moves: bytes
    faults: tuple[Fault, ...]
    over: bool


class MatchFound(NamedTuple):
    runner: str
    number: int
    match: MatchSoFar | None


class RunnerReady(NamedTuple):
    runner: Runner


class RunnerLost(NamedTuple):
    runner: str
    reason: str


class Notice(NamedTuple):
    """Something for the host's user to read."""

    text: str


Event = (
    Finished
    | CannotStart
    | Printed
    | Worked
    | SeatChanged
    | MatchFound
    | RunnerReady
    | RunnerLost
    | Notice
)
EventSender = MemoryObjectSendStream[Event]
EventReceiver = MemoryObjectReceiveStream[Event]


@contextmanager
def event_queue() -> Iterator[tuple[EventSender, EventReceiver]]:
    """It needs no limit, as a runner gets more matches only when its results have been read."""
    sender, receiver = anyio.create_memory_object_stream[Event](math.inf)
    with sender, receiver:
        yield sender, receiver
