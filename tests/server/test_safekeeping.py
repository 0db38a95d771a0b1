"""Upgrades keep a copy, checkpoints keep writers out, and deleted bytes can be made to go."""

import json
import os
import shutil
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from ninehole_server.store import database
from ninehole_server.store.database import REVISIONS, WriteAheadLog, open_database
from ninehole_server.util.errors import RunError
from support import ROOT

OLD = ROOT / "tests/promises/releases/0.1.0/ninehole.db"
COPY = f"ninehole.db.before-{REVISIONS[-1]}"
MARK = b"a name to forget "


@pytest.fixture
def old(here):
    return Path(shutil.copy(OLD, here.path))


@pytest.fixture
def store(here):
    with open_database(here.path / "ninehole.db", "create") as store:
        write(store, "CREATE TABLE note (text)")
        yield store


def write(store, statement, *values, **options):
    with store.writing(**options) as session:
        session.connection().exec_driver_sql(statement, values)


def contents_of(path):
    with closing(sqlite3.connect(f"file:{path}?immutable=1", uri=True)) as connection:
        return list(connection.iterdump())


def marks_in(path):
    return Path(path).read_bytes().count(MARK)


def test_an_upgrade_keeps_a_private_copy_and_says_where_once(here, old):
    (line,) = here.run("list", "--json").stderr.splitlines()
    assert line.endswith(str(copy := here.path / COPY))
    assert contents_of(copy) == contents_of(OLD) != contents_of(old)
    assert copy.stat().st_mode & 0o077 == 0
    assert here.run("list", "--json").stderr == ""
    assert sorted(os.listdir()) == [old.name, COPY]


def test_the_copy_has_what_was_still_in_the_log(old):
    with closing(sqlite3.connect(old, isolation_level=None)) as earlier_host:
        earlier_host.execute("UPDATE tournament SET name = 'only in the log'")
        with open_database(old):
            assert "only in the log" in "".join(contents_of(COPY))


def test_an_earlier_copy_is_never_overwritten(here, old):
    earlier = here.write(COPY, "precious")
    with open_database(old):
        assert earlier.read_text() == "precious"
        assert contents_of(f"{COPY}.2") == contents_of(OLD)


def test_nothing_is_upgraded_if_no_copy_can_be_kept(old):
    room = os.pathconf(old.parent, "PC_NAME_MAX") - len("-journal")
    old = old.rename("x" * room)  # The copy's name is then too long.
    with pytest.raises(RunError, match="was not upgraded"), open_database(old):
        pass
    assert old.read_bytes() == OLD.read_bytes() and os.listdir() == [old.name]


def test_an_upgrade_that_fails_leaves_no_copy_and_no_change(old, monkeypatch):
    def fail(connection):
        connection.exec_driver_sql("DELETE FROM match")
        raise KeyboardInterrupt

    monkeypatch.setattr(database, "migrate", fail)
    with pytest.raises(KeyboardInterrupt), open_database(old):
        pass
    assert old.read_bytes() == OLD.read_bytes() and os.listdir() == [old.name]


def test_an_upgrade_works_outside_the_main_thread(old):
    def upgrade():
        with open_database(old):
            return contents_of(COPY)

    with ThreadPoolExecutor() as threads:
        assert threads.submit(upgrade).result() == contents_of(OLD)


@pytest.mark.slow
def test_processes_that_upgrade_at_once_keep_one_copy(here, old):
    with ExitStack() as stack:
        commands = [stack.enter_context(here.start("list", "--json")) for _ in range(3)]
        printed = list(map(subprocess.Popen.communicate, commands))
    assert all(len(json.loads(listed)["tournaments"]) == 6 for listed, _ in printed)
    assert "".join(errors for _, errors in printed).count("\n") == 1
    assert [file.name for file in here.path.glob("*before*")] == [COPY]
    assert contents_of(COPY) == contents_of(OLD)


def test_a_process_that_finds_the_upgrade_done_keeps_no_second_copy(old):
    with open_database(old) as late:
        late._upgrade()
    assert sorted(os.listdir()) == [old.name, COPY]


def test_sqlite_makes_no_checkpoint_of_its_own(store):
    write(store, "INSERT INTO note VALUES (?)", MARK * 400_000, checkpoint=False)  # 1,600 pages.
    assert marks_in(store.path) == 0


def test_each_write_reaches_the_main_file_while_other_writers_are_kept_out(store, monkeypatch):
    def checkpoint(log, real=WriteAheadLog.checkpoint):
        with closing(store.connect(0)) as other, pytest.raises(sqlite3.Error, match="locked"):
            other.execute("BEGIN IMMEDIATE")
        return real(log)

    monkeypatch.setattr(WriteAheadLog, "checkpoint", checkpoint)
    write(store, "INSERT INTO note VALUES (?)", MARK)
    assert marks_in(store.path) == 1


def test_the_log_is_not_copied_while_another_writes(store):
    write(store, "INSERT INTO note VALUES (?)", MARK, checkpoint=False)
    with closing(store.connect()) as other:
        other.execute("BEGIN IMMEDIATE")
        assert not store.log.empty()
        assert marks_in(store.path) == 0


def test_threads_that_write_at_once_leave_every_row_in_the_main_file(store):
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda n: write(store, "INSERT INTO note VALUES (?)", n), range(60)))
    assert sum(line.startswith('INSERT INTO "note"') for line in contents_of(store.path)) == 60


@pytest.fixture
def with_deleted_bytes(store):
    with closing(store.connect()) as connection:
        connection.execute("PRAGMA secure_delete = OFF")  # Some builds have it on.
        connection.execute("INSERT INTO note VALUES (?), (?), ('stays')", [MARK, MARK * 2000])
        connection.execute("DELETE FROM note WHERE text != 'stays'")
    write(store, "INSERT INTO note VALUES ('later')")
    files = store.path, Path(f"{store.path}-wal")
    assert all(map(marks_in, files))
    return files


def test_compacting_leaves_no_deleted_bytes(store, with_deleted_bytes):
    main, log = with_deleted_bytes
    with closing(store.connect()) as idle:
        idle.execute("SELECT * FROM note").fetchall()
        store.compact()
        assert (marks_in(main), log.stat().st_size) == (0, 0)
        assert idle.execute("SELECT * FROM note").fetchall() == [("stays",), ("later",)]


def test_compacting_says_when_a_reader_prevents_it(store, with_deleted_bytes):
    with closing(store.connect()) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM note").fetchall()
        with pytest.raises(RunError, match="still holds deleted data"):
            store.compact()
    store.compact()
    assert not any(map(marks_in, with_deleted_bytes))
