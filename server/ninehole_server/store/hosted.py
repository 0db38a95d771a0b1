"""The database of a host in play. If it is lost, the tournament goes into a new file."""

import time
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from pathlib import Path

from sqlmodel import Session, func, select

from ninehole_server.store.batches import Batch
from ninehole_server.store.database import Database, open_database
from ninehole_server.store.losses import Lost
from ninehole_server.store.matches import check_matches
from ninehole_server.store.rescuing import rescue
from ninehole_server.store.spares import Rows, open_spare, rows_of
from ninehole_server.store.stored import StoredTournament
from ninehole_server.store.tables import Match, Tournament
from ninehole_server.util.errors import InputError, Unreadable, UserError


class HostedStore:
    """Once the database is lost, `loss` says how, and all saves go to the file `rescued_to`."""

    loss: Lost | None = None
    rescued_to: Path | None = None
    _tournament: StoredTournament | None = None

    def __init__(self, stack: ExitStack, database: Database, rescues: bool = True) -> None:
        """Unless it `rescues`, a save raises `Lost`, and the rescue is left to another process."""
        self._stack, self.database = stack, database
        self._spare = stack.enter_context(open_spare(database.path)) if rescues else None
        self._checked_at = self._up_to_date_at = time.monotonic()

    @property
    def seconds_behind(self) -> float:
        """How long a reader has been holding the main file back."""
        return self._checked_at - self._up_to_date_at

    def reading(self) -> AbstractContextManager[Session]:
        return self.database.reading()

    def begin(self, tournament: StoredTournament) -> None:
        """Call this once the tournament is stored, and before the first save."""
        if self._spare:
            with self.reading() as session:
                for rows in rows_of(session, tournament):
                    self._spare.add(rows)
        self._tournament, self._matches = tournament, tournament.matches

    def save(self, batch: Batch) -> None:
        """Call this often, even with an empty batch."""
        try:
            self._write(batch)
        except UserError:
            if not self.rescue_if_lost():  # The loss may be why it failed.
                raise
            self._write(batch)

    def rescue_if_lost(self) -> bool:
        """Checks all the tournament's matches. Returns whether it moved them to a new file."""
        if self._tournament is None or self._spare is None:
            return False
        if not (self.loss or self.database.watch.loss() or self._is_whole(self._tournament)):
            self.database.watch.note_overwritten()
        try:
            self.database.require_in_place()
        except Lost as loss:
            self.rescued_to = rescue(self.database, loss, self._store_again)
            self.database = self._stack.enter_context(open_database(self.rescued_to, "create"))
            self.loss = self.loss or loss
            return True
        return False

    def _write(self, batch: Batch) -> None:
        assert self._tournament
        if batch:
            with self.database.writing() as session:
                added = batch.write(session, self._tournament)
            self._matches += added
            if self._spare:
                self._spare.add(replace(batch, output={}))
        else:
            self.database.require_in_place()  # A write checks that itself.
        # A reader may have held an earlier save back, and this one may have nothing to write.
        if (caught_up := self.database.checkpoint()) is not None:
            self._checked_at = time.monotonic()
            if caught_up:
                self._up_to_date_at = self._checked_at

    def _is_whole(self, tournament: StoredTournament) -> bool:
        self.database.forget_pages()
        matches = select(func.count()).where(Match.tournament_id == tournament.id)
        state = select(Tournament.secret, Tournament.sessions, matches.scalar_subquery())
        try:
            with self.reading() as session:
                found = session.exec(state.where(Tournament.id == tournament.id)).first()
                check_matches(session, tournament)
        except InputError as error:  # Another kind, such as a lack of permission, proves nothing.
            return not isinstance(error, Unreadable)
        return found == (tournament.secret, tournament.sessions, self._matches)

    def _store_again(self, session: Session) -> None:
        assert self._tournament and self._spare
        for part in self._spare:
            if isinstance(part, Rows):
                part.write(session)
            else:
                part.write(session, self._tournament)
