"""A process tree is a bot's process and all that it started, even daemons and other sessions."""

import contextlib
import os
import signal
import sys
from collections import defaultdict
from collections.abc import Collection

import psutil

TREE_ID_VARIABLE = "_NINEHOLE_FAMILY"


def kill_group(root_pid: int) -> None:
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            os.kill(root_pid, signal.SIGTERM)
        else:
            os.killpg(root_pid, signal.SIGKILL)


class ProcessTrees:
    """A process is in its parent's tree, or else in the tree whose id is in its environment."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._root_pids: dict[str, int] = {}
        self._members: dict[int, tuple[str, psutil.Process]] = {}
        self._known: set[int] = set()  # Each process is inspected once, so a scan is cheap.

    def add(self, tree_id: str, root_pid: int) -> None:
        self._root_pids[tree_id] = root_pid
        with contextlib.suppress(psutil.Error):
            self._members[root_pid] = tree_id, psutil.Process(root_pid)

    def members_by_tree(self) -> dict[str, list[psutil.Process]]:
        self._scan()
        trees = defaultdict(list)
        for tree_id, process in self._members.values():
            trees[tree_id].append(process)
        return trees

    def kill(self, tree_ids: Collection[str]) -> None:
        killed: set[int] = set()
        while True:  # Repeat, as a process may have started another in the meantime.
            self._scan()
            for tree_id in self._root_pids.keys() & tree_ids:
                kill_group(self._root_pids.pop(tree_id))
            members = {pid for pid, (tree_id, _) in self._members.items() if tree_id in tree_ids}
            if not (remaining := members - killed):
                return
            for pid in remaining:
                with contextlib.suppress(psutil.Error):
                    self._members[pid][1].kill()
            killed |= remaining

    def kill_all(self) -> None:
        self._known.clear()  # A process that was seen between fork and exec had no tree id yet.
        self._scan()
        self.kill({*self._root_pids, *(tree_id for tree_id, _ in self._members.values())})

    def _scan(self) -> None:
        alive = set(psutil.pids())
        for pid in self._members.keys() - alive:
            del self._members[pid]
        for pid in sorted(alive - self._known - self._members.keys()):
            with contextlib.suppress(psutil.Error, OSError):
                process = psutil.Process(pid)
                parent = self._members.get(process.ppid())
                tree_id = parent[0] if parent else process.environ().get(TREE_ID_VARIABLE, "")
                if tree_id.startswith(self._prefix):
                    self._members[pid] = tree_id, process
        self._known = alive


def holds_more_than(tree: list[psutil.Process], limit: int) -> bool:
    return sum(map(_resident, tree)) > limit and sum(map(_proportional_size, tree)) > limit


def _resident(process: psutil.Process) -> int:
    try:
        return process.memory_info().rss
    except psutil.Error:
        return 0


def _proportional_size(process: psutil.Process) -> int:
    """Slower than `_resident`, but pages that forked children share are counted only once."""
    try:
        memory = process.memory_full_info()
    except psutil.Error:
        return _resident(process)
    return int(getattr(memory, "pss", memory.rss))
