"""What a table would be worth to its mover, for each kind that a card about to be seen may be.

A duel measures luck by these. Each result is in points, by table and kind.
"""

import numpy as np

from ._choices import ALIKE, having_seen, holding_each, placings, staying, value
from ._features import describe
from ._game import Floats, Ints
from ._network import Network
from ._tables import Tables


def if_drawn(network: Network, tables: Tables, hurries: list[float]) -> Floats:
    """With a first index for the way that the card is placed.

    The first way is the network's own. The others make the move with the lowest expected score,
    but will pay one of the `hurries`, in typical cards, to replace an unknown card.
    """
    game = network.game
    holding, taken = holding_each(game, tables)
    holding = holding.rows(np.flatnonzero(~taken))
    features, values = value(network, holding, placings(game, holding, taken[~taken]))
    unknown = np.pad(game.unknown == holding.grids[:, 0].T, ((0, 1), (0, 0)))
    liked = features.lead + np.multiply.outer(hurries, unknown) * game.unit
    moves = (liked >= liked.max(1, keepdims=True) - ALIKE).argmax(1)
    by_way = np.vstack([values.max(0), np.take_along_axis(values, moves, 0)])
    return by_way.reshape(len(by_way), -1, game.kinds)


def if_uncovered(network: Network, tables: Tables) -> Floats:
    """The mover has swapped, and the card that it replaced goes on the pile."""
    each, kinds = _seeing_each(network, tables)
    each = each._replace(card=kinds)
    return value(network, each, staying(each)).values.reshape(-1, network.game.kinds)


def if_turned(network: Network, tables: Tables, seats: Ints, slots: Ints) -> Floats:
    """The card is turned up or peeked at, and stays in its slot."""
    each = _holding_each_at(network, tables, seats, slots)
    return value(network, each, staying(each)).values.reshape(-1, network.game.kinds)


def if_scored(network: Network, tables: Tables, seats: Ints, slots: Ints) -> Floats:
    """The hole is over, so only the grids and any knock count."""
    each = _holding_each_at(network, tables, seats, slots)
    return describe(network.game, each, staying(each)).lead.reshape(-1, network.game.kinds)


def _seeing_each(network: Network, tables: Tables) -> tuple[Tables, Ints]:
    each = tables.repeated(network.game.kinds)
    kinds = np.arange(len(each.card)) % network.game.kinds
    return having_seen(each._replace(reshuffled=np.zeros_like(each.reshuffled)), kinds), kinds


def _holding_each_at(network: Network, tables: Tables, seats: Ints, slots: Ints) -> Tables:
    each, kinds = _seeing_each(network, tables)
    times = network.game.kinds
    each.grids[np.arange(len(kinds)), seats.repeat(times), slots.repeat(times)] = kinds
    return each
