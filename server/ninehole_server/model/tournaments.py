"""A tournament that has been checked, and is ready to play."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from ninehole.rules.options import Rules
from ninehole_server.model.bots import Entrant
from ninehole_server.model.kinds import DuelTerms, Kind, RoundTerms, TuningTerms
from ninehole_server.model.matches import Limits
from ninehole_server.model.people import Intake
from ninehole_server.util.names import first_free

ANONYMOUS_SEAT = re.compile(r"(entrant-[0-9a-f]{8}|erased-\d+)(-\d+)?(@\d+)?")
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
    was stored without it gives the bye to the bot that is left over."""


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
    kind: Kind = field(default=None, compare=False)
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
    def seat_names(self) -> dict[str, str]:
        """By entrant, the name that its deals derive from. It never changes."""
        raise NotImplementedError

    @property
    def resumable(self) -> bool:
        return not self.practice or self.kind is not None

    @property
    def in_arena(self) -> bool:
        """It is one of an arena's rounds, or the duel that judges an upload."""
        kind = self.kind
        return isinstance(kind, RoundTerms) or (isinstance(kind, DuelTerms) and kind.in_arena)

    @property
    def duel_terms(self) -> DuelTerms:
        assert isinstance(self.kind, DuelTerms)
        return self.kind

    @property
    def tuning_terms(self) -> TuningTerms:
        assert isinstance(self.kind, TuningTerms)
        return self.kind

    def can_go_on(self, without: int = 0) -> bool:
        """Whether it can do `without` so many bots. Practice needs all, and others a full table."""
        return not without if self.practice else len(self.names) - without >= self.seats


@dataclass(frozen=True, kw_only=True)
class Plan(TournamentSpec):
    entrants: tuple[Entrant, ...]
    intake: Intake = field(default_factory=Intake)
    skip_broken: bool = False
    """Whether an entry that does not load is left out. Otherwise it is an error."""
    refuse_copies: bool = False
    """Whether a bot that plays like a strong sample counts as one that does not load."""
    warnings: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        return [entrant.name for entrant in self.entrants]

    @property
    def replaced(self) -> dict[str, str]:
        return {old: entrant.name for entrant in self.entrants for old in entrant.replaces}

    @cached_property
    def seat_names(self) -> dict[str, str]:
        """A person's is made from their code, so it says nothing of them, and a seed repeats it."""
        taken, names = {entrant.seat for entrant in self.entrants}, {}
        for entrant in self.entrants:
            bot = entrant.bot
            wanted = f"entrant-{bot.hash[:8]}" if bot.of_a_person else entrant.name
            names[entrant.name] = entrant.seat or first_free(wanted, "-{}", taken.__contains__)
            taken.add(names[entrant.name])
        return names

    @property
    def external_seats(self) -> list[str]:
        return [e.name for e in self.entrants if e.bot.is_external and not e.bot.deleted]

    @property
    def skipping_hint(self) -> str:
        return SKIPPING_HINT * (len(self.entrants) > 8 and not self.practice)
