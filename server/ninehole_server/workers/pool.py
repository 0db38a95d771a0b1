"""Keeps a worker at each post, and replaces those that are lost."""

import contextlib
import math
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial

import anyio
from anyio.abc import ObjectReceiveStream, TaskGroup

from ninehole_server.runner import machine
from ninehole_server.runner.runner import Runner, Setup
from ninehole_server.util.errors import RunError
from ninehole_server.util.tasks import first_of
from ninehole_server.util.text import count
from ninehole_server.workers import messages
from ninehole_server.workers.dispatcher import Dispatcher
from ninehole_server.workers.jobs import Jobs, usual_jobs
from ninehole_server.workers.load import RunnerLoad
from ninehole_server.workers.transports import Line, Post, WorkerLost, shares_of, start_here

SILENCE = 30.0  # Seconds, after which a worker is taken to be lost.
_LOOK_EVERY = 0.5
_FAREWELL_TIME = 10.0
_STRIKES = 3  # Losses in a row with no match played, after which a post stays empty.

_FindPosts = Callable[[], Awaitable[list[Post]]]


class _Worker:
    def __init__(self, post: Post, deadline: float) -> None:
        self.orders, self.unsent = anyio.create_memory_object_stream[messages.Order](math.inf)
        self.hand = RunnerLoad(self.orders.send_nowait, post.thinkers)
        self.deadline, self.joined = deadline, False
        self.scope, self.gone = anyio.CancelScope(), anyio.Event()


class WorkerPool:
    _remark: Callable[[str], None]

    def __init__(
        self,
        home: Runner,
        setup: Setup,
        staffing: Jobs,
        tasks: TaskGroup,
        find_posts: _FindPosts | None,
    ) -> None:
        self.crew = Dispatcher(home, tasks)
        self._clock = home.referee.clock  # It stands still while the host is suspended.
        self._setup, self._staffing = setup, staffing
        self._tasks, self._find_posts = tasks, find_posts
        self._workers: dict[str, _Worker] = {}
        self._strikes: Counter[str] = Counter()
        self._warned_of: set[str] = set()
        self._hiring = anyio.CancelScope()
        self._last_loss = ""

    def hire(self, matches: int, seats: int, remark: Callable[[str], None]) -> None:
        """Call it once each bot has been started, so that the memory they need is known."""
        self._remark, cores = remark, machine.cores()
        if not self._find_posts:
            jobs = self._staffing.jobs or usual_jobs(matches, seats)
            if jobs <= 1:
                return
            if jobs > cores:
                remark(f"Warning: {jobs} jobs on {count(cores, 'core')} may cause timeouts.")
            self._find_posts = partial(_posts_here, shares_of(cores, jobs))
        self.crew.rely_on_workers()
        self._tasks.start_soon(self._keep_hiring, self._find_posts)

    async def dismiss(self) -> None:
        """Wait for the bots' last words."""
        self._hiring.cancel()
        workers = list(self._workers.values())
        for worker in workers:
            worker.orders.send_nowait(messages.Leave())
        with anyio.move_on_after(_FAREWELL_TIME):
            for worker in (worker for worker in workers if worker.joined):
                await worker.gone.wait()

    async def _keep_hiring(self, find_posts: _FindPosts) -> None:
        clock, workers, waiting = self._clock, self._workers, False
        with self._hiring:
            while True:
                posts = await self._posts(find_posts)
                for name, worker in workers.items():
                    if name not in posts or clock.now() > worker.deadline:
                        worker.scope.cancel()
                sound = [post for post in posts.values() if self._strikes[post.name] < _STRIKES]
                if posts and not sound:
                    raise RunError(f"no worker can play. The last to fail was {self._last_loss}")
                if not (posts or waiting):
                    self._remark("Waiting for a worker to join the cluster.")
                waiting = not posts
                for post in sound:
                    if post.name not in workers and len(workers) != self._staffing.jobs:
                        patience = SILENCE + self._setup.limits.start_time
                        workers[post.name] = worker = _Worker(post, clock.now() + patience)
                        worker.orders.send_nowait(messages.Start(self._setup, post.thinkers))
                        self._tasks.start_soon(self._employ, post, worker)
                self.crew.workers = len(workers)
                await anyio.sleep(_LOOK_EVERY)

    async def _posts(self, find_posts: _FindPosts) -> dict[str, Post]:
        posts: dict[str, Post] = {}

        async def ask() -> None:
            posts.update((post.name, post) for post in await find_posts())

        async def give_up() -> None:
            await self._clock.sleep(SILENCE)
            raise RunError(f"the Dask scheduler at {self._staffing.cluster} has stopped answering")

        await first_of(ask, give_up)
        return posts

    async def _employ(self, post: Post, worker: _Worker) -> None:
        why = "it stopped answering"
        try:
            with worker.scope:
                async with post.connect() as line, anyio.create_task_group() as tasks:
                    tasks.start_soon(_send_orders, worker.unsent, line)
                    await self._listen(post, worker, line)
        except* WorkerLost as group:
            why = str(group.exceptions[0])
        del self._workers[post.name]
        worker.gone.set()
        replays = self.crew.lose(worker.hand) if worker.joined else 0
        worker.orders.close()
        worker.unsent.close()
        if not self._hiring.cancel_called:
            self._strikes[post.name] += 1
            self._last_loss = f"{post.name}: {why}"
            again = f" Dealing out its {count(replays, 'unfinished match')}." * (replays > 0)
            if worker.joined or self._strikes[post.name] == _STRIKES:
                self._remark(f"Lost {self._last_loss}.{again}")

    async def _listen(self, post: Post, worker: _Worker, line: Line) -> None:
        unpacker = messages.Unpacker()
        while True:
            bulletins: list[messages.Bulletin] = unpacker.feed(await line.receive())
            worker.deadline = self._clock.now() + SILENCE
            if not worker.joined:
                worker.joined = True
                self.crew.join(worker.hand)
                if self._staffing.cluster and sum(w.joined for w in self._workers.values()) == 1:
                    self._remark(
                        f"Playing on the cluster, with {count(len(self._workers), 'runner')}."
                    )
            for bulletin in bulletins:
                self.crew.hear(worker.hand, bulletin)
                if bulletin.records:
                    self._strikes[post.name] = 0
                for name in bulletin.cannot_start.keys() - self._warned_of:
                    self._warned_of.add(name)
                    why = bulletin.cannot_start[name].splitlines()[-1]
                    self._remark(f"{name} is left to the host, as {post.name} failed it: {why}")


async def _send_orders(orders: ObjectReceiveStream[messages.Order], line: Line) -> None:
    async for order in orders:
        await line.send(messages.pack(order))


async def _posts_here(shares: list[int]) -> list[Post]:
    connect = partial(start_here, messages.code_digest())
    return [Post(f"job {number}", share, connect) for number, share in enumerate(shares, start=1)]


@contextlib.asynccontextmanager
async def open_crew(home: Runner, setup: Setup, staffing: Jobs) -> AsyncIterator[WorkerPool]:
    """No worker outlives the block."""
    async with contextlib.AsyncExitStack() as stack:
        find_posts = None
        if staffing.cluster is not None:
            from ninehole_server.workers import cluster  # Dask is an extra, and slow to load.

            connected = cluster.connect(staffing.cluster, staffing.jobs)
            find_posts = (await stack.enter_async_context(connected)).posts
        tasks = await stack.enter_async_context(anyio.create_task_group())
        foreman = WorkerPool(home, setup, staffing, tasks, find_posts)
        yield foreman
        await foreman.dismiss()
        tasks.cancel_scope.cancel()
