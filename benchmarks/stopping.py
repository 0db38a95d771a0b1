"""How soon `rounds = "auto"` stops on ten simulated bots, and how often it is wrong.

python -m benchmarks.stopping
"""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from statistics import fmean

from ninehole_server.model.tournaments import StopTerms
from tests.simulations.stopping import simulate


def main() -> None:
    print("| Elo between neighbours | Mean rounds | A false claim | Ended undecided |")
    print("|---|---|---|---|")
    with ProcessPoolExecutor() as pool:
        for gap in (200, 100, 50, 30, 15, 0):
            runs = pool.map(partial(simulate, gap, StopTerms(auto=True), 10, 1000), range(200))
            rounds, wrong, undecided = map(fmean, zip(*runs, strict=True))
            print(f"| {gap} | {rounds:.0f} | {wrong:.1%} | {undecided:.1%} |", flush=True)


if __name__ == "__main__":
    main()
