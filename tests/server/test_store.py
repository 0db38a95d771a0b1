import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from ninehole.rules.dealing import Deal
from ninehole_server.errors import InputError
from ninehole_server.records import Fixture, Mishap
from ninehole_server.referee.table import Table
from ninehole_server.scheduler.planning import Flags, plan_tournament
from ninehole_server.store import migrations, tables
from ninehole_server.store.database import REVISIONS, open_database
from ninehole_server.store.matches import records_of, save_matches
from ninehole_server.store.tournaments import create_tournament, find_tournament
from ninehole_server.store.versions import load_version, save_version


@pytest.fixture
def path(tmp_path):
    return tmp_path / "odd name? #1 100%.db"


@pytest.fixture
def plan(path):
    return plan_tournament(["greedy", "random"], Flags(database=path))


def played(plan, round):
    deal = Deal.of(plan.secret, 0, round, ["greedy", "random"])
    table = Table(Fixture.of(deal, 0), plan.rules, 3, lambda _: None)
    while not table.match.over:
        table.play(Mishap("error", "'); DROP TABLE match; --", "trace"))
    return table.record()


def test_the_migrations_build_the_tables_that_the_code_expects(path):
    with open_database(path, create=True) as store, store.reading() as session:
        context = MigrationContext.configure(session.connection())
        assert compare_metadata(context, tables.Row.metadata) == []
        assert session.connection().exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
    scripts = ScriptDirectory(str(Path(migrations.__file__).parent))
    assert tuple(script.revision for script in scripts.walk_revisions())[::-1] == REVISIONS
    assert path.stat().st_mode & 0o077 == 0


def test_records_come_back_whole_in_order_and_saving_twice_is_harmless(path, plan):
    records = [played(plan, round) for round in range(3)]
    with open_database(path, create=True) as store, store.writing() as session:
        tournament = create_tournament(session, plan, 3)
        save_matches(session, tournament, records[::-1])
        save_matches(session, tournament, records)
    with open_database(path) as store, store.reading() as session:
        assert list(records_of(session, find_tournament(session, None))) == records


def test_a_record_is_saved_whole_or_not_at_all(path, plan):
    record = played(plan, 0)
    with open_database(path, create=True) as store:
        with store.writing() as session:
            tournament = create_tournament(session, plan, 1)
        with pytest.raises(Exception, match="UNIQUE"), store.writing() as session:
            save_matches(session, tournament, [replace(record, faults=record.faults * 2)])
        with store.reading() as session:
            assert find_tournament(session, None).matches == 0


def test_a_version_is_a_name_its_files_and_its_params(path, plan):
    bot = plan.entrants[0].bot
    tuned = replace(bot, params={"threshold": 5})
    versions = [bot, tuned, replace(bot, origin="/elsewhere"), replace(bot, name="other")]
    with open_database(path, create=True) as store, store.writing() as session:
        assert [save_version(session, version).number for version in versions] == [1, 2, 1, 1]
        assert load_version(session, "greedy", 2) == tuned
        assert session.scalar(sa.select(sa.func.count()).select_from(tables.Blob)) == 1


def test_a_read_never_creates_a_database(path):
    with pytest.raises(InputError, match="nothing is stored"), open_database(path):
        pass
    assert not path.exists()


@pytest.mark.parametrize("kind", ["text", "foreign", "newer"])
def test_a_file_that_is_not_ours_to_change_is_left_untouched(path, kind):
    if kind == "newer":
        with open_database(path, create=True):
            pass
    if kind == "text":
        path.write_text("Dear diary, " * 100)
    else:
        change = (
            "UPDATE alembic_version SET version_num = 9" if kind == "newer" else "CREATE TABLE t(x)"
        )
        with closing(sqlite3.connect(path, isolation_level=None)) as connection:
            connection.execute(change)
    before = path.read_bytes()
    message = "a newer release" if kind == "newer" else "not a Ninehole database"
    with pytest.raises(InputError, match=message), open_database(path, create=True):
        pass
    assert path.read_bytes() == before
