"""Opens a database file. A file that is not Ninehole's, or is read-only, is never changed."""

import json
import os
import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Literal

import sqlalchemy as sa
from sqlmodel import Session

from ninehole.rules.actions import IllegalMove
from ninehole_server.store.tables import Row
from ninehole_server.util.errors import InputError, RunError, UserError

REVISIONS = ("0001",)  # Oldest first. Listed here because importing alembic is slow.
APPLICATION_ID = int.from_bytes(b"9hol")
_BUSY_SECONDS = 60


class Busy(RunError):
    """Another writer kept the lock."""


class Database:
    def __init__(self, path: Path, options: str = "mode=rw", foreign_keys: bool = True) -> None:
        self.path, self._options, self._foreign_keys = path, options, foreign_keys
        self._engine = sa.create_engine("sqlite://", creator=self._connect, poolclass=sa.QueuePool)

    def close(self) -> None:
        self._engine.dispose()

    def reading(self) -> AbstractContextManager[Session]:
        """All reads see the same state, whatever is written in the meantime."""
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[Session]:
        """Either all the changes are saved, or none."""
        # Lock at once: that can wait for another writer, but a reader that starts to write cannot.
        return self._transaction("BEGIN IMMEDIATE")

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Session]:
        with self._translating_errors(), Session(self._engine, expire_on_commit=False) as session:
            session.connection().exec_driver_sql(begin)
            yield session
            session.commit()

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            f"{self.path.absolute().as_uri()}?{self._options}",
            uri=True,
            timeout=_BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        connection.execute(f"PRAGMA foreign_keys = {self._foreign_keys:d}")
        return connection

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except sa.exc.DatabaseError as error:
            raise self._translate(error.orig) from error
        except sqlite3.DatabaseError as error:
            raise self._translate(error) from error
        except (zlib.error, json.JSONDecodeError, IllegalMove) as error:  # SQLite has no checksums.
            raise self._damaged(f"a record cannot be read: {error}") from error

    def _damaged(self, how: object) -> UserError:
        return InputError(
            f"{self.path} is damaged ({how}). Restore a copy of it, or give another --db"
        )

    def _translate(self, error: BaseException | None) -> UserError:
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_NOTADB:
                return InputError(f"{self.path} is not a Ninehole database")
            case sqlite3.SQLITE_CORRUPT:
                return self._damaged(error)
            case sqlite3.SQLITE_ERROR if str(error).startswith("no such"):
                return self._damaged(error)
            case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN:
                return InputError(f"{self.path} cannot be opened: {error}")
            case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
                return RunError(f"{self.path}: {error}. Make sure that its disk has free space")
            case sqlite3.SQLITE_BUSY:
                return Busy(f"{self.path} has been locked by another program for a minute")
            case _:
                return RunError(f"{self.path}: {error}")

    def _revision(self, session: Session) -> str | None:
        """`None` for an empty file."""
        run = session.connection().exec_driver_sql
        if run("PRAGMA application_id").scalar() != APPLICATION_ID:
            if run("SELECT count(*) FROM sqlite_master").scalar():
                raise InputError(f"{self.path} is not a Ninehole database")
            return None
        revision: str | None = run("SELECT version_num FROM alembic_version").scalar()
        if revision not in REVISIONS:
            raise InputError(f"{self.path} was written by a newer release: upgrade Ninehole")
        return revision

    def _check_pages(self, session: Session) -> None:
        verdict = str(session.connection().exec_driver_sql("PRAGMA quick_check(1)").scalar())
        if verdict != "ok":
            raise self._damaged(verdict.splitlines()[-1])

    def _upgrade(self) -> None:
        self._use_wal()
        with self.writing() as session:
            run = session.connection().exec_driver_sql
            if self._revision(session):  # Read again, as another host may have made it meanwhile.
                migrate(session.connection())
                return
            # This avoids loading alembic. A test checks that the migrations build the same tables.
            Row.metadata.create_all(session.connection())
            run("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL PRIMARY KEY)")
            run("INSERT INTO alembic_version VALUES (?)", (REVISIONS[-1],))
            run(f"PRAGMA application_id = {APPLICATION_ID}")

    def _use_wal(self) -> None:
        # This pragma ignores the busy timeout, and two hosts may be creating the file at once.
        give_up = time.monotonic() + _BUSY_SECONDS
        with self._translating_errors(), self._engine.connect() as connection:
            while True:
                try:
                    connection.exec_driver_sql("PRAGMA journal_mode = WAL").close()
                    return
                except sa.exc.OperationalError as error:
                    if "locked" not in str(error) or time.monotonic() > give_up:
                        raise
                    time.sleep(0.02)


def migrate(connection: sa.Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    folder = str(Path(__file__).with_name("migrations"))
    config.set_main_option("script_location", folder.replace("%", "%%"))
    command.upgrade(config, "head")


class NoDatabase(InputError):
    """Nothing has been stored at this path."""


@contextmanager
def open_database(
    path: Path, purpose: Literal["read", "write", "create"] = "read"
) -> Iterator[Database]:
    missing = NoDatabase(f"nothing is stored at {path}. Play a tournament first, or give --db")
    if os.path.isdir(path):
        raise InputError(f"{path} is a folder; --db needs the path of a file")
    if not os.path.exists(path):
        if purpose != "create":
            raise missing
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600)  # It will hold the secrets that deal the cards.
        except OSError as error:
            raise InputError(f"{path} cannot be created: {error.strerror}") from None

    real = Path(os.path.realpath(path))
    protected = next((place for place in (real, real.parent) if not _writable(place)), None)
    # Closing a writable connection would merge the write-ahead log into a file that may not be
    # ours. With no log, a read-only connection leaves extra files behind, unless it is `immutable`.
    if os.path.exists(f"{real}-wal"):
        safe_options = "mode=ro"
    else:
        safe_options = "mode=ro&immutable=1" if protected else "mode=rw"
    with closing(Database(path, safe_options)) as database, database.reading() as session:
        revision = database._revision(session)
        if purpose != "read":
            database._check_pages(session)
    if revision is None and purpose != "create":
        raise missing
    if protected and (purpose != "read" or revision != REVISIONS[-1]):
        what = "is" if protected == real else "lies in a folder that is"
        raise InputError(f"{path} {what} read-only. Make it writable, or give another --db")
    if revision != REVISIONS[-1]:
        # Alembic alters a table by copying and dropping it, and the drop would cascade.
        with closing(Database(path, foreign_keys=False)) as database:
            database._upgrade()
    with closing(Database(path, safe_options if protected else "mode=rw")) as database:
        yield database


def _writable(path: Path) -> bool:
    """Read-only mode bits are respected even for root, as somebody set them on purpose."""
    # Windows marks folders such as Documents as read-only, and lets them be written all the same.
    return os.access(path, os.W_OK) and (os.name == "nt" or bool(path.stat().st_mode & 0o222))


@contextmanager
def reading(path: Path) -> Iterator[Session]:
    with open_database(path) as database, database.reading() as session:
        yield session
