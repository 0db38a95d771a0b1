"""Who plays in the next round. It does no I/O, so that a simulation can use it too."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from ninehole_server.ratings.fit import MEAN

ROUND_SECONDS = 12.0  # About how long a round should take, once its bots have started.
HEAVY_USE = 600.0  # Seconds. A bot that has lately used more no longer goes first as a newcomer.
_MOST_BOTS, _MOST_TABLES = 8, 12  # Each bot's processes take a moment to start.
_FEWEST_DEALS, _MOST_DEALS = 3, 40
SECONDS_A_SEAT = 0.01  # What a match costs for each of its seats, however quick the bot is.
_NEAR = 150  # Elo. A match between bots that are further apart teaches less.
_WINS_NEEDED = 680**2  # Over the square of a margin, how many matches wins alone would need for it.


@dataclass(frozen=True)
class Contender:
    id: int
    elo: float | None = None
    error: float | None = None
    matches: int = 0
    seconds_a_match: float = 0.02
    seconds_used: float = 0.0
    anchor: bool = False

    @property
    def is_newcomer(self) -> bool:
        return self.elo is None and self.seconds_used < HEAVY_USE


class Round(NamedTuple):
    tables: list[tuple[Contender, ...]]
    deals: int


def is_slow(seconds_a_match: float, seats: int) -> bool:
    """Whether such a bot needs longer for one deal than a round should take."""
    return seats * seconds_a_match > ROUND_SECONDS


def doubts_about(bots: Sequence[Contender], elo_margin: float) -> dict[int, float]:
    """For each bot, how many times wider its interval is than it need be. Above 1, it should play.

    Neighbours that are not told apart need a narrower one, so that their gap is known to within the
    margin. So do the anchors, as every rating is measured from them.
    """
    rated = sorted((b for b in bots if b.elo is not None), key=lambda bot: bot.elo or 0)
    crowded = {bot.id for bot in bots if bot.anchor}
    for low, high in pairwise(rated):
        if (high.elo or 0) - (low.elo or 0) < math.hypot(low.error or 0, high.error or 0):
            crowded |= {low.id, high.id}
    doubts = {}
    for bot in bots:
        wanted = elo_margin / math.sqrt(1 + (bot.id in crowded))
        # A bot far from all the rest never gets a narrow interval, so it must stop some time.
        has_played_enough = bot.matches > 4 * _WINS_NEEDED / wanted**2
        doubts[bot.id] = (
            math.inf if bot.error is None else 0 if has_played_enough else bot.error / wanted
        )
    return doubts


def choose_round(
    bots: Sequence[Contender],
    seats: int,
    elo_margin: float,
    rng: random.Random,
    newcomer: Contender | None = None,
) -> Round | None:
    """It is for the `newcomer`, or else for the bot in most need. `None` if nothing is in doubt."""
    doubts = doubts_about(bots, elo_margin)
    if len(bots) < seats or max(doubts.values()) <= 1:
        return None

    def need(bot: Contender) -> tuple[bool, float]:
        return bot.is_newcomer, min(doubts[bot.id], 3) / (bot.seconds_used + ROUND_SECONDS)

    first = newcomer or max((bot for bot in bots if doubts[bot.id] > 1), key=need)
    rivals = _rivals_for(first, [bot for bot in bots if bot is not first], doubts, seats, rng)
    # A newcomer shares a round with a slow bot only if the first table cannot be filled otherwise.
    more = [rival for rival in rivals[seats - 1 :] if not _holds_up(first, rival, seats)]
    group = [first, *rivals[: seats - 1], *more][: max(seats, _MOST_BOTS)]
    pairs = [(first, rival) for rival in group[1:]]
    for nth in range(2):
        for bot in (bot for bot in group[1:] if doubts[bot.id] > 1):
            others = sorted((b for b in group[1:] if b is not bot), key=lambda b: _gap(bot, b))
            pairs += [(bot, rival) for rival in others[nth : nth + 1]]
    tables = _affordable([_filled(pair, group, seats, rng) for pair in pairs])
    deals = min(_MOST_DEALS, max(_FEWEST_DEALS, first.matches // (8 * seats)))
    deals = max(1, min(deals, int(ROUND_SECONDS / sum(map(_seconds_a_deal, tables)))))
    return Round(tables, deals)


def _holds_up(one: Contender, other: Contender, seats: int) -> bool:
    """Whether one of the two is slow, and the other is a newcomer that would wait for it."""
    quicker, slower = sorted((one, other), key=lambda bot: bot.seconds_a_match)
    return quicker.is_newcomer and not quicker.anchor and is_slow(slower.seconds_a_match, seats)


def _rivals_for(
    first: Contender,
    others: list[Contender],
    doubts: dict[int, float],
    seats: int,
    rng: random.Random,
) -> list[Contender]:
    """In a random order that favours the near, the doubtful, the quick and the little used.

    An anchor comes first, so that every round is tied to the scale.
    """

    def wait(bot: Contender) -> float:
        weight = (0.1 + min(doubts[bot.id], 3) ** 2) / (1 + (_gap(first, bot) / _NEAR) ** 4)
        cost = (1 + bot.seconds_a_match / 0.2) * (1 + bot.seconds_used / 60)
        return rng.expovariate(weight / cost)

    ordered = sorted(others, key=lambda bot: (_holds_up(first, bot, seats), wait(bot)))
    anchor = next((bot for bot in ordered if bot.anchor), None)
    return sorted(ordered, key=lambda bot: bot is not anchor)


def _gap(bot: Contender, other: Contender) -> float:
    """The least that it may well be."""
    gap = abs((bot.elo or MEAN) - (other.elo or MEAN))
    return 0 if bot.elo is None or other.elo is None else max(0, gap - (bot.error or 0) / 2)


def _filled(
    pair: tuple[Contender, Contender], group: list[Contender], seats: int, rng: random.Random
) -> tuple[Contender, ...]:
    table = *pair, *rng.sample([bot for bot in group if bot not in pair], seats - 2)
    return tuple(sorted(table, key=lambda bot: bot.id))


def _affordable(tables: list[tuple[Contender, ...]]) -> list[tuple[Contender, ...]]:
    """The first table plays, however slow it is."""
    chosen: list[tuple[Contender, ...]] = []
    for table in dict.fromkeys(tables):
        if not chosen or sum(map(_seconds_a_deal, (*chosen, table))) <= ROUND_SECONDS:
            chosen.append(table)
    return chosen[:_MOST_TABLES]


def _seconds_a_deal(table: tuple[Contender, ...]) -> float:
    return len(table) * sum(SECONDS_A_SEAT + bot.seconds_a_match for bot in table)
