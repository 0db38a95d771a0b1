"""The share of each bot's moves that are a strong sample's, and whether it is marked.

python -m benchmarks.copies PRESET SEATS
python -m benchmarks.copies duels         # The strong bots' lead over tactician, in points a hole.
"""

import sys
from typing import Any

from benchmarks.copies import plain, strong
from ninehole import Bot, Rules
from ninehole_server.runner.likeness import TESTS
from sample_bots.champion import Champion
from sample_bots.champion._weights import SHIPPED
from sample_bots.montecarlo import MonteCarlo
from sample_bots.tactician import Tactician
from tests.simulations.likeness import (
    agreement_of,
    likeness_of,
    with_noisy_values,
    with_random_moves,
)
from tests.simulations.margins import margin

SAMPLES: dict[str, type[Bot]] = {
    "champion": Champion,
    "tactician": Tactician,
    "montecarlo": MonteCarlo,
}
OTHER_PARAMS: dict[str, list[dict[str, Any]]] = {
    "champion": [{"weights": SHIPPED / "any.npz"}],
    "tactician": [
        {"hurry": 2.7, "spite": 0.2, "caution": 0.3, "safe_lead": 5},
        {"hurry": 7, "spite": 0.8, "safe_lead": 12},
        {"hurry": 3.8, "spite": 0},
        {"hurry": 5, "caution": 0.9, "safe_lead": 10},
    ],
    "montecarlo": [{"rollouts": 50}, {"rollouts": 500}],
}
OTHERS: list[type[Bot]] = [
    kind
    for module in (plain, strong)
    for kind in vars(module).values()
    if isinstance(kind, type) and kind.__module__ == module.__name__
    if kind not in (plain.Player, strong.Tuned)
]
DEALS, FIRST_SEED = 150, 10_000  # The bots' numbers were chosen on lower seeds.


def show_copies(rules: Rules, seats: int) -> None:
    for sample, kind in SAMPLES.items():
        copies: dict[str, tuple[type[Bot], dict[str, Any]]] = {
            f"{share:.0%} random": (with_random_moves(kind, share), {}) for share in (0.05, 0.1)
        }
        copies |= {str(params): (kind, params) for params in [{}, *OTHER_PARAMS[sample]]}
        if kind is Champion:
            copies |= {f"noise of {n}": (with_noisy_values(kind, n), {}) for n in (0.3, 0.5, 0.7)}
        for name, (copy, params) in copies.items():
            print(f"{sample} {name}: {likeness_of(copy, params, rules, seats) or 'NOT MARKED'}")


def show_others(rules: Rules, seats: int) -> None:
    print(f"\n{'As shipped / at best':22}", *(f"{sample:11}" for sample in TESTS))
    for kind in OTHERS:
        found = [agreement_of(kind, {}, sample, rules, seats, whole=True) for sample in TESTS]
        shares = (f"{each.as_shipped.share:4.0%} /{each.closest.share:4.0%} " for each in found)
        print(f"{kind.__name__:22}", *shares, "MARKED" if any(f.likeness for f in found) else "")


def show_duels() -> None:
    for kind in OTHERS:
        if kind.__module__ == strong.__name__ and kind is not strong.MorePlayouts:  # Too slow.
            deals = DEALS // 10 if kind is strong.Playouts else DEALS
            lead, error = margin(kind, Tactician, "six", range(FIRST_SEED, FIRST_SEED + deals))
            print(f"{kind.__name__}: {lead:+.2f} ± {1.96 * error:.2f}", flush=True)


if sys.argv[1:] == ["duels"]:
    show_duels()
else:
    game = Rules.preset(sys.argv[1]), int(sys.argv[2])
    show_copies(*game)
    show_others(*game)
