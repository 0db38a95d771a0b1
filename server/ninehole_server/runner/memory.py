"""Whether a process tree holds more memory than it may, with each page counted once."""

import re
import sys
from collections.abc import Collection, Mapping

import psutil

from ninehole_server.runner import shared_memory
from ninehole_server.runner.shared_memory import FileId, SharedMemory

Tree = list[psutil.Process]

_PAGES_OF_MAPPING = re.compile(
    shared_memory.MAPPING.pattern
    + r"(?:.*\n)*?Pss: +(?P<pss>\d+)(?:.*\n)*?Anonymous: +(?P<anonymous>\d+)",
    re.MULTILINE,
)


class MemoryLimit:
    def __init__(self, mebibytes: int) -> None:
        self.mebibytes, self._bytes = mebibytes, mebibytes << 20
        self._shared: dict[str, SharedMemory] = {}

    def exceeded_by(self, trees: Mapping[str, Tree]) -> set[str]:
        """The ids of the trees that are over the limit. Give it all the trees that are alive."""
        for tree_id in self._shared.keys() - trees.keys():
            self._shared.pop(tree_id).close()
        all_shared = psutil.virtual_memory().shared if sys.platform == "linux" else 0
        return {name for name, tree in trees.items() if self._is_over(name, tree, all_shared)}

    def _is_over(self, tree_id: str, tree: Tree, all_shared: int) -> bool:
        """Each measure is slower and closer than the one before, and none is too low."""
        resident = sum(map(_resident, tree))
        if resident + all_shared <= self._bytes:
            return False
        files: dict[FileId, int] = {}
        if all_shared:
            meter = self._shared.setdefault(tree_id, SharedMemory())
            files = meter.sizes([process.pid for process in tree])
        in_files = min(sum(files.values()), all_shared)
        if resident + in_files <= self._bytes:
            return False
        return sum(_proportional_size(process, files) for process in tree) + in_files > self._bytes


def _resident(process: psutil.Process) -> int:
    try:
        return process.memory_info().rss
    except (psutil.Error, OSError):
        return 0


def _proportional_size(process: psutil.Process, counted: Collection[FileId]) -> int:
    """Pages that processes share are divided among them. Those of `counted` files are left out."""
    try:
        if counted:
            return _size_without(counted, process.pid)
        memory = process.memory_full_info()
    except (psutil.Error, OSError):
        return _resident(process)
    return int(getattr(memory, "pss", memory.rss))


def _size_without(counted: Collection[FileId], pid: int) -> int:
    kibibytes = 0
    for mapping in _PAGES_OF_MAPPING.finditer(shared_memory.read_proc(f"{pid}/smaps")):
        size = int(mapping["pss"])
        if shared_memory.file_of(mapping) in counted:  # Only its private copies of pages are left.
            size = min(size, int(mapping["anonymous"]))
        kibibytes += size
    return kibibytes << 10
