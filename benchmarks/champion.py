"""Whether `champion` meets its targets, and the ladder of the sample bots. Exits 1 on a miss.

    python -m benchmarks.champion [PART...]

The parts `options`, `house`, `earlier`, `search` and `response` play in this process, and the
variable SIZE multiplies their length. `counter`, `presets`, `stalling` and `ladder` use the
`ninehole` command. Training takes no deal from these seeds.
"""

import json
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import repeat
from pathlib import Path
from random import Random
from typing import Any

from threadpoolctl import threadpool_limits

from benchmarks.commands import ninehole
from benchmarks.margins import Margin, margin_of
from benchmarks.searching_rival import search_gain
from ninehole import Action, Discard, Draw, Knock, Rules, Swap, View, parse_options
from ninehole.rules.checks import OPTIONAL
from ninehole.rules.options import options_of
from ninehole.rules.presets import PRESETS
from ninehole_server.util.text import toml_value
from sample_bots.champion import Champion, _weights
from sample_bots.champion._game import game_of
from sample_bots.champion._house_rules import random_rules
from sample_bots.champion._learning import learn
from sample_bots.champion._selfplay import first_view
from sample_bots.counter import Counter
from sample_bots.tactician import Tactician
from scripts.train_champion import write_earlier_weights

QUICK_SAMPLES = "random", "greedy", "counter", "tactician", "champion"
TURN_ENDS = "swap", "discard", "knock"
RESPONSE_RATE = 3e-4
THREE_OPTIONS = "--set flip_after_discard=true --set opening_cards=0 --set decks=1"
RIVALS_GAMES = "six", "nine", "cambio"
# An option that does nothing by itself comes with the one that it needs.
LATER_GAMES = [
    "eight",
    "six columns=4",
    "six columns=5",
    "six rows=3 columns=4",
    "six last_round=false",
    "six flip_after_discard=true skip_flip=always",
    "six flip_after_discard=true skip_flip=last-card",
    "six flip_turn=true",
    "six finisher_knocks=true knock_penalty=add",
    "six keep_negative=true",
    "six set_bonus={2=-10,3=-15}",
    "six play_to=100 holes=100",
]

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


def duel(folder: Path, rival: str, matches: int, least: float = 0) -> Results:
    """The margin must reach `least`, and its interval must leave out 0."""
    report = play(folder, f"duel champion {rival} --matches {matches}")
    margin, error = report["margin"], 1.96 * report["margin_error"]
    won = f"wins {report['bots'][0]['win_rate']:.1%} of {report['matches']:,}"
    target = f"at least {least}" if least else "beyond the error"
    figures = f"{margin:+.2f} ± {error:.2f} a hole, {won}"
    yield f"{rival}: {figures} (target: {target})", margin >= least and margin > error


def counter(folder: Path) -> Results:
    yield from duel(folder, "counter", 1000, least=4.4)


def presets(folder: Path) -> Results:
    for preset in PRESETS:
        rival = f"tactician --rules {preset}"
        yield from duel(folder, rival, 200, least=0.5 if preset == "cambio" else 1)
        yield from duel(folder, f"{rival} --against tactician tactician tactician", 120)
    yield from duel(folder, f"tactician {THREE_OPTIONS}", 200, least=2.5)


def options(folder: Path) -> Results:
    for words in LATER_GAMES:
        preset, *changes = words.split()
        rules = Rules.preset(preset, **parse_options(changes))
        margin = margin_of(Champion(), Tactician(), rules, sized(60 if rules.play_to else 500))
        yield f"tactician, {words}: {margin} (target: at least 1)", margin.points >= 1


def house(folder: Path) -> Results:
    """The rules are drawn as training draws them, but from a seed that it never uses."""
    rng, usual, margins = Random("benchmark"), options_of(Rules()), list[Margin]()
    while len(margins) < 20:
        options = options_of(rules := random_rules(rng))
        changes = {name: value for name, value in options.items() if value != usual[name]}
        if changes.keys() & OPTIONAL:
            margins.append(margin_of(Champion(), Tactician(), rules, sized(300)))
            words = [f"{k}={toml_value(v)}".replace(" ", "") for k, v in changes.items()]
            print(f"       {margins[-1]}: {' '.join(words)}", flush=True)
    ahead, behind = sum(m.points > m.error for m in margins), sum(m.points < 0 for m in margins)
    yield (
        f"20 house rules: beyond the error on {ahead}, behind on {behind} (target: 18, and 0)",
        ahead >= 18 and not behind,
    )


def earlier(folder: Path) -> Results:
    """Against the weights of release 227d17f. Where they are unchanged, the margin is just 0."""
    write_earlier_weights(folder)
    for preset in (name for name in PRESETS if name != "eight"):
        deals = sized(4000 if preset in ("six", "nine") else 100)
        margin = margin_of(Champion(), Champion(folder), Rules.preset(preset), deals)
        if preset == "nine":
            target, met = "at least 0.3", margin.points >= 0.3
        else:
            target, met = "not behind beyond the error", margin.points + margin.error >= 0
        yield f"the earlier champion, {preset}: {margin} (target: {target})", met


def search(folder: Path) -> Results:
    for preset in RIVALS_GAMES:
        yield rivals_gain(
            f"a rival that searches, {preset}", search_gain(preset, sized(300)), preset
        )


def response(folder: Path) -> Results:
    """A copy trains at two seats against the champion, which does not change."""
    for preset in RIVALS_GAMES:
        rules, turns = first_view(Rules.preset(preset), 2, "").rules, sized(400_000)
        frozen = _weights.shipped_model(rules)
        copy, tables = frozen.narrowed(game_of(rules)), repeat((rules, 2))
        for _ in learn(copy, tables, turns, RESPONSE_RATE, 2, rival=frozen, processes=1):
            pass
        _weights.save(copy, rules, file := folder / f"{preset}.npz")
        margin = margin_of(Champion(file), Champion(), rules, sized(3000))
        yield rivals_gain(f"a rival that trains for {turns:,} turns, {preset}", margin, preset)


def rivals_gain(rival: str, margin: Margin, preset: str) -> tuple[str, bool]:
    if preset == "six":
        return f"{rival}: {margin} (target: under 0.15)", margin.points < 0.15
    return f"{rival}: {margin} (no target)", True


def sized(usual: int) -> int:
    return max(2, round(usual * float(os.environ.get("SIZE", "1"))))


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
    in_order = options, house, earlier, search, response, counter, presets, stalling, ladder
    parts = {part.__name__: part for part in in_order}
    if not parts.keys() >= set(sys.argv[1:]):
        sys.exit(f"The parts are {', '.join(parts)}")
    missed = False
    for part in sys.argv[1:] or parts:
        began = time.process_time()
        with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
            for figures, met in parts[part](Path(folder)):
                print("met   " if met else "MISSED", figures, flush=True)
                missed |= not met
        print(f"       {part} took {time.process_time() - began:.0f} s of CPU in this process")
    sys.exit(missed)


if __name__ == "__main__":
    main()
