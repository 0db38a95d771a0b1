"""The tables of an arena. A store has at most one. Any change here needs a migration."""

from typing import Any

from sqlalchemy import JSON
from sqlmodel import Field

from ninehole_server.store.tables import NO_ROWID, Row


class Arena(Row, table=True):
    id: int = Field(default=1, primary_key=True)
    name: str
    rules: dict[str, Any] = Field(sa_type=JSON)
    seats: int
    elo_margin: float
    deadline: int | None = None
    has_roster: bool
    roster: str | None = None
    """Its path, so that `delete` can say who is still on it."""
    paused: bool = False
    notice: str = ""
    state: str = "resting"
    """What it was last doing: `playing`, `resting`, `final` or `settled`."""
    rounds: int = 0
    marks: dict[str, Any] | None = Field(default=None, sa_type=JSON)
    """The fields of `Marks`."""

    @property
    def is_settled(self) -> bool:
        """Its final is over. Nothing more is played, unless it is reopened."""
        return self.state == "settled"

    def reopen(self) -> None:
        if self.is_settled:
            self.state = "final"


class Account(Row, table=True):
    """An entrant or an anchor."""

    id: int | None = Field(default=None, primary_key=True)
    author_id: int = Field(foreign_key="author.id", unique=True)
    anchor: bool = False
    admitted: bool = True
    """With a roster, only those who are on it are."""
    token_hash: str | None = Field(default=None, index=True)
    version_id: int | None = Field(default=None, foreign_key="version.id")
    """The version that plays."""
    paused: str | None = None
    """The reason, which may quote the bot's own error."""
    banned: str | None = None
    seconds_used: float = 0.0
    """Its recent share of the machine, as it stood at `used_at`."""
    used_at: int = 0
    deadline: int | None = None
    """A later one than the arena's, which the host has given to this entrant."""
    chosen_at: int = 0
    """When they last uploaded or chose a version. No bot that was stored before that moves in."""

    @property
    def may_play(self) -> bool:
        return self.admitted and self.paused is None and self.banned is None


class Submission(Row, table=True):
    id: int | None = Field(default=None, primary_key=True)
    account_id: int = Field(foreign_key="account.id", index=True)
    created_at: int
    version_id: int | None = Field(default=None, foreign_key="version.id")
    problem: str | None = None
    """Why it was refused."""
    warnings: str = ""
    previous_id: int | None = Field(default=None, foreign_key="version.id")
    """The version that it took over from, and is compared with."""
    duel_id: int | None = Field(default=None, foreign_key="tournament.id")


class Rating(Row, table=True):
    """The latest fit, so that the ladder is shown without reading any match."""

    __table_args__ = (NO_ROWID,)

    version_id: int = Field(foreign_key="version.id", primary_key=True)
    seconds_a_match: float
    matches: int = 0
    elo: float | None = None
    error: float | None = None
    """Half the width of its 95% interval."""


class RoundPart(Row, table=True):
    """A version's part in a round that has been counted."""

    __tablename__ = "round_part"
    __table_args__ = (NO_ROWID,)

    version_id: int = Field(foreign_key="version.id", primary_key=True)
    tournament_id: int = Field(foreign_key="tournament.id", primary_key=True, index=True)
    elo: float | None = None
    """Its rating after that round."""


class Meeting(Row, table=True):
    """The `PairSums` of two versions in one round. The first has the lower id."""

    __table_args__ = (NO_ROWID,)

    first_id: int = Field(foreign_key="version.id", primary_key=True)
    second_id: int = Field(foreign_key="version.id", primary_key=True, index=True)
    tournament_id: int = Field(foreign_key="tournament.id", primary_key=True)
    matches: int
    wins: int
    ties: int
    raw: float
    raw_squares: float
    deals: int
    margin: float
    margin_squares: float
    holes: int
