"""Whether `champion` meets its targets, and the ladder of the sample bots. Exits 1 on a miss.

    python -m benchmarks.champion [counter] [six] [table] [four] [nine] [ladder]

Every match is played by the `ninehole` command. Training takes no deal from these seeds.
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.commands import ninehole
from ninehole import Action, Discard, Draw, Knock, Rules, Swap, View
from sample_bots.counter import Counter

QUICK_SAMPLES = "random", "greedy", "counter", "tactician", "champion"
TURN_ENDS = "swap", "discard", "knock"

Results = Iterator[tuple[str, bool]]


class Dawdler(Counter):
    """Improves its grid as `counter` does, but never knocks or turns its last card."""

    def act(self, view: View) -> Action:
        down = [slot for slot, up in enumerate(view.face_up[view.seat]) if not up]
        barred = down if len(down) == 1 and not view.last_round else []
        card = view.drawn or view.top_discard
        assert card
        gains = {s: gain for s, gain in enumerate(view.swap_gains(card)) if s not in barred}
        best = max(gains, key=gains.__getitem__)
        if view.drawn:
            return Swap(best) if gains[best] > 0 else Discard()
        move = super().act(view)
        return Draw() if view.phase == "turn" and (move == Knock() or gains[best] <= 0) else move


class Rusher(Counter):
    """Turns up a card on every turn, with the best swap that does so."""

    def act(self, view: View) -> Action:
        if view.last_round or view.phase == "opening":
            return super().act(view)
        down = [slot for slot, up in enumerate(view.face_up[view.seat]) if not up]
        if view.drawn:
            return Swap(max(down, key=view.swap_gains(view.drawn).__getitem__))
        assert view.top_discard
        worth = {
            card: max(view.swap_gains(card)[slot] for slot in down)
            for card in (view.top_discard, *view.draw_odds())
        }
        draw = sum(odds * worth[card] for card, odds in view.draw_odds().items())
        return view.legal_actions[worth[view.top_discard] > draw]


def play(folder: Path, words: str) -> Any:
    """The seed is the same each time, and the clock allows for a busy machine."""
    report = json.loads(
        ninehole(folder, *f"{words} --seed benchmark --move-time 30 --json".split())
    )
    if any(bot["faults"] for bot in report.get("bots" if "verdict" in report else "standings")):
        sys.exit(f"A bot made a fault in: ninehole {words}")
    return report


def duel(folder: Path, rival: str, matches: int, least: float = 0, wins: float = 0) -> Results:
    """The margin must reach `least`, and its interval must leave out 0."""
    report = play(folder, f"duel champion {rival} --matches {matches}")
    margin, error = report["margin"], 1.96 * report["margin_error"]
    won = report["bots"][0]["win_rate"]
    targets = [f"at least {least}" if least else "beyond the error"] + [f"{wins:.0%}"] * bool(wins)
    yield (
        f"{rival}: {margin:+.2f} ± {error:.2f} a hole, wins {won:.1%} of {report['matches']:,} "
        f"(target: {', '.join(targets)})",
        margin >= least and margin > error and won >= wins,
    )


def counter(folder: Path) -> Results:
    yield from duel(folder, "counter", 1000, least=4.4, wins=0.9)


def six(folder: Path) -> Results:
    yield from duel(folder, "tactician", 200, least=1)
    yield from stalling(folder, "six", deals=340)


def table(folder: Path) -> Results:
    yield from duel(folder, "tactician --against tactician tactician tactician", 96)


def four(folder: Path) -> Results:
    yield from duel(folder, "tactician --rules four", 100)
    yield from stalling(folder, "four", deals=340)


def nine(folder: Path) -> Results:
    yield from duel(folder, "tactician --rules nine", 60)
    yield from stalling(folder, "nine", deals=120)


def stalling(folder: Path, preset: str, deals: int) -> Results:
    play(folder, f"run champion champion --rules {preset} --rounds {deals} --unrated")
    matches = map(json.loads, ninehole(folder, "export").splitlines())
    # Between equal bots, the second match of a deal repeats the first.
    turns = [turns_each(hole) for m in matches if m["rotation"] == 0 for hole in m["holes"]]
    stalled = sum(count >= Rules.preset(preset).turn_limit for count in turns)
    yield (
        f"itself --rules {preset}: {stalled} of {len(turns):,} holes reach the turn limit, and "
        f"the longest has {max(turns)} turns a seat (target: under 0.1%)",
        stalled < len(turns) / 1000,
    )
    for bot in Dawdler, Rusher:
        name = f"{bot.__name__.lower()}.py"
        (folder / name).write_text(
            f"import sys\nsys.path.append({str(Path(__file__).parent.parent)!r})\n"
            f"from benchmarks.champion import {bot.__name__}\n"
        )
        yield from duel(folder, f"{name} --rules {preset}", 20)


def turns_each(hole: Any) -> int:
    return sum(move["action"].startswith(TURN_ENDS) for move in hole["moves"]) // len(hole["grids"])


def ladder(folder: Path) -> Results:
    """`montecarlo` takes seconds for a match, so it plays few, and only against its neighbours."""
    play(folder, f"run {' '.join(QUICK_SAMPLES)} --rounds 25")
    play(folder, "run montecarlo champion tactician --format gauntlet --rounds 8")
    [ratings] = json.loads(ninehole(folder, "ratings", "--json"))["ladders"]
    print("\n| Bot | Elo | 95% interval | Matches |\n|---|---|---|---|")
    for row in ratings["ratings"]:
        interval = f"{row['elo_low']:.0f} to {row['elo_high']:.0f}"
        print(f"| `{row['name']}` | {row['elo']:.0f} | {interval} | {row['matches']} |")
    print()
    yield "the ladder (target: first)", ratings["ratings"][0]["name"] == "champion"


def main() -> None:
    parts = {part.__name__: part for part in (counter, six, table, four, nine, ladder)}
    if not parts.keys() >= set(sys.argv[1:]):
        sys.exit(f"The parts are {', '.join(parts)}")
    missed = False
    for part in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            for figures, met in parts[part](Path(folder)):
                print("met   " if met else "MISSED", figures, flush=True)
                missed |= not met
    sys.exit(missed)


if __name__ == "__main__":
    main()
