"""How much of the machine a bot has used, counting all its threads and child processes."""

import contextlib
import glob
import time
from pathlib import Path

import psutil

from ninehole_server.referee.clock import Usage

_LIST_CHILDREN_EVERY = 0.25  # Seconds. It is slow, as every process of the machine is looked at.


class UsageMeter:
    """Only the difference between two readings has a meaning."""

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._processes: list[psutil.Process] = []
        self._next_listing = 0.0
        self._cpu: dict[psutil.Process, float] = {}
        self._waits: dict[str, float] = {}
        self._total = Usage()

    def read(self) -> Usage:
        if time.monotonic() >= self._next_listing:
            self._next_listing = time.monotonic() + _LIST_CHILDREN_EVERY
            with contextlib.suppress(psutil.Error):
                root = self._processes[0] if self._processes else psutil.Process(self._pid)
                self._processes = [root, *root.children(recursive=True)]
        cpu, waits = self._cpu_by_process(), self._waits_by_thread()
        used = sum(seconds - self._cpu.get(process, 0.0) for process, seconds in cpu.items())
        # Threads wait at the same time, so it is the longest wait that delays the answer.
        waited = max((s - self._waits.get(thread, 0.0) for thread, s in waits.items()), default=0)
        self._cpu, self._waits = cpu, waits
        self._total = Usage(self._total.cpu + used, self._total.core_wait + waited)
        return self._total

    def _cpu_by_process(self) -> dict[psutil.Process, float]:
        seconds = {}
        for process in self._processes:
            with contextlib.suppress(psutil.Error):
                seconds[process] = sum(process.cpu_times()[:2])
        return seconds

    def _waits_by_thread(self) -> dict[str, float]:
        """Only Linux tells how long a thread has waited for a core."""
        seconds = {}
        for process in self._processes:
            for file in glob.glob(f"/proc/{process.pid}/task/*/schedstat"):
                with contextlib.suppress(OSError, IndexError):
                    seconds[file] = int(Path(file).read_text().split()[1]) / 1e9
        return seconds
