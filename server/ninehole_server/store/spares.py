"""A spare record of what has been saved, in case the database is overwritten in place."""

import os
import pickle
import tempfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from sqlmodel import Session

from ninehole_server.store.stored import StoredTournament

_VERSIONS = "SELECT version_id FROM entry WHERE tournament_id = :id"
_MATCHES = "SELECT id FROM match WHERE tournament_id = :id"
_ROWS_AT_ONCE = 500


@dataclass(frozen=True)
class Rows:
    """Rows of one table, just as SQLite gave them."""

    table: str
    columns: list[str]
    values: list[tuple[Any, ...]]

    def write(self, session: Session) -> None:
        """A row that is there already, as a file that two versions share may be, is skipped."""
        run = session.connection().exec_driver_sql
        run("PRAGMA defer_foreign_keys = ON")  # A row may refer to one that comes later.
        names, marks = '", "'.join(self.columns), ", ".join("?" * len(self.columns))
        run(f'INSERT OR IGNORE INTO {self.table} ("{names}") VALUES ({marks})', self.values)


def rows_where(session: Session, conditions: Mapping[str, str], **values: object) -> Iterator[Rows]:
    """There is a condition in SQL for each table."""
    run = session.connection().exec_driver_sql
    for table, condition in conditions.items():
        found = run(f"SELECT * FROM {table} WHERE {condition}", values)
        for rows in found.partitions(_ROWS_AT_ONCE):
            yield Rows(table, list(found.keys()), list(map(tuple, rows)))


def conditions_for_versions(ids: str) -> dict[str, str]:
    """For the versions whose ids this SQL selects, with their files."""
    return {
        "blob": f"hash IN (SELECT blob_hash FROM version_file WHERE version_id IN ({ids}))",
        "version": f"id IN ({ids})",
        "version_file": f"version_id IN ({ids})",
    }


def rows_of(session: Session, tournament: StoredTournament) -> Iterator[Rows]:
    conditions = {
        "author": "1",
        **conditions_for_versions(_VERSIONS),
        "tournament": "id = :id",
        **dict.fromkeys(("entry", "participant", "omission", "match"), "tournament_id = :id"),
        **dict.fromkeys(("seat", "fault", "output"), f"match_id IN ({_MATCHES})"),
    }
    return rows_where(session, conditions, id=tournament.id)


class Spare:
    """A list of values, in a temporary file of this process's own."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._ends = file, [0]

    def add(self, part: object) -> None:
        self._file.seek(self._ends[-1])
        self._file.write(zlib.compress(pickle.dumps(part), 1))
        self._ends.append(self._file.tell())

    def clear(self) -> None:
        self._file.truncate(0)
        self._ends = [0]

    def __iter__(self) -> Iterator[Any]:
        self._file.seek(0)
        for end in self._ends[1:]:
            yield pickle.loads(zlib.decompress(self._file.read(end - self._file.tell())))


@contextmanager
def open_spare(database: Path) -> Iterator[Spare]:
    """It lies beside the database, as the system's temporary folder may be in memory."""
    with tempfile.TemporaryFile(dir=os.path.dirname(os.path.realpath(database))) as file:
        yield Spare(file)
