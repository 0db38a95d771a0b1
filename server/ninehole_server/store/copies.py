"""Whole copies of a database that may be in use."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlmodel import Session

from ninehole_server.store.database import (
    Database,
    TemporaryCopy,
    open_database,
    reading,
    sqlite_url,
    translating_errors,
)
from ninehole_server.util.cleanup import clean_up_unless_finished


def copy_database(source: sqlite3.Connection, file: Path) -> None:
    """Fill an empty file. It is whole only once this has returned."""
    url = sqlite_url(file.absolute())
    with closing(sqlite3.connect(url, uri=True)) as copy:
        copy.execute("PRAGMA journal_mode = OFF")
        source.backup(copy)


def write_backup(store: Database, file: Path) -> None:
    """`file` appears, or is replaced, only once the copy is whole. Only its owner can read it."""
    folder = tempfile.TemporaryDirectory(prefix=".ninehole-", dir=file.parent)
    with folder, clean_up_unless_finished(folder.cleanup):
        draft = Path(folder.name, file.name)
        draft.touch(mode=0o600)
        with translating_errors(file), closing(store.connect()) as source:
            copy_database(source, draft)
        draft.replace(file)


@contextmanager
def reading_at_length(path: Path) -> Iterator[Session]:
    """Like `reading`, for a read that may take minutes, or wait on a pipe.

    An open read holds the main file back, so a database that is in use is read from a copy.
    """
    if not os.path.exists(f"{os.path.realpath(path)}-wal"):
        with reading(path) as session:
            yield session
        return
    with open_database(path) as store:
        copy = TemporaryCopy(store)
    with closing(copy), copy.reading() as session:
        yield session
