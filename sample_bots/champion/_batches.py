"""Moves for many tables at once, each the same as if its table had been weighed alone.

The network's sums round differently in batches of different sizes. So the rare choice that
rounding could change is weighed again, alone.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ninehole import Action, View

from ._choices import (
    ALIKE,
    STARTS,
    choose_within_turn,
    first_best,
    weigh_turns,
    weigh_within_turns,
)
from ._game import Floats
from ._network import Network
from ._tables import read_views

_MOST_GRIDS = 6000  # In one batch. Any more, and the arrays outgrow the processor's cache.
_ROUNDING = 2e-5  # As a share of the values' size: over ten times the most that has been seen.


class Plan(NamedTuple):
    """Starting a turn weighs every way to end it. To keep those values halves the work."""

    start: View
    placings: Floats
    """By move and card in hand, as in `Turns`."""

    def covers(self, view: View) -> bool:
        return view.drawn is not None and _position(view) == _position(self.start)

    def place_card(self, network: Network, view: View) -> Action:
        game, moves = network.game, view.legal_actions
        card = game.kind_of[view.drawn] if view.phase == "drawn" else -1
        best = _clear_best(self.placings[: len(moves), card].tolist(), game.unit)
        if best is None:
            alone = weigh_turns(network, read_views(game, [self.start]))
            best = first_best(alone.placings[: len(moves), 0, card])
        return moves[best]


def start_turns(network: Network, views: Sequence[View]) -> Iterator[tuple[Action, Plan]]:
    """Whether to draw, take or knock. The tables all have the same number of seats."""
    game = network.game
    for batch in _split(network, views):
        turns = weigh_turns(network, read_views(game, batch))
        for row, (view, starts) in enumerate(zip(batch, turns.starts.tolist(), strict=True)):
            best = _clear_best(starts, game.unit)
            if best is None:
                best = first_best(weigh_turns(network, read_views(game, [view])).starts[0])
            yield STARTS[best], Plan(view, turns.placings[:, row])


def continue_turns(network: Network, views: Sequence[View]) -> Iterator[tuple[Action, None]]:
    """`choose_within_turn`, for tables that all have the same phase and number of seats."""
    for batch in _split(network, views):
        for view, (moves, values) in zip(batch, weigh_within_turns(network, batch), strict=True):
            best = _clear_best(values.tolist(), network.game.unit)
            yield choose_within_turn(network, view) if best is None else moves[best], None


def _clear_best(values: list[float], unit: float) -> int | None:
    """`first_best`, or `None` if other rounding could make that another move."""
    best = max(values)
    least, error = best - ALIKE, _ROUNDING * (unit + abs(best))
    near = [move for move, value in enumerate(values) if value >= least - error]
    return near[0] if len(near) == 1 or values[near[0]] > least + error else None


def _split(network: Network, views: Sequence[View]) -> list[Sequence[View]]:
    """Into the fewest batches that are small enough, all of about one size."""
    game, count = network.game, len(views)
    grids_a_table = (game.size + views[0].seats) * (game.kinds + 1)
    parts = min(count, count * grids_a_table // _MOST_GRIDS + 1)
    return [views[count * part // parts : count * (part + 1) // parts] for part in range(parts)]


def _position(view: View) -> object:
    return view.hole, view.turn, view.seat, view.grids
