"""Many matches under the same rules, which are played and encoded together."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ninehole.rl._encoder import Encoder, Flags, Floats
from ninehole.rl._luck import Luck
from ninehole.rules.options import Rules

Integers = Any  # A memoryview of int64.


class Batch:
    """Each match has a row. `rewards` is by row and seat, and grows until it is taken."""

    def __init__(self, rules: Rules, seats: int, rows: int, remove_luck: bool) -> None:
        self.encoder = Encoder(rules, seats)
        self.matches: list[Any] = [None] * rows
        self._luck = [Luck(rules) for _ in range(rows)] if remove_luck else []
        self._rewards = np.zeros((rows, seats))

    def play(self, row: int, code: bytes) -> None:
        match = self.matches[row]
        hole = match.hole
        if self._luck:
            self._pay(row, self._luck[row].play(match, code))  # As points added to the scores.
        else:
            match.play(code)
        if hole.scores:
            self._pay(row, hole.scores)

    def play_numbers(self, numbers: Integers, illegal: Flags) -> list[int]:
        """Make a move in each match: the default one for a masked number, which is marked in
        `illegal`. Returns the rows of the matches that are now over.
        """
        ended = []
        for row in range(len(self.matches)):
            match = self.matches[row]
            hole = match.hole
            codes = self.encoder.codes[hole.seat]
            code = codes[numbers[row]]
            if code not in hole.menu.allowed:
                code, illegal[row] = hole.default_move(), 1
            self.play(row, code)
            if match.over:
                ended.append(row)
        return ended

    def observe(self, out: Floats, masks: Flags, seats: Integers) -> None:
        """For each match, write the observation, the mask and the seat that is to move."""
        for row in range(len(self.matches)):
            match = self.matches[row]
            hole = match.hole
            seats[row] = hole.seat
            self.encoder.write(hole.observe(), hole.seat, out, row)
            self.encoder.write_mask(hole.menu, hole.seat, masks, row)

    def take_rewards(self) -> NDArray[np.float64]:
        """By row and seat."""
        rewards, self._rewards = self._rewards, np.zeros(self._rewards.shape)
        return rewards

    def _pay(self, row: int, scores: Sequence[float]) -> None:
        """Pay each seat its rivals' mean score, less its own."""
        total = sum(scores)
        for seat, score in enumerate(scores):
            self._rewards[row, seat] += (total - score) / (len(scores) - 1) - score
