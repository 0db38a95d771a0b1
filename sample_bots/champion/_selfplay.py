"""Holes that the network plays against itself, on the referee's engine, and what they teach."""

from dataclasses import replace
from functools import cache
from random import Random
from typing import NamedTuple

import numpy as np

from ninehole import Action, Bot, Discard, Flip, Rules, Simulation, Swap, View, play_match

from ._choices import DRAW, KNOCK, STARTS, weigh_flips, weigh_turns
from ._features import Features, join
from ._game import Floats, Ints
from ._network import Network
from ._tables import read_views

_AT_ONCE = 32  # Tables. Any more, and the arrays outgrow the processor's cache.
_UPCARDS = 500  # First views. A simulation deals afresh all that its view hides.
_TRACE = 0.6  # The lambda of TD(lambda).
_NOISE = 0.08  # In units of a typical card. It tries the moves that seem almost as good.
_WILD_SHARE, _WILD_NOISE = 0.06, 1.0  # And now and then, those that seem poor.


class Lessons(NamedTuple):
    """Positions that moves left, and what each turned out to be worth."""

    features: Features
    targets: Floats


class _Turn(NamedTuple):
    holes: Ints
    features: Features
    best: Floats
    """The value when the turn began, averaged over the draw."""
    reached: Floats
    """The value of the position that it left."""


class _Dealt(Exception):
    def __init__(self, view: View) -> None:
        self.view = view


class _Peeper(Bot):
    def act(self, view: View) -> Action:
        raise _Dealt(view)


def first_view(rules: Rules, seats: int, seed: str) -> View:
    """A `Simulation` starts from a view, and only a match makes one."""
    try:
        play_match([_Peeper] * seats, rules=rules, seed=seed)
    except _Dealt as dealt:
        return dealt.view
    raise AssertionError("a match has a move")


class SelfPlay:
    def __init__(self, network: Network, seats: int, seed: int) -> None:
        self._network, self._seats = network, seats
        self._dealer, self._rng = Random(f"{seed} {seats}"), np.random.default_rng([seed, seats])
        rules = network.game.rules
        # An untrained network may never end a hole, and such holes teach little.
        rules = replace(rules, turn_limit=min(rules.turn_limit, 5 * network.game.size))
        self._start = cache(lambda number: first_view(rules, seats, f"train {seed} {number}"))
        self._placings: list[Action] = [*map(Swap, range(network.game.size)), Discard()]
        self._opposed = seats == 2 and rules.opening != "peek" and not rules.swap_face_down

    def play(self, count: int) -> Lessons:
        """The holes keep in step, so the same seat is to move in all that are not over."""
        holes = [self._deal() for _ in range(count)]
        turns: list[list[_Turn]] = []
        while live := [number for number, hole in enumerate(holes) if not hole.over]:
            batches = np.array_split(np.array(live), -(-len(live) // _AT_ONCE))
            turns.append([self._play_turn(batch, [holes[n] for n in batch]) for batch in batches])
        scores = np.array([hole.scores for hole in holes], np.float32).T
        return self._look_back(turns, (scores.sum(0) - scores) / (self._seats - 1) - scores)

    def _deal(self) -> Simulation:
        hole = Simulation(self._start(self._dealer.choice(range(_UPCARDS))), self._dealer)
        while isinstance(hole.legal_actions[0], Flip):
            hole.play(self._dealer.choice(hole.legal_actions))
        return hole

    def _play_turn(self, numbers: Ints, holes: list[Simulation]) -> _Turn:
        game, rows = self._network.game, np.arange(len(holes))
        turns = weigh_turns(self._network, read_views(game, [hole.view() for hole in holes]))
        noise = game.unit * np.where(self._rng.random(len(rows)) < _WILD_SHARE, _WILD_NOISE, _NOISE)
        starts = (turns.starts + self._rng.gumbel(size=(len(rows), 3)) * noise[:, None]).argmax(1)
        hands = np.full(len(rows), game.kinds)
        for row, (hole, start) in enumerate(zip(holes, starts.tolist(), strict=True)):
            hole.play(STARTS[start])
            if start == DRAW:
                hands[row] = game.kind_of[hole.view().drawn]

        values = turns.placings[:, rows, hands]
        tempting = values + self._rng.gumbel(size=values.shape) * noise
        tempting[-1, starts != DRAW] = -np.inf
        moves = np.where(starts == KNOCK, game.size, tempting.argmax(0))
        for hole, start, move in zip(holes, starts.tolist(), moves.tolist(), strict=True):
            if start != KNOCK:
                hole.play(self._placings[move])
        if game.rules.flip_after_discard:
            self._flip([h for h in holes if not h.over and isinstance(h.legal_actions[0], Flip)])
        features = turns.features.after(moves, rows * (game.kinds + 1) + hands)
        return _Turn(numbers, features, turns.starts.max(1), values[moves, rows])

    def _flip(self, holes: list[Simulation]) -> None:
        if holes:
            tables = read_views(self._network.game, [hole.view() for hole in holes])
            slots = weigh_flips(self._network, tables).argmax(0)
            for hole, slot in zip(holes, slots.tolist(), strict=True):
                hole.play(Flip(slot))

    def _look_back(self, turns: list[list[_Turn]], worth: Floats) -> Lessons:
        """From each seat's final lead, back through the turns.

        A position is taught the value of the seat's next turn, plus a share of that turn's own
        error. The luck of its draw and the cost of exploring are in neither.
        """
        features, targets = [], []
        for number in reversed(range(len(turns))):
            seat = number % self._seats
            for turn in turns[number]:
                target = np.where(turn.features.settled, turn.reached, worth[seat, turn.holes])
                worth[seat, turn.holes] = turn.best + _TRACE * (target - turn.reached)
                if self._opposed:  # Two seats that know the same cards learn from each other.
                    worth[1 - seat, turn.holes] = -worth[seat, turn.holes]
                features.append(turn.features)
                targets.append(target)
        return Lessons(join(features), np.concatenate(targets))
