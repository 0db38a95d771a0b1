"""Tournaments between bots whose true Elo is known.

A seat's performance is its bot's strength plus Gumbel noise, which makes each pair's result exactly
Bradley-Terry. Luck correlates that noise between the matches of a deal, without changing its law.
"""

from dataclasses import dataclass
from itertools import combinations
from math import log
from random import Random
from statistics import NormalDist

from ninehole_server.ratings.fit import ELO_PER_LOGIT, MEAN, Fit
from ninehole_server.ratings.tally import Tally


@dataclass(frozen=True)
class Scenario:
    name: str
    bots: int
    seats: int
    rounds: int
    spread: float
    """Elo from the weakest bot to the strongest."""
    seat_luck: float = 0.0
    """Good cards help whoever sits there, so mirrored matches tend to split."""
    deal_luck: float = 0.0
    """A deal suits a bot in every seat, so mirrored matches tend to agree."""


def coverage(scenario: Scenario, tournaments: int) -> float:
    rng, covered = Random(scenario.name), 0
    steps = (bot / (scenario.bots - 1) - 0.5 for bot in range(scenario.bots))
    truth = {str(bot): scenario.spread * step for bot, step in enumerate(steps)}
    for _ in range(tournaments):
        fit = Fit(_simulate(scenario, truth, rng))
        for bot, elo in truth.items():
            rating = fit.rating(bot)
            covered += rating is not None and rating.low <= MEAN + elo <= rating.high
    return covered / (tournaments * scenario.bots)


def _simulate(scenario: Scenario, truth: dict[str, float], rng: Random) -> Tally:
    tally, seats = Tally(), range(scenario.seats)
    noise = NormalDist(0, (1 + scenario.seat_luck**2 + scenario.deal_luck**2) ** 0.5)
    for table in combinations(truth, scenario.seats):
        for round in range(scenario.rounds):
            by_seat = [rng.gauss(0, scenario.seat_luck) for _ in seats]
            by_bot = [rng.gauss(0, scenario.deal_luck) for _ in seats]
            for rotation in seats:
                luck = [by_seat[i - rotation] + by_bot[i] + rng.gauss(0, 1) for i in seats]
                form = [
                    truth[table[i]] / ELO_PER_LOGIT - log(-log(noise.cdf(luck[i]))) for i in seats
                ]
                tally.add(round, table, tuple(1 + sum(f > own for f in form) for own in form))
    return tally
