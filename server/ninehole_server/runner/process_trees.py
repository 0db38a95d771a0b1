"""A process tree is a bot's process and all that it started, even daemons and other sessions.

The system gives a dead process's id to another, and Windows does so within moments. So a process
is known by its id and its start time together, and nothing is killed by its id alone.
"""

import contextlib
import os
import signal
import sys
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import psutil

TREE_ID_VARIABLE = "_NINEHOLE_FAMILY"
_START_TIME_FIELD = 19  # In /proc/PID/stat, counted from the end of the name.


class Identity(NamedTuple):
    pid: int
    started: float


def identify(pid: int) -> Identity | None:
    """The process that has this id at the moment, if any."""
    try:
        if sys.platform == "linux":  # There, psutil's start time moves when the clock is set.
            fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
            return Identity(pid, int(fields[_START_TIME_FIELD]))
        return Identity(pid, psutil.Process(pid).create_time())
    except (psutil.Error, OSError, IndexError):
        return None


def is_running(process: Identity) -> bool:
    return identify(process.pid) == process


def kill(process: Identity) -> None:
    """Kill the process, and its process group if it leads one, unless it has already gone."""
    if not is_running(process):
        return
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    with contextlib.suppress(psutil.Error, OSError):
        psutil.Process(process.pid).kill()


class _Member(NamedTuple):
    tree_id: str
    identity: Identity

    def may_have_started(self, process: Identity) -> bool:
        """On Windows an orphan keeps its parent's id, which a younger process may have taken."""
        return self.identity.started <= process.started


class ProcessTrees:
    """A process is in its parent's tree, or else in that of its session's leader, or else in the
    tree whose id is in its environment."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._members: dict[int, _Member] = {}
        self._known: set[int] = set()  # Each process is inspected once, so a scan is cheap.

    def add(self, tree_id: str, process: Identity) -> None:
        if identify(process.pid) not in (process, None):
            return
        self._members[process.pid] = _Member(tree_id, process)
        with contextlib.suppress(OSError):  # If memory runs out, Linux then kills bots first.
            Path(f"/proc/{process.pid}/oom_score_adj").write_text("1000")

    def members_by_tree(self) -> dict[str, list[psutil.Process]]:
        self._scan()
        trees = defaultdict(list)
        for pid, member in self._members.items():
            with contextlib.suppress(psutil.Error, OSError):
                trees[member.tree_id].append(psutil.Process(pid))
        return trees

    def kill(self, tree_ids: Collection[str]) -> None:
        killed: set[Identity] = set()
        while True:  # Repeat, as a process may have started another in the meantime.
            self._scan()
            members = {m.identity for m in self._members.values() if m.tree_id in tree_ids}
            if not (remaining := members - killed):
                return
            for process in remaining:
                kill(process)
            killed |= remaining

    def kill_all(self) -> None:
        self._known.clear()  # A process that was seen between fork and exec had no tree id yet.
        self._scan()
        self.kill({member.tree_id for member in self._members.values()})

    def _scan(self) -> None:
        alive, ended = set(psutil.pids()), []
        for pid, member in list(self._members.items()):
            if (holder := identify(pid)) is None:
                ended.append(pid)  # It stays for this scan, to claim what is left in its session.
            elif holder != member.identity:
                del self._members[pid]
                self._known.discard(pid)
        new = filter(None, map(identify, alive - self._known - self._members.keys()))
        for process in sorted(new, key=lambda process: (process.started, process.pid)):
            with contextlib.suppress(psutil.Error, OSError):
                if (tree_id := self._tree_of(process)).startswith(self._prefix):
                    self.add(tree_id, process)
        for pid in ended:
            del self._members[pid]
        self._known = alive.difference(ended)

    def _tree_of(self, process: Identity) -> str:
        details = psutil.Process(process.pid)
        parent = self._members.get(details.ppid())
        if parent and parent.may_have_started(process) and is_running(parent.identity):
            return parent.tree_id
        if sys.platform != "win32":
            leader = self._members.get(os.getsid(process.pid))
            if leader and leader.may_have_started(process):
                return leader.tree_id
        return details.environ().get(TREE_ID_VARIABLE, "")
