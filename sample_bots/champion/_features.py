"""What the network is told about each position that a move may leave."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _knocks, _knowledge
from ._game import NO_POWER, Flags, Floats, Game, Ints
from ._tables import Moves, Tables

_MOST_DOWN = 7
_GIFT_FEATURES = 7

# Stored weights depend on the place and meaning of every feature, so add new ones at the end.
_DOWN, _SCORE, _DRAW_GAIN, _SEEN_DOWN, _KNOWLEDGE = range(_MOST_DOWN + 1, _MOST_DOWN + 6)
_KNOCKS = 6 + _GIFT_FEATURES
_POWERS = _KNOCKS + _knocks.FEATURES

GRID_FEATURES = _KNOWLEDGE + _knowledge.GRID_FEATURES
MOVE_FEATURES = _POWERS + _knowledge.POWER_FEATURES
TABLE_FEATURES = 23

_BY_CARDS_DOWN = np.eye(_MOST_DOWN + 1, GRID_FEATURES, dtype=np.float32)


class Features(NamedTuple):
    """The grids are the mover's after each move, and then its rivals'."""

    patterns: Ints
    """By window, grid and table."""
    grids: Floats
    """By grid, table and feature."""
    moves: Floats
    """By move, table and feature."""
    top: Ints
    """By move and table."""
    tables: Floats
    """By table and feature."""
    odds: Floats
    """By table and kind: how much likelier than others it is to be drawn."""
    lead: Floats
    """By move and table: the mean rival's expected score less the mover's, as the grids lie."""
    settled: Flags
    """By move and table: whether the hole ends with it, and `lead` is all that is to be known."""

    def progress(self, game: Game) -> Floats:
        """By move and table: 1 for beginning the last round, less 1 for each face-down card."""
        return self.moves[..., 0] - self.grids[: len(self.moves), :, _DOWN] * game.size

    def after(self, moves: Ints, tables: Ints) -> "Features":
        """Only these tables, each with only its one move."""
        rivals = np.arange(len(self.moves), len(self.grids))[:, None].repeat(len(tables), 1)
        grids = np.vstack([moves, rivals])
        return Features(
            self.patterns[:, grids, tables],
            self.grids[grids, tables],
            self.moves[moves, tables][None],
            self.top[moves, tables][None],
            self.tables[tables],
            self.odds[tables],
            self.lead[moves, tables][None],
            self.settled[moves, tables][None],
        )


def join(parts: list[Features]) -> Features:
    axes = 2, 1, 1, 1, 0, 0, 1, 1
    return Features._make(map(np.concatenate, zip(*parts, strict=True), axes))


def describe(game: Game, tables: Tables, moves: Moves) -> Features:
    own, count = moves.top.shape
    seats = tables.grids.shape[1]
    cards = np.full((game.size + 1, own + seats - 1, count), game.gap)
    cards[:-1, :own], cards[:-1, own:] = moves.grids, tables.grids[:, 1:].T
    down = np.concatenate([moves.face_down, tables.face_down[:, 1:].sum(2).T])
    patterns = game.patterns_in(cards)
    scores = game.expected_scores(cards, tables.unseen) / game.unit
    gains = game.best_gains.take(patterns, 0).max(0)
    loose = game.loose.take(patterns, 0).max(0)

    grids = _BY_CARDS_DOWN.take(down, 0, mode="clip")
    unknown = (cards == game.unknown).sum(0, dtype=np.int8)
    grids[..., _DOWN] = down / game.size
    grids[..., _SCORE] = scores * (3 / game.size) - 1
    grids[..., _DRAW_GAIN] = _dot(gains, tables.draw_odds) * 4 - 1
    grids[..., _SEEN_DOWN] = (down - unknown) / 2

    last_round = tables.finisher > 0
    best_rival, mean_rival = scores[own:].min(0), scores[own:].sum(0) / (seats - 1)
    shares = tables.unseen / np.maximum(tables.unseen.sum(1, keepdims=True), 1)
    gifts = _gifts(game, shares, patterns[:, own], loose[own])
    told = np.zeros((own, count, MOVE_FEATURES), np.float32)
    told[..., 0] = finishes = ((moves.face_down == 0) | moves.knocks) & ~last_round
    told[..., 1] = moves.knocks
    told[..., 2] = ahead = (best_rival - scores[:own]).clip(-3, 3)
    told[..., 3] = ahead * finishes
    told[..., 4] = _dot(loose[:own], gifts[:, :-1, 0]) / 2
    told[..., 5] = _dot(gains[:own], loose[-1]) / 2
    by_top = np.arange(count) * (game.kinds + 1) + moves.top
    told[..., 6:_KNOCKS] = gifts.reshape(-1, _GIFT_FEATURES).take(by_top, 0)

    lead = mean_rival - scores[:own]
    settled = (tables.finisher == 1) & ~tables.knocked & (moves.power == NO_POWER)
    kept = np.zeros_like(scores)
    if game.tracks_knowledge:
        known = _knowledge.describe(game, tables, moves, cards[:-1], patterns, down, shares)
        grids[..., _KNOWLEDGE:], kept = known.grids, known.kept
        told[..., _POWERS:] = _knowledge.describe_powers(game, tables, moves, patterns, gains)
        settled &= ~known.others_know_more
    if game.weighs_knocks:
        knocks = _knocks.describe(game, tables, moves, scores - kept, unknown, shares)
        told[..., _KNOCKS:_POWERS] = knocks.features
        lead += knocks.lead
    context = _context(game, tables, shares, down[own:], mean_rival - best_rival)
    odds = tables.draw_odds * 8 - 8 / game.kinds
    return Features(patterns, grids, told, moves.top, context, odds, lead * game.unit, settled)


def _dot(by_grid: Floats, by_table: Floats) -> Floats:
    product: Floats = np.einsum("gtk,tk->gt", by_grid, by_table)
    return product


def _gifts(game: Game, shares: Floats, patterns: Ints, loose: Floats) -> Floats:
    """By table and top discard, what it offers the next seat. An unknown one offers the mean."""
    gains = game.gains.take(patterns, 0).max(0)
    best = gains.max(1)
    gifts = np.empty((len(best), game.kinds + 1, _GIFT_FEATURES), np.float32)
    for feature, beyond in enumerate([0.4, 0, 1]):
        gifts[:, :-1, feature] = np.maximum(best - beyond, 0)
    gifts[:, :-1, 3] = np.maximum(gains[:, 1], 0)
    gifts[:, :-1, 4] = np.maximum(gains[:, 1] - 0.6, 0)
    gifts[:, :-1, 5] = loose
    gifts[:, :-1, 6] = game.values[: game.kinds] / game.unit - 1
    gifts[:, -1:] = shares[:, None] @ gifts[:, :-1]
    return gifts


def _context(
    game: Game, tables: Tables, shares: Floats, rivals_down: Ints, spread: Floats
) -> Floats:
    rivals, fewest = len(rivals_down), rivals_down.min(0)
    values = game.values[: game.kinds] / game.unit
    told = np.empty((len(fewest), TABLE_FEATURES), np.float32)
    turns_left = np.where(tables.finisher > 0, np.inf, game.rules.turn_limit - tables.turn)
    offered = game.values[tables.offered] / game.unit
    columns: list[ArrayLike] = [
        1,
        1 / rivals,
        rivals > 2,
        tables.finisher > 0,
        tables.finisher == 1,
        tables.knocked,
        fewest == 1,
        fewest == 2,
        fewest / game.size,
        (rivals_down == 1).sum(0) / 2,
        spread,
        (tables.draw_odds @ values - 1) * 4,
        (shares @ values - 1) * 2,
        # Where swaps are hidden, only the turn tells how good the rivals' cards have become.
        np.minimum(tables.turn, 12) / 6 if game.rules.swap_face_down else 0,
        np.minimum(tables.turn, 6) / 3 if game.has_secrets else 0,
        # A seat that throws away a good card probably holds better ones.
        offered.clip(-1, 3) - 1 if game.has_secrets else 0,
        (1 - offered).clip(0, 1) if game.has_secrets else 0,
        tables.opening,
        tables.opening & (tables.place == 0),
        np.maximum(1 - turns_left / 10, 0),
        turns_left == 1,
        (turns_left <= 2) * tables.place / rivals / np.maximum(turns_left, 1),
        np.maximum(tables.finisher - 1, 0) / rivals,
    ]
    for place, column in enumerate(columns):
        told[:, place] = column
    return told
