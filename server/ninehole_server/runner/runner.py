"""Plays batches of matches, on one referee and a capped pool of bot processes.

Processes are keyed by bot and rotation, so that none sees one deal from two seats. A guest has
one key for all rotations, and so must be dealt afresh for each.
"""

import heapq
import itertools
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import anyio
from anyio.abc import TaskGroup

from ninehole.rules.options import Rules
from ninehole_server.model.bots import Entrant
from ninehole_server.model.matches import MAX_PROCESSES, Fault, Limits, MatchRecord, MatchSpec
from ninehole_server.referee.referee import Referee
from ninehole_server.referee.service import listen
from ninehole_server.runner.external_seat import ExternalSeat, SeatAccess
from ninehole_server.runner.installed_bot import InstalledBot
from ninehole_server.runner.machine import cores
from ninehole_server.runner.supervisor import LaunchSite, StartFailure, Supervisor
from ninehole_server.runner.workspace import Workspace, open_workspace
from ninehole_server.util.errors import InputError

_GUEST = -1
_Key = tuple[str, int]
_Lineup = frozenset[_Key]


@dataclass(frozen=True)
class Setup:
    """All that a runner needs to know of a tournament."""

    entrants: Sequence[Entrant]
    rules: Rules
    limits: Limits
    private: Sequence[Path] = ()
    """What a sandbox hides wherever it lies, as it does the bots' own folders."""


@dataclass
class _Batch:
    on_record: Callable[[MatchRecord], None]
    left: int
    done: anyio.Event = field(default_factory=anyio.Event)


class Runner:
    def __init__(
        self,
        entrants: Iterable[Entrant],
        workspace: Workspace,
        referee: Referee,
        server: str,
        limits: Limits,
        tasks: TaskGroup,
        max_processes: int,
    ) -> None:
        self.on_start_failure: Callable[[str, StartFailure], None] | None = None
        """Once this is set, a bot that cannot start is withdrawn. Before, it has failed a trial."""
        self._failed_trials: dict[str, StartFailure] = {}
        self.on_presence: Callable[[str, bool], None] = lambda name, present: None
        self.referee, self.server, self.folder = referee, server, workspace.folder
        self._installed = {
            e.name: InstalledBot(e, workspace) for e in entrants if not e.bot.is_external
        }
        self._tasks, self._max_processes = tasks, max_processes
        self._site = LaunchSite(
            referee,
            server,
            limits,
            anyio.Semaphore(referee.thinkers),
            self._wake,
            lambda *news: self.on_presence(*news),
        )
        self._pool: dict[_Key, Supervisor | ExternalSeat] = {}
        self._pending: dict[_Lineup, deque[tuple[int, MatchSpec]]] = {}
        self._batch_of: dict[MatchSpec, _Batch] = {}
        self._order = itertools.count()
        self._last_seated: dict[_Key, int] = {}
        self.withdrawn: set[str] = set()
        self._changed = anyio.Event()

    async def try_bots(self, rotation: int) -> dict[str, StartFailure]:
        """Start each bot once, and return those that could not. The processes stay for play."""
        names = [name for name in self._installed if name not in self.withdrawn]
        for chunk in _chunks(names, self._max_processes):
            self._evict(len(chunk), keep=set())
            for supervisor in [self._launch((name, rotation)) for name in chunk]:
                await supervisor.settled.wait()
        return self._failed_trials

    def invite(self, invitees: Mapping[str, SeatAccess]) -> None:
        for name in invitees.keys() - self.withdrawn:
            self._max_processes += 1
            self._keep(
                (name, _GUEST),
                ExternalSeat(
                    name, invitees[name], self._site, partial(self._awaits, (name, _GUEST))
                ),
            )

    def _awaits(self, key: _Key) -> bool:
        return any(key in lineup for lineup in self._pending)

    async def play(
        self, specs: Sequence[MatchSpec], on_record: Callable[[MatchRecord], None]
    ) -> None:
        """Returns when each match is over, or dropped for a withdrawal. Calls may overlap."""
        specs = [f for f in specs if self.withdrawn.isdisjoint(f.key.seats)]
        batch = _Batch(on_record, len(specs))
        for spec in specs:
            self._batch_of[spec] = batch
            queue = self._pending.setdefault(frozenset(self._keys(spec)), deque())
            queue.append((next(self._order), spec))
        if specs:
            self._wake()
            await batch.done.wait()

    def withdraw(self, name: str, reason: str = "") -> None:
        """Stop the bot's processes, and drop its matches that are not over."""
        self.withdrawn.add(name)
        dropped = []
        for lineup in [lineup for lineup in self._pending if name in dict(lineup)]:
            dropped += [spec for _, spec in self._pending.pop(lineup)]
        for key in [key for key in self._pool if key[0] == name]:
            dropped += self.referee.abandon_tables(self._pool[key].player)
            if isinstance(keeper := self._pool.pop(key), ExternalSeat):
                keeper.say_farewell(reason)
            keeper.retire()
        for spec in dropped:
            self._strike_off(spec)

    def retire_all(self) -> None:
        while self._pool:
            self._pool.popitem()[1].retire()

    def answer_times(self, name: str) -> list[float]:
        """The latest, in seconds. Answers that came together give one mean."""
        players = (s.player for (bot, _), s in self._pool.items() if bot == name)
        return [seconds for player in players for seconds in player.answer_times]

    def add_output(self, name: str, text: str) -> None:
        """What the bot printed before a resume, or on another runner."""
        if name in self._installed:
            self._installed[name].output.restore(text)

    def take_output(self, whole_lines: bool) -> dict[str, str]:
        """What each bot has printed since the last time."""
        printed = ((name, c, c.output.take(whole_lines)) for name, c in self._installed.items())
        return {name: installed.in_own_paths(text) for name, installed, text in printed if text}

    def output_sizes(self) -> dict[str, int]:
        return {name: installed.output.size for name, installed in self._installed.items()}

    def output_of(self, name: str) -> str:
        installed = self._installed[name]
        return installed.in_own_paths(installed.output.text())

    def _wake(self) -> None:
        self._changed.set()

    async def _keep_seating(self) -> None:
        while True:
            await self._changed.wait()
            self._changed = anyio.Event()
            self._staff()
            self._seat()
            self.referee.dispatch()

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
        if not excess:
            return True
        spare = (key for key in self._pool if key not in keep and key[1] != _GUEST)
        idle = [key for key in spare if not self._pool[key].player.seats]
        if len(idle) < excess:
            return False
        awaited = set().union(*self._pending)
        idle.sort(key=lambda key: (key in awaited, self._last_seated.get(key, -1)))
        for key in idle[:excess]:
            self._pool.pop(key).retire()
        return True

    def _seat(self) -> None:
        """Open tables, earliest first, wherever every player has room."""
        ready = {key for key, supervisor in self._pool.items() if supervisor.player.has_room}
        heads = [
            (queue[0][0], lineup) for lineup, queue in self._pending.items() if lineup <= ready
        ]
        heapq.heapify(heads)
        while heads and self.referee.has_room:
            order, lineup = heapq.heappop(heads)
            if not all(self._pool[key].player.has_room_for(order) for key in lineup):
                continue
            queue = self._pending[lineup]
            _, spec = queue.popleft()
            self._last_seated.update(dict.fromkeys(lineup, order))
            if queue:
                heapq.heappush(heads, (queue[0][0], lineup))
            else:
                del self._pending[lineup]
            players = [self._pool[key].player for key in self._keys(spec)]
            self.referee.open_table(spec, players, self._on_record(spec), order)

    def _on_record(self, spec: MatchSpec) -> Callable[[MatchRecord], None]:
        def deliver(record: MatchRecord) -> None:
            faults = tuple(self._explain(record.key.seats[f.seat], f) for f in record.faults)
            self._batch_of[spec].on_record(replace(record, faults=faults))
            self._strike_off(spec)

        return deliver

    def _explain(self, name: str, fault: Fault) -> Fault:
        installed = self._installed.get(name)
        return replace(fault, cause=installed.explain(fault.cause)) if installed else fault

    def _keys(self, spec: MatchSpec) -> list[_Key]:
        seats, rotation = spec.key.seats, spec.key.rotation
        return [(name, rotation if name in self._installed else _GUEST) for name in seats]

    def _strike_off(self, spec: MatchSpec) -> None:
        batch = self._batch_of.pop(spec)
        batch.left -= 1
        if not batch.left:
            batch.done.set()
        self._wake()

    def _launch(self, key: _Key) -> Supervisor:
        self._keep(key, supervisor := Supervisor(self._installed[key[0]], self._site))
        return supervisor

    def _keep(self, key: _Key, keeper: Supervisor | ExternalSeat) -> None:
        name, self._pool[key] = key[0], keeper

        async def supervise() -> None:
            await keeper.run()
            if not keeper.failure or name in self.withdrawn:
                return
            if self.on_start_failure:
                self.withdraw(name)
                self.on_start_failure(name, keeper.failure)
            else:
                self._failed_trials[name] = keeper.failure
                self._pool.pop(key, None)

        self._tasks.start_soon(supervise)


@asynccontextmanager
async def open_runner(
    setup: Setup, thinkers: int | None = None, pace: float = 0.0, max_processes: int = MAX_PROCESSES
) -> AsyncIterator[Runner]:
    """A runner for one tournament. No process that it starts outlives the block."""
    entrants, limits = setup.entrants, setup.limits
    private = [*setup.private, Path(), *(Path(e.bot.origin) for e in entrants if e.bot.origin)]
    referee = Referee(setup.rules, limits, thinkers or cores(), pace)
    with open_workspace(limits, private) as workspace:
        async with listen(referee, workspace.folder) as server, anyio.create_task_group() as chores:
            if limits.sandbox and not server.startswith("unix:"):
                raise InputError(
                    "the sandbox needs a local socket: set TMPDIR to a short, plain path"
                )
            async with anyio.create_task_group() as supervisors:
                runner = Runner(
                    entrants, workspace, referee, server, limits, supervisors, max_processes
                )
                chores.start_soon(referee.keep_time)
                chores.start_soon(runner._keep_seating)
                yield runner
                runner.retire_all()
            chores.cancel_scope.cancel()


def _chunks(names: list[str], size: int) -> list[list[str]]:
    return [names[at : at + size] for at in range(0, len(names), size)]
