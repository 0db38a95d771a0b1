"""Notices when an open database is moved, deleted, replaced or overwritten.

SQLite goes on writing in all these cases, and reports no error. A file that `cp` has written over
is still the same file. So every write adds a step to a counter in the file's header. The counter
starts at a random number, and each file has its own size of step. Another database, an earlier
copy of this one, or a copy that was changed, is then not a few steps on from the last count.
"""

import hashlib
import os
import secrets
import sqlite3
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

from ninehole_server.util.errors import RunError

_COUNTS = 2**31 - 1  # A prime. The counter runs from 1 to this, and then starts again.
_MOST_A_SECOND = 10_000  # Writes, which other processes may make between two looks.


class Lost(RunError):
    """The database has gone, so a write that was under way is not in it."""

    def __init__(self, message: str, overwritten: bool) -> None:
        super().__init__(message)
        self.overwritten = overwritten
        """If it was not, then connections that are open can still read all of it."""


class FileWatch:
    def __init__(self, name: Path, url: str, connection: sqlite3.Connection) -> None:
        """The `connection` is to that database, and stays open so that its log exists."""
        self._name, self._url, self._path = name, url, name.absolute()
        self.log_file = Path(f"{os.path.realpath(name)}-wal")
        files = self._path, self.log_file, Path(f"{os.path.realpath(name)}-shm")
        self._identities = {file: _identity_of(file) for file in files}
        _, inode = self._identities[self._path] or (0, 0)
        self._step = 1 + int.from_bytes(hashlib.sha256(b"%d" % inode).digest()) % (_COUNTS - 1)
        self._loss: Lost | None = None
        self._one_thread = threading.Lock()
        self._counted_at, self._log_changed_at = time.time(), _changed_at(self.log_file)
        self.count = self._count_in_main_file() or 0
        """The counter of writes, at the last look. It is 0 until the first write."""
        # If the files were copied here, the log may hold writes that were made with another step.
        self._count_in_log: int | None = _count_in(connection)

    def count_write(self, connection: sqlite3.Connection) -> None:
        """Call this inside each transaction that has changed something."""
        count = _count_in(connection) or secrets.randbelow(_COUNTS)
        connection.execute(f"PRAGMA user_version = {(count + self._step) % _COUNTS or _COUNTS}")

    def loss(self) -> Lost | None:
        """Looks at the files. Once there has been a loss, it always gives that one."""
        with self._one_thread:
            self._loss = self._loss or self._find_loss()
            return self._loss

    def note_overwritten(self) -> None:
        self._loss = self._loss or self._overwritten()

    def _find_loss(self) -> Lost | None:
        now, log_changed_at = time.time(), _changed_at(self.log_file)
        count = self._count_in_main_file()  # First, as it may be read from a file that replaced it.
        for file, known in self._identities.items():
            if _identity_of(file) != known:
                how = "replaced" if os.path.exists(file) else "deleted or moved"
                name = self._name if file == self._path else file
                return Lost(f"{name} was {how} while it was in use", overwritten=False)
        if count is None:
            return None
        starts = filter(None, (self.count, self._count_in_log))
        if self.count and not any(self._could_follow(start, count) for start in starts):
            return self._overwritten()
        if count != self.count or count == self._count_in_log:
            self._count_in_log = None
        # While a reader holds the main file back, writes pile up in the log. That time counts too.
        if count != self.count or log_changed_at == self._log_changed_at:
            self.count, self._counted_at, self._log_changed_at = count, now, log_changed_at
        return None

    def _could_follow(self, before: int, count: int) -> bool:
        steps = (count - before) * pow(self._step, -1, _COUNTS) % _COUNTS
        return count != 0 and steps <= _MOST_A_SECOND * (1 + abs(time.time() - self._counted_at))

    def _overwritten(self) -> Lost:
        return Lost(f"{self._name} was overwritten while it was in use", overwritten=True)

    def _count_in_main_file(self) -> int | None:
        """`None` if it cannot be read just now, which proves nothing.

        To open and close the file without SQLite would drop SQLite's locks.
        """
        url = f"{self._url}?mode=ro&immutable=1"
        try:
            with closing(sqlite3.connect(url, uri=True)) as main_file:
                # During a checkpoint the file may be short, and this makes SQLite overlook that.
                main_file.execute("PRAGMA writable_schema = ON")
                return _count_in(main_file)
        except sqlite3.Error as error:
            return 0 if error.sqlite_errorcode == sqlite3.SQLITE_NOTADB else None


def _count_in(connection: sqlite3.Connection) -> int:
    ((count,),) = connection.execute("PRAGMA user_version")
    return int(count)


def _changed_at(file: Path) -> int | None:
    with suppress(OSError):
        return file.stat().st_mtime_ns
    return None


def _identity_of(file: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = file.stat()
        return status.st_dev, status.st_ino
    return None
