"""Plays batches of matches, on one referee and a capped pool of bot processes.

Processes are keyed by bot and rotation, so that none sees one deal from two seats.
"""

import heapq
import itertools
import os
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace

import anyio
from anyio.abc import TaskGroup

from ninehole.rules.options import Rules
from ninehole_server.bots import Entrant
from ninehole_server.records import Fixture, Limits, MatchRecord
from ninehole_server.referee.referee import Referee
from ninehole_server.referee.service import listen
from ninehole_server.runner.contestant import Contestant
from ninehole_server.runner.supervisor import StartFailure, Supervisor, Venue
from ninehole_server.runner.workspace import open_workspace

MAX_PROCESSES = 64

_Key = tuple[str, int]
_Lineup = frozenset[_Key]


@dataclass
class _Batch:
    on_record: Callable[[MatchRecord], None]
    left: int
    done: anyio.Event = field(default_factory=anyio.Event)


class Runner:
    def __init__(
        self,
        contestants: dict[str, Contestant],
        referee: Referee,
        server: str,
        limits: Limits,
        tasks: TaskGroup,
        max_processes: int,
    ) -> None:
        self.on_start_failure: Callable[[str, StartFailure], None] = lambda name, failure: None
        self._contestants, self._referee, self._tasks = contestants, referee, tasks
        self._venue = Venue(referee, server, limits, anyio.Semaphore(cores()), self._wake)
        self._max_processes = max_processes
        self._pool: dict[_Key, Supervisor] = {}
        self._pending: dict[_Lineup, deque[tuple[int, Fixture]]] = {}
        self._batch_of: dict[Fixture, _Batch] = {}
        self._order = itertools.count()
        self.withdrawn: set[str] = set()
        self._changed = anyio.Event()

    async def try_bots(self, rotation: int) -> dict[str, StartFailure]:
        """Start each bot once, and return those that could not. The processes stay for play."""
        failures = {}
        names = [name for name in self._contestants if name not in self.withdrawn]
        for chunk in _chunks(names, self._max_processes):
            self._evict(len(chunk), keep=set())
            for name, supervisor in [(name, self._launch((name, rotation))) for name in chunk]:
                await supervisor.settled.wait()
                if supervisor.failure:
                    failures[name] = supervisor.failure
        return failures

    async def play(
        self, fixtures: Sequence[Fixture], on_record: Callable[[MatchRecord], None]
    ) -> None:
        """Returns when each match is over, or dropped for a withdrawal. Calls may overlap."""
        fixtures = [f for f in fixtures if self.withdrawn.isdisjoint(f.pairing.seats)]
        batch = _Batch(on_record, len(fixtures))
        for fixture in fixtures:
            self._batch_of[fixture] = batch
            queue = self._pending.setdefault(frozenset(_keys(fixture)), deque())
            queue.append((next(self._order), fixture))
        if fixtures:
            self._wake()
            await batch.done.wait()

    def withdraw(self, name: str) -> None:
        """Stop the bot's processes, and drop its matches that are not over."""
        self.withdrawn.add(name)
        dropped = []
        for lineup in [lineup for lineup in self._pending if name in dict(lineup)]:
            dropped += [fixture for _, fixture in self._pending.pop(lineup)]
        for key in [key for key in self._pool if key[0] == name]:
            dropped += self._referee.abandon_tables(self._pool[key].player)
            self._pool.pop(key).retire()
        for fixture in dropped:
            self._strike_off(fixture)

    def answer_times(self, name: str) -> list[float]:
        """The latest, in seconds. Answers that came together give one mean."""
        players = (s.player for (bot, _), s in self._pool.items() if bot == name)
        return [seconds for player in players for seconds in player.answer_times]

    def restore_output(self, name: str, text: str) -> None:
        self._contestants[name].output.restore(text)

    def output_sizes(self) -> dict[str, int]:
        return {name: contestant.output.size for name, contestant in self._contestants.items()}

    def output_of(self, name: str) -> str:
        contestant = self._contestants[name]
        return contestant.in_own_paths(contestant.output.text())

    def _wake(self) -> None:
        self._changed.set()

    async def _keep_seating(self) -> None:
        while True:
            await self._changed.wait()
            self._changed = anyio.Event()
            self._staff()
            self._seat()
            self._referee.dispatch()

    def _staff(self) -> None:
        """Start the processes of the earliest matches, as far as the pool has room."""
        running = self._pool.keys()
        short = [lineup for lineup in self._pending if not lineup <= running]
        if not short:
            return
        wanted = set().union(*(lineup for lineup in self._pending if lineup <= running))
        for lineup in sorted(short, key=lambda lineup: self._pending[lineup][0][0]):
            wanted |= lineup
            missing = sorted(lineup - running)
            if not self._evict(len(missing), keep=wanted):
                return
            for key in missing:
                self._launch(key)

    def _evict(self, needed: int, keep: set[_Key]) -> bool:
        """Make room for more processes, if enough of those not to be kept are idle."""
        excess = max(0, len(self._pool) + needed - self._max_processes)
        idle = (key for key, s in self._pool.items() if key not in keep and not s.player.seats)
        leaving = list(itertools.islice(idle, excess))
        if len(leaving) < excess:
            return False
        for key in leaving:
            self._pool.pop(key).retire()
        return True

    def _seat(self) -> None:
        """Open tables, earliest first, wherever every player has room."""
        ready = {key for key, supervisor in self._pool.items() if supervisor.player.has_room}
        heads = [
            (queue[0][0], lineup) for lineup, queue in self._pending.items() if lineup <= ready
        ]
        heapq.heapify(heads)
        while heads:
            _, lineup = heapq.heappop(heads)
            if not all(self._pool[key].player.has_room for key in lineup):
                continue
            queue = self._pending[lineup]
            _, fixture = queue.popleft()
            if queue:
                heapq.heappush(heads, (queue[0][0], lineup))
            else:
                del self._pending[lineup]
            players = [self._pool[key].player for key in _keys(fixture)]
            self._referee.open_table(fixture, players, self._on_record(fixture))

    def _on_record(self, fixture: Fixture) -> Callable[[MatchRecord], None]:
        def deliver(record: MatchRecord) -> None:
            faults = tuple(
                replace(f, mishap=self._contestants[record.pairing.seats[f.seat]].explain(f.mishap))
                for f in record.faults
            )
            self._batch_of[fixture].on_record(replace(record, faults=faults))
            self._strike_off(fixture)

        return deliver

    def _strike_off(self, fixture: Fixture) -> None:
        batch = self._batch_of.pop(fixture)
        batch.left -= 1
        if not batch.left:
            batch.done.set()
        self._wake()

    def _launch(self, key: _Key) -> Supervisor:
        name = key[0]
        self._pool[key] = supervisor = Supervisor(self._contestants[name], self._venue)

        async def supervise() -> None:
            await supervisor.run()
            if supervisor.failure and name not in self.withdrawn:
                self.withdraw(name)
                self.on_start_failure(name, supervisor.failure)

        self._tasks.start_soon(supervise)
        return supervisor

    def _retire_all(self) -> None:
        while self._pool:
            self._pool.popitem()[1].retire()


@asynccontextmanager
async def open_runner(
    entrants: Iterable[Entrant], rules: Rules, limits: Limits, max_processes: int = MAX_PROCESSES
) -> AsyncIterator[Runner]:
    """A runner for one tournament. No process that it starts outlives the block."""
    referee = Referee(rules, limits, thinkers=cores())
    with open_workspace(limits.memory_limit) as workspace:
        contestants = {entrant.name: Contestant(entrant, workspace) for entrant in entrants}
        async with listen(referee, workspace.folder) as server, anyio.create_task_group() as chores:
            async with anyio.create_task_group() as supervisors:
                runner = Runner(contestants, referee, server, limits, supervisors, max_processes)
                chores.start_soon(referee.keep_time)
                chores.start_soon(runner._keep_seating)
                yield runner
                runner._retire_all()
            chores.cancel_scope.cancel()


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _keys(fixture: Fixture) -> list[_Key]:
    return [(name, fixture.pairing.rotation) for name in fixture.pairing.seats]


def _chunks(names: list[str], size: int) -> list[list[str]]:
    return [names[at : at + size] for at in range(0, len(names), size)]
