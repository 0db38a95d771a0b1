"""What each piece of rule-book advice is worth, by a duel between bots that differ in it alone.

python -m benchmarks.strategy [WORD]

With a word, it plays only the rows whose advice contains it.
"""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.commands import ninehole
from tests.simulations import advised
from tests.simulations.advice import TRIALS, Trial

BOT = Path(advised.__file__)
MATCHES = 300
SEED = "strategy"  # The rows were chosen on other deals.


def row(trial: Trial, matches: int = MATCHES) -> str:
    bots = [f"{BOT}:{params}" if params else str(BOT) for params in (trial.follower, trial.rival)]
    # A busy machine must not cause a timeout, which would change the play.
    terms = "--matches", matches, "--seed", SEED, "--move-time", 60, "--json"
    with tempfile.TemporaryDirectory() as folder:
        duel = json.loads(ninehole(folder, "duel", *bots, *trial.flags.split(), *terms))
    if any(bot["faults"] for bot in duel["bots"]):
        sys.exit(f"{trial.advice}: a bot made a fault, so the margin would mislead.")
    worth = f"{duel['margin']:+.2f} ± {duel['margin_high'] - duel['margin']:.2f}"
    return f"| {trial.advice} | {worth} | {duel['bots'][0]['win_rate']:.0%} |"


def main(word: str = "") -> None:
    trials = [trial for trial in TRIALS if word.lower() in trial.advice.lower()]
    if not trials:
        sys.exit(f'No row has "{word}" in its advice.')
    print("| Advice | Points a hole | Wins |\n|---|---|---|", flush=True)
    for trial in trials:
        print(row(trial), flush=True)


if __name__ == "__main__":
    main(" ".join(sys.argv[1:]))
