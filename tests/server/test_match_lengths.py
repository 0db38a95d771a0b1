"""With `play_to`, points a hole are total points over total holes."""

import sqlite3
from collections import Counter
from contextlib import closing
from statistics import fmean, stdev

import numpy as np
import pytest

from ninehole import Rules
from ninehole_server.model.kinds import DuelTerms
from ninehole_server.ratings.candidates import CandidateScores
from ninehole_server.ratings.luck import Luck
from ninehole_server.ratings.margins import Mean, SumOfMeans
from ninehole_server.ratings.meetings import HeadToHead, head_to_head
from ninehole_server.ratings.pair_sums import sums_of
from ninehole_server.store.database import open_database
from ninehole_server.store.matches import records_of, results_of
from ninehole_server.store.scoreboards import scoreboard_of
from ninehole_server.store.search import MatchFilter, find_matches
from ninehole_server.store.tournaments import find_tournament
from ninehole_server.views.ladders import tournament_ladders
from simulations.lengths import Game, simulate
from stocking import plan_for, played, scored, stock

PLAN = plan_for("ab", rules=Rules(holes=30, play_to=110))
FIXED = DuelTerms(fixed_length=True)


@pytest.fixture(scope="module")
def records():
    found = [played(PLAN, "ab", round, rotation) for round in range(8) for rotation in (0, 1)]
    assert len({record.holes for record in found}) > 1
    return found


@pytest.fixture
def without_luck(monkeypatch):
    measure = Luck.measure
    monkeypatch.setattr(Luck, "measure", lambda self, seen: 0 * measure(self, seen))


def a_hole(records, bot):
    points = sum(record.totals[record.key.seats.index(bot)] for record in records)
    return points / sum(record.holes for record in records)


def lead_of_a(records):
    return a_hole(records, "b") - a_hole(records, "a")


def test_the_standings_the_ladder_and_a_head_to_head(records, tmp_path):
    stock(tmp_path / "x.db", PLAN, records)
    with open_database(tmp_path / "x.db") as store, store.reading() as session:
        stored = find_tournament(session, None)
        assert list(records_of(session, stored)) == records
        rows = {row.name: row for row in scoreboard_of(session, stored).standings()}
        ladder = {row.version.name: row for row in tournament_ladders(session)[0].rows}
        met = head_to_head(results_of(session, stored), {"b"})["a", "b"]
    assert rows["a"].points_per_hole == pytest.approx(a_hole(records, "a"))
    leads = [rows["a"].lead_per_hole, ladder["a"].lead_per_hole, met.margin.value]
    assert leads == pytest.approx([lead_of_a(records)] * 3)


def test_a_match_is_close_by_its_own_length(records, tmp_path):
    totals, like = {"a": 110, "b": 107}, records[0]
    matches = [scored(PLAN, totals, 0, 0, like, holes=4), scored(PLAN, totals, 1, 0, like, holes=9)]
    stock(tmp_path / "x.db", PLAN, matches)
    with open_database(tmp_path / "x.db") as store, store.reading() as session:
        found, _ = find_matches(session, find_tournament(session, None), MatchFilter(close=True), 9)
    assert [match.result.holes for match in found] == [9]


def test_an_arenas_sums(records, without_luck):
    sums = sums_of(records, PLAN.rules, {"a": 1, "b": 2})[1, 2]
    assert HeadToHead.of_sums(sums, True).margin.value == pytest.approx(lead_of_a(records))


def test_a_tunings_candidates(records, without_luck):
    scores, first, second = CandidateScores("a", PLAN.rules, 2), records[0::2], records[1::2]
    for record in records:
        scores.add(record)
    gap = lead_of_a(first) - lead_of_a(second)
    assert scores.take() == pytest.approx([gap / 2, -gap / 2])


@pytest.mark.forked_bots
@pytest.mark.parametrize("rivals", [(), ("--against", "random")], ids=["alone", "among rivals"])
def test_a_judged_duel_and_its_resume(here, rivals):
    rules = "--holes", 30, "--set", "play_to=25"
    duel = here.json("duel", "counter", "greedy", "--matches", 40, "--seed", 1, *rules, *rivals)
    leads, holes = Counter(), Counter()
    for match in here.export("--tournament", 1):
        for bot, total in zip(match["seats"], match["totals"], strict=True):
            leads[bot] += sum(match["totals"]) - 2 * total
            holes[bot] += len(match["holes"])
    rival = leads["greedy"] / holes["greedy"] if rivals else 0
    assert duel["raw_margin"] == pytest.approx(
        leads["counter"] / holes["counter"] - rival, abs=1e-5
    )
    with closing(sqlite3.connect("ninehole.db")) as store, store:
        store.execute("UPDATE tournament SET finished_at = NULL")
    assert here.json("resume") == duel


def test_the_error_is_that_of_a_ratio():
    points, holes = np.array([30.0, -4, 11, 52]), np.array([5, 9, 2, 7])
    mean, parts = Mean(), SumOfMeans()
    for sample in zip(points, holes, strict=True):
        mean.add(*sample)
        parts.add_parts(*np.array(sample)[:, None])
    ratio = points.sum() / holes.sum()
    error = np.std(points - ratio * holes, ddof=1) / holes.mean() / 2
    assert [mean.value, mean.error, parts.value, parts.error] == pytest.approx([ratio, error] * 2)


@pytest.mark.parametrize("game", [Game(2), Game(2, rival_behind=10)], ids=["alone", "among rivals"])
def test_a_margin_is_unbiased_and_its_error_is_honest(game):
    duels = [simulate(game, FIXED, 15, seed) for seed in range(120)]
    margins, claimed = [d.estimate for d in duels], fmean(d.corrected.error**2 for d in duels)
    assert abs(fmean(margins) - game.margin) < 2.5 * stdev(margins) / len(duels) ** 0.5
    assert stdev(margins) == pytest.approx(claimed**0.5, rel=0.15)
    assert stdev(margins) < stdev(duel.raw.value for duel in duels) / 2


def test_only_a_duel_that_stopped_at_its_verdict_allows_for_that():
    for terms, allows in (DuelTerms(), True), (DuelTerms(method=1), False), (FIXED, False):
        duel = simulate(Game(0.8), terms, 100, seed=1)
        assert duel.verdict == "first" and (duel.estimate < duel.corrected.value) == allows
