"""Whether a review's costs add up to the margin against champion, and how long a review takes.

python -m benchmarks.review
"""

import json
import sys
import tempfile
import time

from benchmarks.commands import ninehole

BOTS = "greedy", "greedy:threshold=2", "counter", "tactician", "tactician:hurry=0,spite=0"
PRESETS = "six", "four", "nine"
MATCHES = 100
SHARE, POINTS = 0.15, 0.2  # The costs must be within either of these of the margin.
ERROR, SECONDS = 0.3, 30


def agreement(folder: str) -> bool:
    """Each review reads the matches of the duel that it is compared with."""
    print("| Bot | Rules | Behind champion by | Sum of costs | Difference |\n|---|---|---|---|---|")
    misses = 0
    for preset in PRESETS:
        for bot in BOTS:
            terms = "--rules", preset, "--matches", MATCHES, "--seed", "review", "--json"
            duel = json.loads(ninehole(folder, "duel", bot, "champion", *terms))
            review = json.loads(
                ninehole(folder, "review", "--tournament", duel["tournament"], "--json")
            )
            behind, cost = -duel["margin"], review["cost_per_hole"]
            missed = abs(cost - behind) > max(POINTS, SHARE * behind)
            misses += missed
            print(
                f"| `{bot}` | `{preset}` | {behind:.2f} ± {1.96 * duel['margin_error']:.2f} "
                f"| {cost:.2f} ± {1.96 * review['cost_error']:.2f} "
                f"| {cost / behind - 1:+.0%}{' MISSED' * missed} |",
                flush=True,
            )
    print(f"\n{misses} rows differ by over {SHARE:.0%} and over {POINTS} points (target: none)")
    return not misses


def speed(folder: str) -> bool:
    met = True
    for bot in "greedy", "tactician":
        began = time.monotonic()
        review = json.loads(ninehole(folder, "review", bot, "--json"))
        took, error = time.monotonic() - began, 1.96 * review["cost_error"]
        print(f"review {bot}: ± {error:.2f} in {took:.1f} s (target: ± {ERROR} in {SECONDS} s)")
        met &= error <= ERROR and took < SECONDS
    return met


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not all([agreement(scratch), speed(scratch)]))
