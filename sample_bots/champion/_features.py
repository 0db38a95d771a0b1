"""What the network is told about each position that a move may leave."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._game import Flags, Floats, Game, Ints
from ._tables import Tables

_MOST_DOWN = 7
_GIFT_FEATURES = 7

GRID_FEATURES = _MOST_DOWN + 4
MOVE_FEATURES = _GIFT_FEATURES + 6
TABLE_FEATURES = 14

_BY_CARDS_DOWN = np.eye(_MOST_DOWN + 1, GRID_FEATURES, dtype=np.float32)


class Features(NamedTuple):
    """The grids are the mover's after each move, and then its rivals'."""

    patterns: Ints
    """By window, grid and table."""
    grids: Floats
    """By grid, table and feature."""
    moves: Floats
    """By move, table and feature."""
    tables: Floats
    """By table and feature."""
    lead: Floats
    """By move and table: the mean rival's expected score less the mover's, as the grids lie."""
    settled: Flags
    """By table: whether the hole ends with this move and no knock, so that `lead` is the value."""

    def progress(self, game: Game) -> Floats:
        """By move and table: 1 for beginning the last round, less 1 for each face-down card."""
        return self.moves[..., 0] - self.grids[: len(self.moves), :, -3] * game.size

    def after(self, moves: Ints, tables: Ints) -> "Features":
        """Only these tables, each with only its one move."""
        rivals = np.arange(len(self.moves), len(self.grids))[:, None].repeat(len(tables), 1)
        grids = np.vstack([moves, rivals])
        return Features(
            self.patterns[:, grids, tables],
            self.grids[grids, tables],
            self.moves[moves, tables][None],
            self.tables[tables],
            self.lead[moves, tables][None],
            self.settled[tables],
        )


def join(parts: list[Features]) -> Features:
    axes = 2, 1, 1, 0, 1, 0
    return Features._make(map(np.concatenate, zip(*parts, strict=True), axes))


class Moves(NamedTuple):
    """By move and table, what is left when the turn ends."""

    grids: Ints
    """The mover's, with the slot first."""
    face_down: Ints
    top: Ints
    knocks: Flags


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
    grids[..., -3] = down / game.size
    grids[..., -2] = scores * (3 / game.size) - 1
    grids[..., -1] = _dot(gains, tables.draw_odds) * 4 - 1

    last_round = tables.finisher > 0
    best_rival, mean_rival = scores[own:].min(0), scores[own:].sum(0) / (seats - 1)
    shares = tables.unseen / np.maximum(tables.unseen.sum(1, keepdims=True), 1)
    gifts = _gifts(game, shares, patterns[:, own], loose[own])
    told = np.zeros((own, count, MOVE_FEATURES + game.kinds + 1), np.float32)
    told[..., 0] = finishes = ((moves.face_down == 0) | moves.knocks) & ~last_round
    told[..., 1] = moves.knocks
    told[..., 2] = ahead = (best_rival - scores[:own]).clip(-3, 3)
    told[..., 3] = ahead * finishes
    told[..., 4] = _dot(loose[:own], gifts[:, :-1, 0]) / 2
    told[..., 5] = _dot(gains[:own], loose[-1]) / 2
    by_top = np.arange(count) * (game.kinds + 1) + moves.top
    told[..., 6:MOVE_FEATURES] = gifts.reshape(-1, _GIFT_FEATURES).take(by_top, 0)
    told.put(np.arange(0, told.size, told.shape[2]) + MOVE_FEATURES + moves.top.ravel(), 1)

    lead = (mean_rival - scores[:own]) * game.unit
    settled = (tables.finisher == 1) & ~tables.knocked
    context = _context(game, tables, shares, down[own:], mean_rival - best_rival)
    return Features(patterns, grids, told, context, lead, settled)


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
    told = np.empty((len(fewest), TABLE_FEATURES + game.kinds), np.float32)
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
    ]
    for place, column in enumerate(columns):
        told[:, place] = column
    told[:, TABLE_FEATURES:] = tables.draw_odds * 8 - 8 / game.kinds
    return told
