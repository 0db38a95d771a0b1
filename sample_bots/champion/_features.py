# cython: wraparound=False, initializedcheck=False, nonecheck=False
"""What the network is told about each position that a move may leave."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ._crossings import GRID_FEATURES as CROSSING_GRID_FEATURES
from ._crossings import MOVE_FEATURES as CROSSING_MOVE_FEATURES
from ._crossings import Crossings
from ._knocks import FEATURES as KNOCK_FEATURES
from ._knocks import Knocks
from ._knowledge import GRID_FEATURES as KNOWLEDGE_FEATURES
from ._knowledge import POWER_FEATURES, Knowledge
from ._position import Buffer, Grid, Position, buffer, floats
from ._sets import FEATURES as SET_FEATURES
from ._sets import Sets
from ._table import NO_POWER, PEEK_TRADE, TRADE, Table

if TYPE_CHECKING:
    from ._game import Flags, Floats, Game, Ints

_MOST_DOWN = 7
_GIFT_FEATURES, _FLIP_FEATURES = 7, 4

# Stored weights depend on the place and meaning of every feature, so add new ones at the end.
_DOWN, _SCORE, _DRAW_GAIN, _SEEN_DOWN, _KNOWLEDGE = range(_MOST_DOWN + 1, _MOST_DOWN + 6)
_SETS = _KNOWLEDGE + KNOWLEDGE_FEATURES
_GRID_CROSSINGS = _SETS + SET_FEATURES
_GIFTS = 6
_KNOCKS = _GIFTS + _GIFT_FEATURES
_POWERS = _KNOCKS + KNOCK_FEATURES
_FLIPS = _POWERS + POWER_FEATURES
_MOVE_CROSSINGS = _FLIPS + _FLIP_FEATURES

GRID_FEATURES = _GRID_CROSSINGS + CROSSING_GRID_FEATURES
MOVE_FEATURES = _MOVE_CROSSINGS + CROSSING_MOVE_FEATURES
TABLE_FEATURES = 23


class Features(NamedTuple):
    """Positions that differ only in the mover's move share a table.

    An array of features leaves out its last columns, if the rules make them all 0.
    """

    # By position.
    patterns: Ints
    """The one in each window of the mover's grid."""
    grids: Floats
    moves: Floats
    top: Ints
    lead: Floats
    """The mean rival's expected score less the mover's, as the grids lie."""
    settled: Flags
    """Whether the hole ends with it, and `lead` is all that is to be known."""
    table: Ints

    # By table.
    rival_patterns: Ints
    """By rival too, as the next is."""
    rival_grids: Floats
    tables: Floats
    odds: Floats
    """By kind: how much likelier than others it is to be drawn."""

    @property
    def seats(self) -> int:
        return int(self.rival_grids.shape[1]) + 1

    def progress(self, game: Game) -> Floats:
        """By position: 1 for beginning the last round, less 1 for each face-down card."""
        return self.moves[:, 0] - self.grids[:, _DOWN] * game.size

    def first(self, positions: int, tables: int) -> Features:
        by_position = [array[:positions] for array in self[:_BY_POSITION]]
        return Features._make(by_position + [array[:tables] for array in self[_BY_POSITION:]])

    def only(self, positions: Ints) -> Features:
        """These positions, each with a table of its own."""
        by_position = [array[positions] for array in self[:_BY_POSITION]]
        by_table = [array[self.table[positions]] for array in self[_BY_POSITION:]]
        return Features._make(by_position + by_table)._replace(table=np.arange(len(positions)))


_BY_POSITION = Features._fields.index("table") + 1


def join(parts: list[Features]) -> Features:
    """The parts are results of `Features.only`."""
    joined = Features._make(map(np.concatenate, zip(*parts, strict=True)))
    return joined._replace(table=np.arange(len(joined.table)))


class Describer:
    """Call `set_table`, and then `add_table`. Then change `position` for each move, and add it."""

    def __init__(self, game: Game, seats: int, room: int) -> None:
        """There is `room` for so many positions."""
        self.position, self.count = Position(game, seats), 0
        self._table_count, self._rivals = 0, seats - 1
        grid_features, move_features = _KNOWLEDGE, _POWERS if game.weighs_knocks else _KNOCKS
        if game.tracks_knowledge:
            grid_features, move_features = _SETS, _FLIPS
        if len(game.set_bonuses):
            grid_features = _GRID_CROSSINGS
        if game.rules.skip_flip != "never":
            move_features = _MOVE_CROSSINGS
        if game.lines_cross:
            grid_features, move_features = GRID_FEATURES, MOVE_FEATURES

        windows, rivals = len(game.windows), seats - 1
        self._all = arrays = Features(
            patterns=np.empty((room, windows), np.intp),
            grids=np.zeros((room, grid_features), np.float32),
            moves=np.zeros((room, move_features), np.float32),
            top=np.empty(room, np.intp),
            lead=np.empty(room, np.float32),
            settled=np.empty(room, np.bool_),
            table=np.empty(room, np.intp),
            rival_patterns=np.empty((room, rivals, windows), np.intp),
            rival_grids=np.zeros((room, rivals, grid_features), np.float32),
            tables=np.zeros((room, TABLE_FEATURES), np.float32),
            odds=np.empty((room, game.kinds), np.float32),
        )
        self._patterns, self._top = buffer(arrays.patterns), buffer(arrays.top)
        self._grids, self._moves = buffer(arrays.grids), buffer(arrays.moves)
        self._lead, self._settled = buffer(arrays.lead), buffer(arrays.settled.view(np.uint8))
        self._table_of, self._rival_patterns = buffer(arrays.table), buffer(arrays.rival_patterns)
        self._rival_grids = buffer(arrays.rival_grids.reshape(-1, grid_features))
        self._tables, self._odds = buffer(arrays.tables), buffer(arrays.odds)

        self._knowledge = Knowledge(game, self.position) if game.tracks_knowledge else None
        self._knocks = None
        if game.weighs_knocks:
            self._knocks = Knocks(game, self.position, self._moves, _KNOCKS)
        self._sets = Sets(game, self.position.odds) if len(game.set_bonuses) else None
        self._crossings = Crossings(game, self.position) if game.lines_cross else None
        self._has_last_round, self._finisher_knocks = game.rules.last_round, game.finisher_knocks
        self._kinds, self._size, self._unit = game.kinds, game.size, game.unit
        self._has_secrets, self._hides_swaps = game.has_secrets, game.rules.swap_face_down
        self._turn_limit = game.rules.turn_limit
        self._values = buffer(game.values)
        self._gains = buffer(game.gains)
        self._gifts = floats(game.kinds + 1, _GIFT_FEATURES)
        """By top discard, what it offers the next seat. An unknown one offers the mean."""
        self._has_mean_gift = self._rivals_know_more = False
        self._best_rival = self._mean_rival = 0.0

    def features(self) -> Features:
        return self._all.first(self.count, self._table_count)

    def set_table(self, table: Table) -> None:
        """It finds all that does not depend on the odds."""
        self.position.table = table
        if self._finisher_knocks and table.finisher:
            table.knocked = True
        for rival in self.position.rivals:
            rival.read(table)
            self._study(rival)
        self._list_gifts(self.position.next)

    def add_table(self) -> None:
        """With the odds that `position` now has."""
        position, row = self.position, self._table_count
        self._has_mean_gift = self._rivals_know_more = False
        best = total = 0.0
        for rival in position.rivals:
            rival.weigh(position.odds)
            if self._sets is not None:
                self._sets.count(rival)
                self._sets.describe(
                    rival, self._rival_grids, row * self._rivals + rival.seat - 1, _SETS
                )
            total += rival.score
            best = min(best, rival.score) if rival.seat > 1 else rival.score
            for window in range(len(rival.patterns)):
                self._rival_patterns[row, rival.seat - 1, window] = rival.patterns[window]
            if self._describe_grid(rival, self._rival_grids, row * self._rivals + rival.seat - 1):
                self._rivals_know_more = True
        self._best_rival, self._mean_rival = best, total / self._rivals
        if self._knocks is not None:
            self._knocks.weigh_rivals()
        even_odds = 1 / self._kinds
        for kind in range(self._kinds):
            self._odds[row, kind] = (position.odds.of_draw[kind] - even_odds) * 8
        self._describe_table(position.table, row)
        self._table_count += 1

    def add_position(self) -> None:
        """At the table that was added last."""
        position, own, row = self.position, self.position.own, self.count
        self._study(own)
        own.weigh(position.odds)
        if self._sets is not None:
            self._sets.describe(own, self._grids, row, _SETS)
        if self._finisher_knocks and own.face_down == 0 and not position.table.finisher:
            position.knocks = True
        for window in range(len(own.patterns)):
            self._patterns[row, window] = own.patterns[window]
        rivals_know_more = self._describe_grid(own, self._grids, row) or self._rivals_know_more
        self._describe_move(own, row)
        lead = self._mean_rival - own.score
        if self._knocks is not None:
            lead += self._knocks.describe(row)
        if self._knowledge is not None:
            self._knowledge.describe_powers(self._moves, row, _POWERS)
        is_last = position.table.finisher == 1
        has_knock = position.table.knocked or position.knocks
        if not self._has_last_round:  # Then no seat can answer a knock, so the lead has it all.
            is_last = position.table.finisher > 0 or own.face_down == 0 or position.knocks
            has_knock = False
        is_known = position.power == NO_POWER and not has_knock and not rivals_know_more
        self._settled[row] = is_last and is_known
        if self._reaches_turn_limit():  # Training seldom meets this, and the lead says enough.
            self._settled[row] = True
            lead -= self._gain_of_later_seats()
        self._lead[row], self._top[row] = lead * self._unit, position.top
        self._table_of[row] = self._table_count - 1
        self.count += 1

    def _reaches_turn_limit(self) -> bool:
        """Whether this move leaves the mover's grid as it will be scored, with no finisher."""
        position, table = self.position, self.position.table
        if table.turn + 1 != self._turn_limit or table.finisher or table.opening:
            return False
        down = position.own.face_down
        may_finish = position.knocks or down == 0 or (position.may_flip and down == 1)
        return not may_finish and position.power not in (TRADE, PEEK_TRADE)

    def _gain_of_later_seats(self) -> float:
        """What the rivals that still have a turn will gain by a draw, as a mean over all rivals."""
        later = self.position.rivals[: self._rivals - self.position.table.order]
        gain = 0.0
        for rival in later:
            gain += rival.draw_gain
        return gain / self._rivals

    def _study(self, grid: Grid) -> None:
        grid.study()
        if self._sets is not None:
            self._sets.count(grid)
            self._sets.add_gains(grid)

    def _describe_grid(self, grid: Grid, grids: Buffer, row: int) -> bool:
        """Returns whether a rival knows a card there that the mover does not."""
        grids[row, min(grid.face_down, _MOST_DOWN)] = 1
        grids[row, _DOWN] = grid.face_down / self._size
        grids[row, _SCORE] = grid.score * 3 / self._size - 1
        grids[row, _DRAW_GAIN] = grid.draw_gain * 4 - 1
        grids[row, _SEEN_DOWN] = (grid.face_down - grid.unknown_count) / 2
        if self._crossings is not None:
            self._crossings.describe_grid(grid, grids, row, _GRID_CROSSINGS)
        if self._knowledge is None:
            return False
        return self._knowledge.describe_grid(grid, grids, row, _KNOWLEDGE)

    def _describe_move(self, own: Grid, row: int) -> None:
        position, previous = self.position, self.position.previous
        finishes = (own.face_down == 0 or position.knocks) and not position.table.finisher
        ahead = max(-3, min(self._best_rival - own.score, 3))
        may_give = may_get = 0.0
        for at in range(own.loose_count):
            may_give += self._gifts[own.loose[at], 0]
        for at in range(previous.loose_count):
            may_get += own.gains[previous.loose[at]]
        self._moves[row, 0] = finishes
        self._moves[row, 1] = position.knocks
        self._moves[row, 2] = ahead
        self._moves[row, 3] = ahead if finishes else 0.0
        self._moves[row, 4] = may_give / 2
        self._moves[row, 5] = may_get / 2
        if self._crossings is not None:
            self._crossings.describe_move(self._moves, row, _MOVE_CROSSINGS)
        if position.may_flip:
            self._moves[row, _FLIPS] = 1
            if own.face_down == 1 and not position.table.finisher:
                self._moves[row, _FLIPS + 1] = 1
                self._moves[row, _FLIPS + 2] = max(ahead, 0)
                self._moves[row, _FLIPS + 3] = max(ahead - 1, 0)
        if position.top == self._kinds and not self._has_mean_gift:
            self._find_mean_gift()
        for feature in range(_GIFT_FEATURES):
            self._moves[row, _GIFTS + feature] = self._gifts[position.top, feature]

    def _list_gifts(self, rival: Grid) -> None:
        for kind in range(self._kinds):
            best, over_unknown = rival.gains[kind], 0.0
            for window in range(len(rival.patterns)):
                over_unknown = max(over_unknown, self._gains[rival.patterns[window], 1, kind])
            self._gifts[kind, 0] = max(best - 0.4, 0)
            self._gifts[kind, 1] = best
            self._gifts[kind, 2] = max(best - 1, 0)
            self._gifts[kind, 3] = over_unknown
            self._gifts[kind, 4] = max(over_unknown - 0.6, 0)
            self._gifts[kind, 5] = 0.0
            self._gifts[kind, 6] = self._values[kind] / self._unit - 1
        for at in range(rival.loose_count):
            self._gifts[rival.loose[at], 5] = 1.0

    def _find_mean_gift(self) -> None:
        odds = self.position.odds
        for feature in range(_GIFT_FEATURES):
            mean = 0.0
            for kind in range(self._kinds):
                mean += odds.shares[kind] * self._gifts[kind, feature]
            self._gifts[self._kinds, feature] = mean
        self._has_mean_gift = True

    def _describe_table(self, table: Table, row: int) -> None:
        rivals, fewest, one_to_go = self._rivals, self._size, 0
        for rival in self.position.rivals:
            fewest = min(fewest, rival.face_down)
            one_to_go += rival.face_down == 1
        self._tables[row, 0] = 1
        self._tables[row, 1] = 1 / rivals
        self._tables[row, 2] = rivals > 2
        self._tables[row, 3] = table.finisher > 0
        self._tables[row, 4] = table.finisher == 1
        self._tables[row, 5] = table.knocked
        self._tables[row, 6] = fewest == 1
        self._tables[row, 7] = fewest == 2
        self._tables[row, 8] = fewest / self._size
        self._tables[row, 9] = one_to_go / 2
        self._tables[row, 10] = self._mean_rival - self._best_rival
        self._tables[row, 11] = (self.position.odds.mean_draw / self._unit - 1) * 4
        self._tables[row, 12] = (self.position.odds.mean / self._unit - 1) * 2
        if self._hides_swaps:  # Then only the turn tells how good the rivals' cards have become.
            self._tables[row, 13] = min(table.turn, 12) / 6
        if self._has_secrets:
            self._tables[row, 14] = min(table.turn, 6) / 3
            # A seat that throws away a good card probably holds better ones.
            offered = self._values[table.offered] / self._unit
            self._tables[row, 15] = max(-1, min(offered, 3)) - 1
            self._tables[row, 16] = max(0, min(1 - offered, 1))
        self._tables[row, 17] = table.opening
        self._tables[row, 18] = table.opening and table.order == 0
        if table.finisher:
            self._tables[row, 22] = (table.finisher - 1) / rivals
        else:
            turns_left = self._turn_limit - table.turn
            self._tables[row, 19] = max(1 - turns_left / 10, 0)
            self._tables[row, 20] = turns_left == 1
            if turns_left <= 2:
                self._tables[row, 21] = table.order / rivals / max(turns_left, 1)
