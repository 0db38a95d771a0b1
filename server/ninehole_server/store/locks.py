"""Lock files beside the database, so that only one host at a time plays a tournament.

The operating system releases a lock when its host dies, in whatever way.
"""

import contextlib
import glob
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from ninehole_server.util.errors import InputError, RunError

ARENA = 0  # In place of a tournament's id.
_WAIT = 0.5  # Seconds. A command that only checks the lock holds it for a moment.
_CHECK_WAIT = 0.04


@contextlib.contextmanager
def hold(
    database: Path, tournament: int, is_over: Callable[[], bool] = lambda: False
) -> Iterator[None]:
    """The file is deleted only when play is over. Otherwise two hosts could each lock their own."""
    file = side_file(database, tournament, "lock")
    try:
        lock = FileLock(file, _WAIT).acquire()
    except Timeout:
        what = "this database's arena" if tournament == ARENA else f"tournament {tournament}"
        raise InputError(f"{what} is already running") from None
    except OSError as error:
        raise RunError(f"{file} cannot be locked: {error.strerror}") from None
    try:
        with lock:
            yield
    finally:
        if is_over():
            with contextlib.suppress(OSError):
                file.unlink()


def is_held(database: Path, tournament: int) -> bool:
    file = side_file(database, tournament, "lock")
    try:
        with FileLock(file, _CHECK_WAIT) if file.exists() else contextlib.nullcontext():
            return False
    except OSError as error:
        return isinstance(error, Timeout)


def running_tournaments(database: Path) -> list[int]:
    locks = (file for file in side_files(database) if file.suffix == ".lock")
    numbers = sorted(int(file.stem.rpartition("-")[2]) for file in locks)
    return [number for number in numbers if number != ARENA and is_held(database, number)]


def side_file(database: Path, tournament: int, kind: str) -> Path:
    return Path(f"{os.path.realpath(database)}-{tournament}.{kind}")


def side_files(database: Path) -> list[Path]:
    real = os.path.realpath(database)
    names = glob.glob(f"{glob.escape(real)}-*")
    return [Path(name) for name in names if re.fullmatch(r"-\d+\.(lock|host)", name[len(real) :])]


def files_of(database: Path) -> list[Path]:
    """The files that hold a secret or a token, and so must be hidden from bots."""
    real = os.path.realpath(database)
    return [*(Path(real + end) for end in ("", "-wal", "-shm")), *side_files(database)]


def private_paths(database: Path) -> list[Path]:
    """Those that a sandbox must hide."""
    return [path.absolute() for path in (database.parent, Path(), *files_of(database))]
