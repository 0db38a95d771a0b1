"""Plays matches in this process, on one referee and a limited pool of bot processes.

A bot has one process for each rotation, so that no process sees a deal from two seats. An external
seat has one connection for all rotations, and so must get new cards in each.
"""

import heapq
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Container, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import anyio
import anyio.to_thread
from anyio.abc import TaskGroup

from ninehole._greeting import Greeting
from ninehole_server.judge.use import is_slow, judged
from ninehole_server.model.matches import MAX_PROCESSES, MatchRecord, MatchSpec
from ninehole_server.referee.referee import Referee
from ninehole_server.referee.service import listen
from ninehole_server.runner import machine
from ninehole_server.runner.external_seat import ExternalSeat
from ninehole_server.runner.installed_bot import InstalledBot
from ninehole_server.runner.interface import (
    HOST,
    CannotStart,
    EventSender,
    FindMatch,
    Finished,
    MatchFound,
    Notice,
    Order,
    Play,
    Printed,
    Setup,
    UseJudge,
    Worked,
)
from ninehole_server.runner.pending import PendingMatches, ProcessKey
from ninehole_server.runner.process import require_working_python
from ninehole_server.runner.stand_in import weights_trial
from ninehole_server.runner.subclasses import subclass_warnings
from ninehole_server.runner.supervisor import LaunchSite, StartFailure, Supervisor
from ninehole_server.runner.watched_tables import WatchedTables
from ninehole_server.runner.workspace import open_workspace
from ninehole_server.util.errors import InputError
from ninehole_server.util.sequences import chunks
from ninehole_server.util.text import one_line

_OUTPUT_EVERY = 0.2  # Seconds.
_EVERY_ROTATION = -1
_SLOW_SEATING, _PAUSE_FACTOR = 0.001, 20  # Seconds, and a multiple of the time that it took.


class LocalRunner:
    def __init__(
        self,
        name: str,
        installed: Mapping[str, InstalledBot],
        site: LaunchSite,
        tasks: TaskGroup,
        max_processes: int,
        setup: Setup,
    ) -> None:
        self.name, self.cores = name, site.referee.cores
        self.site, self.referee = site, site.referee
        self.greetings: dict[str, Greeting] = {}
        """What each bot said of itself, once it has been tried."""
        self.watched = WatchedTables(self.referee)
        self._installed, self._tasks, self._max_processes = installed, tasks, max_processes
        self._pool: dict[ProcessKey, Supervisor | ExternalSeat] = {}
        self._pending = PendingMatches()
        self._last_seated: dict[ProcessKey, int] = {}
        self._cannot_start: set[str] = set()
        self._trial_failures: dict[str, StartFailure] | None = None
        self._rules, self._judge, self._timed = setup.rules, setup.judge, setup.timed
        self._to_judge: deque[MatchRecord] = deque()

    def send(self, order: Order) -> None:
        if isinstance(order, Play):
            for spec in (s for s in order.specs if self._cannot_start.isdisjoint(s.key.seats)):
                self._pending.add(frozenset(self._processes_for(spec)), spec)
        elif isinstance(order, FindMatch):
            found = self.watched.find(order.wanted)
            self.site.events.send_nowait(MatchFound(self.name, order.number, found))
        elif isinstance(order, UseJudge):
            self._judge = "always" if order.used else "never"
        else:
            self._drop_bot(order.bot, order.reason)
        self.referee.changed.set()

    async def try_bots(
        self,
        names: Sequence[str],
        rotation: int,
        accepted: Container[str] = (),
        on_progress: Callable[[int, int], None] = lambda tried, bots: None,
    ) -> dict[str, StartFailure]:
        """Start each bot once, and return those that could not. The processes stay for play.

        A bot that an earlier session `accepted` is not refused for its params.
        """
        failures: dict[str, StartFailure] = {}
        self._trial_failures = failures
        names = [name for name in names if name in self._installed]
        for name in names:
            if name not in accepted and (refusals := self._installed[name].refusals):
                failures[name] = StartFailure("; ".join(refusals), refused=True)
        for batch in chunks([name for name in names if name not in failures], self._max_processes):
            self._make_room(len(batch), keep=set())
            for name, supervisor in [(name, self._launch((name, rotation, ""))) for name in batch]:
                on_progress(names.index(name), len(names))
                await supervisor.first_start_over.wait()
                self.greetings[name] = greeting = supervisor.player.greeting
                if greeting.refusals and name not in accepted:
                    failures[name] = StartFailure("; ".join(greeting.refusals), refused=True)
                    self._drop_bot(name, failures[name].reason)
                    continue
                for text in (
                    *greeting.refusals,
                    *greeting.warnings,
                    *supervisor.installed.refusals,
                    *subclass_warnings(supervisor.installed.entrant.bot, greeting.class_name),
                ):
                    self.site.events.send_nowait(Notice(f"Warning: {name}: {one_line(text)}"))
        on_progress(len(names), len(names))
        self._trial_failures = None
        return failures

    def add_external_seat(self, name: str, token: str, timed: bool) -> None:
        key = name, _EVERY_ROTATION, ""
        self._max_processes += 1
        is_needed = partial(self._is_needed, key)
        self._supervise(key, ExternalSeat(name, token, timed, self.site, is_needed))

    def stop_bots(self) -> None:
        self._report_work()
        while len(self._to_judge) > 1:  # The first is in hand, and the rest are not needed.
            self._to_judge.pop()
        while self._pool:
            self._pool.popitem()[1].stop()

    def answer_times(self, name: str) -> list[float]:
        """The bot's latest times, in seconds. Answers that came together count as their mean."""
        players = (s.player for key, s in self._pool.items() if key[0] == name)
        return [seconds for player in players for seconds in player.answer_times]

    async def _run(self) -> None:
        referee = self.referee
        while True:
            await referee.changed.wait()
            self._report_finished()
            began = time.thread_time()
            self._start_processes()
            spent = time.thread_time() - began
            self._open_tables()
            referee.dispatch()
            if spent > _SLOW_SEATING:  # In a large field, looking after every match costs too much.
                await anyio.sleep(_PAUSE_FACTOR * spent)

    def _report_finished(self) -> None:
        for name in {name for record in self.referee.finished for name in record.key.seats}:
            if name in self._installed:
                self._installed[name].require_its_copy()
        for record in self.referee.finished:
            self._pending.note_finished(record)
            if self._judge == "if slow":
                slow = any(is_slow(self.answer_times(name)) for name in record.key.seats)
                self._judge = "always" if slow else "never"
            if self._judge == "always":
                self._to_judge.append(self._with_advice(record))
                if len(self._to_judge) == 1:
                    self._tasks.start_soon(self._report_when_judged)
            else:
                self.site.events.send_nowait(Finished(self._with_advice(record)))
        self.referee.finished.clear()

    async def _report_when_judged(self) -> None:
        """In a thread, so that the referee goes on checking its clocks."""
        while self._to_judge:
            record = await anyio.to_thread.run_sync(judged, self._to_judge[0], self._rules)
            self._to_judge.popleft()
            self.site.events.send_nowait(Finished(record))

    async def _report_output_often(self) -> None:
        while True:
            await anyio.sleep(_OUTPUT_EVERY)
            self._report_output(whole_lines=True)
            self._report_work()

    def _report_work(self) -> None:
        for (name, *_), supervisor in self._pool.items() if self._timed else ():
            if seconds := supervisor.player.busy_seconds:
                supervisor.player.busy_seconds = 0.0
                self.site.events.send_nowait(Worked(name, seconds))

    def _report_output(self, whole_lines: bool) -> None:
        for name, installed in self._installed.items():
            if installed.output.size and (text := installed.output.take(whole_lines)):
                self.site.events.send_nowait(Printed(name, installed.in_own_paths(text)))

    def _start_processes(self) -> None:
        """Start the processes of the most urgent matches, as far as the pool has room."""
        running = set(self._pool)
        if all(lineup <= running for lineup in self._pending.queues):
            return
        wanted: set[ProcessKey] = set()
        for lineup in self._pending.by_urgency(running):
            wanted |= lineup
            if missing := sorted(key for key in lineup if key not in self._pool):
                if not self._make_room(len(missing), keep=wanted):
                    return
                for key in missing:
                    self._launch(key)

    def _make_room(self, needed: int, keep: set[ProcessKey]) -> bool:
        """Stop idle processes until there is room for more. Returns whether that could be done."""
        too_many = max(0, len(self._pool) + needed - self._max_processes)
        if not too_many:
            return True
        spare = (key for key in self._pool if key not in keep and key[1] != _EVERY_ROTATION)
        idle = [key for key in spare if not self._pool[key].player.seats]
        if len(idle) < too_many:
            return False
        needed_later = set().union(*self._pending.queues)
        idle.sort(key=lambda key: (key in needed_later, self._last_seated.get(key, -1)))
        for key in idle[:too_many]:
            self._pool.pop(key).stop()
        return True

    def _open_tables(self) -> None:
        """Start the earliest matches in which every player has room for another table."""
        ready = {key for key, supervisor in self._pool.items() if supervisor.player.has_room}
        pending = self._pending
        heads = [(pending.first_number(each), each) for each in pending.queues if each <= ready]
        heapq.heapify(heads)
        while heads and self.referee.has_room:
            order, lineup = heapq.heappop(heads)
            if not all(self._pool[key].player.has_room_for(order) for key in lineup):
                continue
            spec = pending.take(lineup)
            self._last_seated.update(dict.fromkeys(lineup, order))
            if lineup in pending.queues:
                heapq.heappush(heads, (pending.first_number(lineup), lineup))
            players = [self._pool[key].player for key in self._processes_for(spec)]
            self.referee.open_table(spec, players, order)

    def _with_advice(self, record: MatchRecord) -> MatchRecord:
        if not record.faults:
            return record
        faults = list(record.faults)
        for at, fault in enumerate(faults):
            if installed := self._installed.get(record.key.seats[fault.seat]):
                faults[at] = replace(fault, cause=installed.explain(fault.cause))
        return replace(record, faults=tuple(faults))

    def _processes_for(self, spec: MatchSpec) -> list[ProcessKey]:
        seats, rotation = spec.key.seats, spec.key.rotation
        if spec.params:  # One process plays them all, if it is the SDK's and so is sent them.
            return [
                (name, 0, "" if self._installed[name].entrant.bot.entry else own)
                for name, own in zip(seats, spec.params, strict=True)
            ]
        return [(n, rotation if n in self._installed else _EVERY_ROTATION, "") for n in seats]

    def _is_needed(self, key: ProcessKey) -> bool:
        return any(key in lineup for lineup in self._pending.queues)

    def _drop_bot(self, name: str, reason: str) -> None:
        self._pending.drop_bot(name)
        for key in [key for key in self._pool if key[0] == name]:
            supervisor = self._pool.pop(key)
            self.referee.abandon_tables(supervisor.player)
            if isinstance(supervisor, ExternalSeat):
                supervisor.tell_withdrawn(reason)
            supervisor.stop()

    def _launch(self, key: ProcessKey) -> Supervisor:
        self._supervise(key, supervisor := Supervisor(self._installed[key[0]], self.site, key[2]))
        return supervisor

    def _supervise(self, key: ProcessKey, supervisor: Supervisor | ExternalSeat) -> None:
        name, self._pool[key] = key[0], supervisor

        async def run() -> None:
            failure = await supervisor.run()
            if failure and name in self._installed and self._trial_failures is None:
                await require_working_python()
            if failure is None or self._pool.get(key) is not supervisor:
                return
            if self._trial_failures is not None:
                self._trial_failures[name] = failure
            else:
                self._cannot_start.add(name)
                self._report_finished()
                self.site.events.send_nowait(CannotStart(self.name, name, failure.reason))
            self._drop_bot(name, failure.reason)
            self.referee.changed.set()

        self._tasks.start_soon(run)


@asynccontextmanager
async def open_runner(
    setup: Setup,
    events: EventSender,
    name: str = HOST,
    cores: int | None = None,
    pace: float = 0.0,
    max_processes: int = MAX_PROCESSES,
) -> AsyncIterator[LocalRunner]:
    """A runner for one tournament. No process that it starts outlives the block."""
    entrants, limits = setup.entrants, setup.limits
    private = [*setup.private, Path(), *(Path(e.bot.origin) for e in entrants if e.bot.origin)]
    referee = Referee(setup.rules, limits, cores or machine.cores(), pace)
    with open_workspace((e.bot for e in entrants), limits, private) as workspace:
        bots = {
            e.name: InstalledBot(e, workspace, weights_trial(e.bot, setup.rules))
            for e in entrants
            if not e.bot.is_external
        }
        async with listen(referee, workspace.folder) as server, anyio.create_task_group() as loops:
            if any(bot.sandboxed for bot in bots.values()) and not server.startswith("unix:"):
                raise InputError(
                    "the sandbox needs a local socket: set TMPDIR to a short, plain path"
                )
            starting = anyio.Semaphore(referee.cores)
            site = LaunchSite(referee, server, workspace.folder, limits, starting, events)
            supervisors = anyio.create_task_group()
            runner = LocalRunner(name, bots, site, supervisors, max_processes, setup)
            for loop in (referee.run, runner._run, runner._report_output_often):
                loops.start_soon(loop)
            try:
                async with supervisors:
                    yield runner
                    runner.stop_bots()
            finally:
                runner._report_output(whole_lines=False)
            loops.cancel_scope.cancel()
