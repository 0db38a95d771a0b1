"""How many matches `duel` saves, and whether its errors and verdicts are what it says.

    python -m benchmarks.duels

Savings come from the real command. The other parts need hundreds of duels, so they play the same
matches in this process, and feed the same `DuelStats`, with the judge.
"""

import json
import tempfile
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from statistics import fmean, geometric_mean, stdev

from benchmarks.commands import ninehole
from ninehole import Action, View
from ninehole_server.formats.duel import Duel
from ninehole_server.store.database import reading
from ninehole_server.store.matches import records_of
from ninehole_server.store.tournaments import find_tournament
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
STRONG_PAIRS = ["champion tactician"]  # Shown too, but left out of the mean.


class Moody(Greedy):
    """Changes its threshold by chance. Two salts play unlike, but are exactly as strong."""

    def __init__(self, salt: int) -> None:
        self.mood = Random(f"{salt} {self.rng.random()}")

    def act(self, view: View) -> Action:
        self.threshold = self.mood.choice([4, 4, 5])
        return super().act(view)


def show_savings() -> None:
    print("| Duel | Margin | By mirroring | With the luck taken out | With the judge too |")
    print("|---|---|---|---|---|")
    savings = []
    for pair in PAIRS + STRONG_PAIRS:
        with tempfile.TemporaryDirectory() as folder:
            terms = "--matches", 400, "--seed", "savings", "--json"
            result = json.loads(ninehole(folder, "duel", *pair.split(), *terms))
            unjudged = _saving_without_the_judge(Path(folder, "benchmark.db"))
        mirrored = result["saving"] * (result["margin_error"] / result["raw_margin_error"]) ** 2
        margin = f"{result['margin']:+.2f} ± {1.96 * result['margin_error']:.2f}"
        row = mirrored, unjudged, result["saving"]
        print(f"| `{pair}` | {margin} | {_cells(row)} |", flush=True)
        savings += [row] if pair in PAIRS and "random" not in pair else []
    print(f"| Geometric mean | | {_cells(map(geometric_mean, zip(*savings, strict=True)))} |")
    print(f"\nThe least is {min(row[-1] for row in savings):.1f} (the target for the mean is 30)")


def _saving_without_the_judge(db: Path) -> float:
    with reading(db) as session:
        duel = Duel(stored := find_tournament(session, "1"))
        for record in records_of(session, stored):
            duel.stops_after(replace(record, judged_luck=None))
    return float(duel.outcome(stored.id, True, ())["saving"])


def _cells(savings: Iterable[float]) -> str:
    return " | ".join(f"{saving:.1f}" for saving in savings)


def _margins(options: dict[str, int], seed: int) -> tuple[float, float, float]:
    players = [(Greedy, {"threshold": 3}), (Greedy, {"threshold": 4})]
    duel = duel_in_process(players, seed, 40, judge=True, options=options)
    return duel.margin.value, duel.margin.error, duel.raw_margin.value


def show_bias(pool: Executor, options: dict[str, int], duels: int = 200) -> None:
    margins, errors, raws = zip(*pool.map(partial(_margins, options), range(duels)), strict=True)
    gaps = [margin - raw for margin, raw in zip(margins, raws, strict=True)]
    print(f"\n{duels} duels of 40 matches, with {options}")
    print(f"Corrected {fmean(margins):+.3f}, raw {fmean(raws):+.3f}")
    print(f"They differ by {fmean(gaps):+.3f} ± {1.96 * stdev(gaps) / duels**0.5:.3f}")
    claimed = fmean(error**2 for error in errors) ** 0.5
    print(f"Spread of the corrected margin {stdev(margins):.3f}, claimed {claimed:.3f}", flush=True)


def _verdict(seed: int) -> tuple[str, int]:
    duel = duel_in_process(
        [(Moody, {"salt": 1}), (Moody, {"salt": 2})], seed, 2000, 0.25, judge=True
    )
    return duel.verdict, duel.matches


def main() -> None:
    show_savings()
    with ProcessPoolExecutor() as pool:
        show_bias(pool, {"holes": 9})
        show_bias(pool, {"holes": 30, "play_to": 60})
        verdicts, lengths = zip(*pool.map(_verdict, range(200)), strict=True)
    print(
        f"200 duels of equal bots: {dict(Counter(verdicts))}, in {fmean(lengths):.0f} matches each"
    )


if __name__ == "__main__":
    main()
