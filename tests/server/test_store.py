import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from itertools import combinations, pairwise, product
from pathlib import Path
from random import Random

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.operations import Operations
from alembic.script import ScriptDirectory

from ninehole.rules.dealing import Deal
from ninehole_server.config.flags import Flags
from ninehole_server.model.matches import FaultCause, MatchSpec
from ninehole_server.plans.planning import plan_tournament
from ninehole_server.ratings.standings import Scoreboard
from ninehole_server.referee.table import Table
from ninehole_server.store import database, locks, migrations, tables
from ninehole_server.store.database import REVISIONS, migrate, open_database
from ninehole_server.store.match_ids import find_match
from ninehole_server.store.matches import records_of, save_matches
from ninehole_server.store.scoreboards import scoreboard_of
from ninehole_server.store.tournaments import begin_session, find_tournament, plan_of
from ninehole_server.store.versions import find_version, load_version, save_version
from ninehole_server.util.errors import InputError
from stocking import plan_for, scored, stock
from support import ROOT


@pytest.fixture
def path(tmp_path):
    return tmp_path / "odd name? #1 100%.db"


@pytest.fixture
def plan(path):
    return plan_tournament(["greedy", "random"], Flags(database=path))


def played(plan, round):
    deal = Deal.of(plan.secret, 0, round, ["greedy", "random"])
    table = Table(MatchSpec.of(deal, 0), plan.rules, plan.limits)
    while not table.match.over:
        table.play(FaultCause("error", "'); DROP TABLE match; --", "trace"))
    return table.record()


def layout_of(connection):
    """What alembic's own comparison leaves out: keys, cascades, and tables with no rowid."""
    found = sa.inspect(connection)
    return {
        table: (
            found.get_pk_constraint(table),
            sorted(found.get_foreign_keys(table), key=str),
            found.get_table_options(table),
        )
        for table in tables.Row.metadata.tables
    }


def test_the_migrations_build_the_tables_that_the_code_expects(path):
    oldest = shutil.copy(ROOT / "tests/promises/releases/0.1.0/ninehole.db", path.parent)
    with sa.create_engine(f"sqlite:///{oldest}", poolclass=sa.NullPool).begin() as connection:
        migrate(connection)
        assert compare_metadata(MigrationContext.configure(connection), tables.Row.metadata) == []
        migrated = layout_of(connection)
    with open_database(path, "create") as store, store.reading() as session:
        assert layout_of(session.connection()) == migrated
        assert (
            MigrationContext.configure(session.connection()).get_current_revision() == REVISIONS[-1]
        )
        assert session.connection().exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
    scripts = ScriptDirectory(str(Path(migrations.__file__).parent))
    assert tuple(script.revision for script in scripts.walk_revisions())[::-1] == REVISIONS
    assert path.stat().st_mode & 0o077 == 0


def test_records_come_back_whole_in_order_and_saving_twice_is_harmless(path, plan):
    records = [played(plan, round) for round in range(3)]
    with open_database(path, "create") as store, store.writing() as session:
        tournament = begin_session(session, None, plan, 3)
        save_matches(session, tournament, records[::-1])
        save_matches(session, tournament, records)
    with open_database(path) as store, store.reading() as session:
        assert list(records_of(session, find_tournament(session, None))) == records


def test_a_migration_that_rebuilds_a_table_keeps_the_rows_that_refer_to_it(path, plan, monkeypatch):
    def rebuild(connection):
        operations = Operations(MigrationContext.configure(connection))
        with operations.batch_alter_table("match", recreate="always") as table:
            table.add_column(sa.Column("added", sa.Integer))

    records = [played(plan, 0)]
    with open_database(path, "create") as store, store.writing() as session:
        save_matches(session, begin_session(session, None, plan, 1), records)
    monkeypatch.setattr(database, "REVISIONS", (*REVISIONS, "next"))
    monkeypatch.setattr(database, "migrate", rebuild)
    with open_database(path) as store, store.reading() as session:
        assert session.connection().exec_driver_sql("SELECT added FROM match").all() == [(None,)]
        assert list(records_of(session, find_tournament(session, None))) == records


def test_a_record_is_saved_whole_or_not_at_all(path, plan):
    record = played(plan, 0)
    with open_database(path, "create") as store:
        with store.writing() as session:
            tournament = begin_session(session, None, plan, 1)
        with pytest.raises(Exception, match="UNIQUE"), store.writing() as session:
            save_matches(session, tournament, [replace(record, faults=record.faults * 2)])
        with store.reading() as session:
            assert find_tournament(session, None).matches == 0


def test_a_version_is_a_name_its_files_and_its_params(path, plan):
    bot = plan.entrants[0].bot
    tuned = replace(bot, params={"threshold": 5})
    versions = [bot, tuned, replace(bot, origin="/elsewhere"), replace(bot, name="other")]
    with open_database(path, "create") as store, store.writing() as session:
        assert [save_version(session, version).number for version in versions] == [1, 2, 1, 1]
        assert load_version(session, find_version(session, "greedy", 2).id) == tuned
        assert session.scalar(sa.select(sa.func.count()).select_from(tables.Blob)) == 1


def test_a_read_never_creates_a_database(path):
    with pytest.raises(InputError, match="nothing is stored"), open_database(path):
        pass
    assert not path.exists()


@pytest.mark.parametrize("kind", ["text", "foreign", "newer"])
def test_a_file_that_is_not_ours_to_change_is_left_untouched(path, kind):
    if kind == "newer":
        with open_database(path, "create"):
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
    with pytest.raises(InputError, match=message), open_database(path, "create"):
        pass
    assert path.read_bytes() == before


@pytest.fixture
def stored(path, plan):
    records = [played(plan, round) for round in range(40)]
    with open_database(path, "create") as store, store.writing() as session:
        save_matches(session, begin_session(session, None, plan, 40), records)
    return records


def everything_beside(path):
    return {file: file.read_bytes() for file in path.parent.iterdir()}


def read_all(path, purpose="read"):
    with open_database(path, purpose) as store, store.reading() as session:
        return list(records_of(session, find_tournament(session, None)))


@pytest.mark.parametrize("purpose", ["read", "create"])
@pytest.mark.parametrize("damage", ["cut short", "overwritten", "a table dropped", "bad moves"])
def test_a_damaged_database_gets_a_clear_message_and_is_left_untouched(
    path, stored, damage, purpose
):
    whole = path.read_bytes()
    if damage == "cut short":
        path.write_bytes(whole[: len(whole) // 2])
    elif damage == "overwritten":
        path.write_bytes(whole[:-20_000] + b"\xff" * 20_000)
    else:
        change = "UPDATE match SET moves = x'00'" if damage == "bad moves" else "DROP TABLE seat"
        with closing(sqlite3.connect(path, isolation_level=None)) as connection:
            connection.execute(change)
    before = everything_beside(path)
    with pytest.raises(InputError, match="is damaged"):
        read_all(path, purpose)
    assert everything_beside(path) == before


def test_a_foreign_database_keeps_even_its_unmerged_log(path, tmp_path_factory):
    source = tmp_path_factory.mktemp("foreign") / "db"
    with closing(sqlite3.connect(source, isolation_level=None)) as connection:
        connection.executescript("PRAGMA journal_mode = WAL; CREATE TABLE t(x)")
        files = {Path(f"{path}{end}"): Path(f"{source}{end}").read_bytes() for end in ("", "-wal")}
    for file, content in files.items():
        file.write_bytes(content)
    with pytest.raises(InputError, match="not a Ninehole database"):
        read_all(path, "create")
    assert {file: file.read_bytes() for file in files} == files


@pytest.mark.parametrize("protect", ["file", "folder"])
def test_a_read_only_database_is_read_but_never_written(path, stored, protect):
    (path if protect == "file" else path.parent).chmod(0o555)
    before = everything_beside(path)
    assert read_all(path) == stored
    with pytest.raises(InputError, match="read-only"):
        read_all(path, "create")
    assert everything_beside(path) == before


def test_the_plan_comes_back_as_it_was(path, plan, stored):
    with open_database(path) as store, store.reading() as session:
        assert plan_of(session, find_tournament(session, None)) == plan


def test_a_match_is_found_by_the_start_of_its_id(path, stored):
    ids = sorted(record.key.match_id for record in stored)
    shared = next(a[0] for a, b in pairwise(ids) if a[0] == b[0])
    with open_database(path) as store, store.reading() as session:
        assert find_match(session, stored[7].key.match_id[:8].upper(), None)[1] == stored[7]
        for typed, message in [
            (shared, "more than one match"),
            ("%", "no match"),
            ("", "no match"),
        ]:
            with pytest.raises(InputError, match=message):
                find_match(session, typed, None)


def test_a_lock_is_for_one_tournament_by_whatever_path(path, stored):
    link = path.with_name("link.db")
    link.symlink_to(path)
    with locks.hold(path, 1), locks.hold(path, 2):
        assert (locks.is_held(link, 1), locks.is_held(link, 3)) == (True, False)
        with pytest.raises(InputError, match="already running"), locks.hold(link, 1):
            pass
    assert not locks.is_held(path, 1)


@pytest.mark.parametrize("seats", [2, 3])
def test_the_stored_scoreboard_is_the_one_that_each_result_in_turn_would_give(path, seats):
    plan, rng, records = plan_for("dcba", seats), Random(1), []
    for table, round, rotation in product(combinations("abcd", seats), range(8), range(seats)):
        totals = {bot: rng.randrange(3) for bot in table}
        like = records[0] if records else None
        forfeits = (0,) * (rng.random() < 0.1)
        records.append(scored(plan, totals, round, rotation, like, forfeits=forfeits))
    rng.shuffle(records)
    stock(path, plan, records[20:])
    with open_database(path) as store, store.reading() as session:
        stored = scoreboard_of(session, find_tournament(session, None))
    plain = Scoreboard("dcba")
    for record in records:
        plain.add(record.result)
    for record in records[:20]:
        stored.add(record.result)
    assert stored.tally.tables == plain.tally.tables
    unrated = [[replace(row, rating=None) for row in b.standings()] for b in (stored, plain)]
    assert unrated[0] == unrated[1] and any(row.forfeits for row in unrated[0])
