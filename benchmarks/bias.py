"""Whether a duel's margin is unbiased, when matches differ in length and when it stops early.

python -m benchmarks.bias [DUELS]
"""

import sys
from statistics import fmean, stdev

from ninehole_server.model.kinds import DuelTerms
from tests.simulations.lengths import Game, simulate

FIXED, EARLY = DuelTerms(fixed_length=True), DuelTerms(equal_within=0.2)
ROWS = {
    "Play to 60, 10 deals": (Game(2), FIXED, 10),
    "Play to 60, 50 deals": (Game(2), FIXED, 50),
    "The same, against a weak rival": (Game(2, rival_behind=10), FIXED, 50),
    "Nine holes, stopping early": (Game(1, play_to=None), EARLY, 200),
    "The same, with closer bots": (Game(0.4, play_to=None), EARLY, 200),
    "Play to 60, stopping early": (Game(0.6), EARLY, 200),
    "The same, each against a weak rival": (Game(0.6, rival_behind=10), EARLY, 200),
    "Play to 60, with equal bots": (Game(0), EARLY, 200),
}


def main(duels: int) -> None:
    print("| Duel | Truth | Deals | Plain mean | Printed margin | Spread | Claimed | Held |")
    print("|---|---|---|---|---|---|---|---|")
    for title, (game, terms, most_deals) in ROWS.items():
        played = [simulate(game, terms, most_deals, seed) for seed in range(duels)]
        means, printed = [duel.corrected for duel in played], [duel.estimate for duel in played]
        intervals = [mean.interval(sequential=not terms.fixed_length) for mean in means]
        cells = (
            f"{fmean(mean.count for mean in means):.0f}",
            f"{fmean(mean.value for mean in means):.3f}",
            f"{fmean(printed):.3f} ± {1.96 * stdev(printed) / duels**0.5:.3f}",
            f"{stdev(printed):.3f}",
            f"{fmean(mean.error**2 for mean in means) ** 0.5:.3f}",
            f"{fmean(low < game.margin < high for low, high in intervals):.1%}",
        )
        print(f"| {title} | {game.margin} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
