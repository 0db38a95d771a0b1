"""Who a tournament's entries came from, and which of them could not be taken in."""

from dataclasses import dataclass, replace
from typing import NamedTuple


@dataclass(frozen=True)
class Member:
    """A person or a team that has an id, from a roster or from a download's file names."""

    id: str
    name: str
    display_name: str = ""
    bot: str = ""
    """The name that its versions are stored under. Only a merge gives two members the same."""
    on_roster: bool = True
    late: bool = False


def id_key(id: str) -> str:
    """The same for two spellings of an id. A spreadsheet drops the zeros that start a number."""
    return id.lstrip("0") or "0" if id.isdecimal() else id.casefold()


class LeftOut(NamedTuple):
    """An entry that did not play. One that release 0.1.0 stored has no `name`."""

    name: str
    cause: str
    missing: bool = False
    """It is on the roster, and sent nothing."""

    @property
    def summary(self) -> str:
        """One line. Of a traceback, only the last line is kept."""
        first, *rest = self.cause.strip().splitlines() or [""]
        return " ".join([first.partition("Traceback (most")[0].strip(), *rest[-1:]])

    def __str__(self) -> str:
        return f"{self.name}: {self.cause}" if self.name else self.cause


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
    """What the readers of a report may learn."""

    display_names: bool = False
    """Show only those, and no name or id from a roster or a file."""
    top: int | None = None
    """Name only the entrants of this rank or better."""


HOST_ONLY = Audience()
