"""What a table would be worth to its mover, for each kind that a card about to be seen may be.

A duel measures luck by these. Each result is in points, by table and kind.
"""

from collections.abc import Sequence

import numpy as np

from ._choices import ALIKE
from ._features import Features
from ._game import Floats, Game
from ._moves import Moves
from ._network import Network
from ._table import Table


def if_drawn(network: Network, tables: Sequence[Table], hurries: list[float]) -> Floats:
    """With a first index for the way that the card is placed.

    The first way is the network's own. The others make the move with the lowest expected score,
    but will pay one of the `hurries`, in typical cards, to replace an unknown card.
    """
    game = network.game
    moves = Moves(game, tables[0].seats, len(tables) * game.kinds * (game.size + 1))
    for table in tables:
        moves.add_draw(table)
    features, firsts, _, _ = moves.listed()
    values = network.values(features)
    liked = features.lead + np.multiply.outer(hurries, features.top == game.unknown) * game.unit
    best = np.maximum.reduceat(liked, firsts, 1)[:, features.table]  # Each outcome has a table.
    candidates = np.where(liked >= best - ALIKE, np.arange(len(values)), len(values))
    made = np.minimum.reduceat(candidates, firsts, 1)
    by_way = np.vstack([np.maximum.reduceat(values, firsts), values[made]])
    return by_way.reshape(len(by_way), -1, game.kinds)


def if_uncovered(network: Network, tables: Sequence[Table]) -> Floats:
    """The mover has swapped, and the card that it replaced goes on the pile."""
    game = network.game
    moves = Moves(game, tables[0].seats, len(tables) * game.kinds)
    for table in tables:
        moves.add_uncovering(table)
    return network.values(moves.listed().features).reshape(-1, game.kinds)


def if_turned(network: Network, tables: Sequence[Table], places: Sequence[int]) -> Floats:
    """The card is turned up or peeked at, and stays in its place."""
    return network.values(_turning(network.game, tables, places)).reshape(-1, network.game.kinds)


def if_scored(network: Network, tables: Sequence[Table], places: Sequence[int]) -> Floats:
    """The hole is over, so only the grids and any knock count."""
    return _turning(network.game, tables, places).lead.reshape(-1, network.game.kinds)


def _turning(game: Game, tables: Sequence[Table], places: Sequence[int]) -> Features:
    moves = Moves(game, tables[0].seats, len(tables) * game.kinds)
    for table, place in zip(tables, places, strict=True):
        moves.add_turning(table, place)
    return moves.listed().features
