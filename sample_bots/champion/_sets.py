# cython: wraparound=False, initializedcheck=False, nonecheck=False
"""What `set_bonus` adds to a grid, and how near the grid is to more. Points are in `game.unit`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ._position import ANY_RANK, NO_RANK, Buffer, Grid, Odds, buffer, floats, ints

if TYPE_CHECKING:
    from ._game import Game

FEATURES = 4
_ANY_RANK, _NO_RANK = ANY_RANK, NO_RANK  # Compiled, these are C numbers.
_MOST = 4  # The network is told of no larger bonus. The score has all of it.


class Sets:
    """Call `count` for a grid, and then the other methods for that grid."""

    def __init__(self, game: Game, odds: Odds) -> None:
        self._odds, self._unknown = odds, game.unknown
        self._lines, self._ranks = buffer(game.lines), buffer(game.ranks)
        self._bonuses = buffer(game.set_bonuses)
        # By rank: the lines that match, those that lack one card, and those that hold the rank.
        self._matched, self._short, self._begun = ints(_ANY_RANK), ints(_ANY_RANK), ints(_ANY_RANK)
        # By line: the one rank of its known cards, and how many are unknown.
        self._line_ranks, self._missing = ints(len(game.lines)), ints(len(game.lines))
        self._chances = floats(len(game.lines) + 1)

    def count(self, grid: Grid) -> None:
        for rank in range(_ANY_RANK):
            self._matched[rank] = self._short[rank] = self._begun[rank] = 0
        for line in range(self._lines.shape[0]):
            self._line_ranks[line], self._missing[line], ranks_seen = _ANY_RANK, 0, 0
            for at in range(self._lines.shape[1]):
                kind = grid.cards[self._lines[line, at]]
                self._missing[line] += kind == self._unknown
                if kind < self._unknown and not ranks_seen >> self._ranks[kind] & 1:
                    rank = self._ranks[kind]
                    self._line_ranks[line] = _NO_RANK if ranks_seen else rank
                    ranks_seen |= 1 << rank
                    lacking = self._lacking(grid, line, rank)
                    self._matched[rank] += lacking == 0
                    self._short[rank] += lacking == 1
                    self._begun[rank] += 1

    def add_gains(self, grid: Grid) -> None:
        """A card that completes one more line of a rank also earns the next bonus."""
        for kind in range(self._unknown):
            rank = self._ranks[kind]
            if self._matched[rank] and self._short[rank]:
                grid.gains[kind] = max(grid.gains[kind] + self._gain(rank, 1), 0)

    def describe(self, grid: Grid, grids: Buffer, row: int, first: int) -> None:
        """It adds to `grid.score`. The features go in that row, from the column `first`."""
        bonus = one_card_away = one_line_away = two_cards_away = 0.0
        for rank in range(_ANY_RANK):
            if not self._begun[rank]:
                continue
            bonus += self._expected_bonus(rank)
            plenty = self._odds.chance(rank, 1) * 13
            if self._matched[rank] and self._short[rank]:
                one_card_away += self._gain(rank, 1) * plenty
            elif self._matched[rank]:
                one_line_away += self._gain(rank, 1) * plenty * plenty
            elif self._short[rank] > 1:
                two_cards_away += self._gain(rank, 2) * plenty * plenty
        grid.score += bonus
        grids[row, first] = max(-_MOST, min(bonus / 2, _MOST))
        grids[row, first + 1] = max(-_MOST, min(one_card_away, _MOST))
        grids[row, first + 2] = max(-_MOST, min(one_line_away / 2, _MOST))
        grids[row, first + 3] = max(-_MOST, min(two_cards_away / 2, _MOST))

    def _lacking(self, grid: Grid, line: int, rank: int) -> int:
        lacking = 0
        for at in range(self._lines.shape[1]):
            kind = grid.cards[self._lines[line, at]]
            if kind == self._unknown or (kind < self._unknown and self._ranks[kind] != rank):
                lacking += 1
        return lacking

    def _gain(self, rank: int, more_lines: int) -> float:
        matched = self._matched[rank]
        then = min(matched + more_lines, len(self._bonuses) - 1)
        return float(self._bonuses[matched] - self._bonuses[then])

    def _expected_bonus(self, rank: int) -> float:
        """Exact for known cards. It takes the lines with unknown ones to be independent."""
        self._chances[0], open_lines = 1.0, 0  # By how many of those lines match.
        for line in range(self._lines.shape[0]):
            if self._missing[line] and self._line_ranks[line] in (rank, _ANY_RANK):
                chance = self._odds.chance(rank, self._missing[line])
                open_lines += 1
                self._chances[open_lines] = 0.0
                for more in range(open_lines, 0, -1):
                    self._chances[more] += (self._chances[more - 1] - self._chances[more]) * chance
                self._chances[0] *= 1 - chance
        bonus = 0.0
        for more in range(open_lines + 1):
            bonus += self._chances[more] * self._bonuses[self._matched[rank] + more]
        return bonus
