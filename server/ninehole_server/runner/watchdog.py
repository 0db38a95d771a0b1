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

_PATROL_EVERY = 0.1  # Seconds.


def _relay(orders: queue.SimpleQueue[str]) -> None:
    for line in sys.stdin:
        orders.put(line)
    orders.put("")


def _obey(order: str, trees: ProcessTrees) -> None:
    sign, mark, leader = order.split()
    if sign == "-":
        trees.kill({mark})
        return
    trees.found(mark, int(leader))
    with contextlib.suppress(OSError):  # If memory runs out, Linux then kills bots before the host.
        Path(f"/proc/{leader}/oom_score_adj").write_text("1000")


def _patrol(trees: ProcessTrees, folder: Path, mebibytes: int, processes: int) -> None:
    for mark, tree in trees.census().items():
        if 0 < processes < len(tree):
            excess = f"the limit of {processes} processes"
        elif holds_more_than(tree, mebibytes << 20):
            excess = f"the memory_limit of {mebibytes:,} MiB"
        else:
            continue
        with contextlib.suppress(OSError):
            (folder / mark).write_text(excess)  # Tells the host why the process died.
        trees.kill({mark})


def main() -> None:
    folder, limits = Path(sys.argv[1]), list(map(int, sys.argv[2:]))
    trees = ProcessTrees(prefix=folder.name)
    orders: queue.SimpleQueue[str] = queue.SimpleQueue()
    threading.Thread(target=_relay, args=[orders], daemon=True).start()
    next_patrol = 0.0
    while True:
        if time.monotonic() >= next_patrol:
            _patrol(trees, folder, *limits)
            next_patrol = time.monotonic() + _PATROL_EVERY
        with contextlib.suppress(queue.Empty):
            if not (order := orders.get(timeout=_PATROL_EVERY)):
                break
            _obey(order, trees)
    trees.kill_all()
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main()
