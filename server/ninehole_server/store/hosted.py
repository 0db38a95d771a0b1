"""The database of a host in play. It keeps the main file up to date, and notices if it goes.

SQLite goes on writing to a file that has been deleted or moved, and reports no error.
"""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from sqlmodel import Session, func, select

from ninehole_server.store.batches import Batch, open_spare, rows_of
from ninehole_server.store.database import Database, copy_database, open_database
from ninehole_server.store.errors import Busy, Unreadable, translating_errors
from ninehole_server.store.matches import check_matches
from ninehole_server.store.stored import StoredTournament
from ninehole_server.store.tables import Match, Tournament
from ninehole_server.util.errors import InputError, RunError, UserError, describe

_SIZE = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"


class HostedStore:
    """Once the database is lost, `loss` says how, and all saves go to the file `rescued_to`."""

    loss: str | None = None
    rescued_to: Path | None = None
    _tournament: StoredTournament | None = None

    def __init__(self, stack: ExitStack, database: Database) -> None:
        self._stack = stack
        self._use(database)
        self._spare = stack.enter_context(open_spare(self._real.parent))

    def _use(self, database: Database) -> None:
        self.database, self._name, self._log = database, database.path, database.log
        self._path, self._real = database.path.absolute(), Path(os.path.realpath(database.path))
        files = (self._path, Path(f"{self._real}-wal"), Path(f"{self._real}-shm"))
        self._identities = {file: _identity_of(file) for file in files}
        self._stamp = _stamp_of(self._path)  # As it was when it last held this tournament.
        self._checked_at = self._up_to_date_at = time.monotonic()

    @property
    def seconds_behind(self) -> float:
        """How long a reader has been holding the main file back."""
        return self._checked_at - self._up_to_date_at

    def reading(self) -> AbstractContextManager[Session]:
        return self.database.reading()

    def begin(self, tournament: StoredTournament) -> None:
        """Call this once the tournament is stored, and before the first save."""
        with self.reading() as session:
            for rows in rows_of(session, tournament):
                self._spare.add(rows)
        self._tournament, self._matches = tournament, tournament.matches

    def save(self, batch: Batch) -> None:
        """Call this often, even with an empty batch."""
        self.rescue_if_lost()
        try:
            self._write(batch)
        except UserError:
            if not self.rescue_if_lost(thorough=True):  # The loss may be why it failed.
                raise
            self._write(batch)

    def rescue_if_lost(self, thorough: bool = False) -> bool:
        """Returns whether this call moved the tournament to a new file.

        With `thorough`, all its matches are checked, even if the file seems untouched.
        """
        if self._tournament is None:
            return False
        gone = [file for file, known in self._identities.items() if _identity_of(file) != known]
        if gone:
            # Empty the log into our own file, or it would damage the next one to take this name.
            with suppress(UserError):
                self._log.empty()
            name = self._name if gone[0] == self._path else gone[0]
            how = "replaced" if os.path.exists(gone[0]) else "deleted or moved"
            self._rescue(f"{name} was {how} during play", self._copy_whole)
        elif self._is_overwritten(thorough):
            with suppress(OSError):  # Or SQLite would copy the log over what is there.
                os.truncate(f"{self._real}-wal", 0)
            self._rescue(f"{self._name} was overwritten during play", self._store_again)
        else:
            return False
        return True

    def _write(self, batch: Batch) -> None:
        assert self._tournament
        if batch:
            with self.database.writing(checkpoint=False) as session:
                added = batch.write(session, self._tournament)
            self._matches += added
            self._spare.add(replace(batch, output={}))
        self._checkpoint()

    def _checkpoint(self) -> None:
        """As `Database.writing` does, but never over a file that has been overwritten.

        If saves piled up between checkpoints, a reader could leave the main file with half of them.
        """
        with suppress(Busy), self._log.locked():
            if self._is_overwritten():
                return
            caught_up = self._log.checkpoint()
            self._checked_at = time.monotonic()
            if caught_up:
                self._up_to_date_at = self._checked_at
            # If the size is wrong, the file may have been overwritten during the checkpoint.
            ((size,),) = self._log.connection.execute(_SIZE)
            if (stamp := _stamp_of(self._path)) and stamp[0] == size:
                self._stamp = stamp

    def _is_overwritten(self, thorough: bool = False) -> bool:
        """`cp` writes into the same file. So do other hosts, but they leave this tournament be."""
        tournament, stamp = self._tournament, _stamp_of(self._path)
        if tournament is None or (stamp == self._stamp and not thorough):
            return False
        if stamp and self._stamp and stamp[0] < self._stamp[0]:  # No host makes it smaller.
            return True
        self.database.forget_pages()
        matches = select(func.count()).where(Match.tournament_id == tournament.id)
        state = select(Tournament.secret, Tournament.sessions, matches.scalar_subquery())
        try:
            with self.reading() as session:
                found = session.exec(state.where(Tournament.id == tournament.id)).first()
                if thorough:
                    check_matches(session, tournament)
        except InputError as error:  # Another kind, such as a lack of permission, proves nothing.
            return isinstance(error, Unreadable)
        if found != (tournament.secret, tournament.sessions, self._matches):
            return True
        self._stamp = stamp
        return False

    def _rescue(self, loss: str, fill: Callable[[Path], None]) -> None:
        self.loss = self.loss or loss
        for folder in self._rescue_folders():
            try:
                self.rescued_to = _new_file(folder, fill)
            except (OSError, UserError) as error:
                problem = describe(error)
            else:
                self._use(self._stack.enter_context(open_database(self.rescued_to, "create")))
                return
        raise RunError(f"{loss}, and its matches could not be saved elsewhere: {problem}")

    def _rescue_folders(self) -> Iterator[str | Path]:
        yield from (self._path.parent, os.curdir, os.path.expanduser("~"))
        yield tempfile.gettempdir()

    def _copy_whole(self, file: Path) -> None:
        with translating_errors(file):
            copy_database(self._log.connection, file)

    def _store_again(self, file: Path) -> None:
        assert self._tournament
        with open_database(file, "create") as database, database.writing() as session:
            self._spare.write(session, self._tournament)


def _new_file(folder: str | Path, fill: Callable[[Path], None]) -> Path:
    handle, name = tempfile.mkstemp(".db", "ninehole-rescued-", folder)
    os.close(handle)
    try:
        fill(Path(name))
    except BaseException:
        os.unlink(name)
        raise
    return Path(name).absolute()


def _identity_of(file: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = file.stat()
        return status.st_dev, status.st_ino
    return None


def _stamp_of(file: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = file.stat()
        return status.st_size, status.st_mtime_ns
    return None
