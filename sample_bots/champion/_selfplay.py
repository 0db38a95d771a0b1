"""Holes that a network plays against itself, on the referee's engine, and what they teach."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import NamedTuple

import numpy as np

from ninehole import Action, Bot, Draw, Flip, Rules, Simulation, Swap, Take, View, play_match

from ._choices import Choices, weigh
from ._features import Features, join
from ._game import Floats
from ._network import Network
from ._swap_luck import Uncovering, luck_of

_TRACE = 0.6  # The lambda of TD(lambda).
_NOISE = 0.06  # In units of a typical card. It tries the moves that seem almost as good.
_WILD_SHARE, _WILD_NOISE = 0.04, 1.0  # And now and then, those that seem poor.
_OPENINGS_WEIGHED = 0.2  # The others are turned at random, which is much quicker.
_HOLES_AN_UPCARD = 2
_NO_POSITION = -1  # In place of a lesson's number, for a draw or a take.
_DRAW = 0  # Its place among the legal actions.
_FINISHES = 0  # Its place among a move's features.

_Asked = list[tuple[Simulation, View]]


class Lessons(NamedTuple):
    """Positions that moves left, and what each turned out to be worth."""

    features: Features
    targets: Floats
    turns: int
    """How many were played to learn this."""


@dataclass(slots=True)
class _Decision:
    seat: int
    best: float
    chosen: float
    """The value of the move that was made."""
    reached: float
    """That value, once any card that the move showed had been seen."""
    lesson: int | None
    settled: bool
    luck: float = 0.0
    """Of the cards that a swap or the turn limit uncovered, which `reached` knows nothing of."""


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


def _lead(scores: Sequence[float], seat: int) -> float:
    return (sum(scores) - scores[seat]) / (len(scores) - 1) - scores[seat]


class SelfPlay:
    """With a `rival`, the network has one seat of each hole, and learns only from that seat."""

    def __init__(self, network: Network, seats: int, seed: str, rival: Network | None = None):
        self._network, self._rival, self._seats = network, rival, seats
        self._seed, self._dealer = seed, Random(seed)
        self._rng = np.random.default_rng(self._dealer.getrandbits(64))
        self._features: list[Features] = []
        self._lessons = self._turns = 0
        self._decisions: dict[Simulation, list[_Decision]] = {}
        self._own_seat: dict[Simulation, int] = {}
        self._uncovered: list[tuple[_Decision, Uncovering]] = []

    def play(self, count: int) -> Lessons:
        holes = self._deal(count)
        while live := [(hole, hole.view()) for hole in holes if not hole.over]:
            for network in filter(None, (self._network, self._rival)):
                own = [(h, view) for h, view in live if self._network_of(h, view.seat) is network]
                starts = [(hole, view) for hole, view in own if view.phase == "turn"]
                others = [(hole, view) for hole, view in own if view.phase != "turn"]
                unsure = self._move_all(network, starts, may_guess=True)
                self._move_all(network, unsure + others, may_guess=False)
            self._find_luck()
        targets = np.zeros(self._lessons, np.float32)
        for hole in holes:
            self._look_back(hole, targets)
        return Lessons(join(self._features), targets, self._turns)

    def _deal(self, count: int) -> list[Simulation]:
        game = self._network.game
        # An untrained network may never end a hole, and such holes teach little.
        rules = replace(game.rules, turn_limit=min(game.rules.turn_limit, 5 * game.size))
        for number in range(count):
            if number % _HOLES_AN_UPCARD == 0:  # A simulation deals afresh all that its view hides.
                start = first_view(rules, self._seats, f"train {self._seed} {number}")
            hole = Simulation(start, self._dealer)
            if self._dealer.random() > _OPENINGS_WEIGHED:
                while isinstance(hole.legal_actions[0], Flip):
                    hole.play(self._dealer.choice(hole.legal_actions))
            self._decisions[hole], self._own_seat[hole] = [], number % self._seats
        return list(self._decisions)

    def _network_of(self, hole: Simulation, seat: int) -> Network:
        return self._rival if self._rival and seat != self._own_seat[hole] else self._network

    def _move_all(self, network: Network, asked: _Asked, may_guess: bool) -> _Asked:
        """Returns those that it left, as a move beat a draw whose value may be too low."""
        unsure = []
        for numbers, choices in weigh(network, [view for _, view in asked], may_guess):
            unsure += self._move([asked[n] for n in numbers], choices, network is self._network)
        return unsure

    def _move(self, asked: _Asked, choices: Choices, learns: bool) -> _Asked:
        game, features = self._network.game, choices.features
        wild = self._rng.random(len(asked)) < _WILD_SHARE
        scale = game.unit * np.where(wild, _WILD_NOISE, _NOISE) * learns
        noise = self._rng.gumbel(size=choices.values.shape) * scale[:, None]
        positions, unsure = [], []
        for row, (values, nudges) in enumerate(
            zip(choices.as_lists(), noise.tolist(), strict=True)
        ):
            hole, view = asked[row]
            tempting = [value + nudge for value, nudge in zip(values, nudges, strict=False)]
            move = tempting.index(max(tempting))
            if choices.guessed[row] and max(values) > values[_DRAW]:
                unsure.append(asked[row])
                continue
            hole.play(action := view.legal_actions[move])
            self._turns += learns and view.phase == "turn"
            decision = _Decision(view.seat, max(values), values[move], values[move], None, False)
            self._decisions[hole].append(decision)
            if isinstance(action, Draw):
                decision.reached = choices.value_after(row, move, game.kind_of[hole.view().drawn])
            if isinstance(action, Draw | Take):
                decision.lesson = _NO_POSITION
                continue
            if not isinstance(action, Flip):
                position = choices.position_after(row, move)
            elif hole.over:  # Then its value is the mean over the cards, which has no luck in it.
                position = choices.position_after(row, move)
                decision.settled = features.settled.item(position)
                if self._reached_limit(hole, view, features, position):
                    expected = [view.expected_score(grid) for grid in view.grids]
                    decision.luck = _lead(hole.scores, view.seat) - _lead(expected, view.seat)
                continue
            else:
                turned = game.kind_of[hole.view().grids[view.seat][action.slot]]
                position = choices.position_after(row, move, turned)
            decision.reached = choices.by_position.item(position)
            decision.settled = features.settled.item(position)
            if self._reached_limit(hole, view, features, position):
                decision.luck = _lead(hole.scores, view.seat) - features.lead.item(position)
            uncovers = isinstance(action, Swap) and features.top.item(position) == game.unknown
            if uncovers and not (hole.over or game.has_secrets):
                swap = Uncovering(view, move, hole.view().top_discard)
                self._uncovered.append((decision, swap))
            if learns and not decision.settled:
                decision.lesson, self._lessons = self._lessons, self._lessons + 1
                positions.append(position)
        self._features.append(features.only(np.array(positions, np.intp)))
        return unsure

    def _reached_limit(
        self, hole: Simulation, view: View, features: Features, position: int
    ) -> bool:
        """Whether the turn limit has ended the hole, and the face-down cards are mere luck."""
        has_finisher = view.last_round or features.moves.item(position, _FINISHES)
        return hole.over and not (has_finisher or self._network.game.has_secrets)

    def _find_luck(self) -> None:
        lucks = luck_of(self._network, [swap for _, swap in self._uncovered])
        for (decision, _), luck in zip(self._uncovered, lucks, strict=True):
            decision.luck = luck
        self._uncovered.clear()

    def _look_back(self, hole: Simulation, targets: Floats) -> None:
        """From each seat's final lead, back through the decisions.

        A position is taught the value of the seat's next decision, plus a share of the error in
        the position that followed. The luck of the cards and the cost of exploring are in neither.
        """
        game, rivals = self._network.game, self._seats - 1
        # Two seats that know the same cards learn from each other.
        opposed = rivals == 1 and not game.has_secrets and not self._rival
        worth = [_lead(hole.scores, seat) for seat in range(self._seats)]
        for decision in reversed(self._decisions[hole]):
            seat, trace, reached = decision.seat, _TRACE, decision.reached
            worth[seat] -= decision.luck
            if decision.lesson == _NO_POSITION:
                trace = 1.0  # This also makes up for a guess at where a drawn card goes.
            elif decision.settled:
                worth[seat] = reached
            elif decision.lesson is not None:
                targets[decision.lesson] = worth[seat]
            own = decision.best + trace * (worth[seat] - reached)
            # What the mover gained by luck or lost by exploring is taken back from its rivals.
            windfall = (decision.chosen if game.rules.swap_face_down else reached) - decision.best
            windfall += decision.luck
            worth = [-own if opposed else each + windfall / rivals for each in worth]
            worth[seat] = own
