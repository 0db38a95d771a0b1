"""The places where a worker can run, and the pipe to its process."""

import contextlib
import os
import tempfile
import weakref
from collections.abc import AsyncIterator, Callable, Mapping
from functools import partial
from typing import IO, NamedTuple, Protocol

import anyio
import anyio.to_thread

from ninehole_server.util.children import Child
from ninehole_server.workers.worker import work

# A runner's referee and one quick bot keep about this many cores busy, and so do two slow bots.
CORES_A_RUNNER = 2
_ERROR_TAIL = 2000


class WorkerLost(Exception):
    """The message says why, as far as that is known."""


class Transport(Protocol):
    """It carries the bytes of a `Child` that is a worker. Either method may raise `WorkerLost`."""

    async def send(self, data: bytes) -> None: ...
    async def receive(self) -> bytes: ...


class Location(NamedTuple):
    """Where one worker can run. If the worker dies, another is started there."""

    name: str
    cores: int
    connect: Callable[[], contextlib.AbstractAsyncContextManager[Transport]]


def share_cores(cores: int, runners: int | None = None) -> list[int]:
    """How many of the cores each runner gets."""
    runners = runners or max(1, cores // CORES_A_RUNNER)
    return [max(1, (cores + number) // runners) for number in range(runners)]


class WorkerProcess:
    """The process is killed when this object is deleted. On a cluster the object is a Dask actor,
    which is deleted when its client goes."""

    async def start(self, code_digest: str, variables: Mapping[str, str]) -> None:
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self._child = Child(work, code_digest, variables=variables, errors=self._errors)
        self.close = weakref.finalize(self, _kill, self._child, self._errors)
        # One for each pipe. Many workers would use up the threads that all of anyio's calls share.
        threads = anyio.CapacityLimiter(2)
        self._in_thread = partial(anyio.to_thread.run_sync, abandon_on_cancel=True, limiter=threads)

    async def send(self, data: bytes) -> None:
        await self._in_thread(self._child.send_bytes, data)

    async def receive(self) -> bytes:
        if data := await self._in_thread(self._child.receive_bytes):
            return data
        code = await self._in_thread(self._child.process.wait)
        self._errors.seek(max(0, self._errors.seek(0, os.SEEK_END) - _ERROR_TAIL))
        said = self._errors.read().decode(errors="replace").strip().rpartition("\n")[2]
        raise WorkerLost("its process was killed" if code < 0 else said or "its process ended")


def _kill(child: Child, errors: IO[bytes]) -> None:
    child.process.kill()
    child.close()
    errors.close()


@contextlib.asynccontextmanager
async def start_here(code_digest: str) -> AsyncIterator[Transport]:
    process = WorkerProcess()
    await process.start(code_digest, {})
    with contextlib.closing(process):
        yield process
