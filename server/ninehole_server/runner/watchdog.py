"""A small process that holds bots to their limits, and cleans up even after `kill -9`.

Its arguments are the workspace's folder, and each tree's limit in MiB. The host writes it lines of
JSON: `[{TREE_ID: [[PID, START_TIME], MOST_PROCESSES]}, [TREE_ID]]` names trees to watch, with their
roots, and trees to kill. When that pipe closes, it kills every tree that is left and deletes the
folder.
"""

import contextlib
import json
import os
import queue
import shutil
import sys
import threading
import time
from pathlib import Path

from ninehole_server.runner.process_trees import Identity, ProcessTrees, holds_more_than

_CHECK_EVERY = 0.1  # Seconds.
_DELETE_ATTEMPTS = 10
_NO_CHANGE = "[{}, []]"


def _read_commands(commands: queue.SimpleQueue[str]) -> None:
    for line in sys.stdin:
        if line.endswith("\n"):  # A host that was killed may have written half a line.
            commands.put(line)
    commands.put("")


def _run_command(command: str, trees: ProcessTrees, most_processes: dict[str, int]) -> None:
    to_watch, to_kill = json.loads(command)
    for tree_id, (root, most) in to_watch.items():
        most_processes[tree_id] = most
        if root:
            trees.add(tree_id, Identity(*root))
    if to_kill:
        trees.kill(set(to_kill))


def _enforce_limits(
    trees: ProcessTrees, folder: Path, mebibytes: int, most_processes: dict[str, int]
) -> None:
    for tree_id, tree in trees.members_by_tree().items():
        processes = most_processes.get(tree_id, 0)
        if 0 < processes < len(tree):
            exceeded_limit = f"the limit of {processes} processes"
        elif holds_more_than(tree, mebibytes << 20):
            exceeded_limit = f"the memory_limit of {mebibytes:,} MiB"
        else:
            continue
        with contextlib.suppress(OSError):
            folder.mkdir(0o700, exist_ok=True)  # A cleaner of temporary files may have removed it.
            with (folder / tree_id).open("x") as note:  # Tells the host why the process died.
                note.write(exceeded_limit)
        trees.kill({tree_id})


def main() -> None:
    folder, mebibytes = Path(sys.argv[1]), int(sys.argv[2])
    most_processes: dict[str, int] = {}
    trees = ProcessTrees(prefix=folder.name)
    commands: queue.SimpleQueue[str] = queue.SimpleQueue()
    threading.Thread(target=_read_commands, args=[commands], daemon=True).start()
    next_check = 0.0
    command = commands.get()  # The first names any trees that an earlier watchdog had.
    while command:
        _run_command(command, trees, most_processes)
        if time.monotonic() >= next_check:
            _enforce_limits(trees, folder, mebibytes, most_processes)
            next_check = time.monotonic() + _CHECK_EVERY
        try:
            command = commands.get(timeout=_CHECK_EVERY)
        except queue.Empty:
            command = _NO_CHANGE
    trees.kill_all()
    for _ in range(_DELETE_ATTEMPTS):  # Windows keeps a dying process's files for a moment.
        shutil.rmtree(folder, ignore_errors=True)
        if not folder.exists():
            break
        time.sleep(_CHECK_EVERY)
    os._exit(0)  # The host is waiting, and Python's own cleanup has nothing to save.


if __name__ == "__main__":
    main()
