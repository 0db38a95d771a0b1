"""Work that authors do in their own process: `python loops.py rollouts|steps COUNT`.

Prints the seconds that it took, imports left out, and a checksum of its results.
"""

import sys
import time
import zlib
from random import Random

from ninehole import Action, Bot, Rules, Simulation, View, play_match
from ninehole.rl import GolfEnv


def rollouts(count: int) -> list[object]:
    """Each starts from a new guess at the hidden cards of a position from a real match."""
    views: list[View] = []

    class Collector(Bot):
        def act(self, view: View) -> Action:
            views.append(view)
            return self.rng.choice(view.legal_actions)

    play_match([Collector, Collector], seed=1)
    rng = Random(1)
    scores: list[object] = []
    for number in range(count):
        hole = Simulation(views[number % len(views)], rng)
        while not hole.over:
            hole.play(rng.choice(hole.legal_actions))
        scores.append(hole.scores)
    return scores


def steps(count: int) -> list[object]:
    """Each step is observed, and takes a random action that the mask allows."""
    env, rng = GolfEnv(Rules(holes=1), seats=2), Random(1)
    rewards: list[object] = []
    while len(rewards) < count:
        env.reset(seed=len(rewards))
        for _ in env.agent_iter():
            seen, reward, done, _, _ = env.last()
            assert seen is not None
            rewards.append(float(reward))
            env.step(None if done else rng.choice(seen["action_mask"].nonzero()[0].tolist()))
    return rewards


if __name__ == "__main__":
    began = time.perf_counter()
    results = {"rollouts": rollouts, "steps": steps}[sys.argv[1]](int(sys.argv[2]))
    print(time.perf_counter() - began, zlib.crc32(repr(results).encode()))
