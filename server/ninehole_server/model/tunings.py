"""What a tuning may vary. A candidate is a point, with coordinates from 0 to 1."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from ninehole_server.model.tournaments import TournamentSpec

Point = Sequence[float]


@dataclass(frozen=True)
class Range:
    """It has only whole numbers if both its ends are `int`."""

    low: float
    high: float
    coordinates = 1

    @property
    def whole(self) -> bool:
        return isinstance(self.low, int) and isinstance(self.high, int)

    @property
    def extremes(self) -> Sequence[Any]:
        return self.low, self.high

    def value_at(self, point: Point) -> float:
        """A float is rounded to about a thousandth of the range, so that it is short to type."""
        width = self.high - self.low
        if self.whole:
            return min(self.high, self.low + int(point[0] * (width + 1)))
        value = round(self.low + point[0] * width, 2 - math.floor(math.log10(width) - 0.3))
        return float(min(self.high, max(self.low, value)))


@dataclass(frozen=True)
class Choices:
    """Each has a coordinate, and the one with the highest is chosen."""

    choices: Sequence[Any]

    @property
    def coordinates(self) -> int:
        return len(self.choices)

    @property
    def extremes(self) -> Sequence[Any]:
        return self.choices

    def value_at(self, point: Point) -> Any:
        return self.choices[max(range(len(point)), key=point.__getitem__)]


Space = Mapping[str, Range | Choices]


def coordinates_by_param(space: Space) -> Iterator[tuple[str, Range | Choices, slice]]:
    start = 0
    for name, values in space.items():
        yield name, values, slice(start, start := start + values.coordinates)


def params_at(space: Space, point: Point) -> dict[str, Any]:
    return {name: values.value_at(point[own]) for name, values, own in coordinates_by_param(space)}


@dataclass(frozen=True)
class TuningTerms:
    """The tournament's `rounds` is the number of deals that each candidate plays."""

    space: Space
    given: Mapping[str, Any]
    """The params that the bot entered with."""
    typed: str | None
    """How the bot was named, without its params. It is `None` for a class."""
    generations: int
    candidates: int
    """In each generation."""
    self_play: bool
    """The one rival is the bot itself, with the best params so far."""

    @classmethod
    def of(cls, tuning: TournamentSpec) -> Self:
        assert tuning.source
        stored = tuning.source["tuning"]
        kinds = stored["space"].items()
        space = {name: Choices(**v) if "choices" in v else Range(**v) for name, v in kinds}
        return cls(**stored | {"space": space})
