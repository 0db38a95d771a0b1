"""Whether `tune` finds good params, and how often it claims a gain that is not there.

    python -m benchmarks.tuning [recovery] [salt]

Both call the API. Every margin is from a duel on deals that the tuning never saw.
"""

import sys
import tempfile
from collections.abc import Sequence
from contextlib import chdir
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any
from unittest.mock import patch

import ninehole_server as nh

RUNS, RANDOM_RUNS, MATCHES, CLOSE_ENOUGH = 5, 2, 10_000, 0.15
START = {"hurry": 1.0, "caution": 1.5, "spite": 1.2, "safe_lead": 0.0}
RANGES = {"hurry": (0, 15), "caution": (0, 3), "spite": (-1, 3), "safe_lead": (-15, 15)}
SHORT_RUNS, SHORT_MATCHES = 40, 48
SALTED = """
from random import Random
from sample_bots.greedy import Greedy

class Salted(Greedy):
    def __init__(self, salt=0):
        self.mood = Random(f"{salt} {self.rng.random()}")

    def act(self, view):
        self.threshold = self.mood.choice([4, 4, 5])
        return super().act(view)
"""


class RandomSearch:
    """In place of the optimiser. It tries random points, and keeps the one that scored best."""

    def __init__(self, coordinates: int, candidates: int) -> None:
        self._coordinates, self._candidates = coordinates, candidates
        self._best_score, self.best = float("-inf"), [0.5] * coordinates

    def propose(self, seed: int) -> list[list[float]]:
        rng = Random(seed)
        return [[rng.random() for _ in range(self._coordinates)] for _ in range(self._candidates)]

    def learn(self, points: Sequence[list[float]], scores: Sequence[float]) -> None:
        self._best_score, self.best = max(
            (self._best_score, self.best), *zip(scores, points, strict=True)
        )


def over_defaults(params: dict[str, Any]) -> tuple[float, str]:
    entry = nh.Entry("tactician", name="changed", params=params)
    duel = nh.duel(entry, "tactician", matches=400, seed="measure", progress=False)
    return duel.margin, f"{duel.margin:+.2f} ± {1.96 * duel.margin_error:.2f}"


def recovery() -> bool:
    start, figures = over_defaults(START)
    print(f"The start is {figures} from the defaults (target: -1 or worse)\n", flush=True)
    print("| Search | Seed | Over the defaults | Params |\n|---|---|---|---|")
    tuned = [search("`tune`", seed) for seed in range(1, RUNS + 1)]
    with patch("ninehole_server.ratings.optimiser.Optimiser", RandomSearch):
        by_chance = [search("Random", seed) for seed in range(1, RANDOM_RUNS + 1)]
    close = sum(margin > -CLOSE_ENOUGH for margin in tuned)
    print(f"\n{close} of {RUNS} are within {CLOSE_ENOUGH}, or better (target: {RUNS - 1})")
    print(f"The mean is {fmean(tuned):+.2f}, and by random search {fmean(by_chance):+.2f}")
    return start <= -1 and close >= RUNS - 1 and fmean(tuned) > fmean(by_chance)


def search(label: str, seed: int) -> float:
    bot = nh.Entry("tactician", params=START)
    params = nh.tune(bot, RANGES, matches=MATCHES, seed=seed, progress=False).params
    margin, figures = over_defaults(params)
    print(f"| {label} | {seed} | {figures} | {', '.join(map(str, params.values()))} |", flush=True)
    return margin


def salt() -> bool:
    bot, claims = Path("salted.py"), 0
    bot.write_text(SALTED)
    for seed in range(SHORT_RUNS):
        terms: dict[str, Any] = {"matches": SHORT_MATCHES, "holes": 3, "seed": seed}
        claims += nh.tune(bot, {"salt": (1, 1000)}, progress=False, **terms).gain
    print(f"{claims} of {SHORT_RUNS} tunings of a salt claim a gain (target: at most 5%)")
    return claims <= SHORT_RUNS / 20


def main() -> None:
    parts = {part.__name__: part for part in (recovery, salt)}
    if not parts.keys() >= set(sys.argv[1:]):
        sys.exit(f"The parts are {', '.join(parts)}")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        met = [parts[part]() for part in sys.argv[1:] or parts]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
