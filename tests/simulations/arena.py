"""An arena's pairing and fit, with made-up bots whose true Elo is known."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from ninehole_server.arena.pairing import Contender, choose_round
from ninehole_server.ratings.anchored_fit import anchored_fit
from ninehole_server.ratings.fit import Estimate, Fit
from ninehole_server.ratings.pair_sums import Pair, PairSums
from ninehole_server.ratings.tally import Tally


class Noise(NamedTuple):
    """How far one mirrored deal fell from its pair's mean margin, in points a match."""

    first: float
    second: float
    corrected: float


@dataclass
class Field:
    elos: Sequence[float]
    styles: Sequence[float]
    """For each bot, by how much Elo its margins overstate how often it wins."""
    noise: Sequence[Noise]
    points_an_elo: float
    anchors: Sequence[int] = (0,)

    def play(self, a: int, b: int, sums: PairSums, rng: random.Random) -> None:
        """One mirrored deal."""
        noise, sign = rng.choice(self.noise), rng.choice((1, -1))
        lead = (self.elos[a] - self.elos[b]) * self.points_an_elo
        style = (self.styles[a] - self.styles[b]) * self.points_an_elo
        for luck in noise[:2]:
            sums.add_match(lead + style + sign * luck, lead + sign * luck > 0, tied=False)
        sums.add_deal(lead + style + sign * noise.corrected)

    def share_in_order(self, found: Mapping[int, float]) -> float:
        """Of the pairs that are 50 to 100 Elo apart. A pair with an unrated bot counts as half."""
        pairs = combinations(range(len(self.elos)), 2)
        gaps = {(a, b): self.elos[a] - self.elos[b] for a, b in pairs}
        scores = [
            (found[a] - found[b]) * gap > 0 if a in found and b in found else 0.5
            for (a, b), gap in gaps.items()
            if 50 <= abs(gap) <= 100
        ]
        return sum(scores) / len(scores)


def normal_noise(rng: random.Random) -> list[Noise]:
    """Like that of `six`, with 0.15 points to an Elo."""
    return [Noise(rng.gauss(0, 43), rng.gauss(0, 43), rng.gauss(0, 16)) for _ in range(2000)]


def arena_rounds(
    field: Field, elo_margin: float, rng: random.Random
) -> Iterator[tuple[int, dict[int, Estimate]]]:
    """After each round, the matches so far and the ratings. It ends when the arena would rest."""
    sums: defaultdict[Pair, PairSums] = defaultdict(PairSums)
    played, ratings = Counter[int](), dict[int, Estimate]()

    def contender(id: int) -> Contender:
        found, matches = ratings.get(id), played[id]
        elo, error = (found.elo, found.high - found.elo) if found else (None, None)
        return Contender(id, elo, error, matches, 0.02, 0.02 * matches, id in field.anchors)

    ids = rng.sample(range(len(field.elos)), len(field.elos))
    while round := choose_round(list(map(contender, ids)), 2, elo_margin, rng):
        for a, b in round.tables:
            played.update({a.id: 2 * round.deals, b.id: 2 * round.deals})
            for _ in range(round.deals):
                field.play(a.id, b.id, sums[a.id, b.id], rng)
        ratings = anchored_fit(sums, field.anchors, 2)
        yield played.total() // 2, ratings


def random_pairing(
    field: Field, step: int, rng: random.Random
) -> Iterator[tuple[int, dict[int, float]]]:
    """Any two bots, on a deal of their own each time, rated as a tournament is."""
    tally, bots, matches = Tally(deals_repeat=True), range(len(field.elos)), 0
    while True:
        for _ in range(step):
            a, b = rng.sample(bots, 2)
            field.play(a, b, sums := PairSums(), rng)
            won = rng.random() < sums.wins / 2  # One of the deal's two matches.
            tally.add(matches := matches + 1, (str(a), str(b)), (1, 2) if won else (2, 1))
        fit = Fit(tally)
        yield matches, {bot: rating.elo for bot in bots if (rating := fit.rating(str(bot)))}
