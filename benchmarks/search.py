"""Points a hole by which `montecarlo` beats other sample bots, and its time for a decision.

python -m benchmarks.search PRESET DEALS RIVAL...
"""

import sys
import time
from statistics import fmean

from benchmarks.samples import FIRST_SEED
from ninehole import Action, Bot, View
from sample_bots.counter import Counter
from sample_bots.greedy import Greedy
from sample_bots.montecarlo import MonteCarlo
from sample_bots.tactician import Tactician
from tests.simulations.margins import margin

RIVALS: dict[str, type[Bot]] = {"greedy": Greedy, "counter": Counter, "tactician": Tactician}


def main(preset: str, deals: str, *rivals: str) -> None:
    times: list[float] = []

    class Timed(MonteCarlo):
        def act(self, view: View) -> Action:
            start = time.process_time()
            action = super().act(view)
            times.append(1000 * (time.process_time() - start))
            return action

    for rival in rivals:
        seeds = range(FIRST_SEED, FIRST_SEED + int(deals))
        mean, error = margin(Timed, RIVALS[rival], preset, seeds)
        print(f"{preset}, over {rival}: {mean:.1f} ± {1.96 * error:.1f}", flush=True)
    print(f"CPU for a decision: mean {fmean(times):.0f} ms, longest {max(times):.0f} ms")


if __name__ == "__main__":
    main(*sys.argv[1:])
