"""What a tuning may vary. A candidate is a point, with coordinates from 0 to 1."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Point = Sequence[float]


@dataclass(frozen=True)
class Range:
    """It has only whole numbers if both its ends are `int`."""

    low: int | float
    high: int | float
    coordinates = 1

    def __post_init__(self) -> None:
        if not 0 < self.high - self.low < math.inf:
            raise ValueError("a range must run from a number to a higher one")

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

    def __post_init__(self) -> None:
        if len(self.choices) < 2:
            raise ValueError("there must be at least two choices")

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
