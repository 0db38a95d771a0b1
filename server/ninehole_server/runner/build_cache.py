"""Keeps what each build has made, in the user's cache folder."""

import contextlib
import hashlib
import json
import os
import platform
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from ninehole._snapshots import MAX_FILES
from ninehole_server.model.bots import BotVersion, File
from ninehole_server.util.errors import RunError

FOLDER_VARIABLE = "NINEHOLE_CACHE"
MAX_BYTES_MADE = 128 << 20
MAX_BYTES_KEPT = 4 << 30
_LONGEST_HEADING = 4096
_DAMAGED = "its files could not be collected"
_TRY_LOCK_EVERY = 0.05  # Seconds.


class BadArchive(Exception):
    pass


def cache_folder() -> Path:
    top = os.environ.get(FOLDER_VARIABLE) or user_cache_path("ninehole", appauthor=False)
    return Path(top, "builds").absolute()


class CachedBuild:
    """Versions that differ only in their params share a build. One that was made outside the
    sandbox may hold any file of the host, so it is never used inside."""

    def __init__(self, bot: BotVersion, sandboxed: bool) -> None:
        files = {path: [file.hash, file.executable] for path, file in bot.files.items()}
        inputs = json.dumps([files, bot.build, sys.platform, platform.machine()], sort_keys=True)
        key = hashlib.sha256(inputs.encode()).hexdigest()[:32]
        self._file = cache_folder() / f"{key}-{'sandboxed' if sandboxed else 'trusted'}.build"

    def read(self) -> dict[str, File] | None:
        """`None` if it is missing or damaged."""
        try:
            files = files_in(self._file)
        except (OSError, BadArchive):
            return None
        with contextlib.suppress(OSError):
            os.utime(self._file)  # The builds that were used last are kept longest.
        return files

    @contextlib.contextmanager
    def locked(self, check_stop: Callable[[], None]) -> Iterator[None]:
        """So that processes which need the same build wait for one of them to make it."""
        lock = FileLock(self._file.with_suffix(".lock"))
        with _blaming_the_host():
            self._file.parent.mkdir(0o700, parents=True, exist_ok=True)
            while not lock.is_locked:
                check_stop()
                with contextlib.suppress(Timeout):
                    lock.acquire(timeout=_TRY_LOCK_EVERY)
        try:
            yield
        finally:
            lock.release()

    def save(self, archive: Path) -> None:
        unfinished = self._file.with_suffix(".new")
        with _blaming_the_host():
            shutil.copyfile(archive, unfinished)
            unfinished.replace(self._file)
        _make_room()


def delete_builds_except(bots: Iterable[BotVersion]) -> None:
    """A bot that was refused is not stored, so nothing says whose its build is."""
    kept = {CachedBuild(bot, sandboxed)._file for bot in bots for sandboxed in (True, False)}
    with _blaming_the_host():
        for build in set(cache_folder().glob("*.build")) - kept:
            for file in cache_folder().glob(f"{build.stem}.*"):
                file.unlink(missing_ok=True)


def files_in(archive: Path) -> dict[str, File]:
    """As `build_script` writes them. A build could have forged that, so nothing is trusted."""
    files: dict[str, File] = {}
    bytes_left, files_left = MAX_BYTES_MADE, MAX_FILES
    with archive.open("rb") as stream:
        while heading := stream.readline(_LONGEST_HEADING):
            name, size, executable = _read_heading(heading)
            bytes_left, files_left = bytes_left - size, files_left - 1
            if min(bytes_left, files_left) < 0:
                limit = f"{MAX_FILES:,} files and {MAX_BYTES_MADE >> 20} MiB"
                raise BadArchive(f"it made more than the limit of {limit}")
            files[name] = File(stream.read(size), executable)
            if len(files[name].content) != size:
                raise BadArchive(_DAMAGED)
    return files


def _read_heading(line: bytes) -> tuple[str, int, bool]:
    with contextlib.suppress(ValueError, RecursionError):
        match json.loads(line):
            case [str(name), int(size), bool(executable)] if size >= 0 and _stays_inside(name):
                return name, size, executable
    raise BadArchive(_DAMAGED)


def _stays_inside(name: str) -> bool:
    return name.isprintable() and {"", ".", ".."}.isdisjoint(name.split("/"))


def _make_room() -> None:
    with contextlib.suppress(OSError):  # Another process may be doing the same.
        statuses = {file: file.stat() for file in cache_folder().glob("*.build")}
        size = 0
        for file in sorted(statuses, key=lambda file: -statuses[file].st_mtime):
            size += statuses[file].st_size
            if size > MAX_BYTES_KEPT:
                file.unlink()


@contextlib.contextmanager
def _blaming_the_host() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RunError(
            f"the bots' builds cannot be kept in {cache_folder()}: {error.strerror}. "
            f"To use another folder, set {FOLDER_VARIABLE}"
        ) from None
