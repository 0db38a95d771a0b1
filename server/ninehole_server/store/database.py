"""Opens a database file. A file that is not Ninehole's, or is read-only, is never changed."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path, PurePath
from typing import Literal
from urllib.parse import quote

import sqlalchemy as sa
from sqlmodel import Session

from ninehole import _databases
from ninehole.rules.actions import IllegalMove
from ninehole_server.store import arena_tables  # noqa: F401  # Importing it declares the tables.
from ninehole_server.store.errors import Damage, damaged, explain
from ninehole_server.store.tables import Row
from ninehole_server.util.errors import InputError

# Oldest first. They are listed here because importing alembic is slow.
REVISIONS = ("0001", "0002", "0003", "0004", "0005", "0006")
APPLICATION_ID = int.from_bytes(_databases.APPLICATION_ID)
_BUSY_SECONDS = 60


def sqlite_url(path: PurePath) -> str:
    """For an absolute path. `as_uri` would give a UNC path a host, which SQLite refuses."""
    text = path.as_posix()
    return f"file://{'' if text.startswith('/') else '/'}{quote(os.fsencode(text), safe='/:')}"


@contextmanager
def translating_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except sa.exc.DatabaseError as error:
        raise explain(path, error.orig) from error
    except sqlite3.DatabaseError as error:
        raise explain(path, error) from error
    except (Damage, IllegalMove) as error:  # Moves are checked only as they are played again.
        raise damaged(path, error) from None


class Database:
    def __init__(self, path: Path, options: str = "mode=rw", foreign_keys: bool = True) -> None:
        self.path, self._foreign_keys = path, foreign_keys
        self._url = f"{sqlite_url(path.absolute())}?{options}"
        self._engine = sa.create_engine(
            "sqlite://", creator=lambda: self.connect(), poolclass=sa.QueuePool
        )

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
        with (
            translating_errors(self.path),
            Session(self._engine, expire_on_commit=False) as session,
        ):
            session.connection().exec_driver_sql(begin)
            yield session
            session.commit()

    def connect(self, timeout: float = _BUSY_SECONDS) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self._url, timeout=timeout, uri=True, isolation_level=None, check_same_thread=False
        )
        connection.execute(f"PRAGMA foreign_keys = {self._foreign_keys:d}")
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
            with copy.writing() as session:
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
