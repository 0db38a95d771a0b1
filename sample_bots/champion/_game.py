"""What never changes under one set of rules, as arrays: the kinds of card, and their patterns."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ninehole import Card, Rules

from ._position import ANY_RANK, JOKER, NO_RANK, RANKS
from ._table import NO_POWER, PEEK_OTHER, PEEK_OWN, PEEK_TRADE, POWERS, TRADE

Floats = NDArray[np.float32]
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]

# Parsed cards are the engine's own objects, which a dict finds without comparing them.
PACK = [*(Card.parse(rank + suit) for rank in RANKS[:JOKER] for suit in "SHDC"), Card.parse("X")]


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
            face = RANKS.index(card.rank), rules.value(card), wild, POWERS.index(rules.power(card))
            self.kind_of[card] = faces.setdefault(face, len(faces))
        self.kinds = self.unknown = self.kind_of[None] = len(faces)
        self.gap = self.unknown + 1
        # The protocol numbers the cards from 1, in the order of the pack. An unknown one is 0.
        self.kind_by_code = bytes([self.unknown, *(self.kind_of.get(card, 0) for card in PACK)])
        pack = PACK[:-1] * (rules.decks or 1) + PACK[-1:] * rules.jokers
        self.pack_size = len(pack)
        self.copies = bytes(np.bincount([self.kind_of[card] for card in pack]).tolist())
        """By kind."""

        ranks, values, wilds, powers = map(np.array, zip(*faces, strict=True))
        self.ranks, self.wilds, self.jokers = ranks.astype(np.intp), wilds, ranks == JOKER
        self.powers: Ints = np.array([*powers, NO_POWER], np.intp)
        self.has_trades = bool(np.isin(powers, [TRADE, PEEK_TRADE]).any())
        peeks = rules.opening == "peek" or np.isin(powers, [PEEK_OWN, PEEK_OTHER, PEEK_TRADE]).any()
        self.has_secrets = bool(peeks or rules.swap_face_down)
        """Whether one seat can know a card in a grid that another does not."""
        self.tracks_knowledge = self.has_secrets or self.has_trades
        has_stakes = rules.knock_penalty != "none" or rules.knock_bonus != "none"
        self.finisher_knocks = rules.finisher_knocks and has_stakes
        self.weighs_knocks = rules.knock or self.finisher_knocks

        self.values = np.array([*values, 0, 0], np.float32)
        self.savings = self.values.clip(0) if rules.keep_negative else self.values
        """By kind, the points that a matched line takes off for it."""
        # The network counts in typical cards, so that house values of any size train alike.
        self.unit = max(1.0, float(np.abs(values).mean()))
        self.set_bonuses = np.array(_set_bonuses(rules)) / self.unit
        """By the matched lines of one rank. It is empty if there is no such bonus."""
        every_rank = (1 << len(RANKS)) - 1
        fits = np.where(wilds, every_rank ^ 1 << JOKER, 1 << ranks)
        self.fits = np.array([*fits, every_rank, every_rank], np.intp)
        """By kind, the ranks that it matches, as bits."""
        self.rank_fitting = np.full(every_rank + 1, ANY_RANK, np.intp)
        self.rank_fitting[0] = NO_RANK
        self.rank_fitting[1 << np.arange(len(RANKS))] = np.arange(len(RANKS))

        longest = max(map(len, rules.line_slots), default=1)
        self.lines = self._padded(list(rules.line_slots), longest)
        in_line = (self.lines[:, :, None] == np.arange(self.size)).any(1).astype(np.float32)
        self.lines_cross = bool((in_line.sum(0) > 1).any())
        self.in_one_line: Floats = np.minimum(in_line.T @ in_line, 1)
        """By slot and slot, 1 if they share a line."""
        width = min(longest, self._widest_pattern())
        self.windows = self._padded(self._find_windows(width), width)
        self.window_of = np.full(self.size, -1, np.intp)
        """By slot, if the windows are whole lines that neither overlap nor have gaps. Else -1."""
        if sorted(self.windows.ravel()) == list(range(self.size)):
            self.window_of[self.windows] = np.arange(len(self.windows))[:, None]
        self._list_patterns(width)

    def most_positions(self, seats: int) -> int:
        """That the legal actions of one view may lead to."""
        trades = self.size * self.size * (seats - 1) if self.has_trades else 0
        flips = self.kinds * self.size if self.rules.flip_turn else 0
        return max((self.kinds + 1) * (self.size + 1) + flips, trades + 1, seats * self.size + 1)

    def match(self, cards: Ints) -> Flags:
        """Whether the known cards along the last axis can all be of one rank."""
        return np.asarray(np.bitwise_and.reduce(self.fits[cards], -1) != 0)

    def _widest_pattern(self) -> int:
        return 3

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
        self.pattern_of: Ints = numbers.ravel()
        """By the kinds in a window, read as the digits of a number."""
        self.patterns: Ints = patterns

        values = self.values.copy()
        values[self.unknown] = values[: self.kinds].mean()

        def matched(cards: Ints) -> Flags:
            whole = (cards != self.unknown).all(-1) & ((cards != self.gap).sum(-1) > 1)
            return np.asarray(self.match(cards) & whole)

        def points(cards: Ints) -> Floats:
            saved = self.savings[cards].sum(-1) * matched(cards)
            return np.asarray((values[cards].sum(-1) - saved) / self.unit, np.float32)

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
        self.outlook = self._outlook()
        # By pattern: the kinds that it holds unmatched, and so may throw, as bits.
        held = np.where(patterns < self.kinds, 1 << patterns.astype(np.int64), 0)
        self.loose = np.bitwise_or.reduce(held, 1) * ~matched(patterns)

    def _outlook(self) -> Floats:
        """By pattern, a guess at its final points. It changes only how soon a move is found."""
        values = self.values[self.patterns] / self.unit
        known, unknown = (self.patterns < self.kinds).sum(1), (self.patterns == self.unknown).sum(1)
        may_match = self.match(self.patterns) & (unknown > 0)
        savings = self.savings[self.patterns].sum(1) / self.unit
        saved = savings * (1 + unknown / np.maximum(known, 1)) * 0.25**unknown * may_match
        replaced = np.maximum(values.max(1) - 1, 0) / 2 * (self.points != 0)
        return np.asarray(self.points - saved - replaced, np.float32)


def _set_bonuses(rules: Rules) -> list[int]:
    bonuses = [0]
    for lines in range(1, len(rules.line_slots) + 1):
        bonuses.append(rules.set_bonus.get(lines, bonuses[-1]))
    return bonuses if any(bonuses) else []


game_of = lru_cache(Game)
