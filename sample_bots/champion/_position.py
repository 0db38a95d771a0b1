# cython: wraparound=False, initializedcheck=False, nonecheck=False
"""A position that a move may leave: the grids, the odds of each kind of card, and the scores."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ._table import Table

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from ._game import Game

Buffer = Any
"""A memoryview of an array. Python reads one item from it far sooner than from the array."""

RANKS = "A23456789TJQKX"
JOKER, ANY_RANK, NO_RANK = RANKS.index("X"), len(RANKS), len(RANKS) + 1

_JOKER, _ANY_RANK = JOKER, ANY_RANK  # Compiled, these are C numbers, which Python cannot import.
_ONE = 1  # Compiled, it has 64 bits, as a set of kinds needs.
_NOT_YET = -1


def buffer(array: NDArray[Any]) -> Buffer:
    return array.data


def floats(*shape: int) -> Buffer:
    return np.zeros(shape).data


def ints(*shape: int) -> Buffer:
    return np.zeros(shape, np.intp).data


class Odds:
    """What the unknown cards may be."""

    def __init__(self, game: Game) -> None:
        self.shares = floats(game.kinds)
        """By kind, the chance that an unknown card in a grid is one."""
        self.of_draw = floats(game.kinds)
        self.mean = self.mean_draw = 0.0
        """In points."""
        self._kinds, self._joker_line = game.kinds, game.rules.joker_line
        self._values, self._savings = buffer(game.values), buffer(game.savings)
        self._ranks = buffer(game.ranks)
        self._total = 0
        self._rank_counts, self._rank_points = ints(_ANY_RANK), floats(_ANY_RANK)
        # By the length of a line that is all unknown. Each is worked out when it is first needed.
        self._any_chance = floats(game.lines.shape[1] + 1)
        self._any_saving = floats(game.lines.shape[1] + 1)

    def count(self, table: Table, seen: int) -> None:
        """A card of the kind `seen`, which may be `game.unknown`, is no longer there to match."""
        for rank in range(_ANY_RANK):
            self._rank_counts[rank], self._rank_points[rank] = 0, 0.0
        for missing in range(len(self._any_chance)):
            self._any_chance[missing] = _NOT_YET
        total, points = 0, 0.0
        for kind in range(self._kinds):
            count, value, rank = table.unseen[kind], self._values[kind], self._ranks[kind]
            if kind == seen and count:
                count -= 1
            self.shares[kind] = count
            self._rank_counts[rank] += count
            self._rank_points[rank] += count * self._savings[kind]
            total += count
            points += count * value
        self._total = max(total, 1)
        share = 1 / self._total
        for kind in range(self._kinds):
            self.shares[kind] *= share
            self.of_draw[kind] = self.shares[kind]
        self.mean = self.mean_draw = points * share

    def draw_from(self, drawable: bytes) -> None:
        """Call this after `count`, if the stock is old discards."""
        total, self.mean_draw = max(sum(drawable), 1), 0.0
        for kind in range(self._kinds):
            self.of_draw[kind] = drawable[kind] / total
            self.mean_draw += self.of_draw[kind] * self._values[kind]

    def chance(self, rank: int, missing: int) -> float:
        """That a line will match, given the rank that its known cards fit, and its unknown ones."""
        if rank > _ANY_RANK:
            return 0.0
        if rank == _ANY_RANK and missing:
            self._add_up_ranks(missing)
            return float(self._any_chance[missing])
        chance = 1.0
        for dealt in range(missing):
            chance *= max(self._rank_counts[rank] - dealt, 0) / max(self._total - dealt, 1)
        return chance

    def saving(self, rank: int, missing: int, chance: float) -> float:
        """The mean points that its unknown cards, and any bonus for jokers, save by that chance."""
        if not chance or (rank == _ANY_RANK and not missing):
            return 0.0
        if rank == _ANY_RANK:
            return float(self._any_saving[missing])
        points = missing * self._rank_points[rank] / max(self._rank_counts[rank], 1)
        return float(chance * (points - self._joker_line if rank == _JOKER else points))

    def _add_up_ranks(self, missing: int) -> None:
        if self._any_chance[missing] == _NOT_YET:
            self._any_chance[missing] = self._any_saving[missing] = 0.0
            for rank in range(_ANY_RANK):
                chance = self.chance(rank, missing)
                self._any_chance[missing] += chance
                self._any_saving[missing] += self.saving(rank, missing, chance)


class Grid:
    """One seat's cards. After a change, call `study`, and then `weigh`."""

    def __init__(self, game: Game, seat: int) -> None:
        self.seat, self.size = seat, game.size
        self.cards, self.known_by = ints(game.size + 1), ints(game.size)
        self.cards[self.size] = game.gap
        self.face_down = 0
        """How many, after any flip that must follow."""

        # What `study` finds.
        self.patterns = ints(len(game.windows))
        self.gains = buffer(np.zeros(game.kinds, np.float32))
        """By kind, roughly the most that such a card would save."""
        self.loose, self.loose_count = ints(game.size), 0
        """The kinds that it holds unmatched, and so may throw."""
        self.unknown_count, self._known_points = 0, 0.0

        # What `weigh` finds, in `game.unit`.
        self.score = self.draw_gain = 0.0
        self.kept = 0.0
        """About how much lower it scores because its owner chose its secrets."""

        self._unknown, self._unit, self._lines_cross = game.unknown, game.unit, game.lines_cross
        self._values, self._savings = buffer(game.values), buffer(game.savings)
        self._windows = buffer(game.windows)
        self._pattern_of = buffer(game.pattern_of)
        self._outlook = buffer(game.outlook)
        self._best_gains = buffer(game.best_gains)
        self._loose = buffer(game.loose)
        self._lines = buffer(game.lines)
        self._fits = buffer(game.fits)
        self._rank_fitting = buffer(game.rank_fitting)
        # By slot, for `_expected_score`: in how many lines it will match, and the chance of none.
        self._times, self._never = floats(game.size + 1), buffer(np.ones(game.size + 1))

    def read(self, table: Table) -> None:
        start, self.face_down = self.seat * self.size, self.size
        for slot in range(self.size):
            self.cards[slot] = table.cards[start + slot]
            self.known_by[slot] = table.known_by[start + slot]
            self.face_down -= table.face_up[start + slot]

    def outlook(self) -> float:
        """A guess at its final score, in `game.unit`. It needs no `study`."""
        score = 0.0
        for window in range(len(self.patterns)):
            score += self._outlook[self._pattern_in(window)]
        return score

    def study(self) -> None:
        loose = 0
        for window in range(len(self.patterns)):
            self.patterns[window] = pattern = self._pattern_in(window)
            loose |= self._loose[pattern]
        self._find_gains()
        self.loose_count, unknown_count, points = 0, 0, 0.0
        for slot in range(self.size):
            kind = self.cards[slot]
            unknown_count += kind == self._unknown
            points += self._values[kind]
            # With no `if`, which the processor would often guess wrongly.
            self.loose[self.loose_count] = kind
            self.loose_count += loose >> kind & 1
            loose &= ~(_ONE << kind)
        self.unknown_count, self._known_points = unknown_count, points

    def weigh(self, odds: Odds) -> None:
        gain = 0.0
        for kind in range(self._unknown):
            gain += self.gains[kind] * odds.of_draw[kind]
        self.draw_gain = gain
        self.score = self._expected_score(odds) / self._unit

    def _find_gains(self) -> None:
        kinds, pattern = self._unknown, self.patterns[0]
        for kind in range(kinds):
            self.gains[kind] = self._best_gains[pattern, kind]
        for window in range(1, len(self.patterns)):
            pattern = self.patterns[window]
            for kind in range(kinds):
                self.gains[kind] = max(self.gains[kind], self._best_gains[pattern, kind])

    def _pattern_in(self, window: int) -> int:
        code = 0
        for at in range(self._windows.shape[1]):
            code = code * (self._unknown + 2) + self.cards[self._windows[window, at]]
        pattern: int = self._pattern_of[code]
        return pattern

    def _expected_score(self, odds: Odds) -> float:
        """`View.expected_score`, but for sets, wild jacks, and unknown cards where lines cross."""
        score = 0.0
        for line in range(self._lines.shape[0]):
            fits, missing, points = self._fits[self._unknown], 0, 0.0
            for at in range(self._lines.shape[1]):
                kind = self.cards[self._lines[line, at]]
                fits &= self._fits[kind]
                missing += kind == self._unknown
                points += self._savings[kind]
            rank = self._rank_fitting[fits]
            chance = odds.chance(rank, missing)
            score -= chance * points + odds.saving(rank, missing, chance)
            if self._lines_cross and chance:
                for at in range(self._lines.shape[1]):
                    self._times[self._lines[line, at]] += chance
                    self._never[self._lines[line, at]] *= 1 - chance
        if self._lines_cross:
            # A card in two matched lines has been saved twice, and should be saved once.
            for slot in range(self.size):
                extra = self._times[slot] - 1 + self._never[slot]
                score += self._savings[self.cards[slot]] * extra
                self._times[slot], self._never[slot] = 0.0, 1.0
        return score + self._known_points + self.unknown_count * odds.mean


class Position:
    """One object serves for many positions in turn."""

    table: Table

    def __init__(self, game: Game, seats: int) -> None:
        self.odds = Odds(game)
        self.own = Grid(game, 0)
        self.rivals = [Grid(game, seat) for seat in range(1, seats)]
        self.next, self.previous = self.rivals[0], self.rivals[seats - 2]
        self.top = 0
        self.knocks = False
        self.may_flip = False
        """Whether the mover has still to choose between a flip and a pass."""
        self.power = 0
        """One that the mover has still to use."""
