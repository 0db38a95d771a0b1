"""Work that authors do in their own process: `python loops.py LOOP [RIVAL]`.

Prints the seconds that it took, and a checksum of its play. The time leaves out imports, and
the choice of actions for an environment. The checkout and the release both run this file.
"""

import gc
import sys
import time
import zlib
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ninehole import Action, Bot, Simulation, View, play_match, rl
from sample_bots.champion import Champion
from sample_bots.tactician import Tactician

_ROWS = 256
_REPORTED_STEPS = 100_000
_WARM_UP_STEPS = 10
# By rival, enough steps for a few seconds and for whole matches. For a vector, those of each row.
_SINGLE_STEPS = {"none": 60_000, "tactician": 10_000, "champion": 1_500}
_VECTOR_STEPS = {"none": 2_000, "tactician": 300, "champion": 200}
_VIEWS, _BATCHES = 250, 40

Result = tuple[float, int]


class Stopwatch:
    """Adds up the time of its `with` blocks."""

    seconds = 0.0

    def __enter__(self) -> None:
        self._began = time.perf_counter()

    def __exit__(self, *_: object) -> None:
        self.seconds += time.perf_counter() - self._began


class RandomPolicy:
    """A vector's first row gets the same random numbers as a single environment, and so must play
    the same first match. The checksum is of that match's observations and masks."""

    def __init__(self) -> None:
        self.checksum, self.in_first_match = 0, True
        self._numbers, self._step = np.random.default_rng(1).random((1000, _ROWS)), 0

    def choose(self, seen: NDArray[Any], masks: NDArray[Any]) -> NDArray[np.intp]:
        """Both arrays have a row for each match."""
        if self.in_first_match:
            data = seen[0].tobytes() + masks[0].astype(bool).tobytes()
            self.checksum = zlib.crc32(data, self.checksum)
        self._step += 1
        numbers = self._numbers[self._step % len(self._numbers), : len(masks), None]
        legal_so_far = masks.cumsum(axis=1)
        chosen: NDArray[np.intp] = (legal_so_far > numbers * legal_so_far[:, -1:]).argmax(axis=1)
        return chosen

    def choose_one(self, seen: Any) -> int:
        return int(self.choose(seen["observation"][None], seen["action_mask"][None])[0])


def single(rival: str) -> Result:
    steps = _SINGLE_STEPS[rival]
    if rival == "none":
        seconds, checksum = _step_all_seats(rl.GolfEnv(), steps)
    else:
        env = rl.SingleAgentEnv({"tactician": Tactician, "champion": Champion}[rival])
        _step_one_seat(env, _WARM_UP_STEPS)
        seconds, checksum = _step_one_seat(env, steps)
    return seconds * _REPORTED_STEPS / steps, checksum


def vector(rival: str) -> Result:
    steps = _VECTOR_STEPS[rival]
    rivals = None if rival == "none" else rival
    env = rl.VectorEnv(_ROWS, rivals)
    _step_vector(env, _WARM_UP_STEPS)
    seconds, checksum = _step_vector(env, steps)
    return seconds * _REPORTED_STEPS / (steps * _ROWS), checksum


def _step_all_seats(env: rl.GolfEnv, steps: int) -> Result:
    policy, stopwatch = RandomPolicy(), Stopwatch()
    with stopwatch:
        env.reset(seed=1)
        seen = env.last()[0]
    for _ in range(steps):
        action = policy.choose_one(seen)
        with stopwatch:
            env.step(action)
            if env.terminations[env.agent_selection]:
                policy.in_first_match = False
                env.reset()
            seen = env.last()[0]
    return stopwatch.seconds, policy.checksum


def _step_one_seat(env: rl.SingleAgentEnv, steps: int) -> Result:
    """The mask is in the observation. `action_masks` would encode the view a second time."""
    policy, stopwatch = RandomPolicy(), Stopwatch()
    with stopwatch:
        seen, _ = env.reset(seed=1)
    for _ in range(steps):
        action = policy.choose_one(seen)
        with stopwatch:
            seen, _, ended, _, _ = env.step(action)
            if ended:
                policy.in_first_match = False
                seen, _ = env.reset()
    return stopwatch.seconds, policy.checksum


def _step_vector(env: Any, steps: int) -> Result:
    policy, stopwatch = RandomPolicy(), Stopwatch()
    with stopwatch:
        seen, _ = env.reset(seed=1)
        masks = env.action_masks()
    for _ in range(steps):
        actions = policy.choose(seen, masks)
        with stopwatch:
            seen, _, ended, _, _ = env.step(actions)
            masks = env.action_masks()
        if ended[0]:
            policy.in_first_match = False
    return stopwatch.seconds, policy.checksum


def act_many() -> Result:
    """The mean of many calls. No view has been read before, so none has anything cached."""
    warm_up, *batches = _batches_of_views(1 + _BATCHES)
    bots, stopwatch = [Champion() for _ in range(_VIEWS)], Stopwatch()
    Champion.act_many(bots, warm_up)
    gc.freeze()  # Or a collection of all those views would be timed too.
    with stopwatch:
        actions = [Champion.act_many(bots, views) for views in batches]
    return stopwatch.seconds / _BATCHES, _checksum([list(each) for each in actions])


def _batches_of_views(batches: int) -> list[list[View]]:
    """From matches of `tactician` against itself, in a random order."""
    env, bot, views = rl.GolfEnv(), Tactician(), list[View]()
    env.reset(seed=1)
    while len(views) < batches * _VIEWS:
        views.append(env.view(env.agent_selection))
        view = env.view(env.agent_selection)
        env.step(rl.number_of(view, bot.act(view)))
        if env.terminations[env.agent_selection]:
            env.reset()
    Random(1).shuffle(views)
    return [views[start : start + _VIEWS] for start in range(0, len(views), _VIEWS)]


def rollouts() -> Result:
    """Each starts from a new guess at the hidden cards of a position from a real match."""
    views: list[View] = []

    class Collector(Bot):
        def act(self, view: View) -> Action:
            views.append(view)
            return self.rng.choice(view.legal_actions)

    play_match([Collector, Collector], seed=1)
    rng, stopwatch, scores = Random(1), Stopwatch(), []
    with stopwatch:
        for number in range(20_000):
            hole = Simulation(views[number % len(views)], rng)
            while not hole.over:
                hole.play(rng.choice(hole.legal_actions))
            scores.append(hole.scores)
    return stopwatch.seconds, _checksum(scores)


def _checksum(results: object) -> int:
    return zlib.crc32(repr(results).encode())


if __name__ == "__main__":
    loops: Any = {"single": single, "vector": vector, "act-many": act_many, "rollouts": rollouts}
    print(*loops[sys.argv[1]](*sys.argv[2:]))
