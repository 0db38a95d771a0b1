"""What grids, knocks and matches score."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Protocol

from ninehole.rules.cards import JOKER, JOKER_RANK, RANK_OF

Line = tuple[int, ...]


def find_lines(rows: int, columns: int, kinds: Collection[str]) -> tuple[Line, ...]:
    size = rows * columns
    lines: dict[str, Sequence[Sequence[int]]] = {
        "columns": [range(column, size, columns) for column in range(columns)],
        "rows": [range(start, start + columns) for start in range(0, size, columns)],
        "diagonals": [
            [row * columns + row for row in range(rows)],
            [row * columns + columns - 1 - row for row in range(rows)],
        ],
    }
    return tuple(tuple(line) for kind in kinds for line in lines[kind])


@dataclass(frozen=True, slots=True)
class Scorer:
    """Scores grids of card codes."""

    values: tuple[int, ...]
    lines: tuple[Line, ...]
    wild: frozenset[int]
    joker_line: int

    def score(self, grid: Sequence[int]) -> int:
        return self._total(grid, self.cancelled(grid))

    def cancelled(self, grid: Sequence[int]) -> list[Line]:
        """The lines that count as matched."""
        matched: list[Line] = []
        optional: list[Line] = []
        for line in self.lines:
            if len({RANK_OF[grid[slot]] for slot in line}) == 1:
                matched.append(line)
            elif self.wild and self._matches_with_wilds([grid[slot] for slot in line]):
                # Cancelling can only hurt where the line holds a negative card.
                harmless = all(self.values[grid[slot]] >= 0 for slot in line)
                (matched if harmless else optional).append(line)
        if not optional:
            return matched
        choices = (
            [*matched, *chosen]
            for count in range(len(optional) + 1)
            for chosen in combinations(optional, count)
        )
        return min(choices, key=lambda lines: self._total(grid, lines))

    def _matches_with_wilds(self, cards: list[int]) -> bool:
        ranks = {RANK_OF[card] for card in cards if card not in self.wild}
        return len(ranks) == 1 and JOKER_RANK not in ranks

    def _total(self, grid: Sequence[int], cancelled: list[Line]) -> int:
        points = [self.values[card] for card in grid]
        joker_lines = 0
        for line in cancelled:
            joker_lines += grid[line[0]] == JOKER
            for slot in line:
                points[slot] = 0
        return sum(points) + joker_lines * self.joker_line


class KnockRules(Protocol):
    @property
    def knock_penalty(self) -> str: ...
    @property
    def knock_bonus(self) -> str: ...
    @property
    def penalty_points(self) -> int: ...
    @property
    def bonus_points(self) -> int: ...


def settle_knock(rules: KnockRules, grid_scores: Sequence[int], knocker: int) -> list[int]:
    """The scores of a hole, once the knocker has had any penalty or bonus."""
    scores = list(grid_scores)
    own = scores[knocker]
    rivals = [(knocker + step) % len(scores) for step in range(1, len(scores))]
    best_rival = min(scores[seat] for seat in rivals)
    if best_rival < own:
        match rules.knock_penalty:
            case "add":
                scores[knocker] += rules.penalty_points
            case "double":
                scores[knocker] = max(own, 2 * own)
            case "highest":
                scores[knocker] = max(scores)
    elif own < best_rival:
        match rules.knock_bonus:
            case "zero":
                scores[knocker] = min(own, 0)
            case "subtract":
                scores[knocker] -= rules.bonus_points
            case "steal":
                scores[knocker] -= rules.bonus_points
                scores[max(rivals, key=scores.__getitem__)] += rules.bonus_points
    return scores


def find_places(totals: Sequence[int], forfeits: Collection[int] = ()) -> tuple[int, ...]:
    """Equal totals share a place (1, 1, 3), and seats that forfeit share the last."""
    results = [(1, 0) if seat in forfeits else (0, total) for seat, total in enumerate(totals)]
    return tuple(1 + sum(other < result for other in results) for result in results)
