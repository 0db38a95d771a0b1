"""Whether `champion` meets its targets, and the ladder of the sample bots. Exits 1 on a miss.

    python -m benchmarks.champion [counter] [presets] [house] [stalling] [response] [ladder]

Every match is played by the `ninehole` command. Training takes no deal from these seeds.
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from itertools import repeat
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.commands import ninehole
from ninehole import Action, Discard, Draw, Knock, Rules, Swap, View
from ninehole.rules.options import options_of
from ninehole.rules.presets import PRESETS
from ninehole_server.util.text import toml_value
from sample_bots.counter import Counter

QUICK_SAMPLES = "random", "greedy", "counter", "tactician", "champion"
TURN_ENDS = "swap", "discard", "knock"
RESPONSE_RATE = 3e-4
THREE_OPTIONS = "--set flip_after_discard=true --set opening_cards=0 --set decks=1"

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


def margin_of(folder: Path, bots: str, matches: int) -> tuple[float, float, str]:
    """With its 95% error, and both in words."""
    report = play(folder, f"duel {bots} --matches {matches}")
    margin, error = report["margin"], 1.96 * report["margin_error"]
    won = f"wins {report['bots'][0]['win_rate']:.1%} of {report['matches']:,}"
    return margin, error, f"{margin:+.2f} ± {error:.2f} a hole, {won}"


def duel(folder: Path, rival: str, matches: int, least: float = 0) -> Results:
    """The margin must reach `least`, and its interval must leave out 0."""
    margin, error, figures = margin_of(folder, f"champion {rival}", matches)
    target = f"at least {least}" if least else "beyond the error"
    yield f"{rival}: {figures} (target: {target})", margin >= least and margin > error


def counter(folder: Path) -> Results:
    yield from duel(folder, "counter", 1000, least=4.4)


def presets(folder: Path) -> Results:
    for preset in PRESETS:
        rival = f"tactician --rules {preset}"
        yield from duel(folder, rival, 200, least=0.5 if preset == "cambio" else 1)
        yield from duel(folder, f"{rival} --against tactician tactician tactician", 120)


def house(folder: Path) -> Results:
    """The rules are drawn as training draws them, but from a seed that it never uses."""
    from sample_bots.champion._house_rules import random_rules

    yield from duel(folder, f"tactician {THREE_OPTIONS}", 200, least=2.5)
    rng, usual, margins = Random("benchmark"), options_of(Rules()), []
    for _ in range(20):
        options = options_of(random_rules(rng))
        changes = [f"{k}={toml_value(v)}" for k, v in options.items() if v != usual[k]]
        changes = [change.replace(" ", "") for change in changes]
        bots = "champion tactician" + "".join(f" --set {change}" for change in changes)
        margin, error, figures = margin_of(folder, bots, 80)
        print(f"       {figures}: {' '.join(changes)}", flush=True)
        margins.append((margin, error))
    ahead, behind = sum(m > e for m, e in margins), sum(m < 0 for m, _ in margins)
    yield (
        f"20 house rules: beyond the error on {ahead}, behind on {behind} (target: 18, and 0)",
        ahead >= 18 and not behind,
    )


def response(folder: Path) -> Results:
    """A copy trains at two seats against the champion, which does not change."""
    from sample_bots.champion import _learning, _selfplay, _weights
    from scripts.train_champion import turns_on

    for preset in "six", "cambio":
        rules = _selfplay.first_view(Rules.preset(preset), 2, "").rules
        copy, frozen = _weights.shipped_model(rules), _weights.shipped_model(rules)
        turns = turns_on(preset)
        for _ in _learning.learn(copy, repeat((rules, 2)), turns, RESPONSE_RATE, 2, rival=frozen):
            pass
        _weights.save(copy, rules, file := folder / f"{preset}.npz")
        bots = f"champion:weights={file} champion --rules {preset}"
        margin, _, figures = margin_of(folder, bots, 600)
        yield (
            f"{preset}, after {turns:,} turns against it: {figures} (target: under 0.1)",
            margin < 0.1,
        )


def stalling(folder: Path) -> Results:
    for preset in "six", "four", "nine", "cambio":
        yield from stalls(folder, preset, deals=120)


def stalls(folder: Path, preset: str, deals: int) -> Results:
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
    for bot in () if Rules.preset(preset).swap_face_down else (Dawdler, Rusher):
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
    parts = {part.__name__: part for part in (counter, presets, house, stalling, response, ladder)}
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
