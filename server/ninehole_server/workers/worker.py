"""A runner in a process of its own. Orders come on standard input, and bulletins go to its output.

Its argument is the digest of the host's code. If it cannot go on, it says why on standard error.
"""

import contextlib
import os
import sys
from collections.abc import AsyncIterator

import anyio
import anyio.to_thread

from ninehole_server.model.matches import MatchRecord
from ninehole_server.runner.runner import Runner, open_runner
from ninehole_server.runner.supervisor import StartFailure
from ninehole_server.util.errors import UserError, describe, ungroup_errors
from ninehole_server.util.garbage import collect_garbage_rarely
from ninehole_server.workers import messages

_REPORT_EVERY = (0.02, 0.5)  # Seconds: with news, and without. The host takes silence for death.
_CHUNK = 1 << 20


class _Reporter:
    def __init__(self, runner: Runner) -> None:
        self._runner, self._bulletin = runner, messages.Bulletin()
        self._has_news = anyio.Event()

    def finished(self, record: MatchRecord) -> None:
        self._bulletin.records.append(record)
        self._has_news.set()

    def cannot_start(self, name: str, failure: StartFailure) -> None:
        self._bulletin.cannot_start[name] = failure.reason
        self._has_news.set()

    async def keep_reporting(self) -> None:
        least, most = _REPORT_EVERY
        while True:
            await self.report()
            await anyio.sleep(least)
            with anyio.move_on_after(most):
                await self._has_news.wait()

    async def report(self, last: bool = False) -> None:
        bulletin, self._bulletin, self._has_news = (
            self._bulletin,
            messages.Bulletin(),
            anyio.Event(),
        )
        bulletin.output = self._runner.take_output(whole_lines=not last)
        with anyio.CancelScope(shield=True):
            await anyio.to_thread.run_sync(_write, messages.pack(bulletin))


def _write(data: bytes) -> None:
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except OSError:
        _host_has_gone()


def _read() -> bytes:
    with contextlib.suppress(OSError):
        if data := os.read(sys.stdin.fileno(), _CHUNK):
            return data
    return _host_has_gone()


def _host_has_gone() -> bytes:
    os._exit(1)  # The warden clears the bots away.


async def _orders() -> AsyncIterator[messages.Order]:
    unpacker = messages.Unpacker()
    while True:
        data = await anyio.to_thread.run_sync(_read, abandon_on_cancel=True)
        for order in unpacker.feed(data):
            if isinstance(order, messages.Leave):
                return
            yield order


async def _work() -> None:
    orders = _orders()
    start = await anext(orders)
    assert isinstance(start, messages.Start)
    async with open_runner(start.setup, start.thinkers) as runner:
        reporter = _Reporter(runner)
        runner.on_start_failure = reporter.cannot_start
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(reporter.keep_reporting)
            async for order in orders:
                if isinstance(order, messages.Play):
                    tasks.start_soon(runner.play, order.specs, reporter.finished)
                elif isinstance(order, messages.Withdraw):
                    runner.withdraw(order.name)
            tasks.cancel_scope.cancel()
    await reporter.report(last=True)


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
