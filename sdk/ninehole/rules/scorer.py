"""What a grid scores."""

from collections.abc import Iterable
from itertools import combinations

from ninehole.rules.cards import JOKER, JOKER_RANK, RANK_OF
from ninehole.rules.scoring import Line

_ONE = 1  # Compiled, it has 64 bits, as a mask of slots needs.


class Scorer:
    """Scores grids of card codes."""

    __slots__ = ("alike", "joker_line", "lines", "values", "wild")

    def __init__(
        self,
        values: tuple[int, ...],
        lines: tuple[Line, ...],
        wild: frozenset[int],
        joker_line: int,
    ) -> None:
        self.values, self.lines, self.wild, self.joker_line = values, lines, wild, joker_line
        kinds = [(RANK_OF[card], value, card in wild) for card, value in enumerate(values)]
        self.alike = bytes(map(kinds.index, kinds))
        """For each card, the first one that always scores as it does."""

    def score(self, grid: Iterable[int]) -> int:
        cards = bytes(grid)
        return self._total(cards, self.cancelled(cards))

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
                harmless = min([self.values[cards[slot]] for slot in line]) >= 0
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
            if not free_slots >> slot & 1:
                value = self.values[cards[slot]]
                points += value
        return points


def _has_one_rank(cards: bytes, line: Line) -> bool:
    rank = RANK_OF[cards[line[0]]]
    for slot in line:
        other = RANK_OF[cards[slot]]
        if other != rank:
            return False
    return True
