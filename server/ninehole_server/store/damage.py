"""Finds damaged rows before they are read. SQLite lets any column hold anything.

Each column must hold its declared type, and each row must pass its table's tests in `_TESTS`.
SQLite runs those itself, as it is far quicker than Python.
"""

import json
import sqlite3
import struct
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any, get_args

import sqlalchemy as sa
from sqlmodel import Session

from ninehole.rules.checks import MAX_SEATS, MIN_SEATS
from ninehole_server.formats import ALL_FORMATS, PRACTICE_FORMATS
from ninehole_server.model.matches import FIRST_JUDGED_MEASURES, JUDGED_MEASURES, FaultKind
from ninehole_server.store.errors import Damage
from ninehole_server.store.tables import Row

_TIME = "BETWEEN 0 AND 99999999999"
_COUNT = "BETWEEN 0 AND 2147483647"
_ENTRIES = "(SELECT count(*) FROM entry WHERE tournament_id = t.id)"
_HAS_AUTHOR = {"its author is missing": "EXISTS (SELECT 1 FROM author WHERE id = t.author_id)"}
_MERGES_END = """EXISTS (
    WITH RECURSIVE chain(id) AS (
        SELECT t.merged_into UNION SELECT merged_into FROM author JOIN chain USING (id))
    SELECT 1 FROM chain WHERE id IS NULL)"""
_OWN_SEATS = "FROM seat s WHERE s.match_id = t.id"

# By table: the column that a test is about, or else what is wrong, and what must be true in SQL.
# The row is `t`. The parameters are given by `check_matches`.
_TESTS: dict[str, dict[str, str]] = {
    "tournament": {
        "format": f"format IN {tuple(ALL_FORMATS)}",
        "practice": f"practice OR format NOT IN {tuple(PRACTICE_FORMATS)}",
        "seats": f"seats BETWEEN {MIN_SEATS} AND {MAX_SEATS}",
        "rounds": f"rounds > 0 AND rounds {_COUNT}",
        "scheduled": f"scheduled {_COUNT}",
        "sessions": f"sessions {_COUNT}",
        "secret": "length(secret) = 32",
        "started_at": f"started_at {_TIME}",
        "finished_at": f"coalesce(finished_at, 0) {_TIME}",
        "a table has a bot that is not entered": f"""format != 'arena' OR NOT json_valid(kind)
            OR NOT EXISTS (SELECT 1 FROM json_tree(kind, '$.tables')
                WHERE type = 'integer' AND value >= {_ENTRIES})""",
        "it has fewer entries than seats": f"{_ENTRIES} >= seats",
    },
    "entry": {
        "an entry before it is missing": """number = 0 OR EXISTS (
            SELECT 1 FROM entry WHERE tournament_id = t.tournament_id AND number = t.number - 1)""",
        "withdrawn_at": f"withdrawn_at {_COUNT}",
        "replaced_by": """replaced_by IS NULL OR EXISTS (SELECT 1 FROM entry
            WHERE tournament_id = t.tournament_id AND number = t.replaced_by)""",
        "its version is missing": "EXISTS (SELECT 1 FROM version WHERE id = t.version_id)",
    },
    "version": {
        "number": f"number > 0 AND number {_COUNT}",
        "created_at": f"created_at {_TIME}",
        **_HAS_AUTHOR,
    },
    "version_file": {
        "its content is missing": "EXISTS (SELECT 1 FROM blob WHERE hash = blob_hash)"
    },
    "blob": {},
    "author": {"merged_into": f"merged_into IS NULL OR {_MERGES_END}"},
    "participant": {
        **_HAS_AUTHOR,
        "team_id": "team_id IS NULL OR EXISTS (SELECT 1 FROM author WHERE id = t.team_id)",
    },
    "omission": _HAS_AUTHOR,
    "backup": {},
    "game": {
        "key": "length(key) = 32",
        "holes_seen": f"holes_seen {_COUNT}",
        "turn": f"turn {_COUNT}",
        "its seats are not those of its tournament": """json_valid(seats) AND NOT EXISTS (
            SELECT number FROM entry WHERE tournament_id = t.tournament_id
            EXCEPT SELECT value FROM json_each(t.seats)) AND json_array_length(seats) = (
            SELECT seats FROM tournament WHERE id = t.tournament_id)""",
    },
    "arena": {},
    "account": _HAS_AUTHOR,
    "submission": {},
    "rating": {},
    "round_part": {},
    "meeting": {"matches": "matches > 0", "deals": "deals > 0", "holes": "holes > 0"},
    "match": {
        **{column: f"{column} {_COUNT}" for column in ("stage", "round", "redeal", "decisions")},
        "tournament_id": "tournament_id = :id",
        "rotation": "rotation BETWEEN 0 AND :rotations - 1",
        "wave": "wave BETWEEN 0 AND :extensions - 1",
        "key": "length(key) = 32",
        "holes": "holes IS NULL OR holes BETWEEN 1 AND :holes",
        "judged_luck": f"""judged_luck IS NULL OR length(judged_luck) / 4.0
            / coalesce(holes, :holes) / :seats IN ({FIRST_JUDGED_MEASURES}, {JUDGED_MEASURES})""",
        "code": "length(code) = 10",
        "bots": "length(bots) = 2 * :seats",
        "a seat is missing, or has the wrong entry": (
            f"bots = (SELECT as_bots(group_concat(entry_number)) {_OWN_SEATS})"
        ),
    },
    "seat": {
        "seat": "seat BETWEEN 0 AND :seats - 1",
        "its match is missing": "seat > 0 OR EXISTS (SELECT 1 FROM match WHERE id = t.match_id)",
        "entry_number": "entry_number BETWEEN 0 AND :entries - 1",
        "total": "total BETWEEN -2147483647 AND 2147483647",
        "place": "place BETWEEN 1 AND :seats",
        "its faults are not all stored": """faults = 0 OR faults = (
            SELECT count(*) FROM fault WHERE match_id = t.match_id AND +seat = t.seat)""",
    },
    "fault": {
        "hole": "hole BETWEEN 0 AND :holes - 1",
        "move": f"move {_COUNT}",
        "kind": f"kind IN {get_args(FaultKind)}",
        "its seat has no faults": (
            "(SELECT faults FROM seat WHERE match_id = t.match_id AND seat = t.seat) > 0"
        ),
    },
}
_LONGEST_SHOWN = 40


def check_rows(
    session: Session, table: str, where: str = "1", unless: str = "0", **parameters: object
) -> None:
    """Raise `Damage` unless all the rows that `where` chooses are sound. They are `t` in it.

    `unless` excuses a row. It is asked only of those that fail, so it may be slow.
    """
    connection = session.connection().connection.driver_connection
    assert connection
    if "as_bots" not in (known := session.connection().info):
        connection.create_function("as_bots", 1, known.setdefault("as_bots", _as_bots))
        connection.create_function("is_json", 1, _is_json)
    cursor = connection.cursor()
    cursor.row_factory = sqlite3.Row
    tests = _tests_of(table)
    cases = " ".join(f"WHEN ({test}) IS NOT TRUE THEN {n}" for n, (_, test) in enumerate(tests))
    failed = f"SELECT CASE {cases} END AS failed, * FROM {table} t WHERE ({where})"
    if row := cursor.execute(
        f"{failed} AND failed IS NOT NULL AND ({unless}) IS NOT TRUE LIMIT 1", parameters
    ).fetchone():
        problem, _ = tests[row["failed"]]
        if problem in Row.metadata.tables[table].columns:
            problem = f"{problem} cannot be {_shown(row[problem])}"
        raise Damage(f"{_place(table, row)}: {problem}")


@cache
def _tests_of(table: str) -> list[tuple[str, str]]:
    return [*_type_tests(Row.metadata.tables[table]), *_TESTS[table].items()]


def _type_tests(table: sa.Table) -> Iterator[tuple[str, str]]:
    tests = {
        sa.Boolean: "{0} = 0 OR {0} = 1",
        sa.Integer: "{0} = {0} | 0",  # Quicker than `typeof`.
        sa.Float: "typeof({0}) IN ('real', 'integer')",
        sa.LargeBinary: "typeof({0}) = 'blob'",
    }
    for column in table.columns:
        name = f't."{column.name}"'
        test = tests.get(type(column.type), "typeof({0}) = 'text'").format(name)
        yield column.name, f"{name} IS NULL OR {test}" if column.nullable else test
        if isinstance(column.type, sa.JSON):
            yield f"{column.name} is not JSON", f"{name} IS NULL OR is_json({name})"


def _is_json(text: str) -> bool:
    """SQLite's own test refuses an infinite param."""
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


@lru_cache(4096)
def _as_bots(numbers: str | None) -> bytes | None:
    """What `Match.bots` holds for entry numbers such as "3,0"."""
    try:
        entries = sorted(map(int, (numbers or "").split(",")))
        return struct.pack(f">{len(entries)}H", *entries)
    except (ValueError, struct.error):
        return None


def _place(table: str, row: sqlite3.Row) -> str:
    key = Row.metadata.tables[table].primary_key
    return f"table {table}, " + ", ".join(f"{c.name} {_shown(row[c.name])}" for c in key)


def _shown(value: Any) -> str:
    text = "null" if value is None else repr(value)
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}..."
