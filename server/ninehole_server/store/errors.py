"""Says in plain words why SQLite failed. See https://sqlite.org/rescode.html for its codes."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

from ninehole.rules.actions import IllegalMove
from ninehole_server.util.errors import InputError, RunError, Unreadable, UserError


class Busy(RunError):
    """Another writer kept the lock."""


class Damage(Exception):
    """What is wrong with a stored row. The transaction that meets it adds the file's name."""


_NOT_LOCAL = "A network folder or a shared drive often cannot. Give a --db on a local disk"
_NO_LOCKS = RunError, f"is in a folder that cannot lock files. {_NOT_LOCAL}"
_NO_SHARING = RunError, f"is in a folder that cannot share files in memory. {_NOT_LOCAL}"
_DEVICE = "Its disk may be failing or unplugged, or its network folder cut off"

# An extended code is looked up first, and then its primary code.
_CAUSES: dict[str, tuple[type[UserError], str]] = {
    "NOTADB": (Unreadable, "is not a Ninehole database"),
    "CANTOPEN": (InputError, "cannot be opened. Check that you may use it, and its folder"),
    "PERM": (InputError, "cannot be opened, as permission is denied"),
    "READONLY": (InputError, "is read-only, or its -wal or -shm file is. Make them writable"),
    "READONLY_DIRECTORY": (InputError, "lies in a folder that is read-only"),
    "READONLY_DBMOVED": (RunError, "was moved or deleted while it was open"),
    "BUSY": (
        Busy,
        "has been locked for a minute, by another program or by a network folder's server",
    ),
    "FULL": (RunError, "cannot grow. Make sure that its disk has free space"),
    "NOLFS": (RunError, "has grown too large for its disk's file system"),
    "TOOBIG": (RunError, "cannot hold a value that is so large"),
    "PROTOCOL": _NO_LOCKS,
    "IOERR": (RunError, f"cannot be read or written. {_DEVICE}"),
    "IOERR_NOMEM": (RunError, "cannot be used, as the machine is out of memory"),
    "IOERR_GETTEMPPATH": (RunError, "needs a temporary folder. Set TMPDIR to a writable one"),
    **dict.fromkeys(
        ("IOERR_WRITE", "IOERR_FSYNC", "IOERR_TRUNCATE", "IOERR_SHMSIZE"),
        (RunError, f"cannot be written. Check your quota, and the free space. {_DEVICE}"),
    ),
    **dict.fromkeys(("IOERR_SHMOPEN", "IOERR_SHMMAP", "IOERR_MMAP"), _NO_SHARING),
    **dict.fromkeys(("IOERR_LOCK", "IOERR_RDLOCK", "IOERR_UNLOCK"), _NO_LOCKS),
    **dict.fromkeys(("IOERR_SHMLOCK", "IOERR_CHECKRESERVEDLOCK"), _NO_LOCKS),
}
_DAMAGE_CODES = ("CORRUPT", "CONSTRAINT", "MISMATCH")
_DAMAGE_MESSAGES = ("no such", "Could not decode to UTF-8")  # These have no code of their own.


def damaged(path: Path, how: object) -> Unreadable:
    return Unreadable(f"{path} is damaged ({how}). Restore a copy of it, or give another --db")


def explain(path: Path, error: BaseException | None) -> UserError:
    code = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_")
    primary = code.partition("_")[0]
    if primary in _DAMAGE_CODES or str(error).startswith(_DAMAGE_MESSAGES):
        return damaged(path, error)
    kind, cause = _CAUSES.get(code) or _CAUSES.get(primary) or (RunError, f"failed: {error}")
    return kind(f"{path} {cause} (SQLITE_{code})" if code else f"{path} {cause}")


@contextmanager
def translating_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except sa.exc.DatabaseError as error:
        raise explain(path, error.orig) from error
    except sqlite3.DatabaseError as error:
        raise explain(path, error) from error
    except (Damage, IllegalMove) as error:  # Moves are checked only as they are played again.
        raise damaged(path, error) from None
