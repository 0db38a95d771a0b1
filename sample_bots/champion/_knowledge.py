"""What the network is told about who knows which card, and about power cards."""

from typing import NamedTuple

import numpy as np

from ._game import PEEK_OTHER, PEEK_OWN, PEEK_TRADE, TRADE, Flags, Floats, Game, Ints
from ._tables import Moves, Tables

GRID_FEATURES, POWER_FEATURES = 13, 7


class Knowledge(NamedTuple):
    grids: Floats
    """By grid, table and feature."""
    kept: Floats
    """By grid and table: about how much lower it scores because its owner chose its secrets."""
    others_know_more: Flags
    """By move and table: whether any rival knows a card that the mover does not."""


def describe(
    game: Game,
    tables: Tables,
    moves: Moves,
    cards: Ints,
    patterns: Ints,
    down: Ints,
    shares: Floats,
) -> Knowledge:
    """`cards` is by slot, grid and table."""
    own, seats = len(moves.top), tables.grids.shape[1]
    known_by = np.concatenate([moves.known_by, tables.known_by[:, 1:].T], 1)
    owner = np.array([1] * own + [1 << seat for seat in range(1, seats)], np.uint8)[:, None]
    owner_knows, others_know = known_by & owner > 0, known_by & ~owner > 0
    unknown, rival_knows = cards == game.unknown, known_by > 1
    values = game.values / game.unit
    above_mean = (values.take(cards) - shares @ values[: game.kinds]) * ~unknown

    secrets, face_up = _count(unknown & owner_knows & rival_knows), game.size - down
    kept = secrets * (np.minimum(tables.turn, 6) / 12).astype(np.float32)
    features = np.zeros((*down.shape, GRID_FEATURES), np.float32)
    features[..., 0] = (_count(owner_knows) - face_up) / 2
    features[..., 1] = (_count(others_know) - face_up) / 2
    features[..., 2] = secrets / 2
    features[..., 3] = kept
    features[..., 4] = _count(unknown & ~owner_knows & rival_knows)
    features[..., 5] = (above_mean * ~owner_knows).sum(0)
    features[..., 6] = (above_mean * others_know).min(0)
    features[..., 7:9] = game.stakes.take(patterns, 0).max(0)
    if (peeked := unknown & (known_by & 1 > 0)).any():
        beside = np.tensordot(game.in_one_line, peeked, 1) * ~unknown
        features[..., 9] = _count(peeked)
        features[..., 10] = _count(peeked & rival_knows)
        features[..., 11] = beside.sum(0)
        features[..., 12] = (beside * above_mean).sum(0)

    theirs_alone = (unknown & rival_knows).any(0)
    return Knowledge(features, kept, theirs_alone[:own] | theirs_alone[own:].any(0))


def describe_powers(
    game: Game, tables: Tables, moves: Moves, patterns: Ints, gains: Floats
) -> Floats:
    """By move, table and feature. `gains` is what each kind would save, by grid and table."""
    own, count = moves.top.shape
    features = np.zeros((own, count, POWER_FEATURES), np.float32)
    features[..., 0] = peeks = moves.power == PEEK_OWN
    features[..., 1] = peeks & (moves.grids == game.unknown).any(0)
    features[..., 2] = (moves.power == PEEK_OTHER) | (moves.power == PEEK_TRADE)
    if not game.has_trades:
        return features

    partners = np.arange(1, tables.grids.shape[1])[:, None] != tables.finisher
    trades = ((moves.power == TRADE) | (moves.power == PEEK_TRADE)) & partners.any(0)
    stakes = game.stakes.take(patterns, 0).max(0)
    on_offer = np.zeros((count, game.kinds + 1), np.float32)
    offered = np.where(partners.T[..., None], tables.grids[:, 1:], game.unknown)
    on_offer[np.arange(count)[:, None, None], offered] = 1
    features[..., 3] = trades
    features[..., 4] = trades * (stakes[:own, :, 1] + (stakes[own:, :, 0] * partners).max(0))
    features[..., 5] = trades * (gains[:own] * on_offer[:, :-1]).max(2)
    # What the next seat would save by taking one of the mover's cards.
    wanted = np.pad(gains[own], ((0, 0), (0, 1)))[np.arange(count), moves.grids]
    features[..., 6] = (wanted * (moves.known_by & 2 > 0)).max(0)
    return features


def _count(flags: Flags) -> Floats:
    count: Floats = flags.sum(0, dtype=np.int8).astype(np.float32)
    return count
