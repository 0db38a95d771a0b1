"""A runner in a process of its own. It is sent orders, and answers with lists of events.

If it cannot go on, it says why on standard error.
"""

import hashlib
import os
import sys
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import anyio
import anyio.to_thread

import ninehole
from ninehole_server.runner.interface import EventReceiver, Setup, event_queue
from ninehole_server.runner.runner import open_runner
from ninehole_server.util.children import Parent
from ninehole_server.util.errors import UserError, describe, ungroup_errors
from ninehole_server.util.garbage import collect_garbage_rarely
from ninehole_server.util.tasks import receive_all

_SHORTEST_GAP = 0.02  # Seconds between two messages, so that events travel in batches.
_LONGEST_GAP = 0.5  # The host takes a silent worker to be dead.


class Start(NamedTuple):
    """The first message to a worker."""

    setup: Setup
    name: str
    cores: int


class Stop(NamedTuple):
    """The last message. The worker stops its bots, sends their last output, and exits."""


@cache
def code_digest() -> str:
    """Messages are pickled, so both ends must run the same code. A version number proves less."""
    digest = hashlib.sha256()
    for package in (Path(ninehole.__file__).parent, Path(__file__).parent.parent):
        for file in sorted(package.rglob("*.py"), key=Path.as_posix):
            digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]


def work(host: Parent, hosts_digest: str) -> None:
    collect_garbage_rarely()
    try:
        if hosts_digest != code_digest():
            raise UserError("its copy of Ninehole differs from the host's: install the same one")
        with ungroup_errors():
            anyio.run(_play, host)
    except (UserError, OSError) as error:
        print(" ".join(describe(error).splitlines()), file=sys.stderr, flush=True)


async def _play(host: Parent) -> None:
    start: Start = await _receive(host)
    with event_queue() as (sender, events):
        async with (
            open_runner(start.setup, sender, start.name, start.cores) as runner,
            anyio.create_task_group() as tasks,
        ):
            tasks.start_soon(_keep_sending_events, events, host)
            while not isinstance(order := await _receive(host), Stop):
                runner.send(order)
            tasks.cancel_scope.cancel()
        await _send_events(events, host, 0)


async def _receive(host: Parent) -> Any:
    message = await anyio.to_thread.run_sync(host.receive, abandon_on_cancel=True)
    if message is None:
        os._exit(1)  # The host has gone. The watchdog kills the bots.
    return message


async def _keep_sending_events(events: EventReceiver, host: Parent) -> None:
    await _send_events(events, host, 0)  # The first message tells the host that it is ready.
    while True:
        await anyio.sleep(_SHORTEST_GAP)
        await _send_events(events, host, _LONGEST_GAP)


async def _send_events(events: EventReceiver, host: Parent, timeout: float) -> None:
    batch = await receive_all(events, timeout)
    with anyio.CancelScope(shield=True):
        await anyio.to_thread.run_sync(host.send, batch)
