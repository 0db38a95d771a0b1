"""Whether a bot beats a sample: by their matches in a tournament, and by ratings in an arena."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from ninehole_server.ratings.anchored_fit import anchored_fit
from ninehole_server.ratings.fit import MEAN
from ninehole_server.ratings.margins import FEWEST_DEALS
from ninehole_server.ratings.meetings import HeadToHead
from ninehole_server.ratings.pair_sums import Pair, PairSums

_BEATS = {"first": "yes", "second": "no"}


@dataclass(frozen=True)
class Comparison:
    beats: str
    """`yes`, `no` or `unclear`."""
    lead: float
    radius: float
    """Half the width of the lead's 95% interval."""
    deals: int
    """Those that the two have played together."""
    always_tied: bool
    """As when the bot is that sample under another name. More matches would not change that."""

    too_few_deals: bool = False
    """It is unclear however large the lead is."""

    @property
    def more_play(self) -> float:
        """How many times as many matches would settle it four times in five, if its lead holds."""
        return 2 * (self.radius / self.lead) ** 2 if self.lead else math.inf


def by_matches(met: HeadToHead) -> Comparison:
    margin = met.margin
    radius = margin.interval(sequential=False)[1] - margin.value
    tied = margin.count >= FEWEST_DEALS and margin.value == margin.variance == 0
    beats, too_few = _BEATS.get(met.verdict, "unclear"), margin.count < FEWEST_DEALS
    return Comparison(beats, margin.value, radius, margin.count, tied, too_few)


def by_ratings(sums: Mapping[Pair, PairSums], anchor: int, seats: int) -> dict[int, Comparison]:
    """For each version that has a rating.

    The fit is centred on this anchor alone. The ladder's intervals would not do, as they all share
    the doubt about the mean of the anchors, which is large if one is as weak as `random`.
    """
    ratings, found = anchored_fit(sums, [anchor], seats), {}
    for version, rating in ratings.items() if anchor in ratings else ():
        lead, radius = rating.elo - MEAN, rating.high - rating.elo
        met = sums.get((min(version, anchor), max(version, anchor)), PairSums())
        tied = met.deals >= FEWEST_DEALS and met.raw == 0 and met.margin_squares < 1e-6
        beats = "unclear" if tied or abs(lead) <= radius else "yes" if lead > 0 else "no"
        found[version] = Comparison(beats, lead, radius, met.deals, tied)
    return found
