"""The value of every legal move, at many tables at once. The bot and the trainer share it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ninehole import Flip, Knock, Peek, Take, Trade, View

from ._features import Features, describe
from ._game import NO_POWER, TRADE, Flags, Floats, Game, Ints
from ._network import Network
from ._tables import Moves, Tables, read_views

ALIKE = 0.001  # Points: far above any rounding, and far below what matters.
MOST_GRIDS = 4000  # In one batch. Any more, and the arrays outgrow the processor's cache.


class Positions(NamedTuple):
    """What moves may leave, by move and table."""

    features: Features
    values: Floats


class Choices(NamedTuple):
    values: list[list[float]]
    """By view and legal action."""
    positions: Positions
    locate: Callable[[int, int, int], tuple[int, int] | None]
    """The move and table in `positions` of a view's action, given the kind that it turned up.

    To draw or take leaves no position, as another move must follow.
    """


def weigh(network: Network, views: Sequence[View]) -> Iterator[tuple[list[int], Choices]]:
    """In batches, each with the numbers of its views. The tables all have one number of seats."""
    game, groups = network.game, defaultdict(list)
    for number, view in enumerate(views):
        groups[_BY_PHASE[view.phase]].append(number)
    for method, numbers in groups.items():
        view = views[numbers[0]]
        each = (game.size + view.seats) * (1 if method is _placings else game.kinds + 1)
        if method is _powers:
            each = len(view.legal_actions) * view.seats
        parts = min(len(numbers), len(numbers) * each // MOST_GRIDS + 1)
        for part in range(parts):
            batch = numbers[len(numbers) * part // parts : len(numbers) * (part + 1) // parts]
            chosen = [views[number] for number in batch]
            yield batch, method(network, read_views(game, chosen), chosen)


def value(network: Network, tables: Tables, moves: Moves) -> Positions:
    features = describe(network.game, tables, moves)
    return Positions(features, network.values(features))


def holding_each(game: Game, tables: Tables) -> tuple[Tables, Flags]:
    """Each table with each kind as drawn, and last with its top discard as taken."""
    holding = tables.repeated(game.kinds + 1)
    hand = np.arange(len(holding.card)) % (game.kinds + 1)
    taken = hand == game.kinds
    return having_seen(holding, hand)._replace(card=np.where(taken, holding.card, hand)), taken


def having_seen(tables: Tables, kinds: Ints) -> Tables:
    """A card that has been seen is no longer there to match."""
    seen = kinds[:, None] == np.arange(tables.unseen.shape[1])
    fresh = ~tables.reshuffled[:, None]
    unseen = np.maximum(tables.unseen - (seen & fresh), 0)
    odds = np.where(fresh, unseen / np.maximum(unseen.sum(1, keepdims=True), 1), tables.draw_odds)
    return tables._replace(unseen=unseen, draw_odds=odds)


def placings(game: Game, tables: Tables, taken: Flags) -> Moves:
    """A swap into each slot, and then a discard. For a `taken` card, that last is a knock."""
    own, was_down, slots = tables.grids[:, 0].T, tables.face_down[:, 0].T, np.arange(game.size)
    grids = own[:, None].repeat(game.size + 1, 1)
    grids[slots, slots] = tables.card
    known_by = tables.known_by[:, 0].T[:, None].repeat(game.size + 1, 1)
    known_by[slots, slots] = np.where(~taken & game.rules.swap_face_down, 1, _everyone(tables))
    before = was_down.sum(0)
    down: Ints = np.concatenate([before - was_down + game.rules.swap_face_down, before[None]])
    if game.rules.flip_after_discard:
        down[-1] -= ~taken & (before > 0)
    knocks, power = np.zeros(down.shape, bool), np.full(down.shape, NO_POWER)
    knocks[-1], power[-1] = taken, np.where(taken, NO_POWER, game.powers[tables.card])
    return Moves(grids, known_by, down, np.concatenate([own, tables.card[None]]), knocks, power)


def staying(tables: Tables, flips: bool | Flags = False, power: int | Ints = NO_POWER) -> Moves:
    """The one move that leaves each table as it is, but for any flip or power that must follow."""
    down = tables.face_down[:, 0].sum(1)[None]
    return Moves(
        grids=tables.grids[:, :1].T,
        known_by=tables.known_by[:, :1].T,
        face_down=np.maximum(down - flips, 0),
        top=tables.card[None],
        knocks=np.zeros(down.shape, bool),
        power=np.broadcast_to(power, down.shape),
    )


def _starts(network: Network, tables: Tables, views: Sequence[View]) -> Choices:
    game = network.game
    holding, taken = holding_each(game, tables)
    positions = value(network, holding, placings(game, holding, taken))
    values = positions.values.reshape(-1, len(views), game.kinds + 1)
    draws = (values[:, :, :-1].max(0) * tables.draw_odds).sum(1)
    starts = np.stack([draws, values[:-1, :, -1].max(0), values[-1, :, -1]], 1).tolist()
    column = {Take: 1, Knock: 2}

    def locate(row: int, action: int, kind: int) -> tuple[int, int] | None:
        knocks = isinstance(views[row].legal_actions[action], Knock)
        return (game.size, row * (game.kinds + 1) + game.kinds) if knocks else None

    legal = [
        [start[column.get(type(action), 0)] for action in view.legal_actions]
        for view, start in zip(views, starts, strict=True)
    ]
    return Choices(legal, positions, locate)


def _placings(network: Network, tables: Tables, views: Sequence[View]) -> Choices:
    taken = np.array([view.phase == "taken" for view in views])
    positions = value(network, tables, placings(network.game, tables, taken))
    by_view = zip(views, positions.values.T.tolist(), strict=True)
    legal = [values[: len(view.legal_actions)] for view, values in by_view]
    return Choices(legal, positions, lambda row, action, kind: (action, row))


def _flips(network: Network, tables: Tables, views: Sequence[View]) -> Choices:
    """A flip is worth the mean over what the card may be."""
    game = network.game
    each = tables.repeated(game.kinds)
    kinds = np.arange(len(each.card)) % game.kinds
    own, slots = each.grids[:, 0].T, np.arange(game.size)
    moves = Moves._make([field.repeat(game.size, -2) for field in staying(each, flips=True)])
    moves.grids[slots, slots] = np.where(own == game.unknown, kinds, own)
    moves.known_by[slots, slots] = _everyone(tables)
    positions = value(network, each, moves)
    values = positions.values.reshape(game.size, len(views), -1)
    means = (values * tables.unseen).sum(2) / np.maximum(tables.unseen.sum(1), 1)

    flips = [[flip.slot for flip in v.legal_actions if isinstance(flip, Flip)] for v in views]
    legal = [means[slots, row].tolist() for row, slots in enumerate(flips)]
    return Choices(
        legal, positions, lambda row, action, kind: (flips[row][action], row * game.kinds + kind)
    )


def _powers(network: Network, tables: Tables, views: Sequence[View]) -> Choices:
    """Each action has a table of its own, since it may change a rival's grid."""
    game, seats = network.game, views[0].seats
    rows: list[int] = []
    peeks, trades = [], []
    for row, view in enumerate(views):
        for action in view.legal_actions:
            if isinstance(action, Peek):
                peeks.append((len(rows), (action.seat - view.seat) % seats, action.slot))
            elif isinstance(action, Trade):
                other = (action.seat - view.seat) % seats
                trades.append((len(rows), action.slot, other, action.their_slot))
            rows.append(row)
    after = tables.rows(np.array(rows))
    if peeks:
        after.known_by[tuple(np.array(peeks).T)] |= 1
    if trades:
        at, slot, other, their_slot = np.array(trades).T
        for field in after.grids, after.face_down, after.known_by:
            mine, theirs = field[at, 0, slot], field[at, other, their_slot]
            field[at, 0, slot], field[at, other, their_slot] = theirs, mine

    power = np.array([TRADE if view.phase == "peek-trade" else NO_POWER for view in views])[rows]
    positions = value(network, after, staying(after, game.rules.flip_after_discard, power))
    starts = np.searchsorted(rows, np.arange(len(views)))
    legal = [values.tolist() for values in np.split(positions.values[0], starts[1:])]
    return Choices(legal, positions, lambda row, action, kind: (0, int(starts[row]) + action))


def _everyone(tables: Tables) -> int:
    seats: int = tables.grids.shape[1]
    return (1 << seats) - 1


_BY_PHASE: dict[str, Callable[[Network, Tables, Sequence[View]], Choices]] = {
    "turn": _starts,
    **dict.fromkeys(["drawn", "taken"], _placings),
    **dict.fromkeys(["opening", "flip"], _flips),
    **dict.fromkeys(["peek-own", "peek-other", "trade", "peek-trade"], _powers),
}
