"""What a knock's penalty and bonus are likely to come to. Points are counted in `game.unit`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._game import Floats, Game
from ._tables import Moves, Tables

FEATURES = 8
_LAST_TURN_GAIN = 0.4
_MOST = 6  # The network is told of no larger stake. `Knocks.lead` has all of it.


class Knocks(NamedTuple):
    features: Floats
    """By move, table and feature."""
    lead: Floats
    """By move and table: about what a knock that has been made adds to the mover's lead."""


def describe(
    game: Game,
    tables: Tables,
    moves: Moves,
    scores: Floats,
    unknown: NDArray[np.int8],
    shares: Floats,
) -> Knocks:
    """`scores` and the counts of `unknown` cards are by grid and table."""
    own, each = len(moves.top), np.arange(len(shares))
    mine, theirs, rivals = scores[:own], scores[own:], len(scores) - own
    values = game.values[: game.kinds] / game.unit
    variance = np.maximum(shares @ values**2 - (shares @ values) ** 2, 0)
    # The rival that has knocked, or else the one that is likeliest to.
    rival = np.where(tables.knocked, tables.finisher - 1, theirs.argmin(0))
    its_score = theirs[rival, each]
    doubt = variance * (unknown[:own] + unknown[own:][rival, each])
    highest = np.maximum(theirs.max(0), mine)

    def my_stake(gain: float) -> Floats:
        ahead = its_score - gain - mine
        return _stake(game, rivals, mine, ahead, highest, np.sqrt(doubt + 0.1))

    others = np.where(np.arange(rivals)[:, None] == rival, np.inf, theirs).min(0)
    its_lead = np.minimum(mine, others) - its_score
    spread = np.sqrt(doubt + np.where(tables.finisher == 1, 0.001, 0.1).astype(np.float32))
    its_stake = _stake(game, rivals, its_score, its_lead, highest, spread) / rivals

    stake, may_knock = my_stake(_LAST_TURN_GAIN), (tables.finisher == 0) & ~moves.knocks
    features = [
        stake * moves.knocks,
        my_stake(-0.3) * moves.knocks,
        my_stake(1.2) * moves.knocks,
        stake * may_knock,
        np.maximum(stake, 0) * may_knock,
        its_stake * may_knock,
        its_stake * tables.knocked,
        np.tanh(its_lead) * tables.knocked,
    ]
    lead = np.asarray(stake * moves.knocks - its_stake * tables.knocked, np.float32)
    return Knocks(np.stack(features, -1).clip(-_MOST, _MOST), lead)


def _stake(
    game: Game, rivals: int, score: Floats, ahead: Floats, highest: Floats, spread: Floats
) -> Floats:
    """The mean gain of a knocker that is `ahead` of its best rival, give or take `spread`."""
    rules, half_point = game.rules, 0.5 / game.unit
    penalties: dict[str, float | Floats] = {
        "none": 0.0,
        "add": rules.penalty_points / game.unit,
        "double": np.maximum(score, 0),
        "highest": highest - score if rivals > 1 else 0.0,
    }
    bonuses: dict[str, float | Floats] = {
        "none": 0.0,
        "zero": np.maximum(score, 0),
        "subtract": rules.bonus_points / game.unit,
        "steal": rules.bonus_points / game.unit * (1 + 1 / rivals),
    }
    # Each is close to the normal distribution's.
    wins = 0.5 + 0.5 * np.tanh(0.85 * (ahead - half_point) / spread)
    loses = 0.5 - 0.5 * np.tanh(0.85 * (ahead + half_point) / spread)
    stake = wins * bonuses[rules.knock_bonus] - loses * penalties[rules.knock_penalty]
    return np.asarray(stake, np.float32)
