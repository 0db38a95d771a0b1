# cython: wraparound=False, initializedcheck=False, nonecheck=False
"""What a knock's penalty and bonus are likely to come to. Points are counted in `game.unit`."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from ._position import Buffer, Position, buffer

if TYPE_CHECKING:
    from ._game import Game

FEATURES = 8
_LAST_TURN_GAIN = 0.4
_MOST = 6  # The network is told of no larger stake. The lead has all of it.
_ABOVE_ANY_SCORE = 1e30


class Knocks:
    def __init__(self, game: Game, position: Position, moves: Buffer, first: int) -> None:
        """It writes in `moves`, which is by position and feature, from the column `first`."""
        self._position, self._moves, self._first = position, moves, first
        self._values = buffer(game.values)
        self._unit, self._rivals = game.unit, len(position.rivals)
        rules = game.rules
        penalty, bonus = rules.knock_penalty, rules.knock_bonus
        self._penalty = rules.penalty_points / game.unit if penalty == "add" else 0.0
        self._doubles = penalty == "double"
        self._takes_highest = penalty == "highest" and self._rivals > 1
        self._bonus = rules.bonus_points / game.unit if bonus in ("subtract", "steal") else 0.0
        if bonus == "steal":
            self._bonus *= 1 + 1 / self._rivals
        self._zeroes = bonus == "zero"
        self._last_turn_gain = _LAST_TURN_GAIN if rules.last_round else 0.0
        self._variance = self._its_score = self._best_other = self._highest = 0.0
        self._its_unknown = 0

    def weigh_rivals(self) -> None:
        """It picks the rival that has knocked, or else the one that is likeliest to."""
        position, table = self._position, self._position.table
        chosen = position.next
        for rival in position.rivals:
            if table.knocked:
                if rival.seat == table.finisher:
                    chosen = rival
            elif rival.score - rival.kept < chosen.score - chosen.kept:
                chosen = rival
        self._its_score, self._its_unknown = chosen.score - chosen.kept, chosen.unknown_count
        self._best_other, self._highest = _ABOVE_ANY_SCORE, self._its_score
        for rival in position.rivals:
            if rival is not chosen:
                self._best_other = min(self._best_other, rival.score - rival.kept)
                self._highest = max(self._highest, rival.score - rival.kept)

        square = 0.0
        for kind in range(len(position.odds.shares)):
            square += position.odds.shares[kind] * self._values[kind] * self._values[kind]
        variance = max(square - position.odds.mean * position.odds.mean, 0)
        self._variance = variance / (self._unit * self._unit)

    def describe(self, row: int) -> float:
        """Returns about what a knock that has been made adds to the mover's lead."""
        position, table = self._position, self._position.table
        mine, lead = position.own.score - position.own.kept, 0.0
        doubt = self._variance * (position.own.unknown_count + self._its_unknown)
        highest, ahead = max(self._highest, mine), self._its_score - mine
        its_lead = min(mine, self._best_other) - self._its_score
        spread = math.sqrt(doubt + 0.1)
        if position.knocks:
            lead = self._stake(mine, ahead - self._last_turn_gain, highest, spread)
            self._tell(row, 0, lead)
            self._tell(row, 1, self._stake(mine, ahead + 0.3, highest, spread))
            self._tell(row, 2, self._stake(mine, ahead - 1.2, highest, spread))
        elif not table.finisher:
            stake = self._stake(mine, ahead - self._last_turn_gain, highest, spread)
            its_stake = self._stake(self._its_score, its_lead, highest, spread) / self._rivals
            self._tell(row, 3, stake)
            self._tell(row, 4, max(stake, 0))
            self._tell(row, 5, its_stake)
        if table.knocked:
            if table.finisher == 1:
                spread = math.sqrt(doubt + 0.001)
            its_stake = self._stake(self._its_score, its_lead, highest, spread) / self._rivals
            self._tell(row, 6, its_stake)
            self._tell(row, 7, math.tanh(its_lead))
            lead -= its_stake
        return lead

    def _tell(self, row: int, feature: int, value: float) -> None:
        self._moves[row, self._first + feature] = max(-_MOST, min(value, _MOST))

    def _stake(self, score: float, ahead: float, highest: float, spread: float) -> float:
        """The mean gain of a knocker that is `ahead` of its best rival, give or take `spread`."""
        penalty, half_point = self._penalty, 0.5 / self._unit
        if self._doubles:
            penalty = max(score, 0)
        elif self._takes_highest:
            penalty = highest - score
        bonus = max(score, 0) if self._zeroes else self._bonus
        # Each is close to the normal distribution's.
        wins = 0.5 + 0.5 * math.tanh(0.85 * (ahead - half_point) / spread) if bonus else 0.0
        loses = 0.5 - 0.5 * math.tanh(0.85 * (ahead + half_point) / spread) if penalty else 0.0
        return wins * bonus - loses * penalty
