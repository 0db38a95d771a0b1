"""Grids as people type them, such as `5 Q 3 / A K 3`."""

import re
from typing import NamedTuple

from ninehole.rules.cards import CODE_BY_NAME, SUITS, read_name
from ninehole.rules.options import Rules


class TypedGrid(NamedTuple):
    names: list[str]
    codes: list[int]


def read_grid(text: str, rules: Rules) -> TypedGrid:
    rows = [row.replace(",", " ").split() for row in re.split(r"[/;|\n]", text)]
    rows = [[read_name(word) for word in row] for row in rows if row]
    names = [name for row in rows for name in row]
    size, shape = rules.rows * rules.columns, f"{rules.rows}x{rules.columns}"
    if len(names) != size:
        raise ValueError(f"a {shape} grid has {size} cards, but this one has {len(names)}")
    for number, row in enumerate(rows, start=1):
        if len(rows) > 1 and len(row) != rules.columns:
            raise ValueError(
                f"a {shape} grid has rows of {rules.columns} cards, but row {number} has {len(row)}"
            )
    return TypedGrid(names, [CODE_BY_NAME.get(name) or _ordinary(name, rules) for name in names])


def _ordinary(rank: str, rules: Rules) -> int:
    """A rank with no suit means a card of it that is not wild and has no value of its own."""
    for name in (rank + suit for suit in SUITS):
        if name not in rules.values and CODE_BY_NAME[name] not in rules._scorer.wild:
            return CODE_BY_NAME[name]
    raise ValueError(f'"{rank}" needs a suit: under these rules its suits differ')
