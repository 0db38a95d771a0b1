"""Copying the whole store to one file."""

import contextlib
import os
from pathlib import Path

from ninehole_server.store import locks
from ninehole_server.store.database import open_database
from ninehole_server.store.tables import Backup
from ninehole_server.util.errors import InputError


def backup(db: Path, file: Path, replace: bool = False) -> None:
    """The store may be in use. A file that exists is refused, unless `replace` is given."""
    target = Path(os.path.realpath(file))
    with open_database(db) as store:
        own = locks.files_of(db)
        if target in own or any(_is_same_file(target, each) for each in own):
            raise InputError(f"{file} is the database, or one of its files. Name another")
        if os.path.exists(target) and not os.path.isfile(target):
            raise InputError(f"{file} is a folder or a device. Name a file")
        if os.path.exists(target) and not replace:
            raise InputError(f"{file} exists. Name another file, or add --replace")
        if os.path.exists(f"{target}-wal"):  # SQLite would mix that log into the copy.
            raise InputError(f"{file} is in use, as there is a {file}-wal. Name another file")
        store.check_pages()
        try:
            store.back_up(target)
        except OSError as error:
            raise InputError(f"{file} cannot be written: {error.strerror}") from None
    with (
        contextlib.suppress(InputError),  # A database that is read-only keeps no list of them.
        open_database(db, "write", check=False) as store,
        store.writing() as session,
    ):
        session.merge(Backup(path=str(target)))


def _is_same_file(one: Path, other: Path) -> bool:
    return os.path.exists(one) and os.path.exists(other) and one.samefile(other)
