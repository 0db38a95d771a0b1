"""A quick measure of a network against `tactician`, for the learning curve."""

from random import Random

import numpy as np

from ninehole import Draw, Simulation
from sample_bots.tactician import Tactician

from ._choices import DRAW, STARTS, choose_within_turn, first_best, weigh_turns
from ._network import Network
from ._selfplay import first_view
from ._tables import read_views

_AT_ONCE = 32


def lead_over_tactician(network: Network, seats: int, deals: int) -> tuple[float, float]:
    """Points a hole, and the standard error. Every trial has the same deals, from each seat."""
    rules, dealer = network.game.rules, Random("trial")
    holes = [Simulation(first_view(rules, seats, f"trial {n}"), dealer) for n in range(deals)]
    batches = [holes[start : start + _AT_ONCE] for start in range(0, deals, _AT_ONCE)]
    by_seat = [
        [lead for batch in batches for lead in _play(network, [h.copy() for h in batch], seat)]
        for seat in range(seats)
    ]
    leads = np.mean(by_seat, 0)
    return float(leads.mean()), float(leads.std(ddof=1) / deals**0.5)


def _play(network: Network, holes: list[Simulation], seat: int) -> list[float]:
    """The seat's lead in each hole, less the luck of the draws as the network judges it."""
    game, rival, seats = network.game, Tactician(), holes[0].view().seats
    luck = dict.fromkeys(holes, 0.0)

    def play_on_to_a_turn(hole: Simulation) -> None:
        while not hole.over and (view := hole.view()).phase != "turn":
            hole.play(choose_within_turn(network, view) if view.seat == seat else rival.act(view))

    for hole in holes:
        play_on_to_a_turn(hole)
    while live := [hole for hole in holes if not hole.over]:
        views = [hole.view() for hole in live]
        turns = weigh_turns(network, read_views(game, views))
        for row, (hole, view) in enumerate(zip(live, views, strict=True)):
            own = view.seat == seat
            start = STARTS[first_best(turns.starts[row])] if own else rival.act(view)
            hole.play(start)
            if start == Draw():
                best = turns.placings[:, row, game.kind_of[hole.view().drawn]].max()
                luck[hole] += (best - turns.starts[row, DRAW]) / (1 if own else 1 - seats)
            play_on_to_a_turn(hole)
    return [(sum(h.scores) - seats * h.scores[seat]) / (seats - 1) - luck[h] for h in holes]
