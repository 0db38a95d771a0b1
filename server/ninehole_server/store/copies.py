"""Long reads of a database that may be in use."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlmodel import Session

from ninehole_server.store.database import TemporaryCopy, open_database, reading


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
