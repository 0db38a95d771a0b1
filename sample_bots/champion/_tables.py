"""Many views, as arrays."""

from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from ninehole import Card, View

from ._game import Flags, Floats, Game, Ints, Masks


class Tables(NamedTuple):
    """One row a table, all of one size. Seats count from the mover's."""

    grids: Ints
    face_down: Flags
    known_by: Masks
    """The seats that know each card, as bits. All 0 unless `game.tracks_knowledge`."""
    unseen: Floats
    """How many of each kind an unknown card in a grid may be."""
    draw_odds: Floats
    reshuffled: Flags
    card: Ints
    """The card in hand, or else the top discard."""
    offered: Ints
    """The top discard when the turn began."""
    finisher: Ints
    """0 before the last round, in which the finisher does not move."""
    knocked: Flags
    turn: Ints
    place: Ints
    """How many seats had their first turn before the mover."""
    opening: Flags

    def rows(self, rows: Ints) -> "Tables":
        return Tables._make([field[rows] for field in self])

    def repeated(self, times: int) -> "Tables":
        return Tables._make([field.repeat(times, 0) for field in self])


class Moves(NamedTuple):
    """By move and table, what is left when the move has been made."""

    grids: Ints
    """The mover's, with the slot first."""
    known_by: Masks
    """Likewise. A card that the mover is about to peek at has its bit, and is still unknown."""
    face_down: Ints
    """How many, after any flip that must follow."""
    top: Ints
    knocks: Flags
    power: Ints
    """One that the mover has still to use."""


def read_views(game: Game, views: Sequence[View]) -> Tables:
    kind, count = game.kind_of.__getitem__, len(views)
    grids, face_up, pools, facts = bytearray(), bytearray(), [], []
    for view in views:
        grids.extend(map(kind, chain(*view.grids)))
        face_up.extend(chain(*view.face_up))
        pools.append(bytes(map(kind, view.unseen())))
        finisher = view.seat if view.finisher is None else view.finisher
        card = kind(view.drawn or view.top_discard)
        offered = kind(_offered(view)) if game.has_secrets else card
        knocked, opening = view.knocker is not None, view.phase == "opening"
        numbers = view.hole, view.turn, view.stock_size
        facts.append((view.seat, card, offered, finisher, knocked, opening, *numbers))
    seat, cards, offers, finishers, knocks, openings, holes, turns, stock = np.array(facts).T

    seats = views[0].seats
    from_mover = np.arange(count)[:, None], (seat[:, None] + np.arange(seats)) % seats
    known = np.frombuffer(grids, np.uint8).reshape(count, seats, -1)[from_mover].astype(np.intp)
    face_down = np.frombuffer(face_up, np.uint8).reshape(count, seats, -1)[from_mover] == 0
    known_by = np.zeros(known.shape, np.uint8)
    if game.tracks_knowledge:
        masks = [_masks(view.seat, seats)[who] for view in views for who in chain(*view.known_by)]
        known_by = np.array(masks, np.uint8).reshape(known.shape)[from_mover]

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

    return Tables(
        grids=known,
        face_down=face_down,
        known_by=known_by,
        unseen=unseen,
        draw_odds=draw_odds,
        reshuffled=reshuffled,
        card=cards,
        offered=offers,
        finisher=(finishers - seat) % seats,
        knocked=knocks > 0,
        turn=turns,
        place=(seat - holes) % seats,
        opening=openings > 0,
    )


def _offered(view: View) -> Card | None:
    if view.phase == "taken":
        return view.drawn
    return view.top_discard if view.phase in ("opening", "turn", "drawn") else view.discards[-2]


@cache
def _masks(mover: int, seats: int) -> dict[frozenset[int], int]:
    """Each set of seats as bits, of which the lowest is the mover."""
    return {
        frozenset((mover + step) % seats for step in range(seats) if mask >> step & 1): mask
        for mask in range(1 << seats)
    }
