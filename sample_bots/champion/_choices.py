"""The value of every legal move, at many tables at once. The bot and the trainer share it."""

from collections.abc import Iterator, Sequence

import numpy as np

from ninehole import View

from ._game import Ints
from ._moves import Moves
from ._network import Network

ALIKE = 0.001  # Points: far above any rounding, and far below what matters.
MOST_POSITIONS = 3000  # In one batch. Any more, and the arrays outgrow the processor's cache.


class Choices:
    """For one batch of views. `_moves.py` says what a choice, an outcome and a position are."""

    def __init__(self, network: Network, moves: Moves) -> None:
        self.features, self._first_positions, chances, self._first_outcomes = moves.listed()
        self.guessed = moves.guessed
        """By view: whether the value of its draw may be too low."""
        self.by_position = network.values(self.features)
        self._by_outcome = np.maximum.reduceat(self.by_position, self._first_positions)
        by_choice = np.add.reduceat(self._by_outcome * chances, self._first_outcomes)

        self._counts = moves.action_counts
        legal = np.arange(max(self._counts)) < np.array(self._counts)[:, None]
        self._choice_of: Ints = np.zeros(legal.shape, np.intp)
        self._choice_of[legal] = moves.choices
        self.values = np.where(legal, by_choice[self._choice_of], -np.inf)
        """By view and legal action. Rows are padded with minus infinity."""

    def as_lists(self) -> list[list[float]]:
        """The values, with no padding."""
        return [row[:count] for row, count in zip(self.values.tolist(), self._counts, strict=True)]

    def position_after(self, view: int, action: int, kind: int = 0) -> int:
        """For an action that ends the move. A flip also needs the kind that it turned up."""
        return int(self._first_positions[self._outcome(view, action, kind)])

    def value_after(self, view: int, action: int, kind: int) -> float:
        """Of a draw, once the kind is known."""
        return float(self._by_outcome[self._outcome(view, action, kind)])

    def _outcome(self, view: int, action: int, kind: int) -> int:
        return int(self._first_outcomes[self._choice_of[view, action]]) + kind


def weigh(
    network: Network, views: Sequence[View], may_guess: bool = False
) -> Iterator[tuple[range, Choices]]:
    """In batches, each with the numbers of its views. The tables all have one number of seats.

    If it `may_guess`, it is quicker, but the values serve only to choose: see `Choices.guessed`.
    """
    start = 0
    while start < len(views):
        game, seats = network.game, views[0].seats
        most = game.most_positions(seats)
        moves = Moves(game, seats, min(most * (len(views) - start), most + MOST_POSITIONS))
        end = moves.add_views(views, start, MOST_POSITIONS, may_guess)
        yield range(start, end), Choices(network, moves)
        start = end
