"""A review's total is the real margin against the judge, or else is called an opinion."""

import sqlite3
from contextlib import closing

import pytest

import ninehole_server as nh
from ninehole._verdicts import _lines_about_review

pytestmark = pytest.mark.forked_bots

QUICK = {"holes": 3, "seed": 1, "progress": False}
# It plays as greedy does, and its values are nonsense.
JUDGE = """
from sample_bots.greedy import Greedy

class Judge(Greedy):
    def action_values(self, view):
        return {action: -100 * number for number, action in enumerate(view.legal_actions)}
"""
FAILS_AT_TIMES = """
    def act(self, view):
        if view.hole == view.turn == 0 and str(view.drawn).startswith(("2", "3", "4")):
            raise RuntimeError
        return super().act(view)
"""


@pytest.fixture(autouse=True)
def judge(here):
    here.write("judge.py", JUDGE)


def review(bot, **options):
    return nh.review(bot, **{"judge": "judge.py", "against": "judge.py", **QUICK, **options})


def stored_review(bot, **options):
    return nh.review(bot, tournament=1, judge="judge.py", progress=False, **options)


@pytest.mark.parametrize("matches", [12, None])
def test_the_total_is_what_a_duel_finds_however_wrong_the_judge_is(matches):
    duel = nh.duel("judge.py", "random", matches=matches, **QUICK)
    found = stored_review("random")
    assert found.measured_matches == duel.matches
    assert (found.cost_per_hole, found.cost_low, found.cost_high) == pytest.approx(
        (duel.margin, duel.margin_low, duel.margin_high), abs=1e-3
    )
    assert found.opinion_per_hole > 10 * found.cost_high
    for kind in found.kinds:
        assert kind.cost_per_hole == pytest.approx(kind.share * found.cost_per_hole, abs=0.01)
    assert sum(kind.share for kind in found.kinds) == pytest.approx(1, abs=0.01)
    assert f"random gives away {found.cost_per_hole:.2f} points a hole to judge (95%" in repr(found)


def test_a_duel_in_which_only_some_matches_were_judged_is_measured(here):
    duel = nh.duel("judge.py", "random", matches=20, **QUICK)
    with closing(sqlite3.connect("ninehole.db")) as store, store:
        store.execute("UPDATE match SET judged_luck = NULL WHERE round = 3 AND rotation = 1")
    found = stored_review("random")
    assert found.measured_matches == 20 and found.cost_low < duel.margin < found.cost_high


@pytest.mark.parametrize(
    "bot, words",
    [
        ("tactician", "tactician is ahead of judge: +"),
        ("greedy", "greedy is not clearly ahead of or behind judge: +0.00 points a hole (95%: -"),
    ],
)
def test_a_bot_that_is_not_behind_has_shares_and_no_points(bot, words):
    found = review(bot, matches=40)
    assert found.cost_per_hole <= 0 and {kind.cost_per_hole for kind in found.kinds} == {0}
    submitted = "\n".join(_lines_about_review(found.to_dict(), ""))
    for shown in repr(found), found._repr_html_(), submitted:
        assert words in shown and "Points a hole" not in shown
        assert f"{found.kinds[0].share:.0%}" in shown


@pytest.mark.parametrize(
    "against, matches, measured",
    [
        (["copy/judge.py"], 10, 10),
        (["judge.py", "judge.py"], 15, 15),
        (["judge.py"], 8, 0),
        (["judge.py:threshold=1"], 10, 0),
        (["judge.py", "greedy"], 15, 0),
    ],
)
def test_only_enough_deals_against_the_judge_itself_are_measured(here, against, matches, measured):
    here.write("copy/judge.py", JUDGE)
    found = review("random", against=against, matches=matches)
    assert found.measured_matches == measured
    if measured:
        assert 15 < found.cost_low < found.cost_per_hole < found.cost_high < 45
    else:
        assert found.cost_per_hole == found.opinion_per_hole
        assert found.cost_low is found.cost_high is None
        assert repr(found).startswith("In judge's opinion, random") and "95%" not in repr(found)


def test_among_many_rivals_the_total_is_from_champions_matches_on_every_page(here):
    here.run("new", "mine.py")
    nh.run(["mine.py", "champion", "random"], rounds=5, **QUICK | {"holes": 2})
    found = nh.review("mine", tournament=1, progress=False)
    assert (found.matches, found.measured_matches) == (20, 10)
    assert "in 10 matches" in found.words[0] and "of 20 matches" in found.words[1]
    here.run("feedback", "--output", "pages")
    page = (here.path / "pages/mine.html").read_text()
    for shown in here.read("review", "--tournament", 1), found._repr_html_(), page:
        assert found.words[0] in shown
    assert not nh.review("mine", tournament=1, matches=9, progress=False).measured_matches


def test_a_deal_is_left_out_for_a_fault_of_the_judge_and_not_for_one_of_the_bot(here):
    here.write("faulty.py", JUDGE + FAILS_AT_TIMES)
    own = review("faulty.py", matches=40)
    assert own.faults and own.measured_matches == 40
    rivals = review("greedy", against="faulty.py", judge="faulty.py", matches=40)
    assert 10 <= rivals.measured_matches < 40 and rivals.cost_per_hole == 0


def test_matches_that_end_early_count_only_the_holes_that_were_played(here):
    found = review("random", matches=20, holes=30, set={"play_to": 100})
    matches = here.export("--tournament", 1)
    holes = sum(len(match["holes"]) for match in matches)
    assert holes < 20 * 6
    assert found.opinion_per_hole == pytest.approx(found.to_frame().cost.sum() / holes, abs=1e-3)
    totals = [dict(zip(match["seats"], match["totals"], strict=True)) for match in matches]
    behind = sum(total["random"] - total["judge"] for total in totals) / holes
    assert found.cost_low < behind < found.cost_high
    one = nh.review(matches[0]["id"], judge="judge.py")
    assert len(one.holes) == len(matches[0]["holes"])
