# cython: wraparound=False, initializedcheck=False, nonecheck=False
"""What the network is told about who knows which card, and about power cards."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ._position import Buffer, Grid, Position, buffer
from ._table import PEEK_OTHER, PEEK_OWN, PEEK_TRADE, TRADE

if TYPE_CHECKING:
    from ._game import Game

GRID_FEATURES, POWER_FEATURES = 13, 7

_MOVER, _NEXT_SEAT = 1, 2  # As bits of `known_by`.
_LOSS, _GAIN = range(2)  # The columns of `game.stakes`.


class Knowledge:
    def __init__(self, game: Game, position: Position) -> None:
        self._position = position
        self._unknown, self._unit, self._has_trades = game.unknown, game.unit, game.has_trades
        self._values = buffer(game.values)
        self._stakes = buffer(game.stakes)
        self._in_one_line = buffer(game.in_one_line)

    def describe_grid(self, grid: Grid, grids: Buffer, row: int, first: int) -> bool:
        """It sets `grid.kept`, and says whether a rival knows a card there that the mover does not.

        The features go in that row of `grids`, from the column `first`.
        """
        owner, mean = 1 << grid.seat, self._position.odds.mean
        owner_knows = others_know = secrets = spied = peeked = peeked_too = 0
        unaware = best_exposed = 0.0
        for slot in range(grid.size):
            known_by, above_mean = grid.known_by[slot], 0.0
            by_owner, by_others = known_by & owner != 0, known_by & ~owner != 0
            owner_knows += by_owner
            others_know += by_others
            if grid.cards[slot] != self._unknown:
                above_mean = (self._values[grid.cards[slot]] - mean) / self._unit
            else:
                by_rival, by_mover = known_by > _MOVER, known_by & _MOVER != 0
                secrets += by_rival and by_owner
                spied += by_rival and not by_owner
                peeked += by_mover
                peeked_too += by_mover and by_rival
            if not by_owner:
                unaware += above_mean
            exposed = above_mean if by_others else 0.0
            best_exposed = min(best_exposed, exposed) if slot else exposed

        face_up = grid.size - grid.face_down
        grid.kept = secrets * min(self._position.table.turn, 6) / 12
        grids[row, first] = (owner_knows - face_up) / 2
        grids[row, first + 1] = (others_know - face_up) / 2
        grids[row, first + 2] = secrets / 2
        grids[row, first + 3] = grid.kept
        grids[row, first + 4] = spied
        grids[row, first + 5] = unaware
        grids[row, first + 6] = best_exposed
        grids[row, first + 7] = self._stake(grid, _LOSS)
        grids[row, first + 8] = self._stake(grid, _GAIN)
        if peeked:
            grids[row, first + 9] = peeked
            grids[row, first + 10] = peeked_too
            self._describe_lines_of_peeks(grid, grids, row, first + 11)
        return secrets + spied > 0

    def describe_powers(self, moves: Buffer, row: int, first: int) -> None:
        position, own, power = self._position, self._position.own, self._position.power
        moves[row, first] = power == PEEK_OWN
        moves[row, first + 1] = power == PEEK_OWN and own.unknown_count > 0
        moves[row, first + 2] = power in (PEEK_OTHER, PEEK_TRADE)
        if not self._has_trades:
            return
        if power in (TRADE, PEEK_TRADE):
            self._describe_trades(moves, row, first + 3)
        # What the next seat would save by taking one of the mover's cards.
        wanted = 0.0
        for slot in range(own.size):
            if own.cards[slot] != self._unknown and own.known_by[slot] & _NEXT_SEAT:
                wanted = max(wanted, position.next.gains[own.cards[slot]])
        moves[row, first + 6] = wanted

    def _describe_lines_of_peeks(self, grid: Grid, grids: Buffer, row: int, first: int) -> None:
        """The known cards that share a line with a card that the mover is about to see."""
        count, above_mean, mean = 0, 0.0, self._position.odds.mean
        for peek in range(grid.size):
            if grid.cards[peek] == self._unknown and grid.known_by[peek] & _MOVER:
                for slot in range(grid.size):
                    if self._in_one_line[peek, slot] and grid.cards[slot] != self._unknown:
                        count += 1
                        above_mean += (self._values[grid.cards[slot]] - mean) / self._unit
        grids[row, first], grids[row, first + 1] = count, above_mean

    def _describe_trades(self, moves: Buffer, row: int, first: int) -> None:
        own, partners, harm, gain = self._position.own, 0, 0.0, 0.0
        for rival in self._position.rivals:
            if rival.seat != self._position.table.finisher:
                partners += 1
                harm = max(harm, self._stake(rival, _LOSS))
                for slot in range(rival.size):
                    if rival.cards[slot] != self._unknown:
                        gain = max(gain, own.gains[rival.cards[slot]])
        if partners:
            moves[row, first] = 1
            moves[row, first + 1] = self._stake(own, _GAIN) + harm
            moves[row, first + 2] = gain

    def _stake(self, grid: Grid, column: int) -> float:
        most = 0.0
        for window in range(len(grid.patterns)):
            most = max(most, self._stakes[grid.patterns[window], column])
        return most
