"""Saves what can be saved of a lost database, in a new file."""

import glob
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from sqlmodel import Session

from ninehole_server.store.database import Database, copy_database, open_database
from ninehole_server.store.errors import translating_errors
from ninehole_server.store.losses import Lost
from ninehole_server.util.errors import RunError, UserError, describe


def rescue(database: Database, loss: Lost, store_again: Callable[[Session], None]) -> Path:
    """The new file is a whole copy. After an overwrite, it has only what `store_again` writes."""

    def fill(file: Path) -> None:
        if loss.overwritten:
            with open_database(file, "create") as new, new.writing() as session:
                store_again(session)
        else:
            with translating_errors(file):
                copy_database(database.log.connection, file)

    path = database.path
    for folder in (path.absolute().parent, os.curdir, os.path.expanduser("~"), None):
        try:
            return _new_file(folder, _prefix_for(path), fill)
        except (OSError, UserError) as error:
            problem = describe(error)
    raise RunError(f"{loss}, and it could not be saved elsewhere: {problem}")


def rescued_from(path: Path) -> list[Path]:
    """The files that were rescued from this database, into its folder or the working one."""
    pattern = f"{glob.escape(_prefix_for(path))}*.db"
    return [*path.parent.glob(pattern), *Path().glob(pattern)]


def _prefix_for(path: Path) -> str:
    return f"{path.stem:.40}-rescued-"


def _new_file(folder: str | Path | None, prefix: str, fill: Callable[[Path], None]) -> Path:
    """With no folder, it goes in the system's temporary one."""
    handle, name = tempfile.mkstemp(".db", prefix, folder)
    os.close(handle)
    try:
        fill(Path(name))
    except BaseException:
        os.unlink(name)
        raise
    return Path(name).absolute()
