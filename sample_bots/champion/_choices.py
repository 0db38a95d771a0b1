"""The value of every choice, at many tables at once. The bot and the trainer share it."""

from typing import NamedTuple

import numpy as np

from ninehole import Action, Draw, Flip, Knock, Take, View

from ._features import Features, Moves, describe
from ._game import Flags, Floats, Game, Ints
from ._network import Network
from ._tables import Tables, read_views

DRAW, TAKE, KNOCK = range(3)
STARTS: list[Action] = [Draw(), Take(), Knock()]
_ALIKE = 0.001  # Points: far above any rounding, and far below what matters.


class Turns(NamedTuple):
    starts: Floats
    """By table, the values of `DRAW`, `TAKE` and `KNOCK`, if the best move follows."""
    placings: Floats
    """By move, table and card in hand: each kind as drawn, and last the top discard as taken."""
    features: Features
    """With a table for each of those cards."""


def first_best(values: Floats) -> int:
    """Rounding differs between processors, so it must not choose among moves that are alike."""
    return int(np.argmax(values >= values.max() - _ALIKE))


def choose_within_turn(network: Network, view: View) -> Action:
    """Where to put the card in hand, or which card to turn up."""
    tables = read_views(network.game, [view])
    if view.drawn:
        values = weigh_placings(network, tables)[: len(view.legal_actions)]
        return view.legal_actions[first_best(values)]
    flips = [action for action in view.legal_actions if isinstance(action, Flip)]
    return flips[first_best(weigh_flips(network, tables)[[flip.slot for flip in flips], 0])]


def weigh_turns(network: Network, tables: Tables) -> Turns:
    game, count = network.game, len(tables.card)
    holding = tables.rows(np.arange(count).repeat(game.kinds + 1))
    hand = np.tile(np.arange(game.kinds + 1), count)
    taken = hand == game.kinds
    # A card that has been drawn is no longer there to match.
    drawn = np.eye(game.kinds + 1, game.kinds, dtype=np.float32)[hand]
    fresh = ~holding.reshuffled[:, None]
    unseen = np.maximum(holding.unseen - drawn * fresh, 0)
    odds = np.where(fresh, unseen / np.maximum(unseen.sum(1, keepdims=True), 1), holding.draw_odds)
    holding = holding._replace(
        card=np.where(taken, holding.card, hand), unseen=unseen, draw_odds=odds
    )
    features = describe(game, holding, placings(game, holding, taken))
    values = network.values(features).reshape(-1, count, game.kinds + 1)

    starts = np.full((count, 3), -np.inf, np.float32)
    last_round = tables.finisher > 0
    starts[:, DRAW] = (values[:, :, :-1].max(0) * tables.draw_odds).sum(1)
    starts[:, TAKE] = values[:-1, :, -1].max(0)
    if not game.rules.final_turn_take:
        starts[last_round, TAKE] = -np.inf
    if game.rules.knock:
        starts[~last_round, KNOCK] = values[-1, ~last_round, -1]
    return Turns(starts, values, features)


def weigh_placings(network: Network, tables: Tables) -> Floats:
    """By move and table, for the card in hand: a swap into each slot, and last a discard."""
    moves = placings(network.game, tables, np.zeros(len(tables.card), bool))
    return network.values(describe(network.game, tables, moves))


def weigh_flips(network: Network, tables: Tables) -> Floats:
    """By slot and table, the mean value over what the card may be."""
    game, count = network.game, len(tables.card)
    each = tables.rows(np.arange(count).repeat(game.kinds))
    kind = np.tile(np.arange(game.kinds), count)
    own, slots = each.grids[:, 0].T, np.arange(game.size)
    grids = own[:, None].repeat(game.size, 1)
    grids[slots, slots] = np.where(own == game.unknown, kind, own)
    down = np.broadcast_to(each.face_down[:, 0].sum(1) - 1, own.shape)
    moves = Moves(grids, down, np.broadcast_to(each.card, own.shape), np.zeros(own.shape, bool))
    values = network.values(describe(game, each, moves)).reshape(game.size, count, -1)
    mean = (values * tables.unseen).sum(2) / np.maximum(tables.unseen.sum(1), 1)
    return np.where(tables.face_down[:, 0].T, mean, -np.inf)


def placings(game: Game, tables: Tables, taken: Flags) -> Moves:
    """A swap into each slot, and then a discard. For a `taken` card, that last is a knock."""
    own, was_down, slots = tables.grids[:, 0].T, tables.face_down[:, 0].T, np.arange(game.size)
    grids = own[:, None].repeat(game.size + 1, 1)
    grids[slots, slots] = tables.card
    before = was_down.sum(0)
    down: Ints = np.vstack([before - was_down + game.rules.swap_face_down, before])
    if game.rules.flip_after_discard:
        down[-1] -= ~taken & (before > 0)
    knocks = np.zeros(down.shape, bool)
    knocks[-1] = taken
    return Moves(grids, down, np.vstack([own, tables.card]), knocks)
