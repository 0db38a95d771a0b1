"""How much of this machine there is to play on."""

import contextlib
import math
import os
from pathlib import Path

import psutil

_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")


def cores() -> int:
    """Those that this process may run on, and that its container may keep busy."""
    found = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with contextlib.suppress(OSError, ValueError):
        quota, period = map(int, _CPU_QUOTA.read_text().split())
        found = min(found or 1, math.ceil(quota / period))
    return found or 1


def room_for_copies() -> int:
    """How many more sets of this process's descendants would fit in half of the free memory."""
    used = 1
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            used += process.memory_info().rss
    return psutil.virtual_memory().available // (2 * used)
