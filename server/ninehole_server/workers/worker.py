"""A runner in a process of its own. Orders come on standard input, and events go to its output.

Its argument is the digest of the host's code. If it cannot go on, it says why on standard error.
"""

import contextlib
import os
import sys

import anyio
import anyio.to_thread
from anyio.streams.buffered import BufferedByteReceiveStream

from ninehole_server.runner.interface import EventReceiver, event_queue
from ninehole_server.runner.runner import open_runner
from ninehole_server.util.errors import UserError, describe, ungroup_errors
from ninehole_server.util.garbage import collect_garbage_rarely
from ninehole_server.util.tasks import receive_all
from ninehole_server.workers import messages
from ninehole_server.workers.transports import CHUNK, Transport

_SHORTEST_GAP = 0.02  # Seconds between two messages, so that events travel in batches.
_LONGEST_GAP = 0.5  # The host takes a silent worker to be dead.


class _PipeToHost(Transport):
    """If the host has gone, the process exits at once, and the watchdog kills its bots."""

    async def send(self, data: bytes) -> None:
        try:
            await anyio.to_thread.run_sync(sys.stdout.buffer.write, data)
            await anyio.to_thread.run_sync(sys.stdout.buffer.flush)
        except OSError:
            os._exit(1)

    async def receive(self) -> bytes:
        with contextlib.suppress(OSError):
            if data := await anyio.to_thread.run_sync(os.read, 0, CHUNK, abandon_on_cancel=True):
                return data
        os._exit(1)


async def _send_events(events: EventReceiver, pipe: Transport, timeout: float) -> None:
    batch = await receive_all(events, timeout)
    with anyio.CancelScope(shield=True):
        await pipe.send(messages.pack(batch))


async def _keep_sending_events(events: EventReceiver, pipe: Transport) -> None:
    await _send_events(events, pipe, 0)  # The first message tells the host that it is ready.
    while True:
        await anyio.sleep(_SHORTEST_GAP)
        await _send_events(events, pipe, _LONGEST_GAP)


async def _work() -> None:
    pipe = _PipeToHost()
    orders = BufferedByteReceiveStream(pipe)
    start: messages.Start = await messages.receive(orders)
    with event_queue() as (sender, events):
        async with (
            open_runner(start.setup, sender, start.name, start.cores) as runner,
            anyio.create_task_group() as tasks,
        ):
            tasks.start_soon(_keep_sending_events, events, pipe)
            while not isinstance(order := await messages.receive(orders), messages.Stop):
                runner.send(order)
            tasks.cancel_scope.cancel()
        await _send_events(events, pipe, 0)


def main() -> None:
    collect_garbage_rarely()
    try:
        if sys.argv[1] != messages.code_digest():
            raise UserError("its copy of Ninehole differs from the host's: install the same one")
        with ungroup_errors():
            anyio.run(_work)
    except (UserError, OSError) as error:
        print(" ".join(describe(error).splitlines()), file=sys.stderr, flush=True)
    os._exit(0)  # A thread may still be waiting for orders.


if __name__ == "__main__":
    main()
