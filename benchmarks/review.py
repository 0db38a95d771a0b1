"""Whether a review's figure agrees with a duel on other deals, and how long a review takes.

python -m benchmarks.review
"""

import json
import math
import sys
import tempfile
import time

from benchmarks.commands import ninehole

BOTS = "greedy", "greedy:threshold=2", "counter", "tactician", "tactician:hurry=0,spite=0"
PRESETS = "six", "four", "nine"
MATCHES = 100
MOST_MISSES = 1


def row_agrees(folder: str, bot: str, preset: str) -> bool:
    """The two agree if the 95% interval of their difference holds 0."""
    terms = "--rules", preset, "--matches", MATCHES, "--json"
    began = time.monotonic()
    review = json.loads(ninehole(folder, "review", bot, *terms, "--seed", "review"))
    took = time.monotonic() - began
    duel = json.loads(ninehole(folder, "duel", bot, "champion", *terms, "--seed", "other deals"))

    printed, behind = review["cost_per_hole"], -duel["margin"]
    review_radius = (review["cost_high"] - review["cost_low"]) / 2
    duel_radius = (duel["margin_high"] - duel["margin_low"]) / 2
    agrees: bool = abs(printed - behind) <= math.hypot(review_radius, duel_radius)
    print(
        f"| `{bot}` | `{preset}` | {printed:.2f} ± {review_radius:.2f} "
        f"| {behind:.2f} ± {duel_radius:.2f} | {'yes' if agrees else 'NO'} "
        f"| {review['opinion_per_hole']:.2f} | {took:.1f} |",
        flush=True,
    )
    return agrees


def main() -> bool:
    print("| Bot | Rules | Review | Duel | They agree | The judge's opinion | Seconds to review |")
    print("|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        rows = [row_agrees(folder, bot, preset) for preset in PRESETS for bot in BOTS]
    target = len(rows) - MOST_MISSES
    print(f"\n{sum(rows)} of {len(rows)} rows agree (target: {target})")
    return sum(rows) >= target


if __name__ == "__main__":
    sys.exit(not main())
