"""Reports on people: the gradebook, new names, what others may see, and the stages of a final."""

import csv
import io
from dataclasses import replace
from itertools import combinations

import pytest

from ninehole import Rules
from ninehole_server.formats import format_of
from ninehole_server.model.matches import Result
from ninehole_server.model.people import Intake, LeftOut, Member
from ninehole_server.model.tournaments import StopTerms
from ninehole_server.terminal.reports.stages import bracket
from stocking import plan_for, played, scored, stock
from support import by_name

POINTS = {"ann": 10, "greedy": 20, "=bob": 30, "cyd": 21}


@pytest.fixture
def week(here):
    """On every deal, each bot scores its `POINTS`. Cyd scores 19 on half of them."""
    members = (
        Member(f"00{n}", bot, f"Team {n}", bot)
        for n, bot in enumerate(("ann", "=bob", "cyd", "dee"))
    )
    intake = Intake(tuple(members), (LeftOut("dee", "dee.py: syntax error"),))
    plan = plan_for(POINTS, rules=Rules(holes=1), intake=intake)
    entrants = [replace(e, bot=replace(e.bot, origin="sample_bots")) for e in plan.entrants]
    plan, like = replace(plan, entrants=tuple(entrants)), played(plan, ("ann", "cyd"))
    records = [
        scored(plan, {b: POINTS[b] - 2 * (b == "cyd") * (n % 2) for b in pair}, n, rotation, like)
        for pair in combinations(POINTS, 2)
        for n in range(12)
        for rotation in (0, 1)
    ]
    stock(here.path / "ninehole.db", plan, records)
    return here


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_the_gradebook_says_who_beats_a_sample(week):
    rows = rows_of(week.read("standings", "--format", "csv"))
    wanted = "id", "name", "status", "margin_greedy", "beats_greedy", "problem"
    assert [tuple(map(row.get, wanted)) for row in rows] == [
        ("000", "ann", "played", "10.0", "yes", ""),
        ("002", "cyd", "played", "0.0", "unclear", ""),
        ("001", "'=bob", "played", "-10.0", "no", ""),
        ("003", "dee", "left out", "", "", "dee.py: syntax error"),
    ]


@pytest.mark.parametrize(
    "command",
    [
        ["standings"],
        ["standings", "--json"],
        ["standings", "--format", "csv"],
        ["ratings", "--history", "--json"],
        ["export", "--format", "html", "--ladder"],
    ],
    ids=" ".join,
)
def test_a_report_for_others_names_only_whom_it_may(week, command):
    week.run("void", "cyd", "--reason", "copied from ann")
    shown = week.read(*command, "--display-names")
    assert "Team 0" in shown and "Team 1" in shown
    assert not [
        word for word in ("from ann", '"ann"', ">ann", "bob", "cyd", "dee.py") if word in shown
    ]
    leaders = week.read(*command, "--top", 1, *["--real-names"] * ("html" in command))
    assert "ann" in leaders
    assert not [word for word in ("bob", "cyd", "dee.py", "greedy", "Team 1") if word in leaders]


def test_a_new_name_is_in_every_report_and_no_match_changes(week):
    before = week.read("export")
    week.run("rename", "0", "Ann Lee")
    assert week.read("export") == before
    row = week.json("standings")["standings"][0]
    assert (row["name"], row["seat_name"], row["id"]) == ("Ann Lee", "ann", "000")
    assert week.json("ratings")["ladders"][0]["ratings"][0]["name"] == "Ann Lee"
    assert week.json("logs", "ann")["bots"][0]["name"] == "Ann Lee"
    assert "ninehole merge cyd 'Ann Lee'" in week.run("rename", "cyd", "Ann Lee", code=2).stderr
    assert "is a sample" in week.run("rename", "greedy", "mine", code=2).stderr


def test_merged_entrants_share_a_ladder_row_and_a_grade(week):
    stock(week.path / "ninehole.db", plan_for(["late", "x"], rated=False), [])
    week.run("merge", "dee", "ann")
    assert "late@1 is now cyd@2" in week.read("merge", "late", "cyd")
    grades = rows_of(week.read("standings", "--format", "csv", "--tournament", 1))
    assert {row["name"] for row in grades if row["rank"] == "1"} == {"ann", "dee"}
    assert set(by_name(week.json("standings"))) == {"cyd", "x"}


def test_the_reason_for_a_void_is_exported(week):
    week.run("void", "cyd", "--reason", "=copied")
    match = next(match for match in week.export() if "cyd" in match["seats"])
    assert match["void"] == [{"bot": "cyd", "reason": "=copied"}]
    rows = rows_of(week.read("export", "--format", "csv"))
    assert {row["bot"] for row in rows if row["void_reason"] == "'=copied"} == {"cyd"}
    week.run("void", "cyd", "--undo")
    assert not any("void" in match for match in week.export())


def knockout(names, totals_in):
    """`totals_in(round, rotation)` gives the totals of the higher seed and of the lower."""
    plan = plan_for(names, format="knockout", terms=StopTerms(tiebreak_rounds=2))
    format = format_of(plan)
    while (deals := format.next_step({})) is not None:
        for stage, round, table, _ in deals:
            for rotation in (0, 1):
                totals = totals_in(round, rotation)
                places = tuple(1 + (own > min(totals)) for own in totals)
                format.add(Result(b"", table, totals, places, (0, 0), (False, False), stage, round))
    return format.stages()


@pytest.mark.parametrize(
    "totals_in, score, winner, why",
    [
        (lambda round, seat: (9, 5), "0-2", "b", ""),
        (lambda round, seat: (9, 5 if round else 9), "0-2", "b", "b won after 1 tie-break round."),
        (lambda round, seat: (9, 1 + 9 * seat), "3-3", "b", "fewer points: 33 to 54."),
        (lambda round, seat: (9, 9), "0-0", "a", "a won as the higher seed."),
    ],
)
def test_a_level_tie_says_why_it_went_as_it_did(totals_in, score, winner, why):
    ((_, (tie,)),) = knockout("ab", totals_in)
    assert (tie.score, tie.winner) == (score, winner)
    assert tie.explanation.endswith(why) and bool(tie.explanation) == bool(why)


def test_a_bracket_shows_byes_scores_and_the_winner():
    stages = knockout("abc", lambda round, seat: (9, 5))
    assert [line.plain.rstrip() for line in bracket(stages, 80, ascii=True)] == [
        "Semi-finals   Final",
        "a         -+",
        "           +- a       0 -+",
        "(bye)     -+             |",
        "                         +- c",
        "b       0 -+             |",
        "           +- c       2 -+",
        "c       2 -+",
    ]


def test_feedback_under_display_names_does_not_name_a_classmate_in_a_reason(week):
    week.run("void", "cyd", "--reason", "copied from Ann Lee")
    week.run("feedback", "--display-names")
    page = (week.path / "feedback/002-cyd.html").read_text()
    assert "the host voided it" in page and "Ann Lee" not in page
    assert "nothing to void" in week.run("void", "003", code=2).stderr
