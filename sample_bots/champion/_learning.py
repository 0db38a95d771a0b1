"""Fitting a model to its own play. Other processes may play the holes, while this one learns."""

import multiprocessing
import os
import signal
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np

from ninehole import Rules

from ._features import join
from ._game import Floats, Game, game_of
from ._model import COMMON, Model
from ._network import Layers, Network, keep_freed_memory
from ._selfplay import Lessons, SelfPlay

_SEATS_A_ROUND = 192
_ROUNDS_IN_PLAY = 4  # At once. It is the same on any machine, and so the weights are too.
_REMEMBERED = 96  # Rounds. Older lessons came from too poor a network.
_ROUNDS_A_STEP, _LESSONS_FROM_EACH = 3, 192
_REPEATS = 5  # How often a lesson is used, on average.
_LAST_RATE = 1e-5
_PART_RATE = 0.4  # Of the rate of the common part.

_Round = Callable[[], Lessons]


class _Adam:
    """The Adam optimiser, for one array."""

    def __init__(self) -> None:
        self._steps = 0
        self._mean = self._square = np.zeros((), np.float32)

    def step(self, gradient: Floats, rate: float) -> Floats:
        self._steps += 1
        # Without the small terms, unused weights decay into subnormal floats, which are slow.
        self._mean = 0.9 * self._mean + 0.1 * (gradient + 1e-20)
        self._square = 0.998 * self._square + 0.002 * (gradient * gradient + 1e-12)
        rate *= (1 - 0.998**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        rate *= min(1, self._steps / 100)  # The first steps are the least sure.
        change: Floats = -rate * self._mean / np.sqrt(self._square)
        return change


class _Teacher:
    def __init__(self, model: Model, seed: int, fixed: Collection[str]) -> None:
        self._model, self._fixed, self._rng = model, fixed, np.random.default_rng(seed)
        self._adams: dict[str, _Adam] = defaultdict(_Adam)
        self._recent: deque[tuple[Game, Lessons]] = deque(maxlen=_REMEMBERED)

    def teach(self, game: Game, lessons: Lessons, rate: float) -> None:
        if len(lessons.targets):
            self._recent.append((game, lessons))
        for _ in range(
            -(-len(lessons.targets) * _REPEATS // (_ROUNDS_A_STEP * _LESSONS_FROM_EACH))
        ):
            self._step(rate)

    def _step(self, rate: float) -> None:
        # Lessons from the same game share a gradient, which is much quicker.
        batches: dict[tuple[Game, int], list[Lessons]] = defaultdict(list)
        for number in self._rng.integers(len(self._recent), size=_ROUNDS_A_STEP):
            game, (features, targets, _) = self._recent[number]
            rows = self._rng.integers(len(targets), size=_LESSONS_FROM_EACH)
            batches[game, features.seats].append(Lessons(features.only(rows), targets[rows], 0))
        gradients: dict[str, Floats] = {}
        for (game, seats), batch in batches.items():
            features = join([each.features for each in batch])
            targets = np.concatenate([each.targets for each in batch])
            gradient = self._model.gradient(game, features, targets) * len(batch)
            for part in self._model.parts_for(game, seats):
                if part not in self._fixed:
                    gradients[part] = gradients.get(part, 0) + gradient
        for part, gradient in gradients.items():
            own_rate = rate if part == COMMON else rate * _PART_RATE
            self._model.parts[part] += self._adams[part].step(gradient, own_rate)


def learn(
    model: Model,
    tables: Iterator[tuple[Rules, int]],
    turns: int,
    rate: float,
    seed: int,
    rival: Model | None = None,
    fixed: Collection[str] = (),
    processes: int | None = None,
) -> Iterator[int]:
    """Improve the model in place, and yield the turns played so far.

    `tables` gives the rules and the number of seats for each round of holes. A `rival` takes all
    the seats but one, and does not learn. Nor do the `fixed` parts of the model. The weights do
    not depend on the number of `processes`.
    """
    keep_freed_memory()
    teacher, played = _Teacher(model, seed, fixed), 0
    in_play: deque[tuple[Game, _Round]] = deque()
    yield played
    with _players(processes or min(_ROUNDS_IN_PLAY, os.cpu_count() or 1)) as start:
        for number, (rules, seats) in enumerate(tables):
            game = game_of(rules)
            layers = [each.network(game, seats).layers for each in filter(None, (model, rival))]
            holes = max(2, min(_SEATS_A_ROUND, turns // 100) // seats)
            order = partial(_play, rules, seats, holes, f"{seed} {number}", layers)
            in_play.append((game, start(order)))
            if len(in_play) == _ROUNDS_IN_PLAY:
                game, result = in_play.popleft()
                lessons = result()
                teacher.teach(game, lessons, max(_LAST_RATE, rate * (1 - played / turns)))
                yield (played := played + lessons.turns)
                if played >= turns:
                    return


@contextmanager
def _players(processes: int) -> Iterator[Callable[[_Round], _Round]]:
    """A function that starts a round. Call what it returns to wait for the lessons."""
    if processes == 1:
        yield lambda play: play
    else:
        with multiprocessing.get_context("spawn").Pool(processes, _prepare) as pool:
            yield lambda play: pool.apply_async(play).get


def _prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends the pool.
    keep_freed_memory()


def _play(rules: Rules, seats: int, holes: int, seed: str, layers: list[Layers]) -> Lessons:
    network, *rival = (Network(game_of(rules), each) for each in layers)
    return SelfPlay(network, seats, seed, *rival).play(holes)
