"""How many matches `duel` saves, and whether its errors and verdicts are what it says.

    python -m benchmarks.duels

Savings come from the real command. The other parts need hundreds of duels, so they play the same
matches in this process, and feed the same `DuelStats`.
"""

import json
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from random import Random
from statistics import fmean, stdev

from benchmarks.commands import ninehole
from ninehole import Action, View
from sample_bots.greedy import Greedy
from tests.simulations.duels import duel_in_process

PAIRS = [
    "greedy:threshold=4 greedy:threshold=5",
    "greedy:threshold=5 greedy:threshold=6",
    "tactician tactician:hurry=4.0",
    "tactician tactician:spite=0.2",
    "tactician tactician:caution=0.7",
    "greedy greedy:threshold=4",
    "counter counter:knock_at=2.0 --rules four",
    "counter counter:knock_at=2.0 --rules cambio",
    "counter greedy",
    "tactician counter",
    "greedy random",
]


class Moody(Greedy):
    """Changes its threshold by chance. Two salts play unlike, but are exactly as strong."""

    def __init__(self, salt: int) -> None:
        self.mood = Random(f"{salt} {self.rng.random()}")

    def act(self, view: View) -> Action:
        self.threshold = self.mood.choice([4, 4, 5])
        return super().act(view)


def show_savings() -> None:
    print("| Duel | Margin | By mirroring | With the luck taken out |\n|---|---|---|---|")
    for pair in PAIRS:
        with tempfile.TemporaryDirectory() as folder:
            terms = "--matches", 400, "--seed", "savings", "--json"
            result = json.loads(ninehole(folder, "duel", *pair.split(), *terms))
        mirrored = result["saving"] * (result["margin_error"] / result["raw_margin_error"]) ** 2
        margin = f"{result['margin']:+.2f} ± {1.96 * result['margin_error']:.2f}"
        print(f"| `{pair}` | {margin} | {mirrored:.1f} | {result['saving']:.1f} |", flush=True)


def _margins(seed: int) -> tuple[float, float, float]:
    duel = duel_in_process([(Greedy, {"threshold": 3}), (Greedy, {"threshold": 4})], seed, 40)
    return duel.margin.value, duel.margin.error, duel.raw_margin.value


def _verdict(seed: int) -> tuple[str, int]:
    duel = duel_in_process([(Moody, {"salt": 1}), (Moody, {"salt": 2})], seed, 2000, 0.25)
    return duel.verdict, duel.matches


def main() -> None:
    show_savings()
    with ProcessPoolExecutor() as pool:
        margins, errors, raws = zip(*pool.map(_margins, range(200)), strict=True)
        gaps = [margin - raw for margin, raw in zip(margins, raws, strict=True)]
        print(f"\n200 duels of 40 matches: corrected {fmean(margins):+.3f}, raw {fmean(raws):+.3f}")
        print(f"They differ by {fmean(gaps):+.3f} ± {1.96 * stdev(gaps) / len(gaps) ** 0.5:.3f}")
        claimed = fmean(error**2 for error in errors) ** 0.5
        print(
            f"Spread of the corrected margin {stdev(margins):.3f}, claimed {claimed:.3f}",
            flush=True,
        )
        verdicts, lengths = zip(*pool.map(_verdict, range(200)), strict=True)
    print(
        f"200 duels of equal bots: {dict(Counter(verdicts))}, in {fmean(lengths):.0f} matches each"
    )


if __name__ == "__main__":
    main()
