"""The keys of each file of settings, and what to say when one is wrong."""

import contextlib
import re
from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    ValidationError,
)
from pydantic_core import ErrorDetails

from ninehole.rules.checks import MAX_SEATS, MIN_SEATS, READERS, option_meant_by, shown
from ninehole.rules.spelling import plain_choice, unknown
from ninehole_server.formats import FORMATS
from ninehole_server.model.bots import SAMPLES, Protocol
from ninehole_server.model.matches import Limits
from ninehole_server.model.tournaments import StopTerms
from ninehole_server.util.errors import InputError
from ninehole_server.util.text import one_line

MAX_NAME = 100
MAX_ENTRANTS = 1000

_USUAL_ANCHORS = ["greedy", "counter", "tactician", "champion"]
_DEFAULT_LIMITS, _DEFAULT_TERMS = Limits(), StopTerms()
_SIZE = re.compile(r"(\d{1,12}(?:\.\d+)?) ?(?:([MG])(?:i?B)?)?", re.IGNORECASE | re.ASCII)


def _name(text: str) -> str:
    name = text.strip()
    if not name or len(name) > MAX_NAME:
        raise ValueError(f"must have 1 to {MAX_NAME} characters")
    if one_line(name) != name:
        raise ValueError(f'"{one_line(name)}" holds a control character')
    return name


def as_text(value: object) -> object:
    return str(value) if type(value) is int else value


def _word(text: str) -> str:
    if "\0" in text:
        raise ValueError("holds a NUL character")
    return text


def _format(text: str) -> str:
    if plain_choice(text) not in FORMATS:
        raise ValueError(unknown("format", text, FORMATS))
    return plain_choice(text)


def _protocol(written: object) -> str:
    if (choice := plain_choice(str(written))) not in get_args(Protocol):
        raise ValueError(unknown("protocol", str(written), get_args(Protocol)))
    return choice


def _rounds(value: object) -> object:
    if isinstance(value, str) and plain_choice(value) == "auto":
        return "auto"
    if isinstance(value, bool) or not isinstance(value, int):
        raise ValueError(f'must be a whole number or "auto", not {shown(value)}')
    if value < 1:
        raise ValueError(f"must be at least 1, not {value}")
    return value


def _seed(value: object) -> object:
    if isinstance(value, bool) or not isinstance(value, int | str):
        raise ValueError(f"must be a whole number or text, not {shown(value)}")
    return value


def _mebibytes(value: object) -> int:
    size = _SIZE.fullmatch(str(value).strip())
    if size:
        mebibytes = round(float(size[1]) * (1024 if size[2] in ("g", "G") else 1))
    if not size or not 16 <= mebibytes <= 1 << 20:
        raise ValueError(
            f'must be 16 MiB to 1,024 GiB, written as 512 (in MiB) or "2 GB", not {shown(value)}'
        )
    return mebibytes


def read_time(value: object) -> int:
    """In seconds since 1970. With no time zone, it is the host's local time."""
    with contextlib.suppress(ValueError, OverflowError):
        if isinstance(value, str) and ":" in value:
            value = datetime.fromisoformat(value)
        if isinstance(value, datetime):
            return int(value.astimezone(UTC).timestamp())
    raise ValueError("must be a date with a time, such as 2027-03-01T18:00:00Z")


def _samples_as_keys(table: object) -> object:
    if not isinstance(table, dict):
        return table
    marks = {}
    for key, mark in table.items():
        if key in ContestSettings.model_fields:
            raise ValueError(f'"{key}" belongs at the top of the file, above [marks]')
        if (sample := plain_choice(key)) not in SAMPLES:
            raise ValueError(unknown("sample", key, SAMPLES))
        if sample in marks:
            raise ValueError(f"{sample} has two marks")
        marks[sample] = mark
    return marks


Name = Annotated[str, AfterValidator(_name)]
Word = Annotated[str, AfterValidator(_word)]
Seconds = Annotated[float, Field(gt=0, le=86_400, allow_inf_nan=False)]
Mebibytes = Annotated[int, BeforeValidator(_mebibytes)]
Mark = Annotated[float, Field(ge=0, le=1_000_000, allow_inf_nan=False)]


class Strict(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True)


class BotEntry(Strict):
    name: Name | None = None
    id: Annotated[Name | None, BeforeValidator(as_text)] = None
    path: Word | None = None
    sample: str | None = None
    command: Annotated[list[Word], Field(min_length=1)] | None = None
    protocol: Annotated[Protocol, BeforeValidator(_protocol)] = "grpc"
    build: Annotated[list[Word], Field(min_length=1)] | None = None
    remote: bool = False
    python: Word | None = None
    files: list[Word] = []
    params: dict[str, JsonValue] = {}


class _SharedKeys(Strict):
    """A tournament and an arena both have these."""

    name: Name | None = None
    seats: Annotated[int, Field(ge=MIN_SEATS, le=MAX_SEATS)] = 2
    move_time: Seconds = _DEFAULT_LIMITS.move_time
    time_bank: Annotated[float, Field(ge=0, le=86_400, allow_inf_nan=False)] | None = None
    start_time: Seconds = _DEFAULT_LIMITS.start_time
    max_faults: Annotated[int, Field(ge=1)] = _DEFAULT_LIMITS.max_faults
    memory_limit: Mebibytes = _DEFAULT_LIMITS.memory_limit
    trusted: bool = False
    roster: Word | None = None
    carry_over: bool = True
    refuse_copies: bool = False
    rules: dict[str, Any] = {}
    marks: Annotated[dict[str, Mark], BeforeValidator(_samples_as_keys)] = {}


class _ArenaKeys(Strict):
    join_key: Annotated[Name | None, BeforeValidator(as_text)] = None
    anchors: Annotated[list[Word], Field(min_length=1, max_length=20)] = _USUAL_ANCHORS
    deadline: Annotated[int | None, BeforeValidator(read_time)] = None
    submissions_per_hour: Annotated[int, Field(ge=1)] = 20
    real_names: bool = False


class ArenaSettings(_SharedKeys, _ArenaKeys):
    name: Name = "Arena"
    elo_margin: Annotated[float, Field(ge=5, le=10_000)] = 30.0
    start_time: Seconds = 20.0
    memory_limit: Mebibytes = 1024


class Settings(_SharedKeys):
    """A tournament's."""

    format: Annotated[str, AfterValidator(_format)] = "round-robin"
    rounds: Annotated[Any, AfterValidator(_rounds)] = 50
    max_rounds: Annotated[int, Field(ge=1)] = 1000
    confidence: Annotated[float, Field(ge=0.5, le=0.9999)] = _DEFAULT_TERMS.confidence
    elo_margin: Annotated[float, Field(ge=0, le=10_000)] = _DEFAULT_TERMS.elo_margin
    stages: Annotated[int, Field(ge=1, le=1000)] | None = None
    tiebreak_rounds: Annotated[int, Field(ge=0, le=1000)] = _DEFAULT_TERMS.tiebreak_rounds
    seed: Annotated[Any, AfterValidator(_seed)] = None
    join_time: Seconds = _DEFAULT_LIMITS.join_time
    sandbox: bool = False
    bots: Annotated[list[BotEntry], Field(max_length=MAX_ENTRANTS)] = []

    @property
    def limits(self) -> Limits:
        bank = self.move_time if self.time_bank is None else self.time_bank
        given = self.model_dump(include={field.name for field in fields(Limits)})
        return replace(Limits(**given), time_bank=bank)

    @property
    def most_rounds(self) -> int:
        return self.max_rounds if self.rounds == "auto" else int(self.rounds)

    @property
    def terms(self) -> StopTerms:
        given = self.model_dump(include={field.name for field in fields(StopTerms)})
        return StopTerms(auto=self.rounds == "auto", lowest_bye=self.format == "swiss", **given)


class ContestSettings(Settings, _ArenaKeys):
    """Those of `ninehole.toml`."""


Model = TypeVar("Model", bound=BaseModel)

_MUST_BE = {
    "bool_type": "true or false",
    "int_type": "a whole number",
    "float_type": "a number",
    "finite_number": "a finite number",
    "string_type": "text in quotes",
    "list_type": "a list in square brackets",
    "dict_type": "a table",
    "model_type": "a table",
    "invalid-json-value": "text, a number, true, false, a list or a table",
    "greater_than": "more than {gt:g}",
    "greater_than_equal": "at least {ge:g}",
    "less_than_equal": "at most {le:g}",
}


def validate(model: type[Model], data: Mapping[str, Any], locate: Callable[[str], str]) -> Model:
    """`locate` turns a key's place, such as `bots[2].path`, into the start of a message."""
    try:
        return model.model_validate(data)
    except ValidationError as failure:
        problems = (_describe(model, error) for error in failure.errors()[:10])
        raise InputError("\n".join(f"{locate(at)}: {text}" for at, text in problems)) from None


def in_file(file: Path) -> Callable[[str], str]:
    """For `validate`."""
    return lambda at: f"{file}: {at}" if at else str(file)


def _describe(model: type[Model], error: ErrorDetails) -> tuple[str, str]:
    path, kind, context = list(error["loc"]), error["type"], error.get("ctx", {})
    if "params" in path[:-1]:  # Deeper parts are pydantic's names for the kinds of JSON value.
        del path[path.index("params") + 2 :]
    if kind == "extra_forbidden":
        key = str(path.pop())
        text = _misplaced(key, BotEntry if path else model)
    elif kind == "list_type" and path == ["bots"]:
        text = "start each bot with a line [[bots]], in double brackets"
    elif kind == "dict_type" and path == ["rules"]:
        text = 'must be a table: write a line [rules], then preset = "six"'
    elif kind == "dict_type" and path == ["marks"]:
        text = "must be a table: write a line [marks], then greedy = 70"
    elif kind == "model_type" and path[:1] == ["bots"]:
        text = f"must be a table: write a line [[bots]], then path = {shown(error['input'])}"
    elif kind in _MUST_BE:
        text = f"must be {_MUST_BE[kind].format(**context)}, not {shown(error['input'])}"
    elif kind == "too_long":
        text = f"there are {context['actual_length']}, and the limit is {context['max_length']}"
    elif kind == "too_short":
        text = "must not be empty"
    else:
        text = str(context.get("error", error["msg"]))
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path)
    return place.removeprefix("."), text


def _misplaced(key: str, model: type[BaseModel]) -> str:
    in_bot = model is BotEntry
    if model is Settings and key in _ArenaKeys.model_fields:
        return f'"{key}" is for an arena. Start that with: ninehole serve FILE'
    if key == "preset" or key in READERS:
        return f'"{key}" belongs under [rules]'
    if in_bot and key in ("file", "folder"):
        return f'unknown key "{key}". Did you mean "path"?'
    if in_bot and key in Settings.model_fields:
        return f'"{key}" belongs at the top of the tournament file, above every [section]'
    option = None if in_bot else option_meant_by(key, also=model.model_fields)
    if option in READERS:
        return f'unknown key "{key}". Did you mean "{option}", under [rules]?'
    return unknown("key", key, model.model_fields)
