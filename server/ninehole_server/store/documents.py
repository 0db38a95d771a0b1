"""What each JSON column must hold. These only check a document: it is read as plain JSON."""

import math
from typing import Annotated, Any, Self, get_type_hints

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    Strict,
    create_model,
    model_validator,
)

from ninehole.rules.checks import READERS
from ninehole.rules.options import Rules
from ninehole_server.model.matches import Limits
from ninehole_server.model.tournaments import DuelTerms, StopTerms

_Count = Annotated[int, Field(ge=0)]
_Secret = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
_CLOSED = ConfigDict(strict=True, extra="forbid")


class _Closed(BaseModel):
    model_config = _CLOSED | ConfigDict(defer_build=True)


class _Open(BaseModel):
    """A key that is not listed does no harm."""

    model_config = ConfigDict(strict=True, defer_build=True)


def _arguments_of(kind: type) -> Any:
    """Any of the fields of this class, each with its own type. No number is below 0."""
    unsigned = {int: _Count, float: Annotated[float, Field(ge=0)], int | None: _Count | None}
    fields: dict[str, Any] = {
        name: (unsigned.get(hint, hint), None) for name, hint in get_type_hints(kind).items()
    }
    return create_model(kind.__name__, __base__=_Closed, **fields)


def _playable(options: dict[str, Any]) -> Rules:
    if unknown := options.keys() - READERS.keys():
        raise ValueError(f'there is no option "{min(unknown)}"')
    if missing := [name for name in READERS if options.get(name) is None]:
        raise ValueError(f'"{missing[0]}" is missing')
    return Rules(**options)


class _Launch(_Closed):
    entry: str | None
    command: list[str] | None
    python: str | None
    in_place: bool
    origin: str


class _Lobby(_Open):
    listen: str
    advertise: str | None
    certificate: str
    key: str
    pinned: bool
    watch: str
    seats: dict[str, str]


class _Member(_Closed):
    id: str
    on_roster: bool
    late: bool


class _Intake(_Closed):
    members: list[_Member]
    left_out: list[Annotated[tuple[str, str, bool], Strict(False)]]
    identical: list[list[str]]


class _RunSource(_Open):
    folder: str
    arguments: list[str] | None
    rounds: list[int | str]
    skip_broken: bool
    settings: dict[str, Any]
    preset: str | None
    options: dict[str, Any]
    roster: str | None = None
    intake: _Intake | None = None
    read: list[str] = []
    named_later: list[str] = []
    skipped: list[str] = []  # Release 0.1.0 stored these messages, and no intake.


class _DuelSource(_Open):
    duel: _arguments_of(DuelTerms)  # type: ignore[valid-type]
    confirms: int | None = None


class _DuelBot(_Open):
    name: str
    win_rate: float
    faults: int
    per_hole: dict[str, float]


class _DuelDeal(_Open):
    margin: float
    hole: int
    matches: Annotated[list[str], Field(min_length=2, max_length=2)]


class _Outcome(_Open):
    tournament: str
    verdict: Annotated[str, Field(pattern="^(first|second|equal|undecided)$")]
    matches: int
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
    bots: Annotated[list[_DuelBot], Field(min_length=2, max_length=2)]
    deals: list[_DuelDeal]
    # Release 0.1.0 stored none of these.
    finished: bool = False
    withdrawn: list[str] = []
    matches_needed: int | None = None


class _Range(_Closed):
    low: float
    high: float

    @model_validator(mode="after")
    def _rises(self) -> Self:
        if not 0 < self.high - self.low < math.inf:
            raise ValueError("it must run from a number to a higher one")
        return self


class _Choices(_Closed):
    choices: Annotated[list[Any], Field(min_length=2)]


class _TuningTerms(_Closed):
    space: Annotated[dict[str, _Range | _Choices], Field(min_length=1)]
    given: dict[str, Any]
    typed: str | None
    generations: Annotated[int, Field(ge=1)]
    candidates: Annotated[int, Field(ge=2)]
    self_play: bool


class _TuningSource(_Open):
    tuning: _TuningTerms


class _Generation(_Open):
    best: list[float]
    candidates: list[list[float]]


class _Effect(_Open):
    param: str
    at: list[Any]
    points: list[float]
    choices: bool
    matters: float
    significant: bool


class _TuningOutcome(_Open):
    params: dict[str, Any]
    effects: list[_Effect]
    generations: list[_Generation]
    generations_over: int
    faults: int


class TournamentDocuments(_Closed):
    rules: Annotated[dict[str, Any], AfterValidator(_playable)]
    limits: _arguments_of(Limits)  # type: ignore[valid-type]
    terms: _arguments_of(StopTerms)  # type: ignore[valid-type]
    earlier: list[Annotated[tuple[_Count, _Count, _Secret], Strict(False)]]
    lobby: _Lobby | None
    source: _RunSource | None
    outcome: None


class DuelDocuments(TournamentDocuments):
    source: _DuelSource | None  # type: ignore[assignment]
    outcome: _Outcome | None  # type: ignore[assignment]


class TuningDocuments(TournamentDocuments):
    source: _TuningSource  # type: ignore[assignment]
    outcome: _TuningOutcome | None  # type: ignore[assignment]

    @model_validator(mode="after")
    def _candidates_fit(self) -> Self:
        terms = self.source.tuning
        size = sum(len(v.choices) if isinstance(v, _Choices) else 1 for v in terms.space.values())
        for each in self.outcome.generations if self.outcome else ():
            if list(map(len, [each.best, *each.candidates])) != [size] * (1 + terms.candidates):
                raise ValueError("the candidates in its outcome do not fit its params")
        return self


class _Tables(_Open):
    tables: list[list[_Count]]


class _RoundSource(_Open):
    arena: _Tables


class RoundDocuments(TournamentDocuments):
    source: _RoundSource  # type: ignore[assignment]


class ArenaDocuments(_Closed):
    rules: Annotated[dict[str, Any], AfterValidator(_playable)]


class EntryDocuments(_Closed):
    launch: _Launch


class VersionDocuments(EntryDocuments):
    params: dict[str, Any]
