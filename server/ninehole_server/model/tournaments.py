"""A tournament that has been checked, and is ready to play."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from ninehole.rules.options import Rules
from ninehole_server.model.bots import Entrant
from ninehole_server.model.intake import Intake
from ninehole_server.model.matches import Limits

SKIPPING_HINT = "\n--skip-broken would leave these out, and play the rest."


@dataclass(frozen=True)
class StopTerms:
    """The settings that only some formats have."""

    auto: bool = False
    """Play until the order is known. `rounds` is then the maximum."""
    confidence: float = 0.95
    elo_margin: float = 30.0
    stages: int | None = None
    tiebreak_rounds: int = 10
    lowest_bye: bool = False
    """A swiss gives its bye to the lowest bot that can take it. Every new swiss has this. One that
    was stored without it, as by release 0.1.0, gives the bye to the bot that is left over."""

    def as_stored(self) -> dict[str, Any]:
        """`lowest_bye` is left out unless it is set, as release 0.1.0 cannot read it."""
        return {key: value for key, value in asdict(self).items() if key != "lowest_bye" or value}


class Extension(NamedTuple):
    """The first `entrants` bots play up to `rounds` rounds. A tournament starts with one of these,
    and each `resume --update` adds one. The store calls them waves."""

    entrants: int
    rounds: int
    secret: bytes


@dataclass(frozen=True, kw_only=True)
class TournamentSpec:
    """The fields that a `Plan` and a stored tournament have in common."""

    name: str
    format: str
    seats: int
    rounds: int
    rules: Rules
    limits: Limits
    secret: bytes
    seeded: bool
    rated: bool
    practice: bool = False
    terms: StopTerms = field(default_factory=StopTerms)
    earlier: tuple[Extension, ...] = ()
    source: Mapping[str, Any] | None = field(default=None, compare=False)
    """The folder, arguments and flags that it was planned from, or a duel's or a tuning's terms."""
    outcome: dict[str, Any] | None = field(default=None, compare=False)
    """What its format has stored beside the matches."""

    @property
    def names(self) -> list[str]:
        raise NotImplementedError

    @property
    def replaced(self) -> dict[str, str]:
        """Each entrant that an update has replaced, and the one that took its place."""
        raise NotImplementedError

    @property
    def extensions(self) -> tuple[Extension, ...]:
        return (*self.earlier, Extension(len(self.names), self.rounds, self.secret))

    @property
    def resumable(self) -> bool:
        """A single match is not. Nor is a duel from release 0.1.0, which stored no `DuelTerms`."""
        return not self.practice or self.source is not None

    @property
    def confirms(self) -> int | None:
        """For the duel that ends a tuning, that tuning's id."""
        return self.source.get("confirms") if self.source else None

    @property
    def in_arena(self) -> bool:
        """It is one of an arena's rounds, or the duel that judges an upload."""
        return bool(self.source and "arena" in self.source)

    def can_go_on(self, without: int = 0) -> bool:
        """Whether it can do `without` so many bots. Practice needs all, and others a full table."""
        return not without if self.practice else len(self.names) - without >= self.seats


@dataclass(frozen=True, kw_only=True)
class Plan(TournamentSpec):
    entrants: tuple[Entrant, ...]
    intake: Intake = field(default_factory=Intake)
    skip_broken: bool = False
    """Whether an entry that does not load is left out. Otherwise it is an error."""
    warnings: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        return [entrant.name for entrant in self.entrants]

    @property
    def replaced(self) -> dict[str, str]:
        return {old: entrant.name for entrant in self.entrants for old in entrant.replaces}

    @property
    def external_seats(self) -> list[str]:
        return [entrant.name for entrant in self.entrants if entrant.bot.is_external]

    @property
    def skipping_hint(self) -> str:
        return SKIPPING_HINT * (len(self.entrants) > 8 and not self.practice)


class DuelTerms(NamedTuple):
    """When a duel stops."""

    equal_within: float = 0.1
    """The points a hole within which two bots count as equal."""
    fixed_length: bool = False
    """Play every match, and decide only once, at the end."""

    @classmethod
    def of(cls, duel: TournamentSpec) -> "DuelTerms":
        """A duel from release 0.1.0 has none, and is read to its last match."""
        return cls(**duel.source["duel"]) if duel.source else cls(fixed_length=True)
