"""Duels between imaginary bots whose true margin is known, with matches that play to a score."""

from typing import NamedTuple

import numpy as np

from ninehole_server.model.kinds import DuelTerms
from ninehole_server.ratings.duel_margin import DuelMargin, Played
from ninehole_server.ratings.strengths import Array

_MOST_HOLES, _MEASURES = 40, 4
_USUAL_WEIGHTS = np.full(_MEASURES, 0.7)  # The true ones are 1.


class Game(NamedTuple):
    margin: float
    """The true one, in points a hole."""
    play_to: int | None = 60
    """With none, a match has nine holes."""
    rival_behind: float | None = None
    """If set, each bot plays a rival that is so many points a hole behind the second."""


def simulate(game: Game, terms: DuelTerms, most_deals: int, seed: int) -> DuelMargin:
    rng, duel = np.random.default_rng(seed), DuelMargin(terms)
    while duel.corrected.count < most_deals and not duel.stopped_at:
        cards = rng.normal(0, 2, (2, _MOST_HOLES, _MEASURES))  # By seat: the luck that is mirrored.
        if game.rival_behind is None:
            bots = [(0, game.margin)]
        else:
            bots = [(0, game.margin + game.rival_behind), (1, game.rival_behind)]
        deal = [
            _match(rng, game, side, lead, seated)
            for side, lead in bots
            for seated in (cards, cards[::-1])
        ]
        duel.add(deal, _USUAL_WEIGHTS)
    return duel


def _match(rng: np.random.Generator, game: Game, side: int, lead: float, cards: Array) -> Played:
    """Bad holes are far worse than good ones are good, so a match's length depends on its luck."""
    luck = cards + 2 - rng.exponential(2, cards.shape)
    scores = np.array([[10], [10 + lead]]) - luck.sum(axis=2) + rng.normal(0, 2, luck.shape[:2])
    holes = 9
    if game.play_to:
        holes = min(_MOST_HOLES, 1 + np.argmax(scores.cumsum(axis=1).max(axis=0) >= game.play_to))
    sign = (1, -1)[side]
    return Played(side, sign * (scores[1] - scores[0])[:holes], sign * (luck[0] - luck[1])[:holes])
