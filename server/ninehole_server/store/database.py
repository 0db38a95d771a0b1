"""Opens a database file. A file that is not Ninehole's, or is read-only, is never changed."""

import logging
import os
import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path, PurePath
from typing import Literal
from urllib.parse import quote

import sqlalchemy as sa
from sqlmodel import Session

from ninehole import _databases
from ninehole_server.store import arena_tables  # noqa: F401  # Importing it declares the tables.
from ninehole_server.store.checkpoints import WriteAheadLog
from ninehole_server.store.errors import Busy, Damage, damaged, translating_errors
from ninehole_server.store.losses import FileWatch
from ninehole_server.store.tables import Row
from ninehole_server.util.cleanup import clean_up_unless_finished
from ninehole_server.util.errors import InputError, RunError, UserError, describe
from ninehole_server.util.names import first_free
from ninehole_server.util.text import one_line

# Oldest first. They are listed here because importing alembic is slow.
REVISIONS = tuple(f"{number:04}" for number in range(1, 12))
APPLICATION_ID = int.from_bytes(_databases.APPLICATION_ID)
_BUSY_SECONDS = 60


def sqlite_url(path: PurePath) -> str:
    """For an absolute path. `as_uri` would give a UNC path a host, which SQLite refuses."""
    text = path.as_posix()
    return f"file://{'' if text.startswith('/') else '/'}{quote(os.fsencode(text), safe='/:')}"


def copy_database(source: sqlite3.Connection, file: Path) -> None:
    """Fill an empty file. It is whole only once this has returned."""
    url = sqlite_url(file.absolute())
    with closing(sqlite3.connect(url, uri=True)) as copy:
        copy.execute("PRAGMA journal_mode = OFF")
        source.backup(copy)


class Database:
    after_write: Callable[[], None] | None = None
    _opened: tuple[WriteAheadLog, FileWatch] | None = None

    def __init__(self, path: Path, options: str = "mode=rw", foreign_keys: bool = True) -> None:
        self.path, self._foreign_keys = path, foreign_keys
        self._url, self._options = sqlite_url(path.absolute()), options
        self._engine = sa.create_engine(
            "sqlite://", creator=lambda: self.connect(), poolclass=sa.QueuePool
        )

    @property
    def log(self) -> WriteAheadLog:
        return self._open_for_writing()[0]

    @property
    def watch(self) -> FileWatch:
        return self._open_for_writing()[1]

    def _open_for_writing(self) -> tuple[WriteAheadLog, FileWatch]:
        if self._opened is None:
            log = WriteAheadLog(self.path, self.connect)
            with translating_errors(self.path):
                self._opened = log, FileWatch(self.path, self._url, log.connection)
        return self._opened

    def close(self) -> None:
        if self._opened:
            self.log.close()
            self._opened = None
        self.forget_pages()

    def forget_pages(self) -> None:
        """Connections remember the pages that they have read. After this, the file is read anew."""
        self._engine.dispose()

    def reading(self) -> AbstractContextManager[Session]:
        """All reads see the same state, whatever is written in the meantime."""
        return self._transaction("BEGIN")

    @contextmanager
    def writing(self, checkpoint: bool = True) -> Iterator[Session]:
        """Either all the changes are saved, or none. They are then copied into the main file.

        Raises `Lost` if the database has gone, before the write or during it.
        """
        if checkpoint:
            self.require_in_place()
        # Lock at once: that can wait for another writer, but a reader that starts to write cannot.
        with self._transaction("BEGIN IMMEDIATE") as session:
            connection = session.connection().connection.driver_connection
            assert connection
            changes_before = connection.total_changes
            yield session
            session.flush()
            if checkpoint and connection.total_changes != changes_before:
                self.watch.count_write(connection)
        if checkpoint:
            with suppress(UserError):  # If it fails, the changes are safe in the log.
                self.checkpoint()
            self.require_in_place()
        if self.after_write:
            self.after_write()

    def checkpoint(self) -> bool | None:
        """Returns whether readers let the whole log be copied, or `None` if it was not tried."""
        with suppress(Busy), self.log.locked():
            return None if self.watch.loss() else self.log.checkpoint()
        return None

    def require_in_place(self) -> None:
        """After a loss, the log is emptied, or it would damage the file that has this name now."""
        if (loss := self.watch.loss()) is None:
            return
        with suppress(UserError, OSError):
            if loss.overwritten:
                os.truncate(self.watch.log_file, 0)
            else:
                self.log.empty()
        raise loss

    def compact(self) -> None:
        """Leave no deleted bytes in the file or its log. No host may be playing."""
        with translating_errors(self.path), closing(self.connect()) as connection:
            connection.execute("VACUUM")
        if not self.log.empty():
            raise RunError(
                f"{self.path} still holds deleted data, as another program is using it. "
                "Close that program, and try again"
            )

    def back_up(self, file: Path) -> None:
        """`file` appears, or is replaced, only once it is whole. Only its owner can read it."""
        folder = tempfile.TemporaryDirectory(prefix=".ninehole-", dir=file.parent)
        with folder, clean_up_unless_finished(folder.cleanup):
            draft = Path(folder.name, file.name)
            draft.touch(mode=0o600)
            with translating_errors(file), closing(self.connect()) as source:
                copy_database(source, draft)
            draft.replace(file)

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Session]:
        with (
            translating_errors(self.path),
            Session(self._engine, expire_on_commit=False) as session,
        ):
            session.connection().exec_driver_sql(begin)
            yield session
            session.commit()

    def connect(self, timeout: float = _BUSY_SECONDS) -> sqlite3.Connection:
        url = f"{self._url}?{self._options}"
        connection = sqlite3.connect(
            url, timeout=timeout, uri=True, isolation_level=None, check_same_thread=False
        )
        connection.execute(f"PRAGMA foreign_keys = {self._foreign_keys:d}")
        connection.execute("PRAGMA wal_autocheckpoint = 0")  # See `WriteAheadLog`.
        return connection

    def _revision(self, session: Session) -> str | None:
        """`None` for an empty file."""
        run = session.connection().exec_driver_sql
        if run("PRAGMA application_id").scalar() != APPLICATION_ID:
            if run("SELECT count(*) FROM sqlite_master").scalar():
                raise InputError(f"{self.path} is not a Ninehole database")
            return None
        revision: str | None = run("SELECT version_num FROM alembic_version").scalar()
        if not isinstance(revision, str):
            raise Damage("it does not say which release wrote it")
        if revision not in REVISIONS:
            raise InputError(f"{self.path} was written by a newer release: upgrade Ninehole")
        return revision

    def check_pages(self) -> None:
        with self.reading() as session:
            verdict = str(session.connection().exec_driver_sql("PRAGMA quick_check(1)").scalar())
        if verdict != "ok":
            raise damaged(self.path, verdict.splitlines()[-1])

    def _upgrade(self) -> None:
        self._use_wal()
        with self.writing() as session:
            # Read again, as another process may have made or upgraded it meanwhile.
            revision = self._revision(session)
            if revision is None:
                _create_tables(session.connection())
            if revision in (None, REVISIONS[-1]):
                return
            copy = self._keep_copy()
            with clean_up_unless_finished(copy.unlink):  # After a failure, nothing has changed.
                migrate(session.connection())
        news = f"{self.path} was upgraded for this release. A copy from before that is {copy}"
        logging.getLogger("ninehole").warning(one_line(news))

    def _keep_copy(self) -> Path:
        """Call this with the write lock held, so that no other process chooses the same name."""
        first = f"{os.path.realpath(self.path)}.before-{REVISIONS[-1]}"
        copy = Path(first_free(first, ".{}", os.path.lexists))
        try:
            self.back_up(copy)
        except (OSError, RunError) as error:
            raise RunError(
                f"{self.path} is from an earlier release, and was not upgraded, "
                f"as no copy of it could be kept: {describe(error)}"
            ) from None
        return copy

    def _use_wal(self) -> None:
        # This pragma ignores the busy timeout, and two hosts may be creating the file at once.
        give_up = time.monotonic() + _BUSY_SECONDS
        with translating_errors(self.path), self._engine.connect() as connection:
            while True:
                try:
                    connection.exec_driver_sql("PRAGMA journal_mode = WAL").close()
                    return
                except sa.exc.OperationalError as error:
                    if "locked" not in str(error) or time.monotonic() > give_up:
                        raise
                    time.sleep(0.02)


class TemporaryCopy(Database):
    """SQLite keeps it in a private file with no name, which goes when it is closed."""

    def __init__(self, original: Database) -> None:
        super().__init__(original.path)
        self._copy = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        with translating_errors(self.path), closing(original.connect()) as source:
            source.backup(self._copy)

    def connect(self, timeout: float = 0) -> sqlite3.Connection:
        return self._copy


def _create_tables(connection: sa.Connection) -> None:
    """This avoids loading alembic. A test checks that the migrations build the same tables."""
    run = connection.exec_driver_sql
    Row.metadata.create_all(connection, checkfirst=False)
    run("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL PRIMARY KEY)")
    run("INSERT INTO alembic_version VALUES (?)", (REVISIONS[-1],))
    run(f"PRAGMA application_id = {APPLICATION_ID}")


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
    path: Path, purpose: Literal["read", "write", "create"] = "read", check: bool = True
) -> Iterator[Database]:
    """Before a write, every page of the file is checked, unless `check` is false."""
    missing = NoDatabase(f"nothing is stored at {path}. Play a tournament first, or give --db")
    if os.path.isdir(path):
        raise InputError(f"{path} is a folder; --db needs the path of a file")
    if not os.path.exists(path):
        if str(path) == ":memory:":
            raise InputError(
                "--db: results are always stored in a file. Name one in a scratch folder"
            )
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
    with closing(Database(path, safe_options)) as database:
        with database.reading() as session:
            revision = database._revision(session)
        if purpose != "read" and check:
            database.check_pages()
    if revision is None and purpose != "create":
        raise missing
    if protected and purpose != "read":
        what = "is" if protected == real else "lies in a folder that is"
        raise InputError(f"{path} {what} read-only. Make it writable, or give another --db")
    if protected and revision != REVISIONS[-1]:
        with closing(Database(path, safe_options)) as old, closing(TemporaryCopy(old)) as copy:
            with copy.writing(checkpoint=False) as session:
                migrate(session.connection())
            yield copy
        return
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
