"""Near the end of a two-seat hole, close choices are weighed by the rival's best reply."""

import numpy as np

from ninehole import View

from ._choices import DRAW, KNOCK, TAKE, Turns, weigh_turns
from ._game import Floats, Game
from ._network import Network
from ._tables import Tables

_CLOSE_STARTS, _CLOSE_PLACINGS = 0.4, 1.0  # Points.
_MOST_PLACINGS = 3


def applies(view: View) -> bool:
    """The rival's turn can be foreseen only if it knows the same cards, and nothing intervenes."""
    rules = view.rules
    if rules.swap_face_down or rules.flip_after_discard or rules.opening == "peek":
        return False
    if view.seats > 2 or view.last_round or view.stock_size < 2:
        return False
    return any(grid.count(False) == 1 for grid in view.face_up)


def best_start(network: Network, table: Tables, turns: Turns) -> int:
    starts, placings = turns.starts[0], turns.placings[:, 0]
    best = int(starts.argmax())
    if best == KNOCK or abs(starts[DRAW] - starts[TAKE]) > _CLOSE_STARTS or table.reshuffled[0]:
        return best
    kinds = np.flatnonzero(table.draw_odds[0]).tolist()
    plays = [(_having_drawn(table, kind), int(placings[:, kind].argmax())) for kind in kinds]
    values = _after_replies(network, [*plays, (table, int(placings[:-1, -1].argmax()))])
    return DRAW if values[:-1] @ table.draw_odds[0, kinds] >= values[-1] else TAKE


def best_placing(network: Network, table: Tables, values: Floats) -> int:
    ranked: list[int] = np.argsort(-values, kind="stable")[:_MOST_PLACINGS].tolist()
    close = [move for move in ranked if values[move] > values.max() - _CLOSE_PLACINGS]
    if len(close) == 1 or table.reshuffled[0]:
        return close[0]
    return close[_after_replies(network, [(table, move) for move in close]).argmax()]


def _having_drawn(table: Tables, kind: int) -> Tables:
    unseen = table.unseen.copy()
    unseen[0, kind] -= 1
    return table._replace(card=np.array([kind]), unseen=unseen)


def _after_replies(network: Network, plays: list[tuple[Tables, int]]) -> Floats:
    """The value of each play: a table with a card in hand, and where that card goes."""
    tables, chances = zip(*(rivals_turns(network.game, *play) for play in plays), strict=True)
    replies = weigh_turns(network, Tables._make(map(np.concatenate, zip(*tables, strict=True))))
    play = np.arange(len(plays)).repeat([len(chance) for chance in chances])
    return -np.bincount(play, replies.starts.max(1) * np.concatenate(chances)).astype(np.float32)


def rivals_turns(game: Game, table: Tables, move: int) -> tuple[Tables, Floats]:
    """What the rival faces after a swap or a discard, for each card that may land on the pile."""
    grids, face_down, thrown = table.grids.copy(), table.face_down.copy(), table.card
    if move < game.size:
        thrown = table.grids[:, 0, move]
        grids[0, 0, move], face_down[0, 0, move] = table.card[0], False
    unseen, chances = table.unseen, np.ones(1, np.float32)
    if thrown[0] == game.unknown:
        thrown = np.flatnonzero(unseen[0])
        chances = unseen[0, thrown] / unseen.sum()
        unseen = unseen - np.eye(game.kinds, dtype=np.float32)[thrown]
    finisher = np.array([not face_down[0, 0].any()], np.intp)
    turned = table._replace(grids=grids[:, ::-1], face_down=face_down[:, ::-1], finisher=finisher)
    odds = unseen / unseen.sum(1, keepdims=True)
    each = turned.rows(np.zeros_like(thrown))
    return each._replace(card=thrown, unseen=unseen, draw_odds=odds), chances
