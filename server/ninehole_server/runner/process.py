"""One operating-system process of a bot, with any children that it starts."""

import contextlib
import re
import signal
import subprocess
import sys
from collections.abc import AsyncIterator

import anyio
import psutil
from anyio.abc import Process

from ninehole import _wire
from ninehole_server.runner import sandbox
from ninehole_server.runner.installed_bot import InstalledBot
from ninehole_server.runner.output import Output
from ninehole_server.runner.process_trees import TREE_ID_VARIABLE
from ninehole_server.runner.usage import UsageMeter
from ninehole_server.util.errors import RunError

_DRAIN_TIME = 0.5  # A child that cannot be killed could hold the pipe open for ever.
_READ_PAUSE = 0.001  # A bot that prints without end then slows itself down, and not the host.
_DUMP_TIME = 0.5
_LAST_LINES = 20
_DUMP_HEADING = "Stack (most recent call first):"
_SDK_FRAME = re.compile(r'ninehole[/\\]_(?:client|driver|tables)\.py", line')


class BotProcess:
    def __init__(self, process: Process, installed: InstalledBot, tree_id: str) -> None:
        self._process, self._installed, self._tree_id = process, installed, tree_id
        self._output = Output(kept=8192)
        self._drained = anyio.Event()
        self.usage = UsageMeter(process.pid).read

    @property
    def ended(self) -> bool:
        return self._process.returncode is not None

    @property
    def exceeded_limit(self) -> str:
        return self._installed.workspace.exceeded_limit(self._tree_id)

    async def wait(self) -> None:
        await self._process.wait()

    def exit_description(self) -> str:
        if self.exceeded_limit:
            return f"the process was killed for going over {self.exceeded_limit}"
        if relayed := self._split_report()[1]:
            return relayed
        code = self._process.returncode or 0
        if self._installed.sandboxed and code > 128:  # bubblewrap adds 128 to a signal.
            code = 128 - code
        return f"the process {_wire.describe_exit(code)}"

    async def dump_stack(self) -> None:
        """Have a Python bot print where it is stuck, or a relay what it sent, and die."""
        if self._installed.entrant.bot.runs_the_sdk and not self.ended and sys.platform != "win32":
            with contextlib.suppress(psutil.Error), anyio.move_on_after(_DUMP_TIME):
                python = psutil.Process(self._process.pid)
                if self._installed.sandboxed:  # The first two processes are bwrap's.
                    python = [python, *python.children(recursive=True)][:3][-1]
                python.send_signal(signal.SIGUSR1)
                await self.wait()

    def stack(self) -> str:
        """The bot's own frames in what `dump_stack` made it print."""
        if self._split_report()[1]:
            return self.last_lines()
        _, heading, dump = self.output().rpartition(_DUMP_HEADING)
        frames = _SDK_FRAME.split(dump)[0].rpartition("\n")[0]
        return heading + frames if heading and frames else ""

    def output(self) -> str:
        return self._installed.in_own_paths(self._output.text())

    def last_lines(self) -> str:
        """For a text bot, the request that it failed on follows them."""
        output = self._split_report()[0]
        own, heading, request = output.rpartition(_wire.REQUEST_HEADING)
        if not (heading and self._installed.entrant.bot.protocol == "text"):
            return "\n".join(output.splitlines()[-_LAST_LINES:])
        return "\n".join([*own.rstrip().splitlines()[-_LAST_LINES:], heading + request])

    def _split_report(self) -> tuple[str, str]:
        """The output, and the cause of a failure if a text bot's relay has ended with that."""
        output = self.output()
        before, mark, cause = output.rpartition(_wire.FAULT_MARK)
        if not (mark and self._installed.entrant.bot.protocol == "text"):
            return output, ""
        return before.rstrip(), cause.partition("\n")[0][: _wire.MAX_DETAIL]

    async def _capture(self) -> None:
        assert self._process.stdout
        async for chunk in self._process.stdout:
            self._output.write(chunk)
            self._installed.output.write(chunk)
            await anyio.sleep(_READ_PAUSE)
        self._drained.set()


@contextlib.asynccontextmanager
async def launch(
    installed: InstalledBot, server: str, token: str, params: str
) -> AsyncIterator[BotProcess]:
    """Start a process. On the way out it is killed, and its output is read to the end."""
    watchdog, tree_id = installed.workspace.watchdog, installed.workspace.new_tree_id()
    with anyio.CancelScope(shield=True):
        process = await anyio.open_process(
            installed.command(server),
            cwd=installed.folder,
            env=installed.environment(server, token, params) | {TREE_ID_VARIABLE: tree_id},
            stdin=subprocess.DEVNULL,
            stderr=subprocess.STDOUT,
            **_wire.DETACHED,
        )
    running = BotProcess(process, installed, tree_id)
    try:
        watchdog.watch(tree_id, process.pid, sandbox.MAX_PROCESSES if installed.sandboxed else 0)
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(running._capture)
            yield running
            watchdog.kill(tree_id)
            with anyio.move_on_after(_DRAIN_TIME):
                await running._drained.wait()
            tasks.cancel_scope.cancel()
    finally:
        watchdog.kill(tree_id)
        with anyio.CancelScope(shield=True):
            await process.aclose()


async def require_working_python() -> None:
    """The host's own Python or SDK may be removed or upgraded in mid-run. No bot is to blame."""
    command = [sys.executable, "-P", "-c", "import ninehole._launch"]
    try:
        trial = await anyio.run_process(command, check=False, **_wire.DETACHED)
        if not trial.returncode:
            return
        last_line = trial.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        problem = last_line or f"it exited with code {trial.returncode}"
    except OSError as error:
        problem = error.strerror or str(error)
    raise RunError(f"{sys.executable} cannot start bots any more: {problem}")
