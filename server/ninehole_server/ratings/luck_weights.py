"""How many points each measure of luck is worth."""

import numpy as np

from ninehole_server.ratings.strengths import Array

_SPREAD = 0.15  # How far a duel's own weights are expected to be from the usual ones.


class LuckWeights:
    """A ridge regression of margin on luck. A deal must never be corrected by its own result.

    So with one group, correct each deal before it is learnt. With more, each group of deals gets
    weights from all the others. `margins` are indexed by hole, and `luck` by hole and measure.
    """

    def __init__(self, usual: Array, groups: int = 1) -> None:
        self._usual, self._weights = usual, np.tile(usual, (groups, 1))
        # Of the measures, then 1 for the mean margin, then what the usual weights leave of it.
        self._products = np.zeros((groups, len(usual) + 2, len(usual) + 2))
        self._lucky_holes = np.zeros(groups)  # Where two bots play a hole alike, luck cancels.

    def worth(self, luck: Array, group: int = 0) -> Array:
        """In points."""
        return np.asarray(luck @ self._weights[group])

    def correct(self, margins: Array, luck: Array) -> float:
        """Returns the mean margin with the luck taken out, and then learns from it."""
        corrected = float(np.mean(margins - self.worth(luck)))
        self.learn(margins, luck)
        self.fit()
        return corrected

    def learn(self, margins: Array, luck: Array, group: int = 0, centred: bool = False) -> None:
        """Margins are `centred` if the mean margin is no part of them."""
        usual_luck = luck @ self._usual
        rows = np.column_stack((luck, np.full(len(luck), not centred), margins - usual_luck))
        self._products[group] += rows.T @ rows
        self._lucky_holes[group] += np.count_nonzero(np.abs(usual_luck) > 1e-4)

    def fit(self) -> None:
        groups = len(self._weights)
        for group in range(groups):
            others = np.arange(groups) != group if groups > 1 else [0]
            products = self._products[others].sum(axis=0)
            holes, total, squares = products[-2, -2], products[-2, -1], products[-1, -1]
            spread = max(0, squares * holes - total**2) / max(1, holes - 1)
            # It is the same for every measure, or one that has been tiny would get any weight.
            prior = spread / max(1, self._lucky_holes[others].sum()) / _SPREAD**2 + 1e-6
            priors = np.diag([prior] * len(self._usual) + [0])
            changes = np.linalg.solve(products[:-1, :-1] + priors, products[:-1, -1])
            self._weights[group] = self._usual + changes[:-1]
