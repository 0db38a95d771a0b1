"""The tables as they are today. Any change here needs a migration."""

from typing import Any

from sqlalchemy import JSON, ForeignKeyConstraint, MetaData, UniqueConstraint
from sqlmodel import Field, SQLModel

NO_ROWID = {"sqlite_with_rowid": False}


class Row(SQLModel):
    # SQLite alters a table by copying it, and alembic can do that only with named constraints.
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )


class Blob(Row, table=True):
    """The content of a bot's file, stored once however many versions hold it."""

    hash: str = Field(primary_key=True)
    content: bytes


class Version(Row, table=True):
    __table_args__ = (UniqueConstraint("name", "number"), UniqueConstraint("name", "hash"))

    id: int | None = Field(default=None, primary_key=True)
    name: str
    number: int
    hash: str
    params: dict[str, Any] = Field(sa_type=JSON)
    launch: dict[str, Any] = Field(sa_type=JSON)
    """`entry`, `command`, `python`, `in_place` and `origin`, as in `BotVersion`."""
    created_at: int
    """Seconds since 1970, as are all times here."""


class VersionFile(Row, table=True):
    __tablename__ = "version_file"

    version_id: int = Field(foreign_key="version.id", primary_key=True)
    path: str = Field(primary_key=True)
    blob_hash: str = Field(foreign_key="blob.hash")
    executable: bool


class Member(Row, table=True):
    """A person or a team that has an id."""

    __table_args__ = (NO_ROWID,)

    id: str = Field(primary_key=True)
    name: str
    display_name: str
    bot: str
    """The `name` of its versions."""


class FormerName(Row, table=True):
    """A bot that is entered under this name is stored under the one that it has now."""

    __tablename__ = "former_name"
    __table_args__ = (NO_ROWID,)

    name: str = Field(primary_key=True)
    bot: str


class Tournament(Row, table=True):
    id: int | None = Field(default=None, primary_key=True)
    name: str
    practice: bool
    rated: bool
    format: str
    seats: int
    rounds: int
    scheduled: int
    rules: dict[str, Any] = Field(sa_type=JSON)
    limits: dict[str, Any] = Field(sa_type=JSON)
    secret: bytes
    seeded: bool
    started_at: int
    finished_at: int | None = None
    outcome: dict[str, Any] | None = Field(default=None, sa_type=JSON)
    """A duel's figures or a tuning's candidates, as of its latest saved match."""
    terms: dict[str, Any] = Field(sa_type=JSON)
    earlier: list[Any] = Field(sa_type=JSON)
    """The extensions before the present one: entrants, rounds, and the secret in hex."""
    source: dict[str, Any] | None = Field(default=None, sa_type=JSON)
    lobby: dict[str, Any] | None = Field(default=None, sa_type=JSON)
    """The public address, its certificate and key, and the tokens."""
    sessions: int = 0
    void: bool = False
    void_reason: str | None = None


class Entry(Row, table=True):
    __table_args__ = (UniqueConstraint("tournament_id", "name"),)

    tournament_id: int = Field(foreign_key="tournament.id", primary_key=True)
    number: int = Field(primary_key=True)
    name: str
    version_id: int = Field(foreign_key="version.id", index=True)
    withdrawn: str | None = None
    """The reason."""
    withdrawn_at: int = 0
    void: bool = False
    launch: dict[str, Any] = Field(sa_type=JSON)
    """As in `Version`. That has only the latest, and the same files may be in many places."""
    output: str = ""
    void_reason: str | None = None
    shown_as: str | None = None
    """Its name in reports, if that is not `name`. The deals derive from `name`, so that stays."""
    replaced_by: int | None = None
    """The number of the entry that took its place."""


class Match(Row, table=True):
    __table_args__ = (UniqueConstraint("tournament_id", "stage", "round", "bots", "rotation"),)

    id: int | None = Field(default=None, primary_key=True)
    tournament_id: int = Field(foreign_key="tournament.id")
    stage: int
    round: int
    bots: bytes
    """The sorted numbers of its entries, two bytes each, big-endian."""
    rotation: int
    wave: int
    redeal: int
    code: str = Field(index=True)
    """The id that people see."""
    key: bytes
    decisions: int
    moves: bytes
    """The protocol's action codes, end to end, compressed by zlib."""
    judged_luck: bytes | None = None
    """As in `MatchRecord`, so that a resume need not judge it again."""


class Seat(Row, table=True):
    __table_args__ = (NO_ROWID,)

    match_id: int = Field(foreign_key="match.id", primary_key=True, ondelete="CASCADE")
    seat: int = Field(primary_key=True)
    entry_number: int
    total: int
    place: int
    faults: int
    forfeit: bool


class Fault(Row, table=True):
    __table_args__ = (
        ForeignKeyConstraint(
            ["match_id", "seat"], ["seat.match_id", "seat.seat"], ondelete="CASCADE"
        ),
    )

    match_id: int = Field(primary_key=True)
    hole: int = Field(primary_key=True)
    move: int = Field(primary_key=True)
    seat: int
    kind: str
    detail: str
    trace: str


class Output(Row, table=True):
    """What one seat's bot printed in one match."""

    __table_args__ = (
        ForeignKeyConstraint(
            ["match_id", "seat"], ["seat.match_id", "seat.seat"], ondelete="CASCADE"
        ),
    )

    match_id: int = Field(primary_key=True)
    seat: int = Field(primary_key=True)
    moves: bytes
    """A JSON list of the hole, the move and the text, for each move, compressed by zlib."""
