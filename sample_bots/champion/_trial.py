"""A quick measure of a network against another, or against `tactician`."""

from random import Random

import numpy as np

from ninehole import Draw, Simulation
from sample_bots.tactician import Tactician

from ._choices import first_best, weigh
from ._network import Network
from ._selfplay import first_view


def lead_over(
    rival: Network | None, network: Network, seats: int, deals: int
) -> tuple[float, float]:
    """Points a hole, and the standard error. Every trial has the same deals, from each seat."""
    rules, dealer = network.game.rules, Random("trial")
    holes = [Simulation(first_view(rules, seats, f"trial {n}"), dealer) for n in range(deals)]
    by_seat = [_play(network, rival, [hole.copy() for hole in holes], s) for s in range(seats)]
    leads = np.mean(by_seat, 0)
    return float(leads.mean()), float(leads.std(ddof=1) / deals**0.5)


def _play(
    network: Network, rival: Network | None, holes: list[Simulation], seat: int
) -> list[float]:
    """The seat's lead in each hole, less the luck of the draws as the networks judge it."""
    game, tactician, seats = network.game, Tactician(), holes[0].view().seats
    luck = dict.fromkeys(holes, 0.0)
    while live := [(hole, hole.view()) for hole in holes if not hole.over]:
        asked = [(hole, view) for hole, view in live if view.phase != "turn"] or live
        for own, judge in (True, network), (False, rival or network):
            group = [(hole, view) for hole, view in asked if (view.seat == seat) == own]
            for numbers, choices in weigh(judge, [view for _, view in group]):
                for row, (hole, view) in enumerate(group[number] for number in numbers):
                    values = choices.values[row]
                    best = view.legal_actions[first_best(values)]
                    hole.play(action := best if own or rival else tactician.act(view))
                    if action == Draw() and not game.rules.swap_face_down:
                        held = row * (game.kinds + 1) + game.kind_of[hole.view().drawn]
                        gain = choices.positions.values[:, held].max() - values[0]
                        luck[hole] += gain / (1 if own else 1 - seats)
    return [(sum(h.scores) - seats * h.scores[seat]) / (seats - 1) - luck[h] for h in holes]
