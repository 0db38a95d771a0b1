"""The settings and the outcome of each kind of tournament. They are stored as JSON."""

from dataclasses import dataclass, field
from typing import Any, Literal

from typing_extensions import TypedDict

from ninehole_server.model.marks import Marks
from ninehole_server.model.spaces import Space


@dataclass(frozen=True, kw_only=True)
class RunTerms:
    """What `run` was given, so that an update can plan it again."""

    folder: str
    arguments: list[str] | None
    """With none, the bots are not read again."""
    rounds: list[int | str]
    """`rounds` and `max_rounds`, before any flag."""
    skip_broken: bool
    flags: dict[str, Any]
    preset: str | None
    options: dict[str, Any]
    roster: str | None = None
    contest: dict[str, Any] = field(default_factory=dict)
    """The defaults that `ninehole.toml` gave. An update uses these, and not today's file."""
    marks: Marks | None = None
    refuse_copies: bool = False
    final_of: int | None = None
    """For a final, the tournament that its bots came from, or the arena's latest round."""
    read: tuple[str, ...] = ()
    """The hashes of the versions that the arguments gave."""
    named_later: tuple[str, ...] = ()
    """The hashes of the versions that were named to an update."""
    identical: tuple[tuple[int, ...], ...] = ()
    """`Intake.identical` as it is stored: by the entrants' numbers."""


@dataclass(frozen=True)
class RoundTerms:
    """A round of an arena."""

    tables: list[list[int]]
    """The numbers of the entrants at each."""


@dataclass(frozen=True)
class DuelTerms:
    equal_within: float = 0.1
    """The points a hole within which two bots count as equal."""
    fixed_length: bool = False
    """Play every match, and decide only once, at the end."""
    confirms: int | None = None
    """For the duel that ends a tuning, that tuning's id."""
    in_arena: bool = False
    """It judges an upload, or is a `challenge`."""
    challenge: bool = False
    """The first bot's author asked for it."""
    method: Literal[1, 2] = 2
    """A duel keeps the statistics that it began with, so that a resume decides the same.

    The first method has fewer measures of luck, and its margin does not allow for an early stop.
    """


@dataclass(frozen=True)
class TuningTerms:
    """The tournament's `rounds` is the number of deals that each candidate plays."""

    space: Space
    given: dict[str, Any]
    """The params that the bot entered with."""
    typed: str | None
    """How the bot was named, without its params. It is `None` for a class."""
    generations: int
    candidates: int
    """In each generation."""
    self_play: bool
    """The one rival is the bot itself, with the best params so far."""


Kind = RunTerms | RoundTerms | DuelTerms | TuningTerms | None
"""A single match and a review's matches have no terms, and so cannot be resumed."""


class DuelBot(TypedDict):
    name: str
    win_rate: float
    faults: int
    per_hole: dict[str, float]


class DuelDeal(TypedDict):
    margin: float
    hole: int
    matches: tuple[str, str]


class DuelOutcome(TypedDict):
    """What `duel --json` prints."""

    tournament: str
    finished: bool
    withdrawn: list[str]
    verdict: Literal["first", "second", "equal", "undecided"]
    matches: int
    matches_needed: int | None
    margin: float
    margin_error: float
    margin_low: float
    margin_high: float
    raw_margin: float
    raw_margin_error: float
    equal_within: float
    saving: float | None
    elo_gap: float | None
    elo_gap_low: float | None
    elo_gap_high: float | None
    wins_disagree: bool
    bots: tuple[DuelBot, DuelBot]
    deals: list[DuelDeal]


class Generation(TypedDict):
    best: list[float]
    candidates: list[list[float]]


class Effect(TypedDict):
    param: str
    at: list[Any]
    points: list[float]
    choices: bool
    matters: float
    significant: bool


class TuningOutcome(TypedDict):
    params: dict[str, Any]
    effects: list[Effect]
    generations: list[Generation]
    generations_over: int
    faults: int
