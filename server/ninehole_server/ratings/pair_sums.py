"""Sums of the results between two bots, which are all that an arena's fit needs."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations, groupby
from statistics import fmean

from ninehole.rules.options import Rules
from ninehole_server.model.matches import MatchRecord

Pair = tuple[int, int]


@dataclass
class PairSums:
    """For the first of the two. A margin is the second's total for a match, less the first's."""

    matches: int = 0
    wins: int = 0
    ties: int = 0
    raw: float = 0.0
    raw_squares: float = 0.0
    """With `raw`, of the margin of each match."""
    deals: int = 0
    margin: float = 0.0
    margin_squares: float = 0.0
    """With `margin`, of each deal's mean margin once its luck has been taken out."""
    holes: int = 0
    """In all the matches."""

    def add_match(self, margin: float, won: bool, tied: bool) -> None:
        self.matches += 1
        self.wins += won
        self.ties += tied
        self.raw += margin
        self.raw_squares += margin**2

    def add_deal(self, corrected_margin: float) -> None:
        self.deals += 1
        self.margin += corrected_margin
        self.margin_squares += corrected_margin**2


def sums_of(
    records: Iterable[MatchRecord], rules: Rules, ids: Mapping[str, int]
) -> dict[Pair, PairSums]:
    """The matches of a deal must come together. A deal that was not played out does not count."""
    from ninehole_server.ratings.luck import Luck, usual_weights  # Not at the top: numpy is slow.
    from ninehole_server.ratings.reveals import Reveals

    luck, weights = Luck(rules), usual_weights(judged=False)
    sums: defaultdict[Pair, PairSums] = defaultdict(PairSums)
    for _, group in groupby(records, lambda record: record.key.deal_key):
        deal, corrected = list(group), defaultdict(list)
        if len(deal) < len(deal[0].totals):
            continue
        for record in deal:
            by_luck = (luck.measure(Reveals(record, rules)) @ weights).sum(axis=0).tolist()
            bots = (ids[name] for name in record.key.seats)
            seats = sorted(zip(bots, record.places, record.totals, by_luck, strict=True))
            pairs = combinations(seats, 2)
            for (a, place_a, total_a, luck_a), (b, place_b, total_b, luck_b) in pairs:
                sums[a, b].add_match(total_b - total_a, place_a < place_b, place_a == place_b)
                sums[a, b].holes += record.holes
                corrected[a, b].append(total_b - total_a - (luck_a - luck_b))
        for pair, margins in corrected.items():
            sums[pair].add_deal(fmean(margins))
    return dict(sums)
