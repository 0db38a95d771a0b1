"""An arena's ratings: a Bradley-Terry fit of the wins, which the margins give a head start.

A margin with its luck taken out says far more than a win does. But it is wins that count, and a bot
may win often by little and lose seldom by much. So margins are only the prior. Each bot may differ
from what they predict, and by any amount if its wins clearly say so. All is in logits.
"""

import math
from collections.abc import Collection, Mapping

import numpy as np

from ninehole_server.ratings.fit import ELO_PER_LOGIT, MEAN, Estimate
from ninehole_server.ratings.pair_sums import Pair, PairSums
from ninehole_server.ratings.strengths import Array, laplacian, logistic

_LOGITS_A_DEVIATION = 1.65  # The logistic curve is close to the normal one, stretched by this.
_STYLE = 20 / ELO_PER_LOGIT  # How far a bot's wins usually are from what its margins predict.
_SLOPE_ERROR = 0.12  # How far the worth of a point may be from what its spread predicts.
_RIVALRY = 0.1  # The share of a margin that is particular to that pair of bots.
_VAGUE = 1500 / ELO_PER_LOGIT  # How far any bot may be from the others.
_POOLED_DEALS = 10  # A pair's own variance is mixed with so many deals of everyone's.
_CLEARLY = 2.5  # Standard errors.
_Z = 1.96


def anchored_fit(
    sums: Mapping[Pair, PairSums], anchors: Collection[int], seats: int
) -> dict[int, Estimate]:
    """The mean of the anchors is 1500. The intervals are for the distance from that mean."""
    if not sums:
        return {}
    bots = sorted({bot for pair in sums for bot in pair})
    fit = _Fit(sums, {bot: number for number, bot in enumerate(bots)}, seats)
    strengths, covariance = fit.solve()
    held = np.isin(bots, list(anchors))
    centre = held / held.sum() if held.any() else np.full(len(bots), 1 / len(bots))
    variances = np.diag(covariance) - 2 * covariance @ centre + centre @ covariance @ centre
    elos = MEAN + ELO_PER_LOGIT * (strengths - centre @ strengths)
    errors = _Z * ELO_PER_LOGIT * np.sqrt(np.maximum(variances, 0))
    rows = zip(bots, elos.tolist(), errors.tolist(), strict=True)
    return {bot: Estimate(elo, elo - error, elo + error) for bot, elo, error in rows}


class _Fit:
    def __init__(self, sums: Mapping[Pair, PairSums], index: Mapping[int, int], seats: int) -> None:
        self._size, self._seats = len(index), seats
        self._a, self._b = np.array([(index[a], index[b]) for a, b in sums]).T
        self._sums = np.array([list(vars(own).values()) for own in sums.values()], dtype=float).T
        matches, wins, ties = self._sums[:3]
        share = 3 / (seats + 1)  # The pairs of one larger table are not independent.
        self._games, self._wins = share * matches, share * (wins + ties / 2)
        self._vague = np.eye(self._size) / _VAGUE**2

    def solve(self) -> tuple[Array, Array]:
        """The strengths, and their covariance."""
        precision, pull = self._evidence_of_margins()
        by_margins = np.linalg.solve(precision + self._vague, pull).astype(np.float64)
        by_margins -= by_margins.mean()
        spread = np.diag(_STYLE**2 + self._disagreement(by_margins))
        spread += _SLOPE_ERROR**2 * np.outer(by_margins, by_margins)
        # With that spread between margins and strengths, this is what the margins still say.
        widening = np.linalg.inv(np.eye(self._size) + precision @ spread)
        return self._fit_wins(widening @ precision + self._vague, widening @ pull)

    def _evidence_of_margins(self) -> tuple[Array, Array]:
        """The matrix and the vector of a weighted least-squares fit of the margins."""
        matches, _, _, raw, raw_squares, deals, margin, margin_squares, _ = self._sums
        raw_variance = (np.sum(raw_squares - raw**2 / matches) + 1) / max(1, np.sum(matches - 1))
        slope = _LOGITS_A_DEVIATION / math.sqrt(raw_variance)
        squares = np.maximum(margin_squares - margin**2 / deals, 0)
        pooled = (squares.sum() + raw_variance) / (np.sum(deals - 1) + 1)
        variances = (squares + _POOLED_DEALS * pooled) / (deals - 1 + _POOLED_DEALS)
        gaps = slope * margin / deals
        weights = (2 / self._seats) / (slope**2 * variances / deals + (_RIVALRY * gaps) ** 2)
        return laplacian(self._size, self._a, self._b, weights), self._by_bot(weights * gaps)

    def _disagreement(self, by_margins: Array) -> Array:
        """For each bot, a variance that lets it be as far from its margins as its wins insist."""
        offsets, covariance = self._fit_wins(self._vague, self._vague @ by_margins)
        offsets -= by_margins
        variances = np.diag(covariance) - 2 * covariance.mean(axis=1) + covariance.mean()
        excess: Array = (offsets - np.median(offsets)) ** 2 - _CLEARLY**2 * variances
        return 4 * np.maximum(0, excess)

    def _fit_wins(self, precision: Array, pull: Array) -> tuple[Array, Array]:
        """Newton's method, with a normal prior. Each step is limited, so that it converges."""
        strengths, a, b = np.zeros(self._size), self._a, self._b
        for _ in range(100):
            chance = logistic(strengths[a] - strengths[b])
            slope = self._by_bot(self._wins - self._games * chance) + pull - precision @ strengths
            curvature = laplacian(self._size, a, b, self._games * chance * (1 - chance)) + precision
            step = np.linalg.solve(curvature, slope)
            strengths += step / max(1, largest := np.abs(step).max())
            if largest < 1e-4:
                break
        return strengths, np.linalg.inv(curvature).astype(np.float64)

    def _by_bot(self, by_pair: Array) -> Array:
        gains, losses = (np.bincount(side, by_pair, self._size) for side in (self._a, self._b))
        return np.asarray(gains - losses, dtype=np.float64)
