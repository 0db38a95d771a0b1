"""Cards, patterns and rules, described by numbers that mean the same under any rules.

A card is known by its value and by what it matches, and never by its name. Stored weights depend
on the place and meaning of every number.
"""

from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from ._game import Floats, Game
from ._table import PEEK_OTHER, PEEK_OWN, PEEK_TRADE, TRADE

_LEVELS = -1.5, -0.5, 0, 0.4, 0.8, 1.2, 1.6, 2, 3  # Values, in `game.unit`.
_CARD_TRAITS = len(_LEVELS) + 5
# A pattern's length, its unknown cards, and the most of its known cards that match.
_SHAPES = [
    (length, unknown, alike)
    for length, unknown, alike in product(range(4), repeat=3)
    if min(1, length - unknown) <= alike <= length - unknown and unknown <= length
]

KIND_TRAITS = _CARD_TRAITS + 4
PATTERN_TRAITS = len(_SHAPES) + 2 * _CARD_TRAITS + 8
RULE_TRAITS = 34


class Traits(NamedTuple):
    kinds: Floats
    """With a last row for an unknown card."""
    patterns: Floats
    rules: Floats


@lru_cache
def traits_of(game: Game) -> Traits:
    shares = (np.array(list(game.copies)) / game.pack_size).astype(np.float32)

    cards, powers = _cards(game, shares), game.powers[:-1]
    peeks, trades = np.isin(powers, [PEEK_OTHER, PEEK_TRADE]), np.isin(powers, [TRADE, PEEK_TRADE])
    gives = np.column_stack([powers == PEEK_OWN, peeks, trades])
    kinds = np.zeros((game.kinds + 1, KIND_TRAITS), np.float32)
    kinds[:-1, :-1], kinds[-1, -1] = np.hstack([cards, gives]), 1
    return Traits(kinds, _patterns(game, shares, cards), _rules(game, shares, shares @ gives))


def _cards(game: Game, shares: Floats) -> Floats:
    values = game.values[: game.kinds] / game.unit
    levels = [np.interp(values, _LEVELS, level) for level in np.eye(len(_LEVELS))]
    higher_than = np.sign(values[:, None] - values) @ shares
    of_its_rank = (game.ranks[:, None] == game.ranks) @ shares
    plenty = np.minimum(of_its_rank * 13 - 1, 2)
    traits = [*levels, values.clip(-4, 6) - 1, higher_than, plenty, game.wilds, game.jokers]
    return np.column_stack(traits).astype(np.float32)


def _patterns(game: Game, shares: Floats, cards: Floats) -> Floats:
    patterns, width = game.patterns, game.patterns.shape[1]
    known = patterns < game.kinds
    # By pattern and place: whether its card matches another known card of the pattern.
    paired = np.zeros(patterns.shape, bool)
    for one, other in product(range(width), repeat=2):
        if one != other:
            both = known[:, one] & known[:, other]
            paired[:, one] |= both & game.match(patterns[:, [one, other]])
    all_match = game.match(patterns)
    alike = np.where(all_match, known.sum(1), 1 + paired.any(1))
    lengths, unknown = (patterns != game.gap).sum(1), (patterns == game.unknown).sum(1)
    shapes = (np.column_stack([lengths, unknown, alike])[:, None] == _SHAPES).all(2)

    by_place = np.pad(cards, ((0, 2), (0, 0)))[patterns]
    loose, values = known & ~paired, (game.values / game.unit).clip(-4, 6)[patterns]
    jokers = np.pad(game.jokers, (0, 2))[patterns].sum(1)
    joker_line = np.clip(game.rules.joker_line / game.unit, -6, 6)
    gains = np.maximum(game.gains, 0).clip(0, 8) @ shares
    traits = [
        shapes,
        (by_place * paired[..., None]).sum(1) / 2,
        (by_place * loose[..., None]).sum(1),
        np.where(loose.any(1), values.max(1, where=loose, initial=-4), 0),
        np.where(loose.any(1), values.min(1, where=loose, initial=6), 0),
        game.points.clip(-8, 12) / 2,
        gains * 2,
        game.stakes.clip(0, 6) / 2,
        joker_line * (jokers / np.maximum(lengths, 1)) ** 2 * (lengths > 1),
    ]
    return np.column_stack(traits).astype(np.float32)


def _rules(game: Game, shares: Floats, power_shares: Floats) -> Floats:
    rules, values = game.rules, game.values[: game.kinds] / game.unit
    mean = shares @ values
    penalty, bonus = rules.knock_penalty, rules.knock_bonus
    traits = [
        1,
        (mean - 1) * 2,
        (np.sqrt(shares @ (values - mean) ** 2) - 0.75) * 2,
        (shares @ np.maximum(mean - values, 0) - 0.3) * 5,
        shares @ np.minimum(values, 0) * 10,
        game.size / 6 - 1,
        *[sum(len(line) == length for line in rules.line_slots) / 3 for length in (2, 3)],
        1 / (rules.decks or 1),
        shares @ game.jokers * 13,
        rules.joker_line / game.unit / 2 * bool(rules.jokers and rules.line_slots),
        rules.wild_jacks and bool(rules.line_slots),
        not rules.final_turn_take,
        rules.flip_after_discard,
        rules.swap_face_down,
        rules.opening == "peek",
        rules.knock,
        (penalty == "add") * rules.penalty_points / game.unit / 2,
        penalty == "double",
        penalty == "highest",
        (bonus in ("subtract", "steal")) * rules.bonus_points / game.unit / 2,
        bonus == "steal",
        bonus == "zero",
        *power_shares * 6,
        not rules.last_round,
        rules.skip_flip == "always",
        rules.skip_flip == "last-card",
        rules.flip_turn,
        game.finisher_knocks,
        shares @ (game.savings - game.values)[: game.kinds] / game.unit * 10,
        game.set_bonuses[2] / 2 if len(game.set_bonuses) else 0,
        sum(len(line) > 3 for line in rules.line_slots) / 3,
    ]
    return np.array(traits, np.float32).clip(-3, 3)
