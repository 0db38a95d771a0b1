"""What never changes under one set of rules, as arrays: the kinds of card, and their patterns."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ninehole import Card, Rules

Floats = NDArray[np.float32]
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]
Masks = NDArray[np.uint8]

_RANKS = "A23456789TJQKX"
_JOKER = _RANKS.index("X")
_ANY_RANK, _NO_RANK = len(_RANKS), len(_RANKS) + 1

POWERS = None, "peek-own", "peek-other", "trade", "peek-trade"
NO_POWER, PEEK_OWN, PEEK_OTHER, TRADE, PEEK_TRADE = range(len(POWERS))

# Parsed cards are the engine's own objects, which a dict finds without comparing them.
PACK = [*(Card.parse(rank + suit) for rank in _RANKS[:_JOKER] for suit in "SHDC"), Card.parse("X")]


class Game:
    """Cards that play alike are one kind. Two more kinds are `unknown`, and `gap`, which pads.

    A pattern is the kinds in up to three slots of one line, in any order.
    """

    def __init__(self, rules: Rules) -> None:
        self.rules, self.size = rules, rules.rows * rules.columns
        self.kind_of: dict[Card | None, int] = {}
        faces: dict[tuple[int, int, bool, int], int] = {}
        for card in PACK if rules.jokers else PACK[:-1]:
            wild = rules.wild_jacks and str(card) in ("JS", "JH")
            face = _RANKS.index(card.rank), rules.value(card), wild, POWERS.index(rules.power(card))
            self.kind_of[card] = faces.setdefault(face, len(faces))
        self.kinds = self.unknown = self.kind_of[None] = len(faces)
        self.gap = self.unknown + 1

        ranks, values, wilds, powers = map(np.array, zip(*faces, strict=True))
        self.ranks, self.wilds, self.jokers = ranks, wilds, ranks == _JOKER
        self.powers: Ints = np.array([*powers, NO_POWER])
        self.has_trades = bool(np.isin(powers, [TRADE, PEEK_TRADE]).any())
        peeks = rules.opening == "peek" or np.isin(powers, [PEEK_OWN, PEEK_OTHER, PEEK_TRADE]).any()
        self.has_secrets = bool(peeks or rules.swap_face_down)
        """Whether one seat can know a card in a grid that another does not."""
        self.tracks_knowledge = self.has_secrets or self.has_trades
        self.weighs_knocks = rules.knock

        self.values = np.array([*values, 0, 0], np.float32)
        # The network counts in typical cards, so that house values of any size train alike.
        self.unit = max(1.0, float(np.abs(values).mean()))
        self._in_rank = np.eye(len(_RANKS), dtype=np.float32)[ranks]
        every_rank = (1 << len(_RANKS)) - 1
        fits = np.where(wilds, every_rank ^ 1 << _JOKER, 1 << ranks)
        self._fits = np.array([*fits, every_rank, every_rank], np.uint16)
        self._rank_fitting = np.full(every_rank + 1, _ANY_RANK)
        self._rank_fitting[0] = _NO_RANK
        self._rank_fitting[1 << np.arange(len(_RANKS))] = np.arange(len(_RANKS))

        longest = max(map(len, rules.line_slots), default=1)
        self._lines = self._padded(list(rules.line_slots), longest)
        self._in_line = (self._lines[:, :, None] == np.arange(self.size)).any(1).astype(np.float32)
        self.lines_cross = bool((self._in_line.sum(0) > 1).any())
        self.in_one_line: Floats = np.minimum(self._in_line.T @ self._in_line, 1)
        """By slot and slot, 1 if they share a line."""
        width = min(longest, self._widest_pattern())
        self._windows = self._padded(self._find_windows(width), width)
        self._list_patterns(width)

    def patterns_in(self, cards: Ints) -> Ints:
        """From kinds by slot, with a last slot of gaps, to the pattern in each window."""
        code = cards[self._windows[:, 0]]
        for slots in self._windows.T[1:]:
            code = code * (self.gap + 1) + cards[slots]
        return self._pattern_of.take(code)

    def expected_scores(self, cards: Ints, unseen: Floats) -> Floats:
        """`View.expected_score`, for `cards[slot, grid, position]` and `unseen[position, kind]`.

        It is exact but for wild jacks, and for unknown cards where lines cross.
        """
        total = np.maximum(unseen.sum(1), 1)
        values, hidden = self.values.take(cards), (cards == self.unknown).view(np.int8)
        mean = unseen @ self.values[: self.kinds] / total
        scores: Floats = values.sum(0) + hidden.sum(0, dtype=np.int8) * mean
        if not len(self._lines):
            return scores
        chance, found = self._line_odds(unseen, total)
        rank = self._rank_fitting.take(
            np.bitwise_and.reduce(self._fits.take(cards)[self._lines], 1)
        )
        missing = hidden[self._lines].sum(1, dtype=np.int8).astype(np.intp)
        at = (missing * (_NO_RANK + 1) + rank) * len(unseen) + np.arange(len(unseen))
        chances = chance.take(at)
        scores -= (chances * values[self._lines].sum(1) + found.take(at)).sum(0)
        if self.lines_cross:
            # A card in two matched lines has been saved twice, and should be saved once.
            times = np.tensordot(self._in_line, chances, (0, 0))
            never = np.exp(
                np.tensordot(self._in_line, np.log(np.maximum(1 - chances, 1e-9)), (0, 0))
            )
            scores += (values[:-1] * (times - 1 + never)).sum(0)
        return scores

    def match(self, cards: Ints) -> Flags:
        """Whether the known cards along the last axis can all be of one rank."""
        return np.asarray(np.bitwise_and.reduce(self._fits[cards], -1) != 0)

    def _widest_pattern(self) -> int:
        return 3

    def _line_odds(self, unseen: Floats, total: Floats) -> tuple[Floats, Floats]:
        """By a line's unknown cards, rank and position: its chance, and what they save by it."""
        counts = self._in_rank.T @ unseen.T
        means = self._in_rank.T @ (unseen * self.values[: self.kinds]).T / np.maximum(counts, 1)
        chance = np.zeros((self._lines.shape[1] + 1, _NO_RANK + 1, len(unseen)), np.float32)
        found = np.zeros(chance.shape, np.float32)
        chance[0, :_NO_RANK] = 1
        for dealt in range(len(chance) - 1):
            odds = np.maximum(counts - dealt, 0) / np.maximum(total - dealt, 1)
            chance[dealt + 1, :_ANY_RANK] = chance[dealt, :_ANY_RANK] * odds
            found[dealt + 1, :_ANY_RANK] = chance[dealt + 1, :_ANY_RANK] * means * (dealt + 1)
        found[:, _JOKER] -= chance[:, _JOKER] * self.rules.joker_line
        for table in chance, found:
            table[1:, _ANY_RANK] = table[1:, :_ANY_RANK].sum(1)
        return chance, found

    def _padded(self, groups: list[tuple[int, ...]], width: int) -> Ints:
        rows = [[*group, *[self.size] * (width - len(group))] for group in groups]
        return np.array(rows, np.intp).reshape(-1, width)

    def _find_windows(self, width: int) -> list[tuple[int, ...]]:
        lines = self.rules.line_slots
        lone = [(slot,) for slot in range(self.size) if not any(slot in line for line in lines)]
        return lone + [
            line[start : start + width]
            for line in lines
            for start in range(max(1, len(line) - width + 1))
        ]

    def _list_patterns(self, width: int) -> None:
        """Number the patterns, and tabulate roughly what each kind of card would do for each."""
        ordered = np.indices([self.gap + 1] * width).reshape(width, -1).T
        patterns, numbers = np.unique(np.sort(ordered), axis=0, return_inverse=True)
        self._pattern_of: Ints = numbers.ravel()
        self.patterns: Ints = patterns

        values = self.values.copy()
        values[self.unknown] = values[: self.kinds].mean()

        def matched(cards: Ints) -> Flags:
            whole = (cards != self.unknown).all(-1) & ((cards != self.gap).sum(-1) > 1)
            return np.asarray(self.match(cards) & whole)

        def points(cards: Ints) -> Floats:
            return np.asarray(values[cards].sum(-1) * ~matched(cards) / self.unit, np.float32)

        # By pattern and kind: the most that it saves in place of a known card, and an unknown one.
        self.gains = np.full((len(patterns), 2, self.kinds), -2, np.float32)
        self.points = points(patterns)
        # By pattern: the most that it would lose, and gain, if a card became an unknown one.
        self.stakes = np.zeros((len(patterns), 2), np.float32)
        for place, old in enumerate(patterns.T):
            forgotten = patterns.copy()
            forgotten[old != self.gap, place] = self.unknown
            self.stakes = np.maximum(
                self.stakes, np.outer(points(forgotten) - self.points, [1, -1])
            )
            swapped = np.repeat(patterns[:, None], self.kinds, 1)
            swapped[:, :, place] = np.arange(self.kinds)
            gain = self.points[:, None] - points(swapped)
            for row, chosen in enumerate([old < self.unknown, old == self.unknown]):
                self.gains[chosen, row] = np.maximum(self.gains[chosen, row], gain[chosen])
        self.stakes = self.stakes.astype(np.float32)
        self.best_gains: Floats = np.maximum(self.gains.max(1), 0)
        # By pattern and kind: whether it holds such a card unmatched, and so may throw it.
        held = (patterns[:, :, None] == np.arange(self.kinds)).any(1)
        self.loose: Floats = (held & ~matched(patterns)[:, None]).astype(np.float32)


game_of = lru_cache(Game)
