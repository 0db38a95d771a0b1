"""The private folder that holds the referee's socket and the copies that play, and its warden."""

import contextlib
import itertools
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ninehole_server.bots import BotVersion, unpack
from ninehole_server.runner import warden
from ninehole_server.runner.families import kill_group


class Workspace:
    def __init__(self, folder: Path, memory_limit: int) -> None:
        self.folder, self.memory_limit = folder, memory_limit
        self._numbers = itertools.count()
        self._leaders: dict[str, int] = {}
        self._warden = self._start_warden()

    def home_for(self, bot: BotVersion) -> Path:
        """The folder that the bot runs in."""
        if bot.in_place:
            return Path(bot.origin)
        home = Path(tempfile.mkdtemp(prefix="bot-", dir=self.folder))
        unpack(bot, home)
        return home

    def new_mark(self) -> str:
        """Names one family of processes."""
        return f"{self.folder.name}.{next(self._numbers)}"

    def watch(self, mark: str, leader: int) -> None:
        self._leaders[mark] = leader
        self._tell(f"+ {mark} {leader}\n")

    def kill(self, mark: str) -> None:
        if leader := self._leaders.pop(mark, None):
            kill_group(leader)
            self._tell(f"- {mark} {leader}\n")

    def ran_out_of_memory(self, mark: str) -> bool:
        return (self.folder / mark).exists()

    def _tell(self, order: str) -> None:
        if self._warden.poll() is not None:  # Somebody killed it.
            self._warden.communicate()
            self._warden = self._start_warden()
            order += "".join(f"+ {mark} {leader}\n" for mark, leader in self._leaders.items())
        assert self._warden.stdin
        with contextlib.suppress(BrokenPipeError):
            self._warden.stdin.write(order.encode())

    def _start_warden(self) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            [sys.executable, "-P", "-m", warden.__name__, self.folder, str(self.memory_limit)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )


@contextlib.contextmanager
def open_workspace(memory_limit: int) -> Iterator[Workspace]:
    folder = Path(tempfile.mkdtemp(prefix="ninehole-")).resolve()
    with contextlib.ExitStack() as stack:
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        workspace = Workspace(folder, memory_limit)
        stack.callback(lambda: workspace._warden.communicate())
        yield workspace
