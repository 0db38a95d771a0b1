"""The private folder for the referee's socket and the copies of the bots, and its watchdog."""

import contextlib
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from ninehole import _wire
from ninehole_server.model.matches import Limits
from ninehole_server.runner import sandbox, watchdog
from ninehole_server.runner.process_trees import kill_group
from ninehole_server.util.errors import RunError


class Workspace:
    def __init__(self, folder: Path, limits: Limits, private: Sequence[Path]) -> None:
        self.folder, self.sandboxed, self.private = folder, limits.sandbox, private
        self._limits = str(limits.memory_limit), str(sandbox.MAX_PROCESSES * limits.sandbox)
        self._numbers = itertools.count()
        self._root_pids: dict[str, int] = {}
        self._watchdog = self._start_watchdog()

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(prefix="bot-", dir=self.folder))

    def require(self, path: Path) -> None:
        """Stop the session if this part of the workspace has gone, so that no bot is blamed."""
        if not os.path.lexists(path):
            raise RunError(
                f"something removed files from {self.folder}, which the bots play from. "
                "If a cleaner empties that place, set TMPDIR to another"
            )

    def new_tree_id(self) -> str:
        """A new name for one process tree."""
        return f"{self.folder.name}.{next(self._numbers)}"

    def watch(self, tree_id: str, root_pid: int) -> None:
        self._root_pids[tree_id] = root_pid
        self._send(f"+ {tree_id} {root_pid}\n")

    def kill(self, tree_id: str) -> None:
        if root_pid := self._root_pids.pop(tree_id, None):
            kill_group(root_pid)
            self._send(f"- {tree_id} {root_pid}\n")

    def exceeded_limit(self, tree_id: str) -> str:
        """The limit for which the watchdog killed this tree, or "" if it did not."""
        try:
            return (self.folder / tree_id).read_text()
        except OSError:
            return ""

    def _send(self, command: str) -> None:
        if self._watchdog.poll() is not None:  # Somebody killed it.
            self._watchdog.communicate()
            self._watchdog = self._start_watchdog()
            command += "".join(f"+ {tree} {pid}\n" for tree, pid in self._root_pids.items())
        assert self._watchdog.stdin
        with contextlib.suppress(OSError):  # A broken pipe, which is EINVAL on Windows.
            self._watchdog.stdin.write(command.encode())

    def _start_watchdog(self) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            [sys.executable, "-P", "-m", watchdog.__name__, self.folder, *self._limits],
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
