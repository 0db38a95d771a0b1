"""Which slots make lines, and what knocks and matches score."""

from collections.abc import Collection, Mapping, Sequence
from typing import Protocol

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


def set_bonuses(set_bonus: Mapping[int, int], lines: int) -> tuple[int, ...]:
    """What a rank adds, by its number of matched lines. It is empty if that is always 0."""
    bonuses = [0]
    for count in range(1, lines + 1):
        bonuses.append(set_bonus.get(count, bonuses[-1]))
    return tuple(bonuses) if any(bonuses) else ()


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
