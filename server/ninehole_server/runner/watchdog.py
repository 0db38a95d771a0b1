"""A small process that holds bots to their limits, and cleans up even after `kill -9`.

When the host has gone, it kills every tree that is left and deletes the workspace's folder.
"""

import contextlib
import queue
import shutil
import threading
import time
from pathlib import Path
from typing import NamedTuple

from ninehole_server.runner import process_trees
from ninehole_server.runner.memory import MemoryLimit
from ninehole_server.runner.process_trees import Identity, ProcessTrees
from ninehole_server.util.children import Child, Parent

_CHECK_EVERY = 0.1  # Seconds.
_RESTART_GAP = 0.5  # Seconds between restarts, so that a watchdog that cannot run takes no core.
_DELETE_ATTEMPTS = 10


class _Tree(NamedTuple):
    root: Identity | None
    most_processes: int


class _Order(NamedTuple):
    to_watch: dict[str, _Tree]
    to_kill: list[str]


class Watchdog:
    """The host's end. It starts the process, and starts another whenever that dies."""

    def __init__(self, folder: Path, mebibytes: int) -> None:
        self._folder, self._mebibytes = folder, mebibytes
        self._trees: dict[str, _Tree] = {}
        self._killed: list[str] = []  # A watchdog may die before it has killed all of a tree.
        self._lock, self._closing = threading.Lock(), threading.Event()
        self._child = self._start()
        self._restarter = threading.Thread(target=self._keep_running, daemon=True)
        self._restarter.start()

    def watch(self, tree_id: str, root_pid: int, most_processes: int) -> None:
        """Call this as soon as the root has been started, while the id is still its own.

        If `most_processes` is 0, the tree may have any number.
        """
        with self._lock:
            self._trees[tree_id] = tree = _Tree(process_trees.identify(root_pid), most_processes)
            self._child.send(_Order({tree_id: tree}, []))

    def kill(self, tree_id: str) -> None:
        with self._lock:
            if tree_id not in self._trees:
                return
            if root := self._trees.pop(tree_id).root:
                process_trees.kill(root)
            self._killed.append(tree_id)
            self._child.send(_Order({}, [tree_id]))

    def close(self) -> None:
        """Returns when every tree has been killed."""
        with self._lock:
            self._closing.set()
            self._child.close()
        self._restarter.join()
        if self._child.process.returncode:  # It died before it could do that, so another must.
            with contextlib.suppress(OSError):
                self._start().close()

    def _keep_running(self) -> None:
        while not self._closing.is_set():
            self._child.process.wait()
            with self._lock, contextlib.suppress(OSError):
                self._child.close()
                if not self._closing.is_set():
                    self._child = self._start()
            self._closing.wait(_RESTART_GAP)

    def _start(self) -> Child:
        """It is told all that an earlier one was. If it cannot run, it prints why."""
        so_far = _Order(self._trees, self._killed)
        return Child(_guard, self._folder, self._mebibytes, so_far, unhurried=True)


def _guard(host: Parent, folder: Path, mebibytes: int, order: _Order | None) -> None:
    trees, next_check = ProcessTrees(prefix=folder.name), 0.0
    memory = MemoryLimit(mebibytes)
    most_processes: dict[str, int] = {}
    while order:
        for tree_id, tree in order.to_watch.items():
            most_processes[tree_id] = tree.most_processes
            if tree.root:
                trees.add(tree_id, tree.root)
        if order.to_kill:
            trees.kill(set(order.to_kill))
        if time.monotonic() >= next_check:
            _enforce_limits(trees, folder, memory, most_processes)
            next_check = time.monotonic() + _CHECK_EVERY
        try:
            order = host.receive(timeout=_CHECK_EVERY)
        except queue.Empty:
            order = _Order({}, [])
    trees.kill_all()
    for _ in range(_DELETE_ATTEMPTS):  # Windows keeps a dying process's files for a moment.
        shutil.rmtree(folder, ignore_errors=True)
        if not folder.exists():
            break
        time.sleep(_CHECK_EVERY)


def _enforce_limits(
    trees: ProcessTrees, folder: Path, memory: MemoryLimit, most_processes: dict[str, int]
) -> None:
    members = trees.members_by_tree()
    too_large = memory.exceeded_by(members)
    for tree_id, tree in members.items():
        processes = most_processes.get(tree_id, 0)
        if 0 < processes < len(tree):
            exceeded_limit = f"the limit of {processes} processes"
        elif tree_id in too_large:
            exceeded_limit = f"the memory_limit of {memory.mebibytes:,} MiB"
        else:
            continue
        with contextlib.suppress(OSError):
            folder.mkdir(0o700, exist_ok=True)  # A cleaner of temporary files may have removed it.
            with (folder / tree_id).open("x") as note:  # Tells the host why the process died.
                note.write(exceeded_limit)
        trees.kill({tree_id})
