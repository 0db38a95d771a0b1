"""How each bot fared against each of its rivals."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from itertools import groupby, permutations

from ninehole_server.model.matches import Result
from ninehole_server.ratings.margins import Mean, Verdict
from ninehole_server.ratings.pair_sums import PairSums


@dataclass
class HeadToHead:
    wins: int = 0
    ties: int = 0
    losses: int = 0
    margin: Mean = field(default_factory=Mean)
    """In points a hole, with one sample for each deal. Above 0, the bot is ahead of its rival."""

    @classmethod
    def of_sums(cls, sums: PairSums, for_first: bool) -> "HeadToHead":
        """All the deals count as one sample, so the margin has no error and gives no verdict."""
        side, losses = 1 if for_first else -1, sums.matches - sums.wins - sums.ties
        margin = Mean()
        margin.add(side * sums.margin / sums.deals * sums.matches, sums.holes)
        wins, ties, losses = (sums.wins, sums.ties, losses)[::side]
        return cls(wins, ties, losses, margin)

    @property
    def counts(self) -> dict[str, int]:
        return {"wins": self.wins, "ties": self.ties, "losses": self.losses}

    @property
    def percent(self) -> int:
        """How often it was ahead, with a tie as half."""
        return round(100 * (self.wins + self.ties / 2) / sum(self.counts.values()))

    @property
    def verdict(self) -> Verdict:
        return self.margin.verdict(equal_within=0, sequential=False)


def head_to_head(
    results: Iterable[Result], rivals: Container[str]
) -> dict[tuple[str, str], HeadToHead]:
    """By bot and rival. The matches of a deal must come together."""
    found: defaultdict[tuple[str, str], HeadToHead] = defaultdict(HeadToHead)
    for _, deal in groupby(results, lambda result: result.deal):
        points, holes = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
        for result in deal:
            seats = zip(result.bots, result.totals, result.places, strict=True)
            for (bot, total, place), (rival, other_total, other_place) in permutations(seats, 2):
                if rival in rivals:
                    met = found[bot, rival]
                    met.wins += place < other_place
                    met.ties += place == other_place
                    met.losses += place > other_place
                    points[bot, rival] += other_total - total
                    holes[bot, rival] += result.holes
        for pair in holes:
            found[pair].margin.add(points[pair], holes[pair])
    return dict(found)
