"""Runs the bots of a browser's game, in a process that can be stopped between any two turns."""

import asyncio
import contextlib
import math
import time
from collections.abc import Awaitable, Callable
from typing import NamedTuple

import anyio
import anyio.to_thread

from ninehole._greeting import NO_GREETING
from ninehole.rules import actions
from ninehole.v1 import referee_pb2 as pb
from ninehole_server.arena.refusals import Conflict
from ninehole_server.model.matches import Fault, FaultCause, MatchRecord, MatchSpec
from ninehole_server.referee.referee import new_token
from ninehole_server.runner.interface import CannotStart, Finished, Play, Setup, event_queue
from ninehole_server.runner.runner import LocalRunner, open_runner
from ninehole_server.runner.stand_in import lacks_weights, no_weights
from ninehole_server.util.children import Child, Parent
from ninehole_server.util.errors import UserError, ungroup_errors
from ninehole_server.util.tasks import first_of

MOST_HOSTS = 8
IDLE_SECONDS = 300


class Start(NamedTuple):
    setup: Setup
    spec: MatchSpec
    """After its initial moves, the person is to move."""
    faults: list[Fault]


class Reply(NamedTuple):
    """The game so far. Either the person is to move, or it is over and has its `record`."""

    moves: bytes
    faults: tuple[Fault, ...]
    record: MatchRecord | None = None


class GameHosts:
    """The server's side. When all places are taken, the host that has rested longest is stopped."""

    def __init__(self) -> None:
        self._idle: dict[str, tuple[Child, float]] = {}
        self._busy = anyio.CapacityLimiter(MOST_HOSTS)

    async def play(self, id: str, moves: bytes, load: Callable[[], Awaitable[Start]]) -> Reply:
        """The bots answer these moves. `load` is called only if the game has no host."""
        async with self._busy:
            if id in self._idle:
                child, _ = self._idle.pop(id)
            else:
                if len(self._idle) + self._busy.borrowed_tokens > MOST_HOSTS:
                    await self.stop(next(iter(self._idle)))
                # In a thread, as large bots fill the pipe.
                child = await anyio.to_thread.run_sync(Child, host_for_parent, await load())
            child.send(moves)
            try:
                reply = await anyio.to_thread.run_sync(child.receive, abandon_on_cancel=True)
            finally:  # The wait is cancelled if the server stops.
                self._idle[id] = child, time.monotonic()
        if not (isinstance(reply, Reply) and reply.moves.startswith(moves)):
            await self.stop(id)
            if isinstance(reply, str):
                raise Conflict(reply)
            raise Conflict("a bot could not start. Try again, or play against another")
        return reply

    async def stop(self, id: str) -> None:
        if id in self._idle:
            child, _ = self._idle.pop(id)
            await anyio.to_thread.run_sync(child.close)

    async def stop_idle(self, seconds: float | None = None) -> None:
        since = time.monotonic() - (IDLE_SECONDS if seconds is None else seconds)
        resting = [id for id, (_, used) in self._idle.items() if used <= since]
        await asyncio.gather(*map(self.stop, resting))


def host_for_parent(parent: Parent, start: Start) -> None:
    """Each message has all the moves so far, and gets a `Reply`. It ends if a bot cannot start."""
    with contextlib.suppress(UserError, OSError), ungroup_errors():
        anyio.run(_host, parent, start)


async def _host(parent: Parent, start: Start) -> None:
    async def until_over() -> None:
        async for event in events:
            if isinstance(event, Finished):
                parent.send(Reply(event.record.moves, event.record.faults, event.record))
            if isinstance(event, Finished | CannotStart):
                return

    with event_queue() as (sender, events):
        async with open_runner(start.setup, sender) as runner:
            failures = await runner.try_bots(start.spec.key.seats, start.spec.key.rotation)
            if not failures:
                await first_of(until_over, lambda: _play_for_person(parent, start, runner))
            elif any(lacks_weights(failure.reason) for failure in failures.values()):
                parent.send(no_weights(start.setup.rules))  # Other reasons may be private.


class _PersonLink:
    """Stands in for a client's stream, and passes on the id of each request for a move."""

    max_tables, answers_together, greeting = 1, False, NO_GREETING

    def __init__(self) -> None:
        self._asking, self.requests = anyio.create_memory_object_stream[int](math.inf)

    def send(self, message: pb.PlayResponse) -> None:
        for id in message.requests.ids:
            self._asking.send_nowait(id)

    def close(self, why: FaultCause | None) -> None:
        pass


async def _play_for_person(parent: Parent, start: Start, runner: LocalRunner) -> None:
    referee, token, link = runner.referee, new_token(), _PersonLink()
    runner.add_external_seat(start.spec.key.seats[0], token, timed=False)
    person = referee.player_for(token)
    assert person
    person.attach(link)
    runner.send(Play([start.spec]))
    request = await link.requests.receive()
    table = next(referee.tables())
    for fault in start.faults:
        table.faults.append(fault)
        table.seats[fault.seat].faults += 1
    while True:
        moves = await anyio.to_thread.run_sync(parent.receive, abandon_on_cancel=True)
        if moves is None:
            return
        for code in actions.split(moves[len(table.match.moves) :]):
            referee.receive(person, pb.Answers(ids=[request], actions=[code]))
            request = await link.requests.receive()
        parent.send(Reply(bytes(table.match.moves), tuple(table.faults)))
