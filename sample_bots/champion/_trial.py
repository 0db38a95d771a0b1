"""A quick measure of a network against `tactician`, at two seats."""

from random import Random

import numpy as np

from ninehole import Draw, Simulation
from sample_bots.tactician import Tactician

from ._choices import weigh
from ._network import Network
from ._selfplay import first_view


def lead_over_tactician(network: Network, deals: int) -> tuple[float, float]:
    """Points a hole, and the standard error. Every trial has the same deals, from each seat."""
    rules, dealer = network.game.rules, Random("trial")
    holes = [Simulation(first_view(rules, 2, f"trial {n}"), dealer) for n in range(deals)]
    leads = np.mean([_play(network, [hole.copy() for hole in holes], seat) for seat in (0, 1)], 0)
    return float(leads.mean()), float(leads.std(ddof=1) / deals**0.5)


def _play(network: Network, holes: list[Simulation], seat: int) -> list[float]:
    """The seat's lead in each hole, less the luck of the draws as the network judges it."""
    game, tactician = network.game, Tactician()
    luck = dict.fromkeys(holes, 0.0)
    while live := [(hole, hole.view()) for hole in holes if not hole.over]:
        for numbers, choices in weigh(network, [view for _, view in live]):
            for row, values in enumerate(choices.as_lists()):
                hole, view = live[numbers[row]]
                own = view.seat == seat
                best = view.legal_actions[values.index(max(values))]
                hole.play(action := best if own else tactician.act(view))
                if action == Draw() and not game.has_secrets:
                    gain = choices.value_after(row, 0, game.kind_of[hole.view().drawn]) - values[0]
                    luck[hole] += gain if own else -gain
    return [hole.scores[1 - seat] - hole.scores[seat] - luck[hole] for hole in holes]
