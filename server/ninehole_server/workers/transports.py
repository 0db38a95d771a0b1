"""The places where a worker can run, and the pipe to its process."""

import contextlib
import os
import subprocess
import sys
import tempfile
from abc import abstractmethod
from collections.abc import AsyncIterator, Callable, Mapping
from typing import NamedTuple

import anyio
from anyio.abc import ObjectReceiveStream

from ninehole import _wire

# A runner's referee and one quick bot keep about this many cores busy, and so do two slow bots.
CORES_A_RUNNER = 2
CHUNK = 1 << 20
_ERROR_TAIL = 2000


class WorkerLost(Exception):
    """The message says why, as far as that is known."""


class Transport(ObjectReceiveStream[bytes]):
    """Bytes between a host and one worker. `send` and `receive` may raise `WorkerLost`."""

    @abstractmethod
    async def send(self, data: bytes) -> None: ...

    async def aclose(self) -> None:
        pass


class Location(NamedTuple):
    """Where one worker can run. If the worker dies, another is started there."""

    name: str
    cores: int
    connect: Callable[[], contextlib.AbstractAsyncContextManager[Transport]]


def share_cores(cores: int, runners: int | None = None) -> list[int]:
    """How many of the cores each runner gets."""
    runners = runners or max(1, cores // CORES_A_RUNNER)
    return [max(1, (cores + number) // runners) for number in range(runners)]


class WorkerProcess(Transport):
    """The process is killed when this object is deleted. On a cluster the object is a Dask actor,
    which is deleted when its client goes."""

    def __init__(self) -> None:
        self._kill: Callable[[], None] = lambda: None

    async def start(self, code_digest: str, variables: Mapping[str, str]) -> None:
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = await anyio.open_process(
            [sys.executable, "-P", "-m", "ninehole_server.workers.worker", code_digest],
            stdin=subprocess.PIPE,
            stderr=self._errors,
            env={**os.environ, **variables},
            **_wire.DETACHED,
        )
        self._kill = self._process.kill

    async def send(self, data: bytes) -> None:
        assert self._process.stdin
        with contextlib.suppress(anyio.BrokenResourceError, OSError):  # `receive` will say why.
            await self._process.stdin.send(data)

    async def receive(self) -> bytes:
        assert self._process.stdout
        try:
            return await self._process.stdout.receive(CHUNK)
        except (anyio.EndOfStream, anyio.ClosedResourceError):
            code = await self._process.wait()
        self._errors.seek(max(0, self._errors.seek(0, os.SEEK_END) - _ERROR_TAIL))
        said = self._errors.read().decode(errors="replace").strip().rpartition("\n")[2]
        raise WorkerLost("its process was killed" if code < 0 else said or "its process ended")

    async def aclose(self) -> None:
        self.__del__()
        with contextlib.suppress(anyio.BrokenResourceError, OSError):
            await self._process.aclose()

    def __del__(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            self._kill()


@contextlib.asynccontextmanager
async def start_here(code_digest: str) -> AsyncIterator[Transport]:
    process = WorkerProcess()
    with anyio.CancelScope(shield=True):
        await process.start(code_digest, {})
    try:
        yield process
    finally:
        with anyio.CancelScope(shield=True):
            await process.aclose()
