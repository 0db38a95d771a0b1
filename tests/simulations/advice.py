"""The rows of docs/figures.md: each piece of advice, and the two bots that put it to the test."""

from dataclasses import dataclass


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
