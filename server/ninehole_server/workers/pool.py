"""Starts worker processes, restarts any that die, and passes on their events."""

import contextlib
import math
import pickle
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial

import anyio
from anyio.abc import TaskGroup

from ninehole_server.referee.clock import Clock
from ninehole_server.runner import machine
from ninehole_server.runner.interface import (
    EventSender,
    Finished,
    Notice,
    Order,
    RunnerLost,
    RunnerReady,
    Setup,
)
from ninehole_server.util.children import pack
from ninehole_server.util.errors import RunError
from ninehole_server.util.tasks import first_of
from ninehole_server.util.text import count
from ninehole_server.workers.jobs import Jobs, usual_jobs
from ninehole_server.workers.transports import (
    Location,
    Transport,
    WorkerLost,
    share_cores,
    start_here,
)
from ninehole_server.workers.worker import Start, Stop, code_digest

SILENCE = 30.0  # Seconds, after which a worker is taken to be lost.
_CHECK_EVERY = 0.5
_STOP_TIME = 10.0
_MOST_LOSSES = 3  # A location is dropped when this many workers in a row die there with no match.

_FindLocations = Callable[[], Awaitable[list[Location]]]


class WorkerRunner:
    """The host's end of a runner that is in another process, here or on a cluster."""

    def __init__(self, location: Location, deadline: float) -> None:
        self.name, self.cores, self.connect = location
        self.deadline, self.ready = deadline, False
        self.scope, self.ended = anyio.CancelScope(), anyio.Event()
        self.outbox, self.unsent = anyio.create_memory_object_stream[bytes](math.inf)

    def send(self, order: Order | Start | Stop) -> None:
        if not self.ended.is_set():  # The scheduler may not have read of its loss yet.
            self.outbox.send_nowait(pack(order))

    async def keep_sending(self, transport: Transport) -> None:
        async for data in self.unsent:
            await transport.send(data)


class WorkerPool:
    def __init__(
        self,
        setup: Setup,
        jobs: Jobs,
        events: EventSender,
        clock: Clock,
        tasks: TaskGroup,
        find_locations: _FindLocations | None,
    ) -> None:
        """The referee's `clock` stands still while the host is suspended."""
        self.workers: dict[str, WorkerRunner] = {}
        self._setup, self._jobs, self._emit = setup, jobs, events.send_nowait
        self._clock, self._tasks, self._find_locations = clock, tasks, find_locations
        self._losses: Counter[str] = Counter()
        self._last_loss = ""
        self._restarting = anyio.CancelScope()

    def start(self, matches: int, seats: int) -> bool:
        """Returns whether workers are used. The bots must be running, so their memory is known."""
        if not self._find_locations:
            jobs, cores = self._jobs.number or usual_jobs(matches, seats), machine.cores()
            if jobs <= 1:
                return False
            if jobs > cores:
                warning = f"Warning: {jobs} jobs on {count(cores, 'core')} may cause timeouts."
                self._emit(Notice(warning))
            self._find_locations = partial(_locations_here, share_cores(cores, jobs))
        self._tasks.start_soon(self._keep_workers_running, self._find_locations)
        return True

    async def stop(self) -> None:
        """Wait until the workers have sent their bots' last output."""
        self._restarting.cancel()
        workers = list(self.workers.values())
        for worker in workers:
            worker.send(Stop())
        with anyio.move_on_after(_STOP_TIME):
            for worker in (worker for worker in workers if worker.ready):
                await worker.ended.wait()

    async def _keep_workers_running(self, find_locations: _FindLocations) -> None:
        workers, waiting = self.workers, False
        with self._restarting:
            while True:
                locations = await self._find_in_time(find_locations)
                for name, worker in workers.items():
                    if name not in locations or self._clock.now() > worker.deadline:
                        worker.scope.cancel()
                usable = [name for name in locations if self._losses[name] < _MOST_LOSSES]
                if locations and not usable:
                    raise RunError(f"no worker can play. The last to fail was {self._last_loss}")
                if not (locations or waiting):
                    self._emit(Notice("Waiting for a worker to join the cluster."))
                waiting = not locations
                for name in usable:
                    if name not in workers and len(workers) != self._jobs.number:
                        deadline = self._clock.now() + SILENCE + self._setup.limits.start_time
                        workers[name] = WorkerRunner(locations[name], deadline)
                        workers[name].send(Start(self._setup, name, workers[name].cores))
                        self._tasks.start_soon(self._run_worker, workers[name])
                await anyio.sleep(_CHECK_EVERY)

    async def _find_in_time(self, find_locations: _FindLocations) -> dict[str, Location]:
        found: dict[str, Location] = {}

        async def ask() -> None:
            found.update((location.name, location) for location in await find_locations())

        async def give_up() -> None:
            await self._clock.sleep(SILENCE)
            raise RunError(f"the Dask scheduler at {self._jobs.cluster} has stopped answering")

        await first_of(ask, give_up)
        return found

    async def _run_worker(self, worker: WorkerRunner) -> None:
        reason = "it stopped answering"
        try:
            with worker.scope, worker.outbox, worker.unsent:
                async with worker.connect() as transport, anyio.create_task_group() as tasks:
                    tasks.start_soon(worker.keep_sending, transport)
                    await self._pass_on_events(worker, transport)
        except* WorkerLost as group:
            reason = str(group.exceptions[0])
        finally:
            worker.ended.set()
        del self.workers[worker.name]
        self._losses[worker.name] += 1
        self._last_loss = f"{worker.name}: {reason}"
        if worker.ready:
            self._emit(RunnerLost(worker.name, reason))
        elif self._losses[worker.name] == _MOST_LOSSES:
            self._emit(Notice(f"Lost {self._last_loss}."))

    async def _pass_on_events(self, worker: WorkerRunner, transport: Transport) -> None:
        while True:
            events = pickle.loads(await transport.receive())
            worker.deadline = self._clock.now() + SILENCE
            if not worker.ready:
                if self._jobs.cluster and not any(other.ready for other in self.workers.values()):
                    runners = count(len(self.workers), "runner")
                    self._emit(Notice(f"Playing on the cluster, with {runners}."))
                worker.ready = True
                self._emit(RunnerReady(worker))
            for event in events:
                self._emit(event)
                if isinstance(event, Finished):
                    self._losses[worker.name] = 0


async def _locations_here(cores_each: list[int]) -> list[Location]:
    connect = partial(start_here, code_digest())
    return [Location(f"job {n}", cores, connect) for n, cores in enumerate(cores_each, start=1)]


@contextlib.asynccontextmanager
async def open_pool(
    setup: Setup, jobs: Jobs, events: EventSender, clock: Clock
) -> AsyncIterator[WorkerPool]:
    """No worker outlives the block."""
    async with contextlib.AsyncExitStack() as stack:
        find_locations = None
        if jobs.cluster is not None:
            from ninehole_server.workers import cluster  # Dask is an extra, and slow to load.

            connected = cluster.connect(jobs.cluster, jobs.number)
            find_locations = (await stack.enter_async_context(connected)).locations
        tasks = await stack.enter_async_context(anyio.create_task_group())
        yield (pool := WorkerPool(setup, jobs, events, clock, tasks, find_locations))
        await pool.stop()
        tasks.cancel_scope.cancel()
