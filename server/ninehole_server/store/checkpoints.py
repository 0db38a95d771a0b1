"""SQLite's write-ahead log."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ninehole_server.store.errors import Busy, translating_errors

_WRITER_WAIT = 0.1  # Seconds. A checkpoint that has to wait longer is left to that other writer.
_READER_WAIT = 3  # Seconds. Only the emptying of the log waits for readers.


class WriteAheadLog:
    """Makes every checkpoint, which is the copying of the log into the main file.

    Before 3.51.3, SQLite can damage a database if one connection checkpoints while another writes.
    So one connection here holds the write lock, while the other checkpoints.
    """

    def __init__(self, path: Path, connect: Callable[[float], sqlite3.Connection]) -> None:
        self._path, self._one_thread = path, threading.Lock()
        # These are opened at once, as they still reach the files after a move or a deletion.
        with translating_errors(self._path):
            self.connection = connect(_READER_WAIT)
            self._locker = connect(_WRITER_WAIT)
            for connection in (self.connection, self._locker):
                connection.execute("PRAGMA schema_version").fetchall()

    def close(self) -> None:
        with self._one_thread:
            self._locker.close()
            self.connection.close()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps every writer out. Raises `Busy` if one is at work."""
        with self._one_thread, translating_errors(self._path), self._locker:
            self._locker.execute("BEGIN IMMEDIATE")
            yield

    def checkpoint(self) -> bool:
        """Call this while `locked`. Returns whether readers let the whole log be copied."""
        assert self._locker.in_transaction
        ((busy, logged, copied),) = self.connection.execute("PRAGMA wal_checkpoint(PASSIVE)")
        return not busy and copied == logged

    def empty(self) -> bool:
        """Copy the whole log, and cut its file to nothing. Returns whether others allowed that."""
        with suppress(Busy), translating_errors(self._path):
            with self.locked():
                self.checkpoint()
            # This kind takes the write lock itself. If it cannot, it goes on without the lock,
            # and so it is tried only when no writer was found just now.
            ((busy, _, _),) = self.connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            return not busy
        return False
