"""Reads a JSON column as the type that it should hold."""

from functools import cache
from typing import Annotated, Any, NotRequired

from pydantic import AfterValidator, ConfigDict, Field, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from ninehole.rules.checks import OPTIONAL, READERS
from ninehole.rules.options import Rules
from ninehole_server.model import kinds
from ninehole_server.model.bots import Protocol
from ninehole_server.store.errors import Damage

_PLAINER = {
    "missing": "it is missing",
    "extra_forbidden": "there is no such key",
    "unexpected_keyword_argument": "there is no such key",
    "dict_type": "it must be an object",
    "dataclass_type": "it must be an object",
}


def _playable(options: dict[str, Any]) -> Rules:
    if unknown := options.keys() - READERS.keys():
        raise ValueError(f'there is no option "{min(unknown)}"')
    if missing := [name for name in READERS if options.get(name) is None and name not in OPTIONAL]:
        raise ValueError(f'"{missing[0]}" is missing')
    return Rules(**options)


class Launch(TypedDict):
    """As in `BotVersion`."""

    entry: str | None
    command: tuple[str, ...] | None
    protocol: NotRequired[Protocol]
    build: NotRequired[tuple[str, ...] | None]
    python: str | None
    in_place: bool
    origin: str


class Lobby(TypedDict):
    listen: str
    advertise: str | None
    certificate: str
    key: str
    pinned: bool
    watch: str
    seats: dict[str, str]


StoredRules: Any = Annotated[dict[str, Any], AfterValidator(_playable)]
Extensions = list[tuple[int, int, Annotated[str, Field(pattern="^[0-9a-f]{64}$")]]]
# By format: the types of its terms and of its outcome. Any other is one that `run` plays.
KINDS: dict[str, tuple[Any, Any]] = {
    "arena": (kinds.RoundTerms, None),
    "duel": (kinds.DuelTerms, kinds.DuelOutcome | None),
    "tuning": (kinds.TuningTerms, kinds.TuningOutcome | None),
}
USUAL_KIND = kinds.RunTerms | None, None


def parse(kind: Any, value: object, place: str) -> Any:
    """Raises `Damage`, which starts with the `place`, if the value does not fit."""
    try:
        return _adapter(kind).validate_python([value])[0]
    except ValidationError as error:
        first = error.errors()[0]
        problem = _PLAINER.get(first["type"], first["msg"].removeprefix("Value error, "))
        raise Damage(f"{'.'.join(map(str, [place, *first['loc'][1:]]))}: {problem}") from None


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    """For a list, as pydantic takes no settings for a dataclass that stands alone."""
    return TypeAdapter(list[kind], config=ConfigDict(extra="forbid"))
