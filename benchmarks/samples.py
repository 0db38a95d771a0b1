"""Points a hole by which each sample bot beats a weaker one, on every preset.

python -m benchmarks.samples
"""

from concurrent.futures import ProcessPoolExecutor

from ninehole import Bot
from ninehole.rules.presets import PRESETS
from sample_bots.counter import Counter
from sample_bots.greedy import Greedy
from sample_bots.random import Random
from sample_bots.tactician import Tactician
from tests.simulations.margins import margin

DEALS = 100
FIRST_SEED = 10_000  # The bots' params were chosen on lower seeds.
PAIRS: list[tuple[type[Bot], type[Bot]]] = [
    (Greedy, Random),
    (Counter, Greedy),
    (Tactician, Counter),
]


def row(preset: str) -> str:
    margins = (margin(*pair, preset, range(FIRST_SEED, FIRST_SEED + DEALS)) for pair in PAIRS)
    cells = (f"{mean:.1f} ± {1.96 * error:.1f}" for mean, error in margins)
    return f"| `{preset}` | {' | '.join(cells)} |"


def main() -> None:
    names = (f"`{bot.__name__}` over `{rival.__name__}`".lower() for bot, rival in PAIRS)
    print(f"| Preset | {' | '.join(names)} |\n|---|---|---|---|")
    with ProcessPoolExecutor() as pool:
        print(*pool.map(row, PRESETS), sep="\n")


if __name__ == "__main__":
    main()
