"""The value of every choice, at many tables at once. The bot and the trainer share it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ninehole import Action, Draw, Flip, Knock, Take, View

from ._features import Features, Moves, describe
from ._game import Flags, Floats, Game, Ints
from ._network import Network
from ._tables import Tables, read_views

DRAW, TAKE, KNOCK = range(3)
STARTS: list[Action] = [Draw(), Take(), Knock()]
ALIKE = 0.001  # Points: far above any rounding, and far below what matters.


class Turns(NamedTuple):
    starts: Floats
    """By table, the values of `DRAW`, `TAKE` and `KNOCK`, if the best move follows."""
    placings: Floats
    """By move, table and card in hand: each kind as drawn, and last the top discard as taken."""
    features: Features
    """With a table for each of those cards."""


def first_best(values: Floats) -> int:
    """Rounding differs between processors, so it must not choose among moves that are alike."""
    return int(np.argmax(values >= values.max() - ALIKE))


def choose_within_turn(network: Network, view: View) -> Action:
    """Where to put the card in hand, or which card to turn up."""
    [(moves, values)] = weigh_within_turns(network, [view])
    return moves[first_best(values)]


def weigh_within_turns(
    network: Network, views: Sequence[View]
) -> Iterator[tuple[Sequence[Action], Floats]]:
    """For each of these views, which are all in one phase, its moves and their values."""
    tables = read_views(network.game, views)
    if views[0].drawn:
        for view, values in zip(views, weigh_placings(network, tables).T, strict=True):
            yield view.legal_actions, values[: len(view.legal_actions)]
    else:
        for view, values in zip(views, weigh_flips(network, tables).T, strict=True):
            flips = [action for action in view.legal_actions if isinstance(action, Flip)]
            yield flips, values[[flip.slot for flip in flips]]


def weigh_turns(network: Network, tables: Tables) -> Turns:
    game, count = network.game, len(tables.card)
    holding = tables.repeated(game.kinds + 1)
    hand = np.arange(len(holding.card)) % (game.kinds + 1)
    taken = hand == game.kinds
    # A card that has been drawn is no longer there to match.
    drawn = hand[:, None] == np.arange(game.kinds)
    fresh = ~holding.reshuffled[:, None]
    unseen = np.maximum(holding.unseen - (drawn & fresh), 0)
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
    each = tables.repeated(game.kinds)
    kind = np.arange(len(each.card)) % game.kinds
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
    down: Ints = np.concatenate([before - was_down + game.rules.swap_face_down, before[None]])
    if game.rules.flip_after_discard:
        down[-1] -= ~taken & (before > 0)
    knocks = np.zeros(down.shape, bool)
    knocks[-1] = taken
    return Moves(grids, down, np.concatenate([own, tables.card[None]]), knocks)
