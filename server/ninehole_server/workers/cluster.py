"""Workers on Dask distributed. Dask starts their processes, and carries their bytes."""

import contextlib
import logging
import os
import warnings
from collections.abc import AsyncIterator, Iterator
from functools import partial
from typing import Any

import anyio
import dask.config
from distributed import Client, LocalCluster

from ninehole import _wire
from ninehole_server.runner import machine
from ninehole_server.util.errors import InputError, RunError
from ninehole_server.workers.transports import (
    Location,
    Transport,
    WorkerLost,
    WorkerProcess,
    share_cores,
)
from ninehole_server.workers.worker import code_digest

_CONNECT_TIME = 10.0  # Seconds.
_CLOSE_TIME = 5.0
_CHUNK = 8 << 20
# Dask's nanny sets a hash seed of its own, for its worker. Bots must have the same one wherever
# they play, or a set of strings would change its order.
_HASHING = {name: os.environ.get(name, _wire.BOT_DEFAULTS[name]) for name in ["PYTHONHASHSEED"]}
# Dask opens a web server for each node even with no dashboard. Empty routes make it serve nothing.
_PAGES = ("distributed.scheduler.http.routes", "distributed.worker.http.routes")


class Cluster:
    def __init__(self, client: Client, address: str, runners_each: int | None) -> None:
        self._client, self._address, self._runners_each = client, address, runners_each

    async def locations(self) -> list[Location]:
        """A Dask worker's threads count as its cores. Each gets one runner before any gets two."""
        gone = RunError(f"the Dask scheduler at {self._address} has gone")
        if self._client.status != "running":  # Dask has given up every actor by now.
            raise gone
        try:
            threads: dict[str, int] = await self._client.nthreads()
        except Exception as error:  # Dask has no one type for a broken connection.
            raise gone from error
        runners = sorted(
            (n, address, share)
            for address, cores in threads.items()
            for n, share in enumerate(share_cores(cores, self._runners_each))
        )
        locations = []
        for n, address, share in runners:
            name = f"the runner at {address}" + (f" ({n + 1})" if n else "")
            locations.append(Location(name, share, partial(self._start_at, address)))
        return locations

    @contextlib.asynccontextmanager
    async def _start_at(self, address: str) -> AsyncIterator[Transport]:
        with _as_worker_lost():
            future = self._client.submit(WorkerProcess, actor=True, workers=[address], pure=False)
        try:
            with _as_worker_lost():
                actor = await future
                await actor.start(code_digest(), _HASHING)
            yield _ActorTransport(actor)
        finally:
            with anyio.move_on_after(_CLOSE_TIME, shield=True), contextlib.suppress(Exception):
                await future.cancel()  # Dask drops the actor, and that ends the process.


class _ActorTransport:
    def __init__(self, actor: Any) -> None:
        self._actor = actor

    async def send(self, data: bytes) -> None:
        with _as_worker_lost():
            for at in range(0, len(data), _CHUNK):
                await self._actor.send(data[at : at + _CHUNK])

    async def receive(self) -> bytes:
        with _as_worker_lost():
            return bytes(await self._actor.receive())


@contextlib.contextmanager
def _as_worker_lost() -> Iterator[None]:
    try:
        yield
    except WorkerLost:
        raise
    except Exception as error:
        errors = (error, error.__cause__)
        if any(isinstance(e, ImportError) or "deserializ" in str(e) for e in errors):
            raise WorkerLost("Ninehole must be installed there, and at the scheduler") from error
        raise WorkerLost("the connection to it was lost") from error


@contextlib.asynccontextmanager
async def connect(address: str, jobs: int | None) -> AsyncIterator[Cluster]:
    """For the address "local", a cluster is started, and its cores are shared among the jobs."""
    # Silence Dask, as we report its errors ourselves. Each child logger has a level of its own.
    for name in list(logging.root.manager.loggerDict):
        if name.partition(".")[0] in ("distributed", "tornado", "asyncio"):
            logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    warnings.filterwarnings("ignore", module="distributed")
    local: Any = None
    client: Any = None
    try:
        if address == "local":
            local = _local_cluster()
            with anyio.CancelScope(shield=True):
                await local
        try:
            client = Client(local or address, asynchronous=True, timeout=_CONNECT_TIME)
            await client
        except Exception as error:
            why = "no Dask scheduler answers there" if isinstance(error, OSError) else error
            raise InputError(f"--cluster {address}: {why}") from None
        yield Cluster(client, address, jobs if local else None)
    finally:
        with anyio.move_on_after(_CLOSE_TIME, shield=True):
            for opened in filter(None, (client, local)):
                with contextlib.suppress(Exception):
                    await opened.close()


def _local_cluster() -> LocalCluster:
    """Keys made for this run keep out the machine's other users, who could otherwise run code."""
    dask.config.set(dict.fromkeys(_PAGES, ()))
    return LocalCluster(
        n_workers=1,
        threads_per_worker=machine.cores(),
        processes=False,  # The runners are processes, and this would only pass their bytes on.
        protocol="tls",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        security=True,
        memory_limit=None,
        silence_logs=logging.CRITICAL + 1,
        asynchronous=True,
    )
