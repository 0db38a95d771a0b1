"""Damage of every kind is named, and SQLite's errors are given their real cause."""

import shutil
import sqlite3
import tempfile
import zlib
from contextlib import closing
from functools import cache
from pathlib import Path, PurePosixPath, PureWindowsPath

import pytest

import ninehole_server as nh
from ninehole.rules.options import Rules, options_of
from ninehole_server.api import queries, versions
from ninehole_server.model.people import Intake, LeftOut, Member
from ninehole_server.ratings.pair_sums import PairSums
from ninehole_server.store import arenas, games, tables
from ninehole_server.store.arena_tables import Account, Arena, Rating, RoundPart, Submission
from ninehole_server.store.damage import check_rows
from ninehole_server.store.database import open_database, reading, sqlite_url
from ninehole_server.store.errors import explain
from ninehole_server.store.intakes import save_intake
from ninehole_server.store.matches import records_of
from ninehole_server.store.output import output_in
from ninehole_server.store.tournaments import all_tournaments, plan_of
from ninehole_server.util.errors import InputError
from support import ROOT

# Its first tournament has faults, and its second is a duel.
SOUND = ROOT / "tests/promises/releases/0.1.0/ninehole.db"
COLUMNS = [
    column
    for table in tables.Row.metadata.sorted_tables
    for column in table.columns
    if column.name != "id"  # SQLite itself keeps a row's id a number.
    and column is not tables.Output.__table__.c.match_id  # Such output is never read.
]


@cache
def upgraded():
    """With some output, names and an arena, which that release did not store."""
    with tempfile.TemporaryDirectory() as folder:
        with (
            open_database(path := Path(shutil.copy(SOUND, folder))) as store,
            store.writing() as session,
        ):
            session.add(tables.Output(match_id=1, seat=0, moves=zlib.compress(b'[[0, 0, "hi"]]')))
            people = Intake((Member("7", "bold"),), (LeftOut("brave", "it is broken"),))
            save_intake(session, 1, people)
            session.add(tables.Backup(path="copy.db"))
            seats = list(range(session.get_one(tables.Tournament, 2).seats))
            session.add(tables.Game(id="g", tournament_id=2, key=bytes(32), seats=seats))
            session.add(
                Arena(
                    name="A",
                    rules=options_of(Rules(decks=1)),
                    seats=2,
                    elo_margin=30,
                    has_roster=False,
                )
            )
            session.add_all(
                [Account(author_id=1, version_id=1), Rating(version_id=1, seconds_a_match=1)]
            )
            session.flush()
            session.add_all(
                [Submission(account_id=1, created_at=0), RoundPart(version_id=1, tournament_id=1)]
            )
            arenas.save_meetings(session, 1, {(1, 2): PairSums(matches=2, deals=1, holes=2)})
        read_everything(path)
        return path.read_bytes()


def damaged(tmp_path, change):
    (path := tmp_path / SOUND.name).write_bytes(upgraded())
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        assert connection.execute(change).rowcount
    return path


def read_everything(path):
    with reading(path) as session:
        arenas.require_arena(session)
        arenas.check_sums(session)
        check_rows(session, "backup")
        games.game_with(session, "g")
        arenas.playing_versions(session)
        arenas.submissions_of(session, arenas.accounts_in(session)[0])
        for stored in all_tournaments(session):
            plan_of(session, stored)
            for record in records_of(session, stored):
                if stored.id == 1:
                    output_in(session, stored, record.key)


@pytest.mark.parametrize("column", COLUMNS, ids=str)
def test_a_value_of_the_wrong_type_is_found_in_any_column(tmp_path, column):
    table, wrong = column.table, "'x'" if str(column.type) == "BLOB" else "x'78'"
    key = ", ".join(table.primary_key.columns.keys())
    one_row = f"({key}) = (SELECT {key} FROM {table} LIMIT 1)"
    path = damaged(tmp_path, f'UPDATE {table} SET "{column.name}" = {wrong} WHERE {one_row}')
    with pytest.raises(InputError, match="is damaged"):
        read_everything(path)


def json_change(column, key, value, tournament=1):
    changed = f"json_set({column}, '$.{key}', {value})"
    return f"UPDATE tournament SET {column} = {changed} WHERE id = {tournament}"


@pytest.mark.parametrize(
    "change, named",
    [
        ("DELETE FROM seat WHERE match_id = 2 AND seat = 1", "match, id 2: a seat is missing"),
        ("DELETE FROM seat WHERE match_id = 2", "match, id 2: a seat is missing"),
        ("DELETE FROM match WHERE id = 2", "match_id 2, seat 0: its match is missing"),
        ("DELETE FROM fault WHERE match_id = 1", "its faults are not all stored"),
        ("DELETE FROM entry WHERE number = 1", "an entry before it is missing|fewer entries"),
        ("DELETE FROM version WHERE id = 1", "its version is missing"),
        ("DELETE FROM version_file WHERE version_id = 1", "the files, params or command of bold@1"),
        ("DELETE FROM alembic_version", "which release wrote it"),
        ("UPDATE blob SET content = x'00'", "the files, params or command of bold@1"),
        ("UPDATE seat SET entry_number = 9 WHERE match_id = 2", "entry_number cannot be 9"),
        ("UPDATE seat SET entry_number = 0 WHERE match_id = 2", "has the wrong entry"),
        ("UPDATE seat SET total = 'ten' WHERE match_id = 2", "seat 0: total cannot be 'ten'"),
        ("UPDATE seat SET place = 3 WHERE match_id = 2", "place cannot be 3"),
        ("UPDATE seat SET faults = 0", "its seat has no faults"),
        ("UPDATE match SET wave = 1 WHERE id = 2", "wave cannot be 1"),
        ("UPDATE match SET decisions = 7 WHERE id = 2", "does not have its 7 moves"),
        ("UPDATE fault SET kind = 'odd'", "kind cannot be 'odd'"),
        ("UPDATE fault SET detail = CAST(x'ff' AS TEXT)", "UTF-8 column 'detail'"),
        ("UPDATE tournament SET format = 'league'", "format cannot be 'league'"),
        ("UPDATE tournament SET rules = '{'", "rules is not JSON"),
        ("UPDATE tournament SET rules = '{}'", 'rules: "holes" is missing'),
        ("UPDATE tournament SET earlier = '[[1, 1, \"no\"]]'", "earlier.0.2"),
        ("UPDATE tournament SET lobby = '{}'", "lobby.listen: it is missing"),
        ("UPDATE entry SET launch = '[]'", "launch: it must be an object"),
        (json_change("rules", "colour", 1), 'rules: there is no option "colour"'),
        (json_change("rules", "rows", 0), "rules: rows"),
        (json_change("limits", "speed", 1), "limits.speed: there is no such key"),
        (json_change("terms", "confidence", "'high'"), "terms.confidence"),
        (json_change("outcome", "margin", "'wide'", tournament=2), "id 2: outcome.margin"),
    ],
)
def test_the_damage_is_named(tmp_path, change, named):
    with pytest.raises(InputError, match=f"is damaged .*({named})"):
        read_everything(damaged(tmp_path, change))


def test_each_way_of_reading_a_match_finds_its_damage_and_other_tournaments_still_open(tmp_path):
    path = damaged(tmp_path, "UPDATE seat SET total = 'ten' WHERE match_id = 1")
    for read in (
        lambda: queries.report(path, 1),
        lambda: queries.ladders(path, None, False),
        lambda: queries.logs(path, "1", None),
        lambda: queries.replay(path, "39cbea918b", None),
    ):
        with pytest.raises(InputError, match="total cannot be 'ten'"):
            read()
    assert queries.report(path, 2).duel["matches"] == 8
    assert versions.histories(path, "bold")


@pytest.mark.parametrize(
    "moves, named",
    [
        (b"no moves", ": its moves cannot be read"),
        (zlib.compress(b""), ": it does not have its 1 moves"),
        (zlib.compress(bytes([5, 0, 0, 0])), ", hole 1, move 0: discard is not legal here"),
        (zlib.compress(bytes([99, 0, 0, 0])), ", hole 1, move 0: the bytes [99, 0, 0, 0] are no"),
    ],
    ids=["not compressed", "too few", "illegal", "no action"],
)
def test_damaged_moves_are_named_by_their_match(here, moves, named):
    damaged(here.path, f"UPDATE match SET moves = x'{moves.hex()}', decisions = 1 WHERE id = 1")
    for command in (["export"], ["replay", "39cbea918b"], ["debug", "39cbea918b"]):
        errors = here.run(*command, "--tournament", 1, code=2).stderr
        assert f"is damaged (match 39cbea918b{named}" in errors


def test_a_damaged_tournament_is_not_resumed_and_is_left_untouched(tmp_path):
    path = damaged(tmp_path, "DELETE FROM seat WHERE seat = 1")
    before = path.read_bytes()
    with pytest.raises(InputError, match="a seat is missing"):
        nh.resume(db=path, tournament=3)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "code, cause",
    [
        ("IOERR_SHMMAP", "network folder"),
        ("IOERR_SHMOPEN", "network folder"),
        ("IOERR_LOCK", "cannot lock files"),
        ("PROTOCOL", "cannot lock files"),
        ("IOERR_READ", "failing or unplugged"),
        ("IOERR_NOMEM", "out of memory"),
        ("READONLY_CANTINIT", "read-only"),
        ("CORRUPT_INDEX", "is damaged"),
    ],
)
def test_an_error_that_is_not_about_disk_space_is_not_blamed_on_it(code, cause):
    error = sqlite3.OperationalError("disk I/O error")
    error.sqlite_errorname = f"SQLITE_{code}"
    message = str(explain(Path("x.db"), error))
    assert cause in message and "space" not in message


@pytest.mark.parametrize(
    "path, url",
    [
        (PureWindowsPath(r"\\server\share\x.db"), "file:////server/share/x.db"),
        (PureWindowsPath(r"C:\a b\#1 100%.db"), "file:///C:/a%20b/%231%20100%25.db"),
        (PureWindowsPath(r"\\?\C:\x.db"), "file:////%3F/C:/x.db"),
        (PurePosixPath("/a/é?.db"), "file:///a/%C3%A9%3F.db"),
    ],
)
def test_any_path_gives_a_url_with_no_host_or_query(path, url):
    assert sqlite_url(path) == url


def test_a_path_that_starts_as_a_unc_path_does_opens_the_right_file(tmp_path):
    with open_database(Path(f"/{tmp_path}/a?b#c%41.db"), "create"):
        pass
    assert [file.name for file in tmp_path.iterdir()] == ["a?b#c%41.db"]


@pytest.mark.parametrize("purpose", ["read", "create"])
def test_a_database_in_memory_is_refused(here, purpose):
    with pytest.raises(InputError, match="in a file"), open_database(Path(":memory:"), purpose):
        pass
    assert not any(here.path.iterdir())
