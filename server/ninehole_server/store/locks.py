"""Files beside the database that tell which tournaments are being played, and where.

The lock is SQLite's own, on an empty file. It works on every platform, and the system frees it
however the host dies.
"""

import glob
import json
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ninehole_server.util.errors import InputError, RunError

_PATIENCE = 0.5  # Seconds. Somebody who only looks at the lock holds it for a moment.


class Address(NamedTuple):
    """Where the host's own user can watch."""

    target: str
    token: str


@contextmanager
def hold(database: Path, tournament: int) -> Iterator[None]:
    """One host at a time plays a tournament."""
    file = _file(database, tournament, "lock")
    try:
        connection = sqlite3.connect(file, timeout=_PATIENCE, isolation_level=None)
        connection.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise RunError(f"{file} cannot be locked: {error}") from None
        raise InputError(f"tournament {tournament} is already running") from None
    with closing(connection):
        yield


def is_held(database: Path, tournament: int) -> bool:
    uri = f"{_file(database, tournament, 'lock').as_uri()}?mode=ro"
    try:
        with closing(sqlite3.connect(uri, uri=True, timeout=0)) as connection:
            connection.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False


def discard_lock(database: Path, tournament: int) -> None:
    """Only once it is over: two hosts could otherwise come to lock two files of one name."""
    with suppress(OSError):
        _file(database, tournament, "lock").unlink()


@contextmanager
def advertise(database: Path, tournament: int, address: Address) -> Iterator[None]:
    file = _file(database, tournament, "host")
    file.unlink(missing_ok=True)
    try:
        with open(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as out:
            json.dump(address, out)
        yield
    finally:
        file.unlink(missing_ok=True)


def addresses(database: Path) -> dict[int, Address]:
    found = {}
    for file in _side_files(database):
        tournament = int(file.stem.rpartition("-")[2])
        if file.suffix == ".host" and is_held(database, tournament):
            with suppress(FileNotFoundError, ValueError):  # The host is just starting or ending.
                found[tournament] = Address(*json.loads(file.read_text()))
    return found


def _side_files(database: Path) -> list[Path]:
    real = os.path.realpath(database)
    names = glob.glob(f"{glob.escape(real)}-*")
    return [Path(name) for name in names if re.fullmatch(r"-\d+\.(lock|host)", name[len(real) :])]


def files_of(database: Path) -> list[Path]:
    """All that holds a secret or a token, and so must be kept from bots."""
    real = os.path.realpath(database)
    return [*(Path(real + end) for end in ("", "-wal", "-shm")), *_side_files(database)]


def _file(database: Path, tournament: int, kind: str) -> Path:
    return Path(f"{os.path.realpath(database)}-{tournament}.{kind}")
