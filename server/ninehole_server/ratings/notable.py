"""Finds close matches and upsets. A match with a forfeit is neither, as play did not decide it."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from ninehole_server.model.matches import Result

UPSET_GAP = 50.0


class Upset(NamedTuple):
    winner: str
    favourite: str
    elo_gap: float


def close_margin(holes: int) -> int:
    """The widest margin that counts as close. Margins grow as the square root of the holes."""
    return math.isqrt(holes)


def margin_of(result: Result) -> int | None:
    """The points between the first place and the second."""
    if any(result.forfeits):
        return None
    best, second, *_ = sorted(result.totals)
    return second - best


def upset_in(result: Result, elo: Mapping[str, float]) -> Upset | None:
    """An outright win at a table whose favourite is rated well above the winner."""
    if any(result.forfeits) or result.places.count(1) > 1 or not all(b in elo for b in result.bots):
        return None
    winner, favourite = result.bots[result.places.index(1)], max(result.bots, key=elo.__getitem__)
    gap = elo[favourite] - elo[winner]
    return Upset(winner, favourite, gap) if gap >= UPSET_GAP else None
