# cython: wraparound=False, initializedcheck=False, nonecheck=False
"""What the network is told where lines cross, as no one line then shows what a card is worth.

A card is *matched* if it is in a matched line. It is *waiting* if one unseen card would complete
its line, at a gain. Any other known card is *spare*. Points are counted in `game.unit`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from ._position import ANY_RANK, Buffer, Grid, Position, buffer, floats, ints

if TYPE_CHECKING:
    from ._game import Game

GRID_FEATURES, MOVE_FEATURES = 12, 4
_RANKS = ANY_RANK  # Compiled, these are C numbers.
_SPARE, _WAITING, _MATCHED = range(3)
_NONE = -1


class Crossings:
    def __init__(self, game: Game, position: Position) -> None:
        seats = len(position.rivals) + 1
        self._position, self._unknown = position, game.unknown
        self._lines, self._ranks = buffer(game.lines), buffer(game.ranks)
        self._values = buffer(game.values / game.unit)
        self._savings = buffer(game.savings / game.unit)
        self._unit = game.unit
        # By seat: what each rank would gain by completing a line, and the spare cards.
        self._gains, self._spare_ranks = floats(seats, _RANKS), ints(seats)
        self._worst = floats(seats)
        # For the grid in hand: the use of each slot, and by rank the slot that it would complete.
        self._uses, self._open_slots = ints(game.size + 1), ints(_RANKS)

    def describe_grid(self, grid: Grid, grids: Buffer, row: int, first: int) -> None:
        """The features go in that row of `grids`, from the column `first`."""
        for slot in range(grid.size):
            self._uses[slot] = _SPARE
        for rank in range(_RANKS):
            self._gains[grid.seat, rank] = 0.0
        for line in range(self._lines.shape[0]):
            if self._rank_of(grid, line, _NONE) != _NONE:
                for at in range(self._lines.shape[1]):
                    self._uses[self._lines[line, at]] = _MATCHED
        for line in range(self._lines.shape[0]):
            for at in range(self._lines.shape[1]):
                self._try_completing(grid, line, self._lines[line, at])
        self._describe_hopes(grid, grids, row, first)
        self._describe_cards(grid, grids, row, first + 4)

    def describe_move(self, moves: Buffer, row: int, first: int) -> None:
        """Call this after `describe_grid` for every seat."""
        position, top = self._position, self._position.top
        completes = may_give = may_get = 0.0
        for rank in range(_RANKS):
            if top == self._unknown and self._gains[1, rank]:
                completes += self._gains[1, rank] * position.odds.chance(rank, 1)
            if self._spare_ranks[0] >> rank & 1:
                may_give += self._gains[1, rank]
            if self._spare_ranks[position.previous.seat] >> rank & 1:
                may_get += self._gains[0, rank]
        if top != self._unknown:
            completes = self._gains[1, self._ranks[top]]
            moves[row, first + 1] = max(self._worst[1] - self._values[top], 0)
        moves[row, first] = completes / 2
        moves[row, first + 2], moves[row, first + 3] = may_give / 3, may_get / 3

    def _rank_of(self, grid: Grid, line: int, but_slot: int) -> int:
        """The one rank of the line's other cards, if they are all known."""
        rank = _NONE
        for at in range(self._lines.shape[1]):
            slot = self._lines[line, at]
            if slot != but_slot and slot < grid.size:
                kind = grid.cards[slot]
                if kind == self._unknown or (rank != _NONE and rank != self._ranks[kind]):
                    return _NONE
                rank = self._ranks[kind]
        return rank

    def _try_completing(self, grid: Grid, line: int, slot: int) -> None:
        if slot == grid.size or self._uses[slot] == _MATCHED:
            return
        rank, odds = self._rank_of(grid, line, slot), self._position.odds
        if rank == _NONE:
            return
        kind = grid.cards[slot]
        gain = odds.mean / self._unit if kind == self._unknown else self._values[kind]
        for at in range(self._lines.shape[1]):
            other = self._lines[line, at]
            if other != slot and self._uses[other] != _MATCHED:
                gain += self._savings[grid.cards[other]]
        if gain > self._gains[grid.seat, rank]:
            self._gains[grid.seat, rank], self._open_slots[rank] = gain, slot
        if gain > 0 and odds.chance(rank, 1):
            for at in range(self._lines.shape[1]):
                other = self._lines[line, at]
                if other != slot and self._uses[other] == _SPARE:
                    self._uses[other] = _WAITING

    def _describe_hopes(self, grid: Grid, grids: Buffer, row: int, first: int) -> None:
        """Of the lines that one more card would complete."""
        total = by_a_draw = at_unknown = at_waiting = 0.0
        for rank in range(_RANKS):
            gain = self._gains[grid.seat, rank]
            chance = self._position.odds.chance(rank, 1) if gain else 0.0
            if chance:
                slot = self._open_slots[rank]
                total += gain
                by_a_draw += gain * chance
                if grid.cards[slot] == self._unknown:
                    at_unknown += gain * chance
                elif self._uses[slot] == _WAITING:
                    at_waiting += gain * chance
        grids[row, first], grids[row, first + 1] = total / 4, by_a_draw * 5
        grids[row, first + 2], grids[row, first + 3] = at_unknown * 5, at_waiting * 5

    def _describe_cards(self, grid: Grid, grids: Buffer, row: int, first: int) -> None:
        odds, spare_ranks = self._position.odds, 0
        worst = second = excess = two_more = waiting = matched = 0.0
        for slot in range(grid.size):
            kind = grid.cards[slot]
            value = self._values[kind]
            if self._uses[slot] == _MATCHED:
                matched += value
            elif self._uses[slot] == _WAITING:
                waiting += value
            elif kind != self._unknown:
                spare_ranks |= 1 << self._ranks[kind]
                second, worst = max(second, min(worst, value)), max(worst, value)
                excess += max(value - 0.5, 0)
                two_more += value * odds.chance(self._ranks[kind], 2)
        self._spare_ranks[grid.seat], self._worst[grid.seat] = spare_ranks, worst
        lowering = draw_gain = 0.0
        for kind in range(self._unknown):
            gain = max(worst - self._values[kind], 0)
            lowering += gain * odds.of_draw[kind]
            draw_gain += max(gain, self._gains[grid.seat, self._ranks[kind]]) * odds.of_draw[kind]
        grids[row, first], grids[row, first + 1] = worst, second
        grids[row, first + 2], grids[row, first + 3] = excess / 2, two_more * 60
        grids[row, first + 4], grids[row, first + 5] = waiting / 3, matched / 3
        grids[row, first + 6], grids[row, first + 7] = lowering * 2, draw_gain * 2
