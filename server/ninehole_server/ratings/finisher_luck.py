"""How far the cards of the last round changed the chance of a finisher's penalty or bonus."""

import math

import numpy as np

from ninehole.rules.cards import NO_CARD
from ninehole.rules.odds import Odds
from ninehole.rules.options import Rules
from ninehole.rules.scoring import settle_knock
from ninehole.rules.view import NOBODY
from ninehole_server.ratings.reveals import CODES, DRAWN, SCORED, Reveals
from ninehole_server.ratings.strengths import Array, logistic

_LOGITS_A_DEVIATION = 1.7
_LEAST_DEVIATION = 0.2  # Points. When no card is left to see, the chance is all but 0 or 1.


def finisher_luck(rules: Rules, seen: Reveals) -> Array:
    """In points, by hole and seat. Like each measure of `ratings.luck`, it has a mean of zero."""
    scorer, rows = rules._scorer, seen.rows
    odds = Odds(scorer, rules._terms, bytes(map(rules._pack.count, range(CODES))))
    cards = sorted({scorer.alike[card] for card in rules._pack})
    is_like = np.equal.outer(list(scorer.alike), cards)
    card_variance = float(np.var([scorer.values[card] for card in rules._pack]))
    luck = np.zeros((len(seen.holes), seen.all_grids.shape[1]))
    for at in np.flatnonzero((rows.finisher != NOBODY) & np.isin(rows.how, (DRAWN, SCORED))):
        hole, how, seat, slot, card, finisher, _ = rows[at].item()
        grids = list(map(bytes, seen.all_grids[at]))
        scores, grid = list(map(odds.expected_score, grids)), grids[seat]
        after = np.tile(scores, (len(cards), 1))  # By card and seat.
        if how == DRAWN:
            after[:, seat] -= [max(0, *odds.gains(grid, each)) for each in cards]
        else:
            after[:, seat] -= [odds.gains(grid, each)[slot] for each in cards]
        behind_by = after[:, finisher] - np.delete(after, finisher, axis=1).min(axis=1)
        unseen = b"".join(grids).count(NO_CARD) - (how == SCORED)
        deviation = max(_LEAST_DEVIATION, math.sqrt(unseen * card_variance))
        by_card = is_like @ logistic(_LOGITS_A_DEVIATION * behind_by / deviation)
        surprise = by_card[card] - np.average(by_card, weights=seen.pools[at])
        luck[hole] -= surprise * _cost_of_being_behind(rules, scores, finisher)
    return luck


def _cost_of_being_behind(rules: Rules, expected: list[float], finisher: int) -> Array:
    """By seat, the points that it gets if the finisher ends just behind, and not just ahead."""
    scores, added = [round(score) for score in expected], []
    best_rival = min(score for seat, score in enumerate(scores) if seat != finisher)
    for own in best_rival + 1, best_rival - 1:
        scores[finisher] = own
        added.append(np.subtract(settle_knock(rules, scores, finisher), scores))
    return np.asarray(added[0] - added[1], dtype=np.float64)
