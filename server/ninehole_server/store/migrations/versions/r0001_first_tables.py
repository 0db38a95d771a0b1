"""Bot versions, tournaments and their matches."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _columns(**types: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name, kind in types.items()]


def _primary(table: str, *columns: str) -> sa.PrimaryKeyConstraint:
    return sa.PrimaryKeyConstraint(*columns, name=f"pk_{table}")


def _unique(table: str, *columns: str) -> sa.UniqueConstraint:
    return sa.UniqueConstraint(*columns, name="_".join(("uq", table, *columns)))


def _foreign(table: str, ondelete: str | None = None, **targets: str) -> sa.ForeignKeyConstraint:
    name = "_".join(("fk", table, *targets))
    return sa.ForeignKeyConstraint([*targets], [*targets.values()], name, ondelete=ondelete)


def upgrade() -> None:
    number, text, data, flag = sa.Integer, sa.String, sa.LargeBinary, sa.Boolean
    op.create_table("blob", *_columns(hash=text, content=data), _primary("blob", "hash"))
    op.create_table(
        "version",
        *_columns(id=number, name=text, number=number, hash=text),
        *_columns(params=sa.JSON, launch=sa.JSON, created_at=number),
        _primary("version", "id"),
        _unique("version", "name", "number"),
        _unique("version", "name", "hash"),
    )
    op.create_table(
        "version_file",
        *_columns(version_id=number, path=text, blob_hash=text, executable=flag),
        _primary("version_file", "version_id", "path"),
        _foreign("version_file", version_id="version.id"),
        _foreign("version_file", blob_hash="blob.hash"),
    )
    op.create_table(
        "tournament",
        *_columns(id=number, name=text, practice=flag, rated=flag, format=text, seats=number),
        *_columns(rounds=number, scheduled=number, rules=sa.JSON, limits=sa.JSON),
        *_columns(secret=data, seeded=flag, started_at=number),
        sa.Column("finished_at", number),
        *(sa.Column(name, sa.JSON) for name in ("outcome", "source", "lobby")),
        *_columns(terms=sa.JSON, earlier=sa.JSON, sessions=number, void=flag),
        _primary("tournament", "id"),
    )
    op.create_table(
        "entry",
        *_columns(tournament_id=number, number=number, name=text, version_id=number),
        sa.Column("withdrawn", text),
        *_columns(output=text, withdrawn_at=number, void=flag, launch=sa.JSON),
        _primary("entry", "tournament_id", "number"),
        _unique("entry", "tournament_id", "name"),
        _foreign("entry", tournament_id="tournament.id"),
        _foreign("entry", version_id="version.id"),
    )
    op.create_table(
        "match",
        *_columns(id=number, tournament_id=number, stage=number, round=number, bots=data),
        *_columns(rotation=number, code=text, key=data, decisions=number, moves=data),
        *_columns(wave=number, redeal=number),
        _primary("match", "id"),
        _unique("match", "tournament_id", "stage", "round", "bots", "rotation"),
        _foreign("match", tournament_id="tournament.id"),
    )
    op.create_index("ix_match_code", "match", ["code"])
    op.create_table(
        "seat",
        *_columns(match_id=number, seat=number, entry_number=number, total=number, place=number),
        *_columns(faults=number, forfeit=flag),
        _primary("seat", "match_id", "seat"),
        _foreign("seat", "CASCADE", match_id="match.id"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "fault",
        *_columns(match_id=number, hole=number, move=number, seat=number),
        *_columns(kind=text, detail=text, trace=text),
        _primary("fault", "match_id", "hole", "move"),
        _foreign("fault", "CASCADE", match_id="seat.match_id", seat="seat.seat"),
    )
