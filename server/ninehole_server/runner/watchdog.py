"""A small process that holds bots to their limits, and cleans up even after `kill -9`.

Its arguments are the workspace's folder, and each tree's limits: MiB, and processes (0 for any).
The host writes it a line `+ TREE_ID PID` to watch a tree, and `- TREE_ID PID` to kill one. When
that pipe closes, it kills every tree that is left and deletes the folder.
"""

import contextlib
import queue
import shutil
import sys
import threading
import time
from pathlib import Path

from ninehole_server.runner.process_trees import ProcessTrees, holds_more_than

_CHECK_EVERY = 0.1  # Seconds.


def _read_commands(commands: queue.SimpleQueue[str]) -> None:
    for line in sys.stdin:
        commands.put(line)
    commands.put("")


def _run_command(command: str, trees: ProcessTrees) -> None:
    sign, tree_id, root_pid = command.split()
    if sign == "-":
        trees.kill({tree_id})
        return
    trees.add(tree_id, int(root_pid))
    with contextlib.suppress(OSError):  # If memory runs out, Linux then kills bots before the host.
        Path(f"/proc/{root_pid}/oom_score_adj").write_text("1000")


def _enforce_limits(trees: ProcessTrees, folder: Path, mebibytes: int, processes: int) -> None:
    for tree_id, tree in trees.members_by_tree().items():
        if 0 < processes < len(tree):
            exceeded_limit = f"the limit of {processes} processes"
        elif holds_more_than(tree, mebibytes << 20):
            exceeded_limit = f"the memory_limit of {mebibytes:,} MiB"
        else:
            continue
        with contextlib.suppress(OSError):
            (folder / tree_id).write_text(exceeded_limit)  # Tells the host why the process died.
        trees.kill({tree_id})


def main() -> None:
    folder, limits = Path(sys.argv[1]), list(map(int, sys.argv[2:]))
    trees = ProcessTrees(prefix=folder.name)
    commands: queue.SimpleQueue[str] = queue.SimpleQueue()
    threading.Thread(target=_read_commands, args=[commands], daemon=True).start()
    next_check = 0.0
    while True:
        if time.monotonic() >= next_check:
            _enforce_limits(trees, folder, *limits)
            next_check = time.monotonic() + _CHECK_EVERY
        with contextlib.suppress(queue.Empty):
            if not (command := commands.get(timeout=_CHECK_EVERY)):
                break
            _run_command(command, trees)
    trees.kill_all()
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main()
