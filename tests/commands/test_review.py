import json
import subprocess
import sys

import pytest

import ninehole_server as nh
from support import bot_source

pytestmark = pytest.mark.forked_bots

SHORT = "--holes", 2, "--seed", 1
# It values a move by its place in the list, and counts the events that it is told.
JUDGE = """
def on_event(self, event):
    self.told = True

def action_values(self, view):
    print("This goes nowhere near the answers.")
    return {action: -number * self.told for number, action in enumerate(view.legal_actions)}
"""


@pytest.mark.main_path
def test_a_review_names_mistakes_and_its_commands_and_tests_work(here, monkeypatch):
    here.run("new", "mine.py")
    review = here.json("review", "mine.py:threshold=4", "--matches", 6, *SHORT)
    assert (review["matches"], review["judge"]) == (6, "champion")
    costs = [kind["cost_per_hole"] for kind in review["kinds"]]
    assert costs == sorted(costs, reverse=True)
    assert sum(costs) == pytest.approx(review["cost_per_hole"], abs=0.01)
    assert 3 < review["cost_per_hole"] < 15 and 0 < review["cost_error"] < 3
    assert here.json("review", "mine.py:threshold=4", "--tournament", 1) == review
    assert "params" in here.run("review", "mine.py:threshold=9", "--tournament", 1, code=2).stderr
    assert "write --tournament 1" in here.run("review", 1, code=2).stderr

    worst, screen = review["worst"][0], here.read("review", "--tournament", 1)
    assert "opinion" in screen and f"Better: {worst['best']}" in screen
    assert len(screen.splitlines()) <= 40
    replay = next(line for line in screen.splitlines() if " replay " in line)
    shown = here.read(*replay[replay.index(" replay ") :].split())
    assert f"Move {worst['move']}. Cost {worst['cost']:.1f}: {worst['kind']}" in shown

    here.write("test_mine.py", tests := here.read("review", "--tournament", 1, "--tests"))
    assert "from mine import MyBot" in tests and "MyBot(threshold=4)" in tests
    where = "--hole", worst["hole"] + 1, "--move", worst["move"]
    here.write("test_legal.py", here.read("debug", worst["match"], *where, "--test"))
    command = [sys.executable, "-m", "pytest", "-q", "--tb=no", "--disable-plugin-autoload"]
    monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)
    assert "10 failed, 1 passed" in subprocess.run(command, capture_output=True, text=True).stdout


def test_one_match_is_split_into_luck_and_mistakes_in_the_api_as_in_the_command(here):
    match = nh.match(["greedy", "random"], holes=2, seed=1, progress=False)
    review = nh.review(match, seat="random")
    assert review.to_dict() == here.json("review", match.id[:6], "--seat", 1)
    assert sum(hole.margin for hole in review.holes) == match.totals[0] - match.totals[1]
    for hole in review.holes:
        assert hole.margin == pytest.approx(hole.luck + hole.costs[0] - hole.costs[1], abs=0.001)
    worst = review.worst[0]
    assert review.view(0)._data == match.view(worst.hole, worst.move)._data
    assert "Mistakes by greedy" in repr(review) and worst.kind in review._repr_html_()


def test_any_bot_with_action_values_can_judge_on_any_grid(here):
    here.write("judge.py", bot_source(methods=JUDGE))
    flags = "--against", "random", "--set", "columns=4", "--matches", 2, *SHORT
    refusal = here.run("review", "greedy", *flags, code=2).stderr
    assert "champion.train six --set columns=4" in refusal
    assert not (here.path / "ninehole.db").exists()
    review = here.json("review", "greedy", *flags, "--judge", "judge.py")
    assert review["judge"] == "judge"
    assert (review["worst"][0]["played"], review["worst"][0]["cost"]) == ("discard", 8)


@pytest.mark.parametrize(
    "methods, reason",
    [
        ("", "Tested has no method action_values"),
        ("def action_values(self, view): return {}", 'no finite number for "flip 0"'),
        ("def action_values(self, view): 1 / 0", "ZeroDivisionError"),
        ("def action_values(self, view): os._exit(3)", "exited with code 3"),
        ("@classmethod\ndef action_values_many(cls, bots, views): pass", "a dict for each view"),
        ("def action_values_many(self, bots, views): pass", "@classmethod"),
        ("def (", "syntax error"),
    ],
)
def test_a_judge_that_fails_is_refused_before_play(here, methods, reason):
    here.write("judge.py", bot_source(methods=methods))
    assert reason in here.run("review", "greedy", "--judge", "judge.py", code=2).stderr
    assert not (here.path / "ninehole.db").exists()


def test_a_bots_faults_and_the_moves_after_its_forfeit_are_charged_to_it(here):
    here.write("broken.py", bot_source("1 / 0"))
    review = here.json("review", "broken.py", "--matches", 2, *SHORT)
    (kind,) = review["kinds"]
    assert "fault" in kind["kind"] and kind["count"] > review["faults"] == 6
    for flags in ("--holes", 3), ("--seat", 0), ("--against", "random"):
        assert (
            "has no use" in here.run("review", "broken", "--tournament", 1, *flags, code=2).stderr
        )


@pytest.mark.main_path
def test_what_a_bot_prints_is_kept_with_its_move(here):
    act = 'print("\\x1b[31m", view.hole, view.seat, view.drawn, view.grid, file=sys.stderr)'
    here.write("talker.py", bot_source(act))
    here.run("run", "talker.py", "greedy", "--rounds", 5, *SHORT)
    tournament = nh.load()
    for match in map(tournament.match, (each["id"] for each in here.export()[::4])):
        (log,) = here.json("logs", "talker", "--match", match.id)["bots"]
        seat = match.seats.index("talker")
        assert len(log["printed"]) == sum(m.seat == seat for h in match.holes for m in h.moves)
        for line in log["printed"]:
            view = match.view(line["hole"], line["move"])
            assert line["text"] == f"\x1b[31m {view.hole} {seat} {view.drawn} {view.grid}\n"
    escaped = f"\\x1b[31m 1 {seat} "
    assert f"Printed: {escaped}" in here.read("replay", match.id)
    assert "Printed" not in here.read("replay", match.id, "--seat", "greedy")
    assert escaped in here.read("logs", "--match", match.id)
    assert "[31m" not in json.dumps(here.export())
