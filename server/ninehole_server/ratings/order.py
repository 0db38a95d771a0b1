"""Whether the order of a table is known, by a test that may be made at each of several looks."""

import math
from itertools import pairwise
from statistics import NormalDist
from typing import NamedTuple

from ninehole_server.ratings.fit import Fit

_FIRST_LOOK = 8  # Rounds.
_GROWTH = 1.4


class Order(NamedTuple):
    """The neighbours that are not told apart."""

    level: list[tuple[str, str]]
    """Known to be within the margin."""
    too_close: list[tuple[str, str]]


def checkpoints(most_rounds: int) -> list[int]:
    looks = [min(_FIRST_LOOK, most_rounds)]
    while looks[-1] < most_rounds:
        looks.append(min(most_rounds, math.ceil(looks[-1] * _GROWTH)))
    return looks


def weigh_order(fit: Fit, confidence: float, margin: float, looks: int) -> Order:
    """The risk is shared among the looks and all the pairs, as any two might end as neighbours."""
    order = Order([], [])
    for group in fit.groups:
        risk = (1 - confidence) / (looks * math.comb(len(group), 2))
        chi_square = NormalDist().inv_cdf(1 - risk / 2) ** 2
        ranked = sorted(group, key=lambda bot: -rating.elo if (rating := fit.rating(bot)) else 0)
        for pair in pairwise(ranked):
            gap = fit.gap(*pair, chi_square)
            if gap and gap.low <= 0:
                (order.level if max(gap.high, -gap.low) < margin else order.too_close).append(pair)
    return order
