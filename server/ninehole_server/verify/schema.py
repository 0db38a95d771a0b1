"""A line of a JSON Lines export, as it is read back."""

from typing import Any, Literal, NotRequired

from pydantic import BaseModel, Field
from typing_extensions import TypedDict  # On Python 3.11, pydantic refuses the one in `typing`.

from ninehole_server.model.matches import MOST_ROTATIONS

FORMAT = 1
_HEX = r"^([0-9a-f]{2})+$"


# Dicts are quicker to make than models, and compare whole. They are as strict as their model.
class _Move(TypedDict):
    seat: int
    action: str
    card: NotRequired[str | None]


class _Hole(TypedDict):
    first: int
    grids: list[list[str]]
    upcard: str
    scores: list[int]
    moves: list[_Move]


class _Fault(BaseModel, strict=True):
    seat: int
    hole: int
    move: int


class ExportedMatch(BaseModel, strict=True):
    format: Literal[1]
    id: str
    deal: str
    schedule: str
    stage: int
    round: int = Field(ge=0)
    rotation: int = Field(ge=0, lt=MOST_ROTATIONS)
    redeal: int = Field(ge=0)
    remote: list[int]
    stand_ins: dict[str, str]
    key: str = Field(pattern=_HEX)
    commitment: str
    secret: str | None = Field(pattern=_HEX)
    seeded: bool
    rules: dict[str, Any]
    seats: list[str]
    seat_names: dict[str, str] = {}
    holes: list[_Hole]
    totals: list[int]
    places: list[int]
    forfeits: list[int]
    withdrawn: list[str]
    deleted: list[str] = []
    verifiable: bool = True
    faults: list[_Fault]
