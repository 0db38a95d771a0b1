import json
import subprocess
import sys

import pytest

import ninehole_server as nh
from sample_bots.champion import Champion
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
    assert review["cost_per_hole"] == review["opinion_per_hole"]  # These are too few deals.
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


HURRIES = """
from ninehole import Swap
from sample_bots.tactician import Tactician

class Hurries(Tactician):
    def act(self, view):
        if view.drawn and {when}:
            return Swap(view.grid.index(None))
        return super().act(view)
"""


def test_a_situation_reaches_every_kind_of_report(here):
    here.write("hurries.py", HURRIES.format(when="view.grids[1 - view.seat].count(None) == 1"))
    nh.run(["hurries.py", "champion"], rounds=15, seed=1, progress=False)
    review = nh.review("hurries", tournament=1, progress=False)
    situation = review.kinds[0].situation
    assert situation.when == "the rival has 1 card face down"
    assert situation.rate > 2 * situation.rate_elsewhere
    assert here.json("review", "--tournament", 1) == review.to_dict()
    here.run("feedback", "--output", "pages")
    page = (here.path / "pages/hurries.html").read_text()
    words = f"{situation.share_of_cost:.0%} of this cost comes when {situation.when}"
    for shown in here.read("review", "--tournament", 1), repr(review), review._repr_html_(), page:
        assert words in shown


def test_a_bot_that_always_hurries_is_told_no_situation(here):
    """With one card down, its missed pairs are named "finished while behind" instead."""
    here.write("hurries.py", HURRIES.format(when=True))
    review = nh.review("hurries.py", seed=1, progress=False)
    assert "missed a pair" in [kind.kind for kind in review.kinds[:2]]
    assert not any(kind.situation for kind in review.kinds)


def test_examples_of_one_kind_are_given_on_request(here):
    here.run("new", "mine.py")
    whole = here.json("review", "mine.py", "--matches", 6, *SHORT)
    pairs = nh.review(tournament=1, kind=" Missed a  PAIR", progress=False)
    assert {move.kind for move in pairs.worst} == {"missed a pair"}
    assert pairs.to_dict() | {"worst": whole["worst"]} == whole | {"split": pairs.split}
    assert {fact: sum(shares.values()) for fact, shares in pairs.split.items()} == pytest.approx(
        dict.fromkeys(["lead", "face_down", "rival_face_down", "turn"], 1), abs=0.001
    )
    flags = "review", "--tournament", 1, "--kind"
    assert here.read(*flags, "missed a pair").count("Better:") == len(pairs.worst) > 3
    tests = here.read(*flags, "missed a pair", "--tests")
    assert tests.count("# It missed a pair") == tests.count("def test_") == len(pairs.worst)
    in_one = nh.review(pairs.worst[0].match, kind="missed")
    assert in_one.worst[0] == pairs.worst[0]

    refusal = here.run(*flags, "mised", code=2).stderr
    assert '"mised"' in refusal and "missed a pair" in refusal and "tournament 1" in refusal
    with pytest.raises(nh.InputError, match="--kind: must be text"):
        nh.review("mine.py", kind=3)
    assert "made no mistake" in here.read(
        "review", "champion", "--kind", "broke", "--matches", 2, *SHORT
    )


def test_the_split_of_a_kind_shows_where_a_habit_costs(here):
    """Tactician hurries whatever the score, and that costs only when it is behind."""
    kind = "face-down card instead of a face-up"
    review = nh.review("tactician", matches=10, seed=1, kind=kind, progress=False)
    group, share = next(iter(review.split.lead.items()))
    assert group == "behind by 10 or more" and share > 0.4
    assert f"{group} ({share:.0%})" in repr(review)


def test_any_bot_with_action_values_can_judge_on_any_grid(here):
    here.write("judge.py", bot_source(methods=JUDGE))
    flags = "--against", "random", "--set", "columns=6", "--matches", 2, *SHORT
    refusal = here.run("review", "greedy", *flags, code=2).stderr
    assert "champion.train six --set columns=6" in refusal
    assert not (here.path / "ninehole.db").exists()
    review = here.json("review", "greedy", *flags, "--judge", "judge.py")
    assert review["judge"] == "judge"
    assert (review["worst"][0]["played"], review["worst"][0]["cost"]) == ("discard", 12)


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


def test_a_reviews_frame_has_every_move_with_its_position_and_values(here):
    match = nh.match(["random", "greedy"], rules="cambio", holes=9, seed=1, progress=False)
    moves = match.to_frame("moves").query("bot == 'random'").reset_index()
    for review in nh.review(match), nh.review("random", tournament=1, progress=False):
        frame = review.to_frame()
        shared = ["match", "seat", "bot", "hole", "move", "phase", "drawn"]
        assert frame[shared].equals(moves[shared]) and frame.played.equals(moves.action)
        by_kind = frame[frame.cost > 0].groupby("kind").cost.sum() / 9
        assert by_kind.to_dict() == pytest.approx(
            {k.kind: k.cost_per_hole for k in review.kinds}, abs=1e-4
        )
    for row in frame.itertuples():
        assert row.position._data == match.view(row.hole, row.move)._data
        assert list(row.action_values) == list(map(str, row.position.legal_actions))
        if len(row.action_values) > 1:
            values = row.action_values
            assert row.cost == max(values.values()) - values[row.played]
            assert values[row.best] == max(values.values())
    worst = frame.loc[frame.cost.idxmax()]
    champions = {str(k): v for k, v in Champion().action_values(worst.position).items()}
    assert worst.action_values == pytest.approx(champions, abs=0.01)


def test_a_frame_has_the_values_that_the_review_used_and_a_row_for_a_move_with_no_choice(here):
    here.write("judge.py", bot_source(methods=JUDGE))
    options = {"set": {"flip_after_discard": True}, "holes": 3, "seed": 1, "progress": False}
    review = nh.review(
        "greedy", against="greedy:threshold=0", judge="judge.py", matches=2, **options
    )
    (here.path / "judge.py").unlink()
    frame = review.to_frame()
    assert frame.cost.sum() / 6 == pytest.approx(review.cost_per_hole, abs=1e-4)
    forced = frame[frame.action_values.map(len) == 1]
    assert len(forced) and set(forced.cost) == {0} and forced.best.equals(forced.played)
