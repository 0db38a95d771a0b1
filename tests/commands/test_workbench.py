import json
import subprocess
import sys

import pytest

from ninehole import Phase, Rules, play_match
from ninehole.rules.options import for_seats
from ninehole.rules.presets import PRESETS
from ninehole_server.workbench.positions import find_positions
from sample_bots.random import Random
from sample_bots.starters.bot import MyBot
from support import HASTY, NINEHOLE, ROOT, bot_source

pytestmark = pytest.mark.forked_bots


def test_new_writes_a_file_or_a_folder_and_never_overwrites(here):
    assert "duel bots/mine.py greedy" in here.read("new", "bots/mine.py")
    here.run("new", "other")
    assert (here.path / "other/bot.py").read_text() == (here.path / "bots/mine.py").read_text()
    here.write("bots/mine.py", "precious")
    for path in ("bots/mine.py", "other", "bots", "bots/mine.py/deeper.py"):
        assert "already exists" in here.run("new", path, code=2).stderr
    assert (here.path / "bots/mine.py").read_text() == "precious"


@pytest.mark.parametrize("preset", PRESETS)
def test_the_starter_beats_random_on_every_preset(preset):
    assert {play_match([MyBot, Random], rules=preset, seed=n).places for n in range(3)} == {(1, 2)}


@pytest.mark.parametrize("seats", [2, 8])
def test_the_positions_cover_every_phase_that_the_rules_have(seats):
    rules = for_seats(Rules.preset("cambio", opening="any", flip_after_discard=True), seats)
    wanted = {f'phase "{phase}"' for phase in Phase} | {"a reshuffle", "a rival's knock"}
    assert wanted <= find_positions(rules, seats, b"").keys()


def test_check_passes_a_sound_bot_and_stores_nothing(here):
    here.write("mine.py", HASTY)
    report = here.json("check", "mine.py", "--rules", "six-powers", "--seats", 3, "--holes", 2)
    assert {"a reshuffle", "the last round", 'phase "trade"'} <= set(report["positions"])
    assert report["passed"] and report["whole_matches"]
    assert 0 < report["median_time"] <= report["slowest_time"]
    assert [file.name for file in here.path.iterdir()] == ["mine.py"]


@pytest.mark.parametrize(
    "act, expected",
    [
        ("if view.last_round: return 'knock'", ["act returned 'knock'", ", last round"]),
        ("1 / view.stock_size", ["ZeroDivisionError", "0 in the stock", 'mine.py", line 7']),
        ("if view.hole == 1: time.sleep(600)", ["timeout: ", "In hole 2:"]),
        ("return random.choice(view.legal_actions)", ["differs between two runs", "self.rng"]),
    ],
)
def test_check_fails_with_the_position_and_what_the_bot_returned(here, act, expected):
    here.write("mine.py", bot_source(act, top="import random"))
    shown = here.run("check", "mine.py", "--holes", 2, "--move-time", 0.3, code=1).stdout
    assert [text for text in [*expected, "mine (seat ", "Failed."] if text not in shown] == []


def test_check_works_for_a_command(here):
    raw = (ROOT / "tests/data/unruly.py").read_text()
    here.write("raw/play.py", raw.replace("legal[:4]", "legal[:4].replace(b'\\2', b'\\6')"))
    here.write("raw/bot.toml", f"command = {json.dumps([sys.executable, 'play.py', 'sound'])}")
    (problem,) = here.json("check", "raw", code=1)["problems"]
    assert problem["detail"].startswith("knock is not legal here")
    assert problem["position"]["legal_actions"] == ["draw", "take"]


FRAGILE = bot_source(
    act="""
    roll = self.rng.random()
    if (view.hole, view.turn, view.phase) == (1, 1, "turn"):
        raise ValueError(f"{roll} {self.heard} {view.top_discard} {list(set('abcde'))}")
    """,
    methods="heard = 0\ndef on_event(self, event): self.heard += 1",
)


def debug(*arguments, typed):
    done = subprocess.run(
        [*NINEHOLE, "debug", *arguments], input=typed, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_debug_stops_at_the_fault_with_the_same_view_events_and_rng(here):
    file = here.write("mine.py", FRAGILE)
    here.run("duel", "greedy", "mine.py", "--matches", 2, "--holes", 2)
    match = here.export("--tournament", 1)[1]
    (fault,) = match["faults"]
    here.write("mine.py", HASTY)
    shown = debug(match["id"], typed="p 'roll', roll\nq\n")
    assert shown.count(fault["detail"]) == 2 and f"> {file}(9)act()" in shown
    assert f"('roll', {fault['detail'].split()[1]})" in shown

    move = next(
        n
        for n, move in enumerate(match["holes"][0]["moves"][4:], 4)
        if move["seat"] == fault["seat"]
    )
    shown = debug(match["id"], "--move", str(move), typed="p view.phase\nc\n")
    assert f"Hole 1, move {move}: played draw" in shown and "act returned Draw()" in shown


def test_an_unedited_bot_differs_only_at_its_crashes_whatever_its_params_and_rng(here):
    act = """
    if (view.turn, view.phase) == (self.at, "turn"): sys.exit()
    return self.rng.choice(view.legal_actions)
    """
    here.write("mine.py", bot_source(act, methods="def __init__(self, at=0): self.at = at"))
    match = here.json("match", "mine.py:at=1", "--holes", 2)
    changes = here.json("debug", match["id"], "--bot", "mine.py")["differences"]
    assert (
        [(c["hole"], c["move"]) for c in changes]
        == [(f["hole"], f["move"]) for f in match["faults"]]
        != []
    )


def test_debug_lists_the_moves_where_an_edited_bot_would_differ(here):
    here.write("mine.py", bot_source("self.rng.random()"))
    match = here.json("match", "mine.py", "--holes", 2)
    assert here.json("debug", match["id"], "--bot", "mine.py")["differences"] == []
    here.write(
        "mine.py", bot_source("print('hi')\nif view.phase == 'turn' and view.hole: return Take()")
    )
    changes = here.json("debug", match["id"], "--bot", "mine.py")["differences"]
    draws = [
        n
        for n, m in enumerate(match["holes"][1]["moves"])
        if (m["seat"], m["action"]) == (0, "draw")
    ]
    assert [(c["hole"], c["move"], c["chosen"]) for c in changes] == [(1, n, "take") for n in draws]
    assert (
        "--move: counted from hole 1"
        in here.run("debug", match["id"], "--move", 999, code=2).stderr
    )
