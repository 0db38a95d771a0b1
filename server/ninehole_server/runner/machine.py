"""How many cores and how much memory this machine, or this container, has for play."""

import contextlib
import math
import os
from collections.abc import Iterator
from pathlib import Path

import psutil

_OWN_CGROUPS = Path("/proc/self/cgroup")
_CGROUPS = Path("/sys/fs/cgroup")
# For cgroup v2, and then v1: the files that hold the quota and its period.
_CPU_FILES = [("cpu.max",), ("cpu.cfs_quota_us", "cpu.cfs_period_us")]
# The same for the limit and the use of memory, and the line of memory.stat for cache that can go.
_MEMORY_FILES = [
    ("memory.max", "memory.current", "inactive_file"),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
]


def cores() -> int:
    """The number that this process may use, within the CPU quota of its container."""
    found = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    for group in _cgroups("cpu"):
        for files in _CPU_FILES:
            with contextlib.suppress(OSError, ValueError):  # With no quota, v2 has "max".
                quota, period = map(int, _words(group, *files))
                if quota > 0:
                    found = min(found or 1, math.ceil(quota / period))
    return found or 1


def free_memory() -> int:
    """The bytes that this process may still use, within the limit of its container."""
    free = psutil.virtual_memory().available
    for group in _cgroups("memory"):
        for *files, cache in _MEMORY_FILES:
            with contextlib.suppress(OSError, ValueError):  # With no limit, v2 has "max".
                limit, used = map(int, _words(group, *files))
                statistics = _words(group, "memory.stat")
                used -= int(statistics[statistics.index(cache) + 1])
                free = min(free, max(0, limit - used))
    return free


def room_for_copies() -> int:
    """How many more sets of this process's descendants would fit in half of the free memory."""
    used = 1
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            used += process.memory_info().rss
    return free_memory() // (2 * used)


def _cgroups(controller: str) -> Iterator[Path]:
    """The folder of this process's control group, and those above it, whose limits apply too.

    In a container only the top folder may exist, and is then the container's own.
    """
    with contextlib.suppress(OSError):
        for line in _OWN_CGROUPS.read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            if not controllers or controller in controllers.split(","):  # v2 names none.
                top, group = _CGROUPS / (controllers and controller), Path(name.lstrip("/"))
                yield from (top / each for each in (group, *group.parents))


def _words(group: Path, *files: str) -> list[str]:
    return [word for file in files for word in (group / file).read_text().split()]
