"""What each piece of rule-book advice is worth, by a duel between bots that differ in it alone.

python -m benchmarks.strategy [WORD]

With a word, it plays only the rows whose advice contains it.
"""

import json
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from benchmarks.commands import ninehole

BOT = Path(__file__).with_name("advised.py")
MATCHES = 300
SEED = "strategy"  # The rows were chosen on other deals.


@dataclass(frozen=True)
class Trial:
    """Two settings of `Advised`, written as on the command line, and flags for the rules."""

    advice: str
    follower: str
    rival: str
    flags: str = ""


TRIALS = [
    Trial("Take kings and twos", "kings_and_twos=always", "kings_and_twos=never"),
    Trial("Take kings and twos, always", "kings_and_twos=always", "kings_and_twos=judge"),
    Trial("Build pairs", "pairs=true", "pairs=false"),
    Trial("Open one column", "open_column=true", "open_column=false"),
    Trial("Open one column, and work on it", "open_column=true,work_column=true", ""),
    Trial("Gamble early", "gamble=early", "gamble=never"),
    Trial("Gamble early, but be careful late", "gamble=early", "gamble=always"),
    Trial(
        "Keep your last card down when behind",
        "weigh_lead=false,hold_when_behind=true",
        "weigh_lead=false",
    ),
    Trial("Keep your last card down, by degrees", "weigh_lead=true", "weigh_lead=false"),
    Trial("Do not discard what the next seat needs", "deny=true", "deny=false"),
    Trial(
        "Bluff a rival that reads discards", "read_discards=true,bluff=true", "read_discards=true"
    ),
    Trial("Bluff a rival that does not", "bluff=true", "bluff=false"),
    Trial("Knock early", "knock_lead=4", "knock_lead=never", "--rules four"),
    Trial("Knock early, if far ahead", "knock_lead=12", "knock_lead=never", "--rules four"),
    Trial(
        "Knock early, with no penalty",
        "knock_lead=4",
        "knock_lead=never",
        "--rules four --set knock_penalty=none",
    ),
]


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
