"""The tables as they are today. Any change here needs a migration."""

from typing import Any

from sqlalchemy import JSON, ForeignKeyConstraint, MetaData, UniqueConstraint
from sqlmodel import Field, SQLModel

NO_ROWID = {"sqlite_with_rowid": False}


class Row(SQLModel):
    # Pydantic checks no table's rows, and building its validators would slow every command's start.
    model_config = SQLModel.model_config | {"defer_build": True}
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


class Author(Row, table=True):
    """A bot's name, a person or a team."""

    id: int | None = Field(default=None, primary_key=True)
    name: str
    """What the host calls it. No two have the same, so a namesake's has their id too."""
    former_names: list[str] = Field(default_factory=list, sa_type=JSON)
    """A bot that is entered under one of these is stored under `name`."""
    person_id: str | None = None
    real_name: str | None = None
    """Only someone from a roster or a download has one."""
    display_name: str | None = None
    """Every person has one, and nothing else does."""
    merged_into: int | None = Field(default=None, foreign_key="author.id")
    merged_versions: dict[str, int] | None = Field(default=None, sa_type=JSON)
    """To undo its merge: by their ids, the numbers that its versions had."""
    deleted: bool = False

    @property
    def key(self) -> int:
        """Its `id`, once it is stored."""
        assert self.id
        return self.id


class Version(Row, table=True):
    __table_args__ = (UniqueConstraint("author_id", "number"),)

    id: int | None = Field(default=None, primary_key=True)
    author_id: int = Field(foreign_key="author.id")
    number: int
    hash: str
    params: dict[str, Any] = Field(sa_type=JSON)
    launch: dict[str, Any] = Field(sa_type=JSON)
    """How it is started: see `store.documents.Launch`."""
    created_at: int
    """Seconds since 1970, as are all times here."""
    confined: bool = False
    """As in `BotVersion`. Once it is set, it stays."""
    likenesses: dict[str, Any] | None = Field(default=None, sa_type=JSON)
    """As in `BotVersion`."""


class VersionFile(Row, table=True):
    __tablename__ = "version_file"

    version_id: int = Field(foreign_key="version.id", primary_key=True)
    path: str = Field(primary_key=True)
    blob_hash: str = Field(foreign_key="blob.hash")
    executable: bool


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
    kind: dict[str, Any] | None = Field(default=None, sa_type=JSON)
    """The terms of its kind, from `model.kinds`."""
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
    """The name of its seat. The deals derive from this, so it stays, and reports do not show it."""
    version_id: int = Field(foreign_key="version.id", index=True)
    withdrawn: str | None = None
    """The reason."""
    withdrawn_at: int = 0
    void: bool = False
    launch: dict[str, Any] = Field(sa_type=JSON)
    """As in `Version`. That has only the latest, and the same files may be in many places."""
    output: str = ""
    void_reason: str | None = None
    ending: str | None = None
    """In reports, what follows its author's name, with "@" for the version. With none, it is shown
    by `name`."""
    replaced_by: int | None = None
    """The number of the entry that took its place."""


class Participant(Row, table=True):
    """Someone who was on a tournament's roster, or who sent something to it."""

    id: int | None = Field(default=None, primary_key=True)
    tournament_id: int = Field(foreign_key="tournament.id", index=True)
    author_id: int = Field(foreign_key="author.id")
    on_roster: bool
    late: bool
    team_id: int | None = Field(default=None, foreign_key="author.id")
    """The author whose result is theirs, if they were in a team that sent something."""
    carried_from: int | None = None
    """As in `Member`."""


class Omission(Row, table=True):
    """A `LeftOut`."""

    id: int | None = Field(default=None, primary_key=True)
    tournament_id: int = Field(foreign_key="tournament.id", index=True)
    author_id: int = Field(foreign_key="author.id")
    cause: str
    missing: bool
    names_others: bool
    plays_like: dict[str, Any] | None = Field(default=None, sa_type=JSON)


class Backup(Row, table=True):
    """A copy that `backup` has made, so that `delete` can name it."""

    path: str = Field(primary_key=True)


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
    holes: int | None = None
    """How many were played, if `play_to` ended it before the last."""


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


class Game(Row, table=True):
    """A person's game in a browser. Its tournament gets the match only when the game is over."""

    id: str = Field(primary_key=True)
    """Whoever knows it may play."""
    tournament_id: int = Field(foreign_key="tournament.id")
    key: bytes
    """As in `Match`. It gives away every card."""
    seats: list[int] = Field(sa_type=JSON)
    """By seat, the number of its entry. The person has seat 0."""
    moves: bytes = b""
    faults: list[Any] = Field(default_factory=list, sa_type=JSON)
    holes_seen: int = 0
    """After each hole, the game shows its scores until the person goes on."""
    turn: int = 1
    """It rises with every change. A form carries it, so that a stale form plays no move."""
