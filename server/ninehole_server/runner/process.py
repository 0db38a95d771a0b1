"""One operating-system process of a bot, with any children that it starts."""

import signal
import subprocess
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio
from anyio.abc import Process

from ninehole_server.runner.contestant import Contestant
from ninehole_server.runner.output import Output

_DRAIN_TIME = 0.5  # A child that left the group could hold the pipe open for ever.


class BotProcess:
    def __init__(self, process: Process, contestant: Contestant) -> None:
        self._process, self._contestant = process, contestant
        self._output = Output(kept=4096)
        self._drained = anyio.Event()

    @property
    def ended(self) -> bool:
        return self._process.returncode is not None

    async def wait(self) -> None:
        await self._process.wait()

    def fate(self) -> str:
        """How the process ended."""
        code = self._process.returncode or 0
        if code >= 0:
            return f"the process exited with code {code}"
        names = {-known.value: known.name for known in signal.Signals}
        return f"the process was killed by {names.get(code, f'signal {-code}')}"

    def output(self) -> str:
        return self._contestant.in_own_paths(self._output.text())

    async def _capture(self) -> None:
        assert self._process.stdout
        async for chunk in self._process.stdout:
            self._output.write(chunk)
            self._contestant.output.write(chunk)
        self._drained.set()


@asynccontextmanager
async def launch(contestant: Contestant, server: str, token: str) -> AsyncIterator[BotProcess]:
    """Start a process. On the way out it is killed, and its output is read to the end."""
    with anyio.CancelScope(shield=True):
        process = await anyio.open_process(
            contestant.command(),
            cwd=contestant.home,
            env=contestant.environment(server, token),
            stdin=subprocess.DEVNULL,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    contestant.workspace.watch(process.pid)
    running = BotProcess(process, contestant)
    try:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(running._capture)
            yield running
            contestant.workspace.kill(process.pid)
            with anyio.move_on_after(_DRAIN_TIME):
                await running._drained.wait()
            tasks.cancel_scope.cancel()
    except BaseException:
        contestant.workspace.kill(process.pid)
        raise
    finally:
        with anyio.CancelScope(shield=True):
            await process.aclose()
