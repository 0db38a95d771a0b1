"""A process tree is a bot's process and all that it started, even daemons and other sessions."""

import contextlib
import os
import signal
import sys
from collections import defaultdict
from collections.abc import Collection

import psutil

MARK_VARIABLE = "_NINEHOLE_FAMILY"


def kill_group(leader: int) -> None:
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            os.kill(leader, signal.SIGTERM)
        else:
            os.killpg(leader, signal.SIGKILL)


class ProcessTrees:
    """A process is in its parent's tree, or else in the tree whose id is in its environment."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._leaders: dict[str, int] = {}
        self._members: dict[int, tuple[str, psutil.Process]] = {}
        self._known: set[int] = set()  # Each process is inspected once, so a scan is cheap.

    def found(self, mark: str, leader: int) -> None:
        self._leaders[mark] = leader
        with contextlib.suppress(psutil.Error):
            self._members[leader] = mark, psutil.Process(leader)

    def census(self) -> dict[str, list[psutil.Process]]:
        self._take_census()
        trees = defaultdict(list)
        for mark, process in self._members.values():
            trees[mark].append(process)
        return trees

    def kill(self, marks: Collection[str]) -> None:
        killed: set[int] = set()
        while True:  # Repeat, as a process may have started another in the meantime.
            self._take_census()
            for mark in self._leaders.keys() & marks:
                kill_group(self._leaders.pop(mark))
            doomed = {pid for pid, (mark, _) in self._members.items() if mark in marks} - killed
            if not doomed:
                return
            for pid in doomed:
                with contextlib.suppress(psutil.Error):
                    self._members[pid][1].kill()
            killed |= doomed

    def kill_all(self) -> None:
        self._known.clear()  # A process that was seen between fork and exec had no tree id yet.
        self._take_census()
        self.kill({*self._leaders, *(mark for mark, _ in self._members.values())})

    def _take_census(self) -> None:
        alive = set(psutil.pids())
        for pid in self._members.keys() - alive:
            del self._members[pid]
        for pid in sorted(alive - self._known - self._members.keys()):
            with contextlib.suppress(psutil.Error, OSError):
                process = psutil.Process(pid)
                parent = self._members.get(process.ppid())
                mark = parent[0] if parent else process.environ().get(MARK_VARIABLE, "")
                if mark.startswith(self._prefix):
                    self._members[pid] = mark, process
        self._known = alive


def holds_more_than(tree: list[psutil.Process], limit: int) -> bool:
    return sum(map(_resident, tree)) > limit and sum(map(_own_share, tree)) > limit


def _resident(process: psutil.Process) -> int:
    try:
        return process.memory_info().rss
    except psutil.Error:
        return 0


def _own_share(process: psutil.Process) -> int:
    """Slower than `_resident`, but pages that forked children share are counted only once."""
    try:
        memory = process.memory_full_info()
    except psutil.Error:
        return _resident(process)
    return int(getattr(memory, "pss", memory.rss))
