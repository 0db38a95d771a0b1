"""How many cores and how much memory this machine has for play."""

import contextlib
import math
import os
from pathlib import Path

import psutil

_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")


def cores() -> int:
    """The number that this process may use, within the CPU quota of its container."""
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
