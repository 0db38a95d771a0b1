"""Classic Elo, moved by each match in turn."""

from collections.abc import Sequence
from itertools import combinations

from ninehole_server.ratings.fit import MEAN
from ninehole_server.ratings.tally import pair_score

K = 32.0


def expected_score(rating: float, rival: float) -> float:
    return 1 / (1 + 10 ** ((rival - rating) / 400))


def update(ratings: dict[str, float], bots: Sequence[str], places: Sequence[int]) -> None:
    """A larger table counts as its pairs, which share one K and start from the same ratings."""
    before = [ratings.setdefault(bot, MEAN) for bot in bots]
    for a, b in combinations(range(len(bots)), 2):
        surprise = pair_score(places[a], places[b]) - expected_score(before[a], before[b])
        ratings[bots[a]] += K / (len(bots) - 1) * surprise
        ratings[bots[b]] -= K / (len(bots) - 1) * surprise
