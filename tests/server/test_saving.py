"""What is said to be saved is in a file, whatever happens to the database."""

import os
import shutil
import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from losses import LOSSES, another_database
from ninehole import Rules
from ninehole_server.api.backup import backup
from ninehole_server.model.matches import FaultCause
from ninehole_server.store.batches import Batch
from ninehole_server.store.copies import reading_at_length
from ninehole_server.store.database import open_database, reading
from ninehole_server.store.hosted import HostedStore
from ninehole_server.store.matches import records_of
from ninehole_server.store.tournaments import begin_session, find_tournament, plan_of
from ninehole_server.util.errors import InputError
from stocking import plan_for, played, stock

PLAN = plan_for("ab", rules=Rules(holes=1))
RECORDS = [played(PLAN, "ab", n, causes=[FaultCause("error", "no")]) for n in range(4)]


@pytest.fixture
def path(here):
    return here.path / "store" / "x.db"


@pytest.fixture
def host():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def store(path, host):
    """A resumed tournament, with one match from before and one from this session."""
    stock(path, PLAN, RECORDS[:1], finished=False)
    store = HostedStore(host, host.enter_context(open_database(path, "write")))
    with store.database.writing() as session:
        stored = begin_session(session, find_tournament(session, "1"), PLAN, 4)
    store.begin(stored)
    store.save(Batch(RECORDS[1:2]))
    return store


def matches_in(path):
    with open_database(path, "write") as database, database.reading() as session:
        stored = find_tournament(session, "1")
        assert plan_of(session, stored) == PLAN
        return list(records_of(session, stored))


def in_main_file(path):
    return matches_in(Path(shutil.copy(path, "alone.db")))


def test_the_main_file_alone_holds_each_save(path, store):
    assert in_main_file(path) == RECORDS[:2]


def test_the_main_file_stays_whole_under_a_reader_and_catches_up_with_no_new_match(path, store):
    with reading(path) as session:
        find_tournament(session, "1")
        store.save(Batch(RECORDS[2:3]))
        store.save(Batch(RECORDS[3:]))
        assert store.seconds_behind > 0
        assert in_main_file(path) == RECORDS[:2]
    store.save(Batch())
    assert (store.seconds_behind, in_main_file(path)) == (0, RECORDS)


def test_a_long_read_does_not_hold_the_main_file_back(path, store):
    with reading_at_length(path) as session:
        store.save(Batch(RECORDS[2:]))
        assert list(records_of(session, find_tournament(session, "1"))) == RECORDS[:2]
        assert in_main_file(path) == RECORDS


def test_a_copy_of_the_file_with_writes_still_in_its_log_is_no_loss(path, store):
    with reading(path) as session:
        find_tournament(session, "1")
        store.save(Batch(RECORDS[2:]))
        copy = Path(shutil.copytree(path.parent, "copied"), path.name)
    stock(copy, plan_for("yz"), [])
    assert matches_in(copy) == RECORDS


def test_another_writer_is_no_loss(path, store):
    stock(path, PLAN, RECORDS)
    store.save(Batch())
    path.touch()
    store.save(Batch(RECORDS[2:], cancelled=[RECORDS[3].key]))
    path.touch()
    assert not store.rescue_if_lost()


@pytest.mark.parametrize("loss", LOSSES)
def test_a_lost_database_leaves_every_match_in_a_private_file(path, host, store, loss):
    LOSSES[loss](path)
    store.save(Batch(RECORDS[2:3]))
    store.save(Batch(RECORDS[3:]))
    host.close()
    assert str(path) in str(store.loss)
    assert matches_in(store.rescued_to) == RECORDS
    assert store.rescued_to.stat().st_mode & 0o077 == 0
    if loss in ("replaced", "overwritten"):
        with open_database(path, "write") as database, database.reading() as session:
            assert find_tournament(session, "1").names == ["y", "z"]


def test_an_earlier_backup_that_is_copied_over_the_database_is_a_loss(path, host, store):
    backup(path, earlier := Path("earlier.db"))
    store.save(Batch(RECORDS[2:]))
    shutil.copyfile(earlier, path)
    assert store.rescue_if_lost()
    host.close()
    assert (matches_in(path), matches_in(store.rescued_to)) == (RECORDS[:2], RECORDS)


def test_a_database_that_is_overwritten_in_the_middle_of_a_save_is_left_whole(path, host, store):
    class Overtaken(Batch):
        def __reduce__(self):
            return Batch, (self.records,)

        def write(self, session, tournament):
            added = super().write(session, tournament)
            if not store.loss:
                shutil.copyfile(other, path)
            return added

    other = another_database()
    store.save(Overtaken(RECORDS[2:]))
    host.close()
    assert matches_in(store.rescued_to) == RECORDS
    with reading(path) as session:
        assert find_tournament(session, "1").names == ["y", "z"]
    assert path.read_bytes() == other.read_bytes()


def test_matches_that_were_damaged_during_play_are_found_at_the_end(path, host, store):
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute("DELETE FROM seat WHERE seat = 1")
    assert store.rescue_if_lost()
    host.close()
    assert matches_in(store.rescued_to) == RECORDS[:2]


def test_a_backup_is_one_private_file_with_what_is_still_in_the_log(here, path, store):
    with reading(path) as session:
        find_tournament(session, "1")
        store.save(Batch(RECORDS[2:]))
        backup(path, copy := Path("a?b#c%.db"))
    assert sorted(os.listdir()) == [copy.name, "store"]
    assert (copy.stat().st_mode & 0o077, matches_in(copy)) == (0, RECORDS)


@pytest.mark.parametrize("name", ["store/x.db", "store/x.db-wal", "link", "hard link"])
def test_a_backup_never_replaces_the_database(path, store, name):
    os.symlink(path, "link")
    os.link(path, "hard link")
    with pytest.raises(InputError, match="is the database"):
        backup(path, Path(name), replace=True)


def test_a_backup_replaces_a_file_only_if_asked_and_only_with_a_whole_copy(here, path):
    stock(path, PLAN, RECORDS)
    file = here.write("old.db", "precious")
    with pytest.raises(InputError, match="add --replace"):
        backup(path, file)
    with pytest.raises(InputError, match="cannot be written"):
        backup(path, Path("missing/new.db"))
    broken = here.write("broken.db", path.read_bytes()[:-8000] + b"\xff" * 8000)
    with pytest.raises(InputError, match="is damaged"):
        backup(broken, file, replace=True)
    assert file.read_text() == "precious"
    backup(path, file, replace=True)
    assert matches_in(file) == RECORDS
    with closing(sqlite3.connect(file)) as user, pytest.raises(InputError, match="in use"):
        user.execute("SELECT * FROM match")
        backup(path, file, replace=True)
