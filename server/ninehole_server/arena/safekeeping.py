"""Keeps an arena's accounts and uploads, whatever happens to its database."""

import json
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path

import anyio
import anyio.to_thread
from sqlmodel import Session, col, func, select

from ninehole_server.store.arena_tables import Rating, Submission
from ninehole_server.store.database import Database
from ninehole_server.store.losses import Lost
from ninehole_server.store.rescuing import rescue, rescued_from
from ninehole_server.store.spares import (
    Rows,
    Spare,
    conditions_for_versions,
    open_spare,
    rows_where,
)
from ninehole_server.store.tables import Author
from ninehole_server.util.errors import InputError, RunError, UserError

_LOOK_EVERY = 0.5  # Seconds.
_NEW_VERSIONS = "SELECT value FROM json_each(:versions)"
_ADDED_ROWS = conditions_for_versions(_NEW_VERSIONS) | {
    "rating": f"version_id IN ({_NEW_VERSIONS})",
    "submission": "id > :submission",
}
_CHANGING_ROWS = dict.fromkeys(("arena", "author", "account"), "1")


def require_no_rescue(db: Path) -> None:
    """A service that starts again by itself must not go on without what was rescued."""
    if files := rescued_from(db):
        newest = max(files, key=os.path.getmtime)
        raise InputError(
            f"{db} was lost while it was in use, and was rescued to {newest}. To go on from the "
            f"rescued file, give it as --db. To use {db}, move the rescued file to another folder"
        )


class Keeper:
    """A database that is moved or deleted can still be copied whole, but one that is overwritten
    cannot. For that case, this keeps a spare of all but the matches."""

    def __init__(self, store: Database, spare: Spare) -> None:
        self._store, self._added = store, spare
        self._changing: list[Rows] = []
        self._versions: set[int] = set()
        self._last_submission = 0
        self._gone: list[int | None] = []
        self._one_thread = threading.Lock()

    async def watch(self) -> None:
        """Follows what other processes write. Returns once the database is lost."""
        seen = None
        while not self._store.watch.loss():
            if seen != (seen := self._store.watch.count):
                await anyio.to_thread.run_sync(self.update_spare)
            await anyio.sleep(_LOOK_EVERY)

    def update_spare(self) -> None:
        """If that fails, the database has the changes all the same, and the next call adds them."""
        with self._one_thread, suppress(UserError, OSError), self._store.reading() as session:
            is_gone = col(Author.deleted) | col(Author.merged_into).is_not(None)
            gone = list(session.exec(select(Author.id).where(is_gone)))
            versions = set(session.exec(select(Rating.version_id)))
            last_submission = session.exec(select(func.max(Submission.id))).one() or 0
            changing = list(rows_where(session, _CHANGING_ROWS))
            if self._store.watch.loss():  # What has been read may be another database's.
                return
            if gone != self._gone:  # Only a merge or an erasure changes the rows that were added.
                self._added.clear()
                self._gone, self._versions, self._last_submission = gone, set(), 0
            new = json.dumps(sorted(versions - self._versions))
            added = rows_where(session, _ADDED_ROWS, versions=new, submission=self._last_submission)
            for rows in added:
                self._added.add(rows)
            self._changing, self._versions = changing, versions
            self._last_submission = last_submission

    def fail_if_lost(self) -> None:
        """Call this once nothing more is written."""
        try:
            self._store.require_in_place()
        except Lost as loss:
            file = rescue(self._store, loss, self._store_again)
            what = "Every account, upload and match is"
            if loss.overwritten:
                what = "Its matches and ratings are lost. Every account and upload is"
            raise RunError(f"{loss}. {what} safe in {file}: give that as --db") from None

    def _store_again(self, session: Session) -> None:
        with self._one_thread:
            for rows in chain(self._changing, self._added):
                rows.write(session)
        run = session.connection().exec_driver_sql
        run("UPDATE submission SET duel_id = NULL")
        run("UPDATE rating SET matches = 0, elo = NULL, error = NULL")
        run("UPDATE arena SET state = 'resting'")  # A final that was over must be played again.


@contextmanager
def keeping(store: Database) -> Iterator[Keeper]:
    """If the database was lost in the block, it is rescued, and the error says where to.

    That takes the place of any other error, as the loss may well have caused that.
    """
    with open_spare(store.path) as spare:
        keeper = Keeper(store, spare)
        keeper.update_spare()
        store.after_write = keeper.update_spare
        try:
            yield keeper
        finally:
            keeper.fail_if_lost()
