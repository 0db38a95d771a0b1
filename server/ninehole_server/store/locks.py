"""One host at a time plays a tournament.

The lock is SQLite's own, on an empty file beside the database. It works on every platform, and
the system frees it however the host dies.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ninehole_server.errors import InputError, RunError

_PATIENCE = 0.5  # Seconds. Somebody who only looks at the lock holds it for a moment.


@contextmanager
def hold(database: Path, tournament: int) -> Iterator[None]:
    file = _file(database, tournament)
    try:
        connection = sqlite3.connect(file, timeout=_PATIENCE, isolation_level=None)
        connection.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise RunError(f"{file} cannot be locked: {error}") from None
        raise InputError(f"tournament {tournament} is already running, in another host") from None
    with closing(connection):
        yield


def is_held(database: Path, tournament: int) -> bool:
    uri = f"{_file(database, tournament).as_uri()}?mode=ro"
    try:
        with closing(sqlite3.connect(uri, uri=True, timeout=0)) as connection:
            connection.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False


def discard(database: Path, tournament: int) -> None:
    """Only once nobody will play it again: two hosts could otherwise lock two files of one name."""
    with suppress(OSError):
        _file(database, tournament).unlink()


def _file(database: Path, tournament: int) -> Path:
    return Path(f"{os.path.realpath(database)}-{tournament}.lock")
