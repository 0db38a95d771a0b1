"""An arena: its accounts, submissions and ratings."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_TYPES = {
    "int": sa.Integer,
    "text": sa.String,
    "real": sa.Float,
    "bool": sa.Boolean,
    "json": sa.JSON,
}


def upgrade() -> None:
    op.create_index("ix_entry_version_id", "entry", ["version_id"])
    _create(
        "arena",
        "id int, name text, rules json, seats int, elo_margin real, deadline int?, "
        "has_roster bool, paused bool, notice text, state text, rounds int",
    )
    _create(
        "account",
        "id int, name text, anchor bool, member_id text?, member_name text?, token_hash text?, "
        "version_id version?, paused text?, banned text?, seconds_used real, used_at int",
        sa.UniqueConstraint("name", name="uq_account_name"),
        index="token_hash",
    )
    _create(
        "submission",
        "id int, account_id account, created_at int, version_id version?, problem text?, "
        "warnings text, previous_id version?, duel_id tournament?",
        index="account_id",
    )
    _create(
        "rating", "version_id version, seconds_a_match real, matches int, elo real?, error real?"
    )
    _create(
        "round_part",
        "version_id version, tournament_id tournament, elo real?",
        key_size=2,
        index="tournament_id",
    )
    _create(
        "meeting",
        "first_id version, second_id version, tournament_id tournament, matches int, wins int, "
        "ties int, raw real, raw_squares real, deals int, margin real, margin_squares real",
        key_size=3,
        index="second_id",
    )


def _create(table: str, columns: str, *parts: Any, key_size: int = 1, index: str = "") -> None:
    """A column is its name, and then its type or the table that it refers to. `?` allows null.

    The first `key_size` columns are the primary key.
    """
    names, made = [], list[sa.Column[Any]]()
    for name, kind in map(str.split, columns.split(", ")):
        nullable, kind = kind.endswith("?"), kind.removesuffix("?")
        refers = [] if kind in _TYPES else [sa.ForeignKey(f"{kind}.id", name=f"fk_{table}_{name}")]
        names.append(name)
        made.append(sa.Column(name, _TYPES.get(kind, sa.Integer), *refers, nullable=nullable))
    key = sa.PrimaryKeyConstraint(*names[:key_size], name=f"pk_{table}")
    op.create_table(table, *made, key, *parts, sqlite_with_rowid=names[0] == "id")
    if index:
        op.create_index(f"ix_{table}_{index}", table, [index])
