"""Expected scores of grids that hold unknown cards.

A score is the sum of the cards, less those in a matched line. By inclusion and exclusion over the
lines through each slot, what is cancelled is a signed sum of terms, each of the form "if these
slots all have one rank, the value of those cards". The chance of that is hypergeometric, so the
result is exact, but for wild jacks: an unseen one counts as a plain jack.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from math import perm
from typing import NamedTuple

from ninehole.rules.cards import JOKER_RANK, NO_CARD, RANK_OF, RANKS
from ninehole.rules.scoring import Line, Scorer

_ANY = -1


class _Term(NamedTuple):
    slots: Line
    paying: Line
    sign: int


class _Open(NamedTuple):
    """A term that may yet come true, summed up for one grid."""

    rank: int
    hidden: int
    known_points: int
    hidden_paying: int
    sign: int
    whole_line: bool
    wild: bool


@lru_cache
def _find_terms(lines: tuple[Line, ...]) -> tuple[_Term, ...]:
    terms = [_Term(line, line, 1) for line in lines]
    for slot in sorted({slot for line in lines for slot in line}):
        crossing = [line for line in lines if slot in line]
        for count in range(2, len(crossing) + 1):
            for chosen in combinations(crossing, count):
                slots = tuple(sorted({slot for line in chosen for slot in line}))
                terms.append(_Term(slots, (slot,), -((-1) ** count)))
    return tuple(terms)


@lru_cache(maxsize=1024)
def _terms_through(lines: tuple[Line, ...], slot: int) -> tuple[_Term, ...]:
    return tuple(term for term in _find_terms(lines) if slot in term.slots)


class Odds:
    """Arithmetic over one seat's `unseen` cards, for the span of one decision."""

    def __init__(self, scorer: Scorer, unseen: bytes) -> None:
        self.unseen = unseen
        self._scorer = scorer
        self._counts = [0] * len(RANKS)
        self._points = [0] * len(RANKS)
        for card in unseen:
            self._counts[RANK_OF[card]] += 1
            self._points[RANK_OF[card]] += scorer.values[card]
        self._mean = sum(self._points) / len(unseen) if unseen else 0.0
        self._gains: dict[tuple[bytes, int, int], tuple[float, ...]] = {}
        self._slots: dict[bytes, list[tuple[float, list[tuple[_Open, bool]]]]] = {}
        self._worths: dict[_Open, float] = {}

    def expected_score(self, grid: Sequence[int]) -> float:
        if all(grid):
            return float(self._scorer.score(grid))
        values = self._scorer.values
        points = sum([values[card] if card else self._mean for card in grid])
        return points - self._cancelled(grid, _find_terms(self._scorer.lines))

    def gains(self, grid: bytes, card: int) -> tuple[float, ...]:
        """How far the expected score falls with `card`, known or not, in each slot."""
        scorer = self._scorer
        rank, value = RANK_OF[card], scorer.values[card]
        key = (grid, _ANY if card in scorer.wild else rank, value)
        if key not in self._gains:
            if card == NO_CARD or card in scorer.wild or not scorer.wild.isdisjoint(grid):
                self._gains[key] = self._gains_afresh(grid, card)
            else:
                self._gains[key] = self._gains_by_terms(grid, rank, value)
        return self._gains[key]

    def _gains_afresh(self, grid: bytes, card: int) -> tuple[float, ...]:
        now = self.expected_score(grid)
        return tuple(
            now - self.expected_score([*grid[:slot], card, *grid[slot + 1 :]])
            for slot in range(len(grid))
        )

    def _gains_by_terms(self, grid: bytes, rank: int, value: int) -> tuple[float, ...]:
        """As `_gains_afresh`, but quick for many cards: each slot's terms are sifted once."""
        if grid not in self._slots:
            self._slots[grid] = [self._without(grid, slot) for slot in range(len(grid))]
        gains = []
        for cost, terms in self._slots[grid]:
            gain = cost - value
            for term, pays in terms:
                if term.rank == rank or term.rank == _ANY:
                    gain += self._worth(term, rank, value if pays else 0)
            gains.append(gain)
        return tuple(gains)

    def _without(self, grid: bytes, slot: int) -> tuple[float, list[tuple[_Open, bool]]]:
        """What the card in a slot adds to the score, and the terms open to another card there."""
        terms = _terms_through(self._scorer.lines, slot)
        own = self._scorer.values[grid[slot]] if grid[slot] else self._mean
        still_open = [
            (found, slot in term.paying)
            for term in terms
            if (found := self._sift(grid, term, slot))
        ]
        return own - self._cancelled(grid, terms), still_open

    def _cancelled(self, grid: Sequence[int], terms: Sequence[_Term]) -> float:
        total = 0.0
        for term in terms:
            if found := self._sift(grid, term):
                if found not in self._worths:
                    ranks = range(len(RANKS)) if found.rank == _ANY else [found.rank]
                    self._worths[found] = sum([self._worth(found, rank, 0) for rank in ranks])
                total += self._worths[found]
        return total

    def _sift(self, grid: Sequence[int], term: _Term, skip: int = -1) -> _Open | None:
        rank, hidden, known_points, hidden_paying, wild = _ANY, 0, 0, 0, False
        for slot in term.slots:
            if slot == skip:
                continue
            card = grid[slot]
            if card == NO_CARD:
                hidden += 1
                hidden_paying += slot in term.paying
                continue
            if card in self._scorer.wild:
                wild = True
            elif rank == _ANY:
                rank = RANK_OF[card]
            elif rank != RANK_OF[card]:
                return None
            if slot in term.paying:
                known_points += self._scorer.values[card]
        if wild and rank == _ANY and not hidden:
            rank = RANKS.index("J")
        whole_line = term.slots == term.paying
        return _Open(rank, hidden, known_points, hidden_paying, term.sign, whole_line, wild)

    def _worth(self, term: _Open, rank: int, extra_points: int) -> float:
        """The chance that the term comes true in this rank, times the points that it cancels."""
        _, hidden, known_points, hidden_paying, sign, whole_line, wild = term
        count = self._counts[rank]
        if count < hidden or (wild and rank == JOKER_RANK):
            return 0.0
        points: float = known_points + extra_points
        if hidden_paying:
            points += hidden_paying * self._points[rank] / count
        if whole_line and rank == JOKER_RANK:
            points -= self._scorer.joker_line
        if whole_line and wild:
            points = max(points, 0)
        return sign * points * perm(count, hidden) / perm(len(self.unseen), hidden)
