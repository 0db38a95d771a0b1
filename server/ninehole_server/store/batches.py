"""What a host saves in one transaction, and a spare record of all that it has saved."""

import pickle
import tempfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from sqlmodel import Session

from ninehole_server.model.matches import MatchKey, MatchRecord, Withdrawal
from ninehole_server.store import matches, tournaments
from ninehole_server.store.stored import StoredTournament

_VERSIONS = "SELECT version_id FROM entry WHERE tournament_id = :id"
_MATCHES = "SELECT id FROM match WHERE tournament_id = :id"
# A tournament's rows in each table. A table comes after those that it refers to.
_OWN_ROWS = {
    "author": "1",
    "blob": f"hash IN (SELECT blob_hash FROM version_file WHERE version_id IN ({_VERSIONS}))",
    "version": f"id IN ({_VERSIONS})",
    "version_file": f"version_id IN ({_VERSIONS})",
    "tournament": "id = :id",
    "entry": "tournament_id = :id",
    "participant": "tournament_id = :id",
    "omission": "tournament_id = :id",
    "match": "tournament_id = :id",
    "seat": f"match_id IN ({_MATCHES})",
    "fault": f"match_id IN ({_MATCHES})",
    "output": f"match_id IN ({_MATCHES})",
}
_ROWS_AT_ONCE = 500


@dataclass(frozen=True)
class Batch:
    records: Sequence[MatchRecord] = ()
    cancelled: Sequence[MatchKey] = ()
    withdrawn: Mapping[str, Withdrawal] = field(default_factory=dict)
    output: Mapping[str, str] = field(default_factory=dict)
    outcome: dict[str, Any] | None = None
    finished: bool = False

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def write(self, session: Session, tournament: StoredTournament) -> int:
        """Returns by how many the stored matches have grown."""
        added = matches.save_matches(session, tournament, self.records)
        deleted = matches.delete_matches(session, tournament, self.cancelled)
        for name, (reason, step) in self.withdrawn.items():
            tournaments.update_entry(session, tournament, name, withdrawn=reason, withdrawn_at=step)
        for name, text in self.output.items():
            tournaments.update_entry(session, tournament, name, output=text)
        if self.outcome:
            tournaments.update_tournament(session, tournament, outcome=self.outcome)
        if self.finished:
            tournaments.mark_finished(session, tournament)
        return added - deleted


@dataclass(frozen=True)
class Rows:
    """Rows of one table, just as SQLite gave them."""

    table: str
    columns: list[str]
    values: list[tuple[Any, ...]]

    def write(self, session: Session, tournament: StoredTournament) -> None:
        run = session.connection().exec_driver_sql
        run("PRAGMA defer_foreign_keys = ON")  # An author may be merged into a later one.
        names, marks = '", "'.join(self.columns), ", ".join("?" * len(self.columns))
        insert = f'INSERT INTO {self.table} ("{names}") VALUES ({marks})'
        run(insert, self.values)


def rows_of(session: Session, tournament: StoredTournament) -> Iterator[Rows]:
    run = session.connection().exec_driver_sql
    for table, own in _OWN_ROWS.items():
        found = run(f"SELECT * FROM {table} WHERE {own}", {"id": tournament.id})
        for rows in found.partitions(_ROWS_AT_ONCE):
            yield Rows(table, list(found.keys()), list(map(tuple, rows)))


class Spare:
    """Enough to store a tournament again from nothing, in a temporary file of the host's own."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._sizes = file, list[int]()

    def add(self, part: Rows | Batch) -> None:
        self._sizes.append(self._file.write(zlib.compress(pickle.dumps(part), 1)))

    def write(self, session: Session, tournament: StoredTournament) -> None:
        self._file.seek(0)
        for size in self._sizes:
            pickle.loads(zlib.decompress(self._file.read(size))).write(session, tournament)


@contextmanager
def open_spare(folder: Path) -> Iterator[Spare]:
    with tempfile.TemporaryFile(dir=folder) as file:
        yield Spare(file)
