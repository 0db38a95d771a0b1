"""Expected scores of grids that hold unknown cards.

A score is the sum of the cards, less those in a matched line. By inclusion and exclusion over the
lines through each slot, what is cancelled is a signed sum of terms, each of the form "if these
slots all have one rank, the value of those cards". The chance of that is hypergeometric, so the
result is exact, but for wild jacks: an unseen one counts as a plain jack.

A set bonus is such a sum too, with a term for each group of lines.
"""

from itertools import combinations
from math import comb, perm

from ninehole.rules.cards import JOKER_RANK, NO_CARD, RANK_OF, RANKS
from ninehole.rules.scorer import Scorer
from ninehole.rules.scoring import Line

_ANY, _BONUS = -1, -2
_MOST_EXACT = 5  # A product of more counts of cards may be rounded more than once, as a float.
_RANK_COUNT, _JACK = len(RANKS), RANKS.index("J")


class _Term:
    """`paying` is the one slot whose card it cancels, or `_ANY` if it is a whole line.

    A term of a set bonus has `_BONUS` there, and its `sign` is the points that it takes off.
    """

    __slots__ = ("paying", "sign", "slots")

    def __init__(self, slots: bytes, paying: int, sign: int) -> None:
        self.slots, self.paying, self.sign = slots, paying, sign


class Terms:
    """The terms of a grid with these lines: `all` of them, and those `through` each slot."""

    __slots__ = ("all", "through")

    def __init__(
        self, lines: tuple[Line, ...], size: int, set_bonuses: tuple[int, ...], most_of_a_rank: int
    ) -> None:
        self.all = [_Term(bytes(line), _ANY, 1) for line in lines]
        for slot in range(size):
            crossing = [line for line in lines if slot in line]
            for count in range(2, len(crossing) + 1):
                for chosen in combinations(crossing, count):
                    slots = bytes(sorted(set().union(*chosen)))
                    self.all.append(_Term(slots, slot, 1 if count % 2 else -1))
        if set_bonuses:
            self.all += _bonus_terms(lines, set_bonuses, most_of_a_rank)
        self.through = [[term for term in self.all if slot in term.slots] for slot in range(size)]


def _bonus_terms(
    lines: tuple[Line, ...], set_bonuses: tuple[int, ...], most_of_a_rank: int
) -> list[_Term]:
    """A group's points are what its bonus differs by from the points of the groups within it."""
    points_by_size = [
        sum([(-1) ** (size - n) * comb(size, n) * set_bonuses[n] for n in range(size + 1)])
        for size in range(len(set_bonuses))
    ]
    groups: list[tuple[frozenset[int], int]] = [(frozenset(), 0)]  # Slots, and a count of lines.
    for line in lines:
        larger = [(slots.union(line), size + 1) for slots, size in groups]
        groups += [group for group in larger if len(group[0]) <= most_of_a_rank]
    points: dict[frozenset[int], int] = {}
    for slots, size in groups:
        points[slots] = points.get(slots, 0) + points_by_size[size]
    return [_Term(bytes(sorted(slots)), _BONUS, -own) for slots, own in points.items() if own]


class _OpenTerm:
    """A term that may yet come true, summed up for one grid."""

    __slots__ = ("hidden", "hidden_paying", "known_points", "rank", "term", "wild")
    term: _Term
    rank: int
    hidden: int
    hidden_paying: int
    known_points: int
    wild: bool


class _Swaps:
    """What is known so far of the swaps into one grid."""

    __slots__ = ("costs", "gains", "open_terms")

    def __init__(self) -> None:
        self.gains: list[tuple[float, ...] | None] = [None] * len(RANK_OF)  # By card.
        self.costs: list[float] = []  # By slot, what its card adds to the score.
        self.open_terms: list[list[_OpenTerm]] = []  # By slot, those open to another card there.


class Odds:
    """Arithmetic over one seat's unseen cards, for the span of one decision.

    Bots break ties by these numbers. So a change to the order of a sum changes how they play.
    """

    __slots__ = ("_mean", "_points", "_scorer", "_swaps", "_terms", "copies", "counts", "size")

    def __init__(self, scorer: Scorer, terms: Terms, copies: bytes) -> None:
        self._scorer, self._terms = scorer, terms
        self.copies = copies  # By card code.
        self.counts = [0] * 14  # By rank. These are C arrays when compiled.
        self._points = [0] * 14  # What matching all the cards of the rank would save.
        self._swaps: dict[bytes, _Swaps] = {}
        self._count(copies)

    def _count(self, copies: bytes) -> None:
        self.size = total = 0
        for card in range(1, len(copies)):
            count = copies[card]
            if count:
                rank, value = RANK_OF[card], self._scorer.values[card]
                self.counts[rank] += count
                self._points[rank] += count * self._scorer.savings[card]
                self.size += count
                total += count * value
        self._mean = total / self.size if self.size else 0.0

    def expected_score(self, grid: bytes) -> float:
        if NO_CARD not in grid:
            return float(self._scorer.score(grid))
        points = sum([self._scorer.values[card] if card else self._mean for card in grid])
        return points - self._cancelled(grid, self._terms.all)

    def gains(self, grid: bytes, card: int) -> tuple[float, ...]:
        """How far the expected score falls with `card`, known or not, in each slot."""
        swaps, card = self._swaps_into(grid), self._scorer.alike[card]
        gains = swaps.gains[card]
        if gains is None:
            if card == NO_CARD or self._has_wild(grid, card):
                gains = self._gains_afresh(grid, card)
            else:
                gains = tuple([self._gain(grid, swaps, slot, card) for slot in range(len(grid))])
            swaps.gains[card] = gains
        return gains

    def draw_gain(self, grid: bytes, drawable: bytes) -> float:
        """The mean gain of one of these cards in its best slot, or 0 if it gains nothing there."""
        swaps, points, cards = self._swaps_into(grid), 0.0, 0
        last_alike, best = NO_CARD, 0.0
        for card in range(1, len(drawable)):
            copies, alike = drawable[card], self._scorer.alike[card]
            if copies and alike != last_alike:
                last_alike, best = alike, 0.0
                if self._has_wild(grid, alike):
                    best = max(best, *self.gains(grid, alike))
                else:
                    for slot in range(len(grid)):
                        best = max(best, self._gain(grid, swaps, slot, alike))
            points += copies * best
            cards += copies
        return points / cards if cards else 0.0

    def _swaps_into(self, grid: bytes) -> _Swaps:
        swaps = self._swaps.get(grid)
        if swaps is None:
            swaps = self._swaps[grid] = _Swaps()
        return swaps

    def _has_wild(self, grid: bytes, card: int) -> bool:
        wild = self._scorer.wild
        return bool(wild) and (card in wild or not wild.isdisjoint(grid))

    def _gains_afresh(self, grid: bytes, card: int) -> tuple[float, ...]:
        now, put = self.expected_score(grid), bytes((card,))
        grids = [grid[:slot] + put + grid[slot + 1 :] for slot in range(len(grid))]
        return tuple([now - self.expected_score(changed) for changed in grids])

    def _gain(self, grid: bytes, swaps: _Swaps, slot: int, card: int) -> float:
        """As in `_gains_afresh`, but quick for many cards: each slot's terms are sifted once."""
        if not swaps.costs:
            self._sift_each_slot(grid, swaps)
        rank, value, cost = RANK_OF[card], self._scorer.values[card], swaps.costs[slot]
        gain, open_terms = cost - value, swaps.open_terms[slot]
        for found in open_terms:
            if found.rank in (rank, _ANY):
                saved = self._scorer.savings[card]
                gain += self._worth(found, rank, saved if _pays(found.term, slot) else 0)
        return gain

    def _sift_each_slot(self, grid: bytes, swaps: _Swaps) -> None:
        for slot in range(len(grid)):
            terms, open_terms = self._terms.through[slot], []
            for term in terms:
                found = self._sift(grid, term, slot)
                if found is not None:
                    open_terms.append(found)
            own = self._scorer.values[grid[slot]] if grid[slot] else self._mean
            swaps.costs.append(own - self._cancelled(grid, terms))
            swaps.open_terms.append(open_terms)

    def _cancelled(self, grid: bytes, terms: list[_Term]) -> float:
        total = 0.0
        for term in terms:
            found = self._sift(grid, term, _ANY)
            if found is None:
                continue
            if found.rank == _ANY:
                total += sum([self._worth(found, rank, 0) for rank in range(_RANK_COUNT)])
            else:
                total += self._worth(found, found.rank, 0)
        return total

    def _sift(self, grid: bytes, term: _Term, skip: int) -> _OpenTerm | None:
        rank, hidden, known_points, hidden_paying, wild = _ANY, 0, 0, 0, False
        for slot in term.slots:
            if slot == skip:
                continue
            card = grid[slot]
            if card == NO_CARD:
                hidden += 1
                hidden_paying += _pays(term, slot)
                continue
            own_rank, value = RANK_OF[card], self._scorer.savings[card]
            if own_rank == _JACK and card in self._scorer.wild and term.paying != _BONUS:
                wild = True
            elif rank == _ANY:
                rank = own_rank
            elif rank != own_rank:
                return None
            if _pays(term, slot):
                known_points += value
        found = _OpenTerm.__new__(_OpenTerm)
        found.term, found.rank = term, _JACK if wild and rank == _ANY and not hidden else rank
        found.hidden, found.hidden_paying = hidden, hidden_paying
        found.known_points, found.wild = known_points, wild
        return found

    def _worth(self, found: _OpenTerm, rank: int, extra_points: int) -> float:
        """The chance that the term comes true in this rank, times the points that it cancels."""
        count, whole_line = self.counts[rank], found.term.paying == _ANY
        if count < found.hidden or (found.wild and rank == JOKER_RANK):
            return 0.0
        points: float = found.known_points + extra_points
        if found.term.paying == _BONUS:
            points = 1
        if found.hidden_paying:
            of_rank = self._points[rank]
            points += found.hidden_paying * of_rank / count
        if whole_line and rank == JOKER_RANK:
            points -= self._scorer.joker_line
        if whole_line and found.wild and points < 0:
            points = 0
        if found.hidden > _MOST_EXACT:
            hidden = found.hidden
            return found.term.sign * points * perm(count, hidden) / perm(self.size, hidden)
        ways = all_ways = 1.0
        for drawn in range(found.hidden):
            ways, all_ways = ways * (count - drawn), all_ways * (self.size - drawn)
        return found.term.sign * points * ways / all_ways


def _pays(term: _Term, slot: int) -> bool:
    return term.paying in (_ANY, slot)
