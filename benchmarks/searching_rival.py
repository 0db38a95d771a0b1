"""What a rival gains on champion at two seats, if it searches by rollouts on champion's values.

It tries each move that champion values almost as much as its best, on several guesses at the
hidden cards. Champion then plays both seats for two more turns each, and values what is left.

Its gain in a hole is the sum, over the moves where it differs from champion, of what its move gains
if champion plays both seats from there. Those gains are measured on other cards than it searched.
"""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from benchmarks.margins import Margin
from ninehole import Action, Draw, Rules, Simulation, Swap, View
from sample_bots.champion._choices import ALIKE, Choices, weigh
from sample_bots.champion._game import game_of
from sample_bots.champion._network import Network
from sample_bots.champion._selfplay import first_view
from sample_bots.champion._swap_luck import Uncovering, luck_of
from sample_bots.champion._weights import shipped_model

_NEAR, _MOST_MOVES = 0.6, 3  # Points below the best, and how many moves it tries.
_GUESSES, _TURNS_AHEAD = 12, 2
_MEASURES = 6  # Whole rollouts, for each move where it differs.
_TO_THE_END = 1000


class _Rollout(NamedTuple):
    hole: Simulation
    seat: int
    first: Action
    last_turn: int


def search_gain(preset: str, holes: int) -> Margin:
    rules, rng = first_view(Rules.preset(preset), 2, "").rules, Random("benchmark")
    network = shipped_model(rules).network(game_of(rules), 2)
    gains = []
    for number in range(holes):
        hole, gain = Simulation(first_view(rules, 2, f"benchmark {number}"), rng), 0.0
        while not hole.over:
            view = hole.view()
            usual, *others = _near_best(network, view)
            move = usual
            if others and view.seat == number % 2 and view.phase != "opening":
                move = _search(network, view, [usual, *others], rng)
            if move != usual:
                gain += _measure(network, hole, [usual, move], rng)
            hole.play(move)
        gains.append(gain)
    return Margin(float(np.mean(gains)), 1.96 * float(np.std(gains, ddof=1)) / holes**0.5, holes)


def _near_best(network: Network, view: View) -> list[Action]:
    """Champion's move comes first. Of moves with the same value, it gives one."""
    [(_, choices)] = weigh(network, [view])
    values, moves = choices.values[0].copy(), list[Action]()
    least = values.max() - _NEAR
    while len(moves) < _MOST_MOVES and values.max() > least:
        alike = values >= values.max() - ALIKE
        moves.append(view.legal_actions[alike.argmax()])
        values[alike] = -np.inf
    return moves


def _search(network: Network, view: View, moves: list[Action], rng: Random) -> Action:
    """It leaves champion's move only for one that does better by a standard error."""
    guesses = [Simulation(view, rng) for _ in range(_GUESSES)]
    last_turn = view.turn + _TURNS_AHEAD
    rollouts = [_Rollout(g.copy(), view.seat, move, last_turn) for move in moves for g in guesses]
    leads = _leads(network, rollouts, removes_luck=True).reshape(len(moves), -1)
    gains = leads - leads[0]
    return moves[int((gains.mean(1) - gains.std(1, ddof=1) / _GUESSES**0.5).argmax())]


def _measure(network: Network, hole: Simulation, moves: list[Action], rng: Random) -> float:
    """Where a seat can have secrets, only the true cards give a fair measure, with their luck."""
    is_open = not network.game.has_secrets
    deals = [Simulation(hole.view(), rng) for _ in range(_MEASURES)] if is_open else [hole]
    rollouts = [_Rollout(d.copy(), hole.seat, move, _TO_THE_END) for move in moves for d in deals]
    usual, own = _leads(network, rollouts, removes_luck=is_open).reshape(2, -1).mean(1)
    return float(own - usual)


def _leads(network: Network, rollouts: Sequence[_Rollout], removes_luck: bool) -> np.ndarray:
    """The lead of each one's seat, less the luck of the cards that are drawn and uncovered."""
    game, leads = network.game, np.zeros(len(rollouts))
    live, is_first = list(range(len(rollouts))), True
    while live:
        views, going_on, uncovered = [rollouts[n].hole.view() for n in live], [], {}
        for rows, choices in weigh(network, views):
            for row, values in enumerate(choices.as_lists()):
                number, view = live[rows[row]], views[rows[row]]
                hole, seat, first, last_turn = rollouts[number]
                sign, best = 1 if view.seat == seat else -1, max(values)
                move = view.legal_actions.index(first) if is_first else values.index(best)
                if view.seat == seat and view.turn >= last_turn:
                    leads[number] += best
                    continue
                hole.play(action := view.legal_actions[move])
                if hole.over:
                    exact = removes_luck and _is_settled(choices, row, move)
                    lead = hole.scores[1 - seat] - hole.scores[seat]
                    leads[number] += sign * values[move] if exact else lead
                    continue
                going_on.append(number)
                if removes_luck and isinstance(action, Draw):
                    kind = game.kind_of[hole.view().drawn]
                    leads[number] -= sign * (choices.value_after(row, move, kind) - values[move])
                elif removes_luck and isinstance(action, Swap) and not view.grid[action.slot]:
                    uncovered[number] = Uncovering(view, action.slot, hole.view().top_discard)
        for number, luck in zip(uncovered, luck_of(network, [*uncovered.values()]), strict=True):
            leads[number] -= luck if uncovered[number].view.seat == rollouts[number].seat else -luck
        live, is_first = going_on, False
    return leads


def _is_settled(choices: Choices, row: int, move: int) -> bool:
    return bool(choices.features.settled[choices.position_after(row, move)])
