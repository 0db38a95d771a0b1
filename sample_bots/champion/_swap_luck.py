"""The luck of the card that a swap uncovers. Its mean is 0, if no seat can have secrets."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ninehole import Card, View

from ._moves import Moves
from ._network import Network
from ._table import read_view


class Uncovering(NamedTuple):
    view: View
    """From before the swap."""
    slot: int
    card: Card | None
    """What it put on the pile."""


def luck_of(network: Network, swaps: Sequence[Uncovering]) -> list[float]:
    """In points, for each mover."""
    if not swaps:
        return []
    game, seats, unseen = network.game, swaps[0].view.seats, []
    moves = Moves(game, seats, len(swaps) * game.kinds)
    for view, slot, _ in swaps:
        table = read_view(game, view)
        table.cards[slot], table.face_up[slot] = table.card, not game.rules.swap_face_down
        is_shown = table.face_up[slot] or view.phase == "taken"
        table.known_by[slot] = (1 << seats) - 1 if is_shown else 1
        moves.add_uncovering(table)
        unseen.append(list(table.unseen))
    by_kind = network.values(moves.listed().features).reshape(len(swaps), -1)
    found = by_kind[np.arange(len(swaps)), [game.kind_of[swap.card] for swap in swaps]]
    return list((found - np.average(by_kind, 1, unseen)).tolist())
