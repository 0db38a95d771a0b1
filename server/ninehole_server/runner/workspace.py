"""The private folder for the referee's socket and the copies of the bots, and its watchdog."""

import contextlib
import itertools
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from ninehole import _wire
from ninehole_server.model.bots import BotVersion
from ninehole_server.model.matches import Limits
from ninehole_server.runner import sandbox, watchdog
from ninehole_server.runner.launching import unpack
from ninehole_server.runner.process_trees import kill_group


class Workspace:
    def __init__(self, folder: Path, limits: Limits, private: Sequence[Path]) -> None:
        self.folder, self.sandboxed, self.private = folder, limits.sandbox, private
        self._caps = str(limits.memory_limit), str(sandbox.MAX_PROCESSES * limits.sandbox)
        self._numbers = itertools.count()
        self._leaders: dict[str, int] = {}
        self._watchdog = self._start_watchdog()

    def home_for(self, bot: BotVersion) -> Path:
        """The folder that the bot runs in."""
        if bot.in_place:
            return Path(bot.origin)
        home = Path(tempfile.mkdtemp(prefix="bot-", dir=self.folder))
        unpack(bot, home)
        return home

    def new_mark(self) -> str:
        """A new name for one process tree."""
        return f"{self.folder.name}.{next(self._numbers)}"

    def watch(self, mark: str, leader: int) -> None:
        self._leaders[mark] = leader
        self._tell(f"+ {mark} {leader}\n")

    def kill(self, mark: str) -> None:
        if leader := self._leaders.pop(mark, None):
            kill_group(leader)
            self._tell(f"- {mark} {leader}\n")

    def excess_of(self, mark: str) -> str:
        """The limit for which the watchdog killed this tree, or "" if it did not."""
        try:
            return (self.folder / mark).read_text()
        except OSError:
            return ""

    def _tell(self, order: str) -> None:
        if self._watchdog.poll() is not None:  # Somebody killed it.
            self._watchdog.communicate()
            self._watchdog = self._start_watchdog()
            order += "".join(f"+ {mark} {leader}\n" for mark, leader in self._leaders.items())
        assert self._watchdog.stdin
        with contextlib.suppress(OSError):  # A broken pipe, which is EINVAL on Windows.
            self._watchdog.stdin.write(order.encode())

    def _start_watchdog(self) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            [sys.executable, "-P", "-m", watchdog.__name__, self.folder, *self._caps],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            **_wire.DETACHED,
        )


@contextlib.contextmanager
def open_workspace(limits: Limits, private: Sequence[Path]) -> Iterator[Workspace]:
    if limits.sandbox:
        sandbox.require()
    folder = Path(tempfile.mkdtemp(prefix="ninehole-")).resolve()
    with contextlib.ExitStack() as stack:
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        workspace = Workspace(folder, limits, private)
        stack.callback(lambda: workspace._watchdog.communicate())
        yield workspace
