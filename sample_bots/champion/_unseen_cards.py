"""What a table would be worth to its mover, for each kind that a card about to be seen may be.

A duel measures luck by these. Each result is in points, by table and kind. Most come with
the `_qualities` of the positions, which have a first index for the quality.
"""

from collections.abc import Sequence

import numpy as np

from ._choices import ALIKE
from ._features import Features
from ._game import Floats, Game
from ._moves import Moves
from ._network import Network
from ._table import Table

# Columns of the features. Stored weights depend on them, so they never move.
_FACE_DOWN, _SCORE, _DRAW_GAIN = 8, 9, 10  # Of a grid.
_FINISHES, _MAY_GET, _GIFT = 0, 5, 6  # Of a move.
_LAST_ROUND, _FEWEST_DOWN = 3, 8  # Of a table.
_SPITE = 0.4  # The share of the next seat's gain that a watchful bot counts as its own loss.
_GOOD_GRIDS = 0.2, 0.3, 0.4, 0.5, 0.6  # Scores for each card, in typical cards.


def if_drawn(
    network: Network, tables: Sequence[Table], hurries: list[float]
) -> tuple[Floats, Floats]:
    """With a first index for the way that the card is placed.

    The first way is the network's own. The others make the move with the lowest expected score,
    but will pay one of the `hurries`, in typical cards, to replace an unknown card. The last is
    watchful: it hurries most, but not to finish or in the last round, and it avoids helping the
    next seat. The qualities are those of the way that does not hurry.
    """
    game = network.game
    moves = Moves(game, tables[0].seats, len(tables) * game.kinds * (game.size + 1))
    for table in tables:
        moves.add_draw(table)
    features, firsts, _, _ = moves.listed()
    values = network.values(features)
    hurry = (features.top == game.unknown) * game.unit
    is_early = features.tables[features.table, _LAST_ROUND] + features.moves[:, _FINISHES] == 0
    watchful = max(hurries) * hurry * is_early - _SPITE * game.unit * features.moves[:, _GIFT]
    liked = features.lead + np.vstack([np.multiply.outer(hurries, hurry), watchful])
    best = np.maximum.reduceat(liked, firsts, 1)[:, features.table]  # Each outcome has a table.
    candidates = np.where(liked >= best - ALIKE, np.arange(len(values)), len(values))
    made = np.minimum.reduceat(candidates, firsts, 1)
    by_way = np.vstack([np.maximum.reduceat(values, firsts), values[made]])
    unhurried = made[hurries.index(0)]
    qualities = _qualities(game, features.only(unhurried), values[unhurried])
    return by_way.reshape(len(by_way), -1, game.kinds), qualities


def if_uncovered(network: Network, tables: Sequence[Table]) -> tuple[Floats, Floats]:
    """The mover has swapped, and the card that it replaced goes on the pile."""
    game = network.game
    moves = Moves(game, tables[0].seats, len(tables) * game.kinds)
    for table in tables:
        moves.add_uncovering(table)
    return _valued(network, moves.listed().features)


def if_turned(
    network: Network, tables: Sequence[Table], places: Sequence[int]
) -> tuple[Floats, Floats]:
    """The card is turned up or peeked at, and stays in its place."""
    return _valued(network, _turning(network.game, tables, places))


def if_scored(network: Network, tables: Sequence[Table], places: Sequence[int]) -> Floats:
    """The hole is over, so only the grids and any knock count."""
    return _turning(network.game, tables, places).lead.reshape(-1, network.game.kinds)


def _valued(network: Network, features: Features) -> tuple[Floats, Floats]:
    values = network.values(features)
    return values.reshape(-1, network.game.kinds), _qualities(network.game, features, values)


def _qualities(game: Game, features: Features, values: Floats) -> Floats:
    """What may make a position worth more or less to another bot than it is to the network."""
    grids, moves, tables = features.grids, features.moves, features.tables[features.table]
    face_down = np.rint(grids[:, _FACE_DOWN] * game.size)
    turns_left = np.minimum(face_down, tables[:, _FEWEST_DOWN] * game.size)
    draw_gain, score = (grids[:, _DRAW_GAIN] + 1) / 4, (grids[:, _SCORE] + 1) / 3
    to_come = (values - features.lead) / game.unit
    while_play_goes_on = [
        *(np.abs(values) / game.unit, features.top == game.unknown, moves[:, _MAY_GET]),
        *(draw_gain, draw_gain * turns_left),
        *(to_come * (face_down == 0), to_come * (face_down == 1)),
        np.maximum(0.5 - score, 0) * game.size,
        *(np.clip((good - score) * 10 + 0.5, 0, 1) for good in _GOOD_GRIDS),
    ]
    early = np.array(while_play_goes_on) * (tables[:, _LAST_ROUND] == 0) * game.unit
    found = np.vstack([features.lead, moves[:, _GIFT] * game.unit, early])
    return np.asarray(found.reshape(len(found), -1, game.kinds), np.float32)


def _turning(game: Game, tables: Sequence[Table], places: Sequence[int]) -> Features:
    moves = Moves(game, tables[0].seats, len(tables) * game.kinds)
    for table, place in zip(tables, places, strict=True):
        moves.add_turning(table, place)
    return moves.listed().features
