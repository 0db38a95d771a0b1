"""Finds the in-memory files of a process tree, on Linux. They take memory even if none is mapped.

To Linux, a memfd, a file on a tmpfs, a System V segment and shared anonymous memory are all such
files. A sandbox has its own tmpfs mounts and segments, so all that is in those is the bot's.
"""

import contextlib
import functools
import mmap
import os
import re
import socket
import stat
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

MAPPING = re.compile(
    r"^(?P<start>[0-9a-f]+)-(?P<end>[0-9a-f]+) \S+ (?P<offset>\w+) "
    r"(?P<major>\w+):(?P<minor>\w+) (?P<inode>\d+) *(?P<path>.*)",
    re.MULTILINE,
)
_TMPFS_MOUNT = re.compile(r"^\d+ \d+ (\d+):(\d+) \S+ (\S+) .* - tmpfs ", re.MULTILINE)
_SEGMENTS = -1  # In place of a device, as a segment's id may equal the inode of a memfd.
_BLOCK_SIZE = 512  # Of st_blocks.
_NS_GET_USERNS = 0xB701  # See ioctl_ns(2).
_HELPER_SECONDS = 5
_SEND_SEGMENT_TABLE = """
import os, socket
socket.send_fds(socket.socket(fileno=0), [b"."], [os.open("/proc/sysvipc/shm", os.O_RDONLY)])
"""


class FileId(NamedTuple):
    device: int
    inode: int


class SharedMemory:
    """That of one tree."""

    def __init__(self) -> None:
        self._has_entered = False
        self._segment_table: BinaryIO | None = None

    def close(self) -> None:
        """A sandbox's segments are not freed while its table is open."""
        if self._segment_table:
            self._segment_table.close()

    def sizes(self, pids: list[int]) -> dict[FileId, int]:
        """Each file's bytes. A file on a sandbox's own mount has 0, as the mount's root has all."""
        host_mounts = _tmpfs_mounts("self")
        sizes: dict[FileId, int] = {}
        if inside := next(filter(_is_in_sandbox, pids), None):
            mounts = dict(_sizes_of_mounts(inside, host_mounts))
            sizes |= _mapped_files(pids, mounts)
            sizes |= {FileId(device, 0): size for device, size in mounts.items()}
            sizes |= {segment: size for segment, _, size in self._segments_of_sandbox(inside)}
        else:
            segments = _segments_in(read_proc("sysvipc/shm"))
            sizes |= {segment: size for segment, creator, size in segments if creator in pids}
        for pid in pids:
            sizes.update(_open_files(pid, host_mounts))
        return sizes

    def _segments_of_sandbox(self, pid: int) -> Iterator[tuple[FileId, int, int]]:
        if not self._has_entered:
            self._has_entered = True
            with contextlib.suppress(OSError, subprocess.SubprocessError):
                self._segment_table = _open_segment_table(pid)
        if self._segment_table:
            self._segment_table.seek(0)
            yield from _segments_in(self._segment_table.read().decode())


def read_proc(path: str) -> str:
    """It is empty if the process has gone."""
    try:
        return Path("/proc", path).read_bytes().decode(errors="replace")
    except OSError:
        return ""


def file_of(mapping: re.Match[str]) -> FileId:
    device = _device_of(mapping)
    is_segment = device == _device_of_unnamed_files() and mapping["path"].startswith("/SYSV")
    return FileId(_SEGMENTS if is_segment else device, int(mapping["inode"]))


def _device_of(mapping: re.Match[str]) -> int:
    return os.makedev(int(mapping["major"], 16), int(mapping["minor"], 16))


@functools.cache
def _device_of_unnamed_files() -> int | None:
    """Memfds, segments and shared anonymous memory are all on one. Linux lists the last by the
    name of /dev/zero."""
    with mmap.mmap(-1, 1):
        mappings = MAPPING.finditer(read_proc("self/maps"))
    return next((_device_of(m) for m in mappings if m["path"].startswith("/dev/zero")), None)


def _is_in_sandbox(pid: int) -> bool:
    try:
        return not os.path.samefile(f"/proc/{pid}/ns/ipc", "/proc/self/ns/ipc")
    except OSError:
        return False


def _tmpfs_mounts(pid: int | str) -> dict[int, str]:
    """Their paths, by device."""
    mounts = _TMPFS_MOUNT.findall(read_proc(f"{pid}/mountinfo"))
    return {os.makedev(int(major), int(minor)): path for major, minor, path in mounts}


def _sizes_of_mounts(pid: int, host_mounts: dict[int, str]) -> Iterator[tuple[int, int]]:
    for device, path in _tmpfs_mounts(pid).items():
        if device in host_mounts:
            continue
        with contextlib.suppress(OSError), _opened(f"/proc/{pid}/root{path}", os.O_PATH) as folder:
            if os.fstat(folder).st_dev == device:  # Mounts move while a sandbox is being made.
                usage = os.fstatvfs(folder)
                yield device, (usage.f_blocks - usage.f_bfree) * usage.f_frsize


def _mapped_files(pids: list[int], own_mounts: dict[int, int]) -> dict[FileId, int]:
    """Only root may see how much of an unnamed file is in use, so all of it is assumed to be."""
    sizes: dict[FileId, int] = {}
    for pid in pids:
        for mapping in MAPPING.finditer(read_proc(f"{pid}/maps")):
            file = file_of(mapping)
            if file.device in own_mounts:
                sizes[file] = 0
            elif file.device in (_device_of_unnamed_files(), _SEGMENTS):
                start, end, offset = (int(mapping[key], 16) for key in ("start", "end", "offset"))
                sizes[file] = max(sizes.get(file, 0), offset + end - start)
    return sizes


def _open_files(pid: int, host_mounts: dict[int, str]) -> Iterator[tuple[FileId, int]]:
    """A file on one of the host's mounts is the bot's only if the bot writes to it."""
    with contextlib.suppress(OSError), os.scandir(f"/proc/{pid}/fd") as links:
        for link in links:
            with contextlib.suppress(OSError):
                file = link.stat()
                if file.st_dev == _device_of_unnamed_files() or (
                    file.st_dev in host_mounts
                    and link.stat(follow_symlinks=False).st_mode & stat.S_IWUSR
                ):
                    yield FileId(file.st_dev, file.st_ino), file.st_blocks * _BLOCK_SIZE


def _segments_in(table: str) -> Iterator[tuple[FileId, int, int]]:
    """Each System V segment, with the id of the process that made it, and its bytes."""
    rows = [line.split() for line in table.splitlines()]
    for row in rows[1:]:
        segment = dict(zip(rows[0], row, strict=False))
        yield FileId(_SEGMENTS, int(segment["shmid"])), int(segment["cpid"]), int(segment["rss"])


def _open_segment_table(pid: int) -> BinaryIO:
    """The table lists the segments of the namespace that it was opened in, whoever reads it.

    So a helper enters that of the process, opens the table and hands it over.
    """
    import fcntl  # Not at the top: Windows lacks it.

    ours, theirs = socket.socketpair()
    with ours, theirs, _opened(f"/proc/{pid}/ns/ipc", os.O_RDONLY) as ipc:
        with open(fcntl.ioctl(ipc, _NS_GET_USERNS), "rb") as owner:
            enter = [f"--user=/proc/self/fd/{owner.fileno()}", f"--ipc=/proc/self/fd/{ipc}"]
            helper = [sys.executable, "-I", "-S", "-c", _SEND_SEGMENT_TABLE]
            subprocess.run(
                ["nsenter", "--preserve-credentials", *enter, *helper],
                stdin=theirs.fileno(),
                stderr=subprocess.DEVNULL,
                pass_fds=[owner.fileno(), ipc],
                timeout=_HELPER_SECONDS,
                check=True,
            )
        _, (table,), *_ = socket.recv_fds(ours, 1, 1)
    return open(table, "rb", buffering=0)


@contextlib.contextmanager
def _opened(path: str, flags: int) -> Iterator[int]:
    descriptor = os.open(path, flags)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
