"""Many views, as arrays."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from ninehole import View

from ._game import Flags, Floats, Game, Ints


class Tables(NamedTuple):
    """One row a table, all of one size. Seats count from the mover's."""

    grids: Ints
    face_down: Flags
    unseen: Floats
    """How many of each kind an unknown card in a grid may be."""
    draw_odds: Floats
    reshuffled: Flags
    card: Ints
    """The card in hand, or else the top discard."""
    finisher: Ints
    """0 before the last round, in which the finisher does not move."""
    knocked: Flags
    turn: Ints

    def repeated(self, times: int) -> "Tables":
        return Tables._make([field.repeat(times, 0) for field in self])


def read_views(game: Game, views: Sequence[View]) -> Tables:
    kind, count = game.kind_of.__getitem__, len(views)
    grids, face_up, pools, facts = bytearray(), bytearray(), [], []
    for view in views:
        grids.extend(map(kind, chain(*view.grids)))
        face_up.extend(chain(*view.face_up))
        pools.append(bytes(map(kind, view.unseen())))
        finisher = view.seat if view.finisher is None else view.finisher
        card = kind(view.drawn or view.top_discard)
        knocked = view.knocker is not None
        facts.append((view.seat, card, finisher, knocked, view.turn, view.stock_size))
    seat, cards, finishers, knocks, turns, stock = np.array(facts, np.intp).T

    seats = views[0].seats
    from_mover = np.arange(count)[:, None], (seat[:, None] + np.arange(seats)) % seats
    known = np.frombuffer(grids, np.uint8).reshape(count, seats, -1)[from_mover].astype(np.intp)
    face_down = np.frombuffer(face_up, np.uint8).reshape(count, seats, -1)[from_mover] == 0

    sizes = np.array([len(pool) for pool in pools])
    places = np.repeat(np.arange(count) * game.kinds, sizes) + np.frombuffer(b"".join(pools), "B")
    unseen = np.bincount(places, minlength=count * game.kinds).reshape(count, -1).astype(np.float32)
    draw_odds = unseen / np.maximum(unseen.sum(1, keepdims=True), 1)
    # View.draw_odds is slow, and says something new only once the stock is old discards.
    reshuffled = sizes != stock + (known == game.unknown).sum((1, 2))
    for row in np.flatnonzero(reshuffled).tolist():
        odds = views[row].draw_odds()
        kinds = np.fromiter(map(kind, odds), np.intp)
        draw_odds[row] = np.bincount(kinds, list(odds.values()), game.kinds)

    finishers = (finishers - seat) % seats
    return Tables(
        known, face_down, unseen, draw_odds, reshuffled, cards, finishers, knocks > 0, turns
    )
