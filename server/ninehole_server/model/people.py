"""Who a tournament's entries came from, and which of them could not be taken in."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ninehole_server.model.likeness import Likeness
from ninehole_server.util.errors import InputError

NOTHING_SENT = "no submission was found"
VOIDED = f"{NOTHING_SENT}, and their latest bot does not play on, as it was voided"


@dataclass(frozen=True)
class Member:
    """A person or a team, from a roster or a download. `id` is "" if neither gives one."""

    id: str
    name: str
    display_name: str | None = None
    """It is "" if the roster has such a column, and their cell is blank."""
    bot: str = ""
    """The name that its versions, or its team's, are stored under."""
    on_roster: bool = True
    late: bool = False
    author: int | None = None
    """The key of its stored author, once it has one."""
    team: "Member | None" = None
    """The team that sent a bot for them, in this tournament."""
    other_ids: tuple[str, ...] = field(default=(), compare=False)
    """From their row of the roster. An earlier roster may have had only one of these."""
    former_names: tuple[str, ...] = field(default=(), compare=False)
    carried_from: int | None = None
    """If they sent nothing and an earlier bot plays on, the tournament that it was sent to."""

    @property
    def sender(self) -> "Member":
        """Whose bot they are graded on."""
        return self.team or self

    @property
    def identity(self) -> tuple[str, str]:
        return id_key(self.id), "" if self.id else self.bot


def id_key(id: str) -> str:
    """The same for two spellings of an id. A spreadsheet drops the zeros that start a number."""
    return id.lstrip("0") or "0" if id.isdecimal() else id.casefold()


class LeftOut(NamedTuple):
    """An entry that did not play."""

    name: str
    cause: str
    missing: bool = False
    """It is on the roster, and sent nothing."""
    names_others: bool = False
    """The cause is about other people, so it is for the host alone."""
    plays_like: Likeness | None = None
    """If it was refused for that."""

    @property
    def was_voided(self) -> bool:
        return self.cause == VOIDED

    @property
    def summary(self) -> str:
        """One line. Of a traceback, only the last line is kept."""
        first, *rest = self.cause.strip().splitlines() or [""]
        return " ".join([first.partition("Traceback (most")[0].strip(), *rest[-1:]])

    def __str__(self) -> str:
        return f"{self.name}: {self.cause}"


@dataclass(frozen=True)
class Intake:
    members: tuple[Member, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    identical: tuple[tuple[str, ...], ...] = ()
    """Groups of entrants whose submissions are the same."""

    @property
    def broken(self) -> list[LeftOut]:
        return [each for each in self.left_out if not each.missing]

    @property
    def has_roster(self) -> bool:
        return any(member.on_roster for member in self.members)

    def also_leaving_out(self, more: list[LeftOut]) -> "Intake":
        return replace(self, left_out=(*self.left_out, *more))


class Audience(NamedTuple):
    """Who a report is for."""

    public: bool = False
    """It has no id, no error text, and nothing of the host's files."""
    display_names: bool = False
    """People have their display names, and the host's reasons, which may name them, are hidden."""
    numbered_bots: bool = False
    """The host's own bots are not named either."""
    top: int | None = None
    """Name only the entrants of this rank or better."""

    @classmethod
    def of(
        cls, public: bool, display_names: bool, real_names: bool = False, top: int | None = None
    ) -> "Audience":
        """From a command's flags. A command is `public` if its output is meant for others."""
        if display_names and real_names:
            raise InputError("give --display-names or --real-names, and not both")
        public = public or display_names
        return cls(public, public and not real_names, display_names, top)


HOST = Audience()
