"""How lucky each seat's cards were, in measures whose mean is zero whatever the bots do.

When a card is first seen, it could equally have been any card in a known pool. Give each card a
worth, using only what was known before. Then (worth of this card - mean worth of the pool) has a
mean of zero. So a poor estimate of worth removes less noise, but it cannot add bias.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ninehole.rules.cards import RANK_OF
from ninehole.rules.options import Rules
from ninehole.rules.view import NOBODY
from ninehole_server.model.matches import FIRST_JUDGED_MEASURES, MatchRecord
from ninehole_server.ratings.finisher_luck import finisher_luck
from ninehole_server.ratings.reveals import DRAWN, FIELDS, SCORED, TURNED, UNCOVERED, Reveals
from ninehole_server.ratings.strengths import Array

Codes = NDArray[np.uint8]

# The measures, and about how many points a unit of each is worth between sound bots at `six`.
# A duel starts from these weights, and learns its own.
USUAL_WEIGHTS = {
    "scored": 1.0,
    "turned": 0.5,
    "last draw": 0.9,
    "draw": 0.25,
    "draw for a hidden slot": 0.35,
    "draw that is kept": -0.5,
    "draw that hurries a leader": 1.0,
    "draw that is passed on": 0.3,
    "uncovered": 0.4,
    "uncovered for a hidden slot": 0.3,
    "uncovered prize": -0.4,
    "uncovered that is kept": 0.5,
    "uncovered that hurries a leader": 0.4,
}
# The judge has a measure for each way that a card is revealed. A draw's is the mean over several
# ways to place the card: the judge's own, and one for each of these `HURRIES`. Then each way has a
# measure of how it differs from that mean, by which a duel learns how each bot plays.
# The second method adds a way, and then the luck in each quality of the position that a card
# leaves. By those, a duel learns in which positions each bot is going to make mistakes.
HURRIES = [-0.4, 0.0, 0.4, 0.8]
WAYS = 1 + len(HURRIES)

# The two kinds of measure estimate the same luck, so with both, each starts with a share.
_JUDGE_SHARE = 0.7

_CHUNK = 2000
_NEVER = -1e6
_RANKS = np.array(RANK_OF)


def usual_weights(judged: bool) -> Array:
    """With the judge, those of its first measures follow. Any later measure starts at 0."""
    usual = np.array([*USUAL_WEIGHTS.values()])
    if not judged:
        return usual
    reveals = [_JUDGE_SHARE] * (FIRST_JUDGED_MEASURES - WAYS)
    return np.concatenate([usual * (1 - _JUDGE_SHARE), reveals])


def duel_measures(luck: Array, record: MatchRecord, bots: list[int], method: int) -> Array:
    """By hole, seat and measure: `luck`, any of the judge's, and then all again for each bot.

    `bots` is by seat: 1 for the first, -1 for the second, and 0 for a rival. The first method
    learns only the ways for each bot.
    """
    by_judge = np.frombuffer(record.judged_luck or b"", "<f4").reshape(*luck.shape[:2], -1)
    if method == 1:
        by_judge = by_judge[:, :, :FIRST_JUDGED_MEASURES]
    luck = np.dstack([luck, by_judge])
    for_each_bot = by_judge[:, :, -WAYS:] if method == 1 else luck
    return np.dstack([luck, for_each_bot * np.array(bots)[:, None]])


class Luck:
    """Cards of one rank and value are one kind. Arrays of worth are indexed by kind and reveal."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        # For each line: its slots, and for each of those the other slots.
        self._lines = [
            (np.array(line), np.array([[each for each in line if each != slot] for slot in line]))
            for line in rules.line_slots
        ]
        self._values = np.array(rules._scorer.values, dtype=np.float64)
        self._savings = np.array(rules._scorer.savings, dtype=np.float64)
        self._bonus_steps = np.diff(rules._scorer.set_bonuses)  # By the lines that a rank has.
        kinds = sorted({(RANK_OF[card], rules._scorer.values[card]) for card in rules._pack})
        self._kind_ranks, self._kind_values = np.array(kinds).T
        alike = (_RANKS[:, None] == self._kind_ranks) & (self._values[:, None] == self._kind_values)
        self._kinds_by_code, self._kind_of = alike.astype(np.float64), alike.argmax(axis=1)
        self._kind_savings = self._savings[alike.argmax(axis=0)]

    def measure(self, seen: Reveals) -> Array:
        """An array indexed by hole, seat and measure. A higher number is luckier."""
        luck = np.zeros((len(seen.holes), len(seen.discards_taken), len(USUAL_WEIGHTS)))
        for at in range(0, len(seen.rows), _CHUNK):
            part = slice(at, at + _CHUNK)
            self._add_luck(luck, seen.rows[part], seen.grids[part], seen.pools[part])
        if self._rules.finisher_knocks:
            luck[:, :, 0] += finisher_luck(self._rules, seen)  # Like "scored", it counts in full.
        return luck

    def _add_luck(self, luck: Array, rows: NDArray[Any], grids: Codes, pools: Codes) -> None:
        hole, how, seat, slot, card, finisher, next_seat = (rows[name] for name in FIELDS)
        each, odds = np.arange(len(rows)), pools @ self._kinds_by_code
        odds /= odds.sum(axis=1, keepdims=True)
        own, rival = (_CardGains(self, grids[:, side].T, odds) for side in (0, 1))
        lead = (rival.to_improve - own.to_improve) / 10
        drawn, passes = how == DRAWN, next_seat >= 0
        early, uncovered = drawn & (finisher == NOBODY), (how == UNCOVERED) & passes
        in_place = -own.costs[slot, :, each].T
        terms: list[tuple[NDArray[np.bool_], NDArray[np.int64], NDArray[Any]]] = [
            (how == SCORED, seat, in_place),
            (how == TURNED, seat, in_place),
            (drawn & ~early, seat, _above(own.best, 0)),
            (early, seat, _above(own.best, 0)),
            (early, seat, _above(own.best_hidden, 0)),
            (early, seat, own.best_hidden > 1),
            (early, seat, own.hurries * lead),
            (drawn & passes, next_seat, _above(rival.best, 2) * (own.best <= 1)),
            (uncovered, next_seat, _above(rival.best, 2)),
            (uncovered, next_seat, _above(rival.best_hidden, 2)),
            (uncovered, next_seat, _above(rival.best, 6)),
            (uncovered, next_seat, rival.hurries),
            (uncovered, next_seat, rival.hurries * -lead),
        ]
        kind = self._kind_of[card]
        for measure, (applies, gainer, worth) in enumerate(terms):
            surprise = worth[kind, each] - _mean(worth, odds)
            np.add.at(luck[:, :, measure], (hole, gainer), surprise * applies)


class _CardGains:
    """What each kind of card would do for a grid. `grids` is indexed by slot and reveal.

    Reveals are the last index of each array, as numpy is quickest when that index is long.
    """

    def __init__(self, luck: Luck, grids: Codes, odds: Array) -> None:
        values, kind_ranks = luck._kind_values[:, None], luck._kind_ranks[:, None]
        ranks, savings = _RANKS.take(grids), luck._savings.take(grids)
        self.costs = np.empty((len(grids), len(values), len(odds)))  # By slot, too.
        self.costs[:] = values
        bonuses = _set_bonuses(luck, ranks)
        for (slots, others), bonus in zip(luck._lines, bonuses, strict=True):
            rank = ranks[others[:, 0]]
            rank = np.where((ranks[others] == rank[:, None]).all(axis=1), rank, -1)
            cancelled = luck._kind_savings[:, None] + savings[others].sum(axis=1, keepdims=True)
            self.costs[slots] -= (rank[:, None] == kind_ranks) * (cancelled - bonus)

        hidden = grids == 0
        held = np.take_along_axis(self.costs, luck._kind_of.take(grids)[:, None], axis=1)[:, 0]
        now = np.where(hidden, [_mean(cost, odds) for cost in self.costs], held)
        gains = now[:, None] - self.costs
        self.best = gains.max(axis=0)
        self.best_hidden = gains.max(axis=0, where=hidden[:, None], initial=_NEVER)
        self.hurries = (self.best_hidden > 1) & (self.best_hidden >= self.best)
        self.to_improve = _above(now, 1).T.copy().sum(axis=1)


def _set_bonuses(luck: Luck, ranks: NDArray[Any]) -> NDArray[Any]:
    """By line, kind and reveal: what the set bonus adds if the line is matched in that kind."""
    if not luck._bonus_steps.size:
        return np.zeros(len(luck._lines))
    of_kind = ranks[:, None] == luck._kind_ranks[:, None]
    matched = np.array([of_kind[slots].all(axis=0) for slots, _ in luck._lines])
    return np.asarray(luck._bonus_steps.take(matched.sum(axis=0) - matched))


def _mean(worth: NDArray[Any], odds: Array) -> Array:
    """The mean over the kinds. The copy fixes the order of the sums, and so their rounding."""
    mean: Array = np.einsum("ek,ek->e", odds, worth.T.copy())
    return mean


def _above(worth: Array, floor: float) -> Array:
    return np.maximum(worth - floor, 0)
