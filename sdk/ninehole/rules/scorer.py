"""What a grid scores."""

from collections.abc import Iterable
from itertools import combinations

from ninehole.rules.cards import JOKER, JOKER_RANK, RANK_OF
from ninehole.rules.scoring import Line

_ONE = 1  # Compiled, it has 64 bits, as a mask of slots needs.


class Scorer:
    """Scores grids of card codes."""

    __slots__ = ("alike", "joker_line", "lines", "savings", "set_bonuses", "values", "wild")

    def __init__(
        self,
        values: tuple[int, ...],
        lines: tuple[Line, ...],
        wild: frozenset[int],
        joker_line: int,
        keep_negative: bool,
        set_bonuses: tuple[int, ...],
    ) -> None:
        self.values, self.lines, self.wild, self.joker_line = values, lines, wild, joker_line
        self.set_bonuses = set_bonuses
        self.savings = tuple([max(0, value) for value in values]) if keep_negative else values
        """For each card, the points that a matched line takes off for it."""
        kinds = [(RANK_OF[card], value, card in wild) for card, value in enumerate(values)]
        self.alike = bytes(map(kinds.index, kinds))
        """For each card, the first one that always scores as it does."""

    def score(self, grid: Iterable[int]) -> int:
        cards = bytes(grid)
        points = self._total(cards, self.cancelled(cards))
        if self.set_bonuses:
            for count in self.sets(cards).values():
                points += self.set_bonuses[count]
        return points

    def sets(self, cards: bytes) -> dict[int, int]:
        """By rank, how many lines match with no wild card."""
        counts: dict[int, int] = {}
        for line in self.lines:
            if _has_one_rank(cards, line):
                rank = RANK_OF[cards[line[0]]]
                counts[rank] = counts.get(rank, 0) + 1
        return counts

    def cancelled(self, grid: Iterable[int]) -> list[Line]:
        """The lines that count as matched."""
        cards = bytes(grid)
        matched: list[Line] = []
        optional: list[Line] = []
        for line in self.lines:
            if _has_one_rank(cards, line):
                matched.append(line)
            elif self.wild and self._matches_with_wilds([cards[slot] for slot in line]):
                # Cancelling can only hurt where the line holds a negative card.
                harmless = min([self.savings[cards[slot]] for slot in line]) >= 0
                (matched if harmless else optional).append(line)
        best = matched
        for count in range(1, len(optional) + 1):
            for chosen in combinations(optional, count):
                if self._total(cards, [*matched, *chosen]) < self._total(cards, best):
                    best = [*matched, *chosen]
        return best

    def _matches_with_wilds(self, cards: list[int]) -> bool:
        ranks = {RANK_OF[card] for card in cards if card not in self.wild}
        return len(ranks) == 1 and JOKER_RANK not in ranks

    def _total(self, cards: bytes, cancelled: list[Line]) -> int:
        points = free_slots = 0
        for line in cancelled:
            if cards[line[0]] == JOKER:
                points += self.joker_line
            for slot in line:
                free_slots |= _ONE << slot
        for slot in range(len(cards)):
            value = self.values[cards[slot]]
            saved = self.savings[cards[slot]] if free_slots >> slot & 1 else 0
            points += value - saved
        return points


def _has_one_rank(cards: bytes, line: Line) -> bool:
    rank = RANK_OF[cards[line[0]]]
    for slot in line:
        other = RANK_OF[cards[slot]]
        if other != rank:
            return False
    return True
