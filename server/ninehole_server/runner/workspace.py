"""The private folder that holds the referee's socket and the copies that play."""

import contextlib
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ninehole_server.bots import BotVersion
from ninehole_server.runner import reaper


class Workspace:
    def __init__(self, folder: Path, guard: "subprocess.Popen[bytes]") -> None:
        self.folder = folder
        self._guard = guard

    def unpack(self, bot: BotVersion) -> Path:
        """The folder that the bot runs in."""
        if bot.in_place:
            return Path(bot.origin)
        home = Path(tempfile.mkdtemp(prefix="bot-", dir=self.folder))
        for name, file in bot.files.items():
            path = home / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(file.content)
            path.chmod(0o700 if file.executable else 0o600)
        return home

    def watch(self, leader: int) -> None:
        self._tell(f"+{leader}\n")

    def kill(self, leader: int) -> None:
        reaper.kill_group(leader)
        self._tell(f"-{leader}\n")

    def _tell(self, line: str) -> None:
        assert self._guard.stdin
        with contextlib.suppress(BrokenPipeError):
            self._guard.stdin.write(line.encode())


@contextlib.contextmanager
def open_workspace() -> Iterator[Workspace]:
    folder = Path(tempfile.mkdtemp(prefix="ninehole-")).resolve()
    try:
        with subprocess.Popen(
            [sys.executable, "-I", "-S", reaper.__file__, folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        ) as guard:
            yield Workspace(folder, guard)
    finally:
        shutil.rmtree(folder, ignore_errors=True)
