"""Tests whether the ranking of the bots is known. The test may be repeated at each checkpoint."""

import math
from itertools import pairwise
from statistics import NormalDist
from typing import NamedTuple

from ninehole_server.ratings.fit import Fit

_FIRST_CHECK = 8  # Rounds.
_GROWTH = 1.4


class Order(NamedTuple):
    """Pairs of bots that are next to each other in the ranking, and whose order is not known."""

    level: list[tuple[str, str]]
    """These are known to be within the margin of each other."""
    too_close: list[tuple[str, str]]


def checkpoints(most_rounds: int) -> list[int]:
    checks = [min(_FIRST_CHECK, most_rounds)]
    while checks[-1] < most_rounds:
        checks.append(min(most_rounds, math.ceil(checks[-1] * _GROWTH)))
    return checks


def check_order(fit: Fit, confidence: float, margin: float, checks: int) -> Order:
    """With `confidence = 0.95`, the whole ranking is right 95 times in 100. The risk of error is
    divided among the checks, and among all pairs of bots, as any two might end up as neighbours."""
    order = Order([], [])
    for group in fit.groups:
        risk = (1 - confidence) / (checks * math.comb(len(group), 2))
        chi_square = NormalDist().inv_cdf(1 - risk / 2) ** 2
        ranked = sorted(group, key=lambda bot: -rating.elo if (rating := fit.rating(bot)) else 0)
        for pair in pairwise(ranked):
            gap = fit.gap(*pair, chi_square)
            if gap and gap.low <= 0:
                (order.level if max(gap.high, -gap.low) < margin else order.too_close).append(pair)
    return order
