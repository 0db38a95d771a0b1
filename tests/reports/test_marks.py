"""Marks: who gets which, what settles a doubt, and the files for Canvas and Moodle."""

import csv
import io
import random
import re
import shlex
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import pytest
from sqlmodel import delete

from arenas import Stepped, spec_of
from importers import User, canvas_import, moodle_import
from ninehole import Rules
from ninehole_server.api import entrants
from ninehole_server.api.gradebooks import gradebook, to_import
from ninehole_server.api.void import void_bot
from ninehole_server.arena import accounts
from ninehole_server.arena.ladder import refit
from ninehole_server.arena.setting_up import set_up
from ninehole_server.intake.rosters import read_roster
from ninehole_server.model.kinds import RunTerms
from ninehole_server.model.marks import Marks
from ninehole_server.model.people import NOTHING_SENT, Intake, LeftOut, Member
from ninehole_server.model.tournaments import StopTerms
from ninehole_server.ratings.pair_sums import PairSums
from ninehole_server.store import arenas
from ninehole_server.store.arena_tables import Meeting
from ninehole_server.store.database import open_database
from ninehole_server.terminal.reports.marks import notes_on_marks
from ninehole_server.views.comparisons import by_ratings
from simulations.arena import Field, normal_noise
from stocking import plan_for, played, scored, stock

DB = Path("ninehole.db")
MARKS = "[marks]\nrandom = 50\ngreedy = 72.5\n"
SAMPLES = {"random": 40, "greedy": 20}
POINTS = {"Ann Lee": 10, "Bob Ray": 30, "Cyd Fox": 50}
EARNED = {11: 72.5, 12: 50, 13: 0}
USERS = [
    User(11, "Ann Lee", "007", "alee", "ann@example.org"),
    User(12, "Bob Ray", "008", "bray", "+bob@example.org"),
    User(13, "Cyd Fox", "009", "cfox", "cyd@example.org"),
    User(14, "Dee Orr", "010", "dorr", "dee@example.org"),
    User(7, "Somebody Else", "111", "else", "else@example.org"),
]


def roster_of(headings, row):
    return "\n".join([headings, *(row.format(**user._asdict()) for user in USERS[:4])])


CANVAS_EXPORT = roster_of(
    "Student,ID,SIS User ID,SIS Login ID,Section,Essay (5)\n    Points Possible,,,,,10",
    "{name},{id},{number},{login},CS 1,3",
)
PLAIN = roster_of("id,name", "{id},{name}")


def week(here, roster=PLAIN, points=POINTS, *, samples=SAMPLES, deals=12, **more):
    """A bot scores its points on every deal, or else each of a list in turn. Whoever is on the
    roster and has no points is missing."""
    members = more.pop("members", None)
    if members is None:
        rows = read_roster(here.write("class.csv", roster)).rows
        members = [replace(row.member, bot=row.member.name) for row in rows]
    missing = [LeftOut(m.bot, NOTHING_SENT, True) for m in members if m.bot not in points]
    points, params = points | samples, more.pop("params", {})
    terms = RunTerms(
        folder=str(here.path),
        arguments=more.pop("arguments", ["week.zip"]),
        final_of=more.pop("final_of", None),
        rounds=[deals, 1000],
        skip_broken=True,
        flags={},
        preset=None,
        options={},
        roster=roster and str(here.path / "class.csv"),
        marks=more.pop("marks", Marks({"random": 50, "greedy": 72.5}, "ninehole.toml")),
    )
    stocking = {key: more.pop(key) for key in ("finished", "withdrawn") if key in more}
    pairs = more.pop("pairs", combinations(points, 2))
    intake = Intake(tuple(members), tuple(missing))
    plan = plan_for(points, rules=Rules(holes=1), rounds=deals, intake=intake, kind=terms, **more)
    bots = [
        replace(e, bot=replace(e.bot, origin="sample_bots", params=params.get(e.name, {})))
        for e in plan.entrants
    ]
    plan, like = replace(plan, entrants=tuple(bots)), played(plan, list(points)[:2])

    def score(bot, deal):
        own = points[bot]
        return own if isinstance(own, int) else own[deal % len(own)]

    records = [
        scored(plan, {bot: score(bot, deal) for bot in pair}, deal, rotation, like)
        for pair in pairs
        for deal in range(deals)
        for rotation in (0, 1)
    ]
    stock(DB, plan, records, **stocking)


def marks_in(tournament=None):
    return {g.name: (g.mark, g.mark_at_most) for g in gradebook(DB, tournament).grades}


def notes(tournament=None):
    book = gradebook(DB, tournament)
    return "\n".join(notes_on_marks(book, lambda *words: " ".join(map(str, words))))


def file_for(system, tournament=None):
    file = to_import(system, gradebook(DB, tournament, for_import=True))
    file.write(out := io.StringIO())
    return out.getvalue(), file


def test_a_mark_is_that_of_the_best_sample_beaten_and_only_a_result_gives_one(here):
    points = POINTS | {"Eve": 1, "Fay": 1}
    week(here, PLAIN + "\n15,Eve\n16,Fay", points, withdrawn={"Eve": "it kept forfeiting"})
    void_bot(DB, "Fay", None, True, None)
    done = here.run("standings", "--format", "csv")
    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    assert list(rows[0])[-4:] == ["plays_like", "plays_like_share", "mark", "mark_at_most"]
    assert {row["id"]: row["mark"] for row in rows} == {
        "11": "72.5",
        "12": "50",
        "13": "0",
        "14": "",
        "15": "",
        "16": "",
    }
    for line in ("(missing): Dee Orr.", "(withdrawn): Eve.", "(void): Fay."):
        assert f"No mark {line}" in done.stderr
    assert "mark" not in here.read("standings", "--format", "csv", "--display-names")


@pytest.mark.parametrize(
    ("stored_in", "todays", "mark"),
    [
        ("ninehole.toml", "", 70),
        ("ninehole.toml", "[marks]\ngreedy = 80", 80),
        ("week.toml", "[marks]\ngreedy = 80", 70),
        (None, "[marks]\ngreedy = 80", 80),
        (None, "", None),
    ],
)
def test_todays_marks_win_unless_a_named_file_gave_them(here, stored_in, todays, mark):
    week(here, marks=stored_in and Marks({"greedy": 70}, stored_in))
    here.write("ninehole.toml", todays)
    assert marks_in()["Ann Lee"] == (mark, None)
    assert ("mark" in gradebook(DB, None).columns) == bool(mark)
    assert ("greedy = 80. They were greedy = 70" in notes()) == bool(stored_in and mark == 80)


@pytest.mark.parametrize(
    ("how", "advice"),
    [
        ({"samples": {"random": 40}}, "did not play. Enter it: resume --update greedy"),
        ({"params": {"greedy": {"threshold": 1}}}, "other params. Enter it: resume --update"),
        ({"withdrawn": {"greedy": "slow"}}, "was withdrawn. Run the tournament again"),
        ({}, "void greedy --tournament 1 --undo"),
        (
            {"format": "gauntlet", "pairs": [("Bob Ray", "random"), ("Ann Lee", "greedy")]},
            "add: --format round-robin",
        ),
    ],
)
def test_a_sample_with_no_result_gives_no_low_mark(here, how, advice):
    week(here, **how)
    if not how:
        void_bot(DB, "greedy", None, True, None)
    assert marks_in()["Bob Ray"] == (None, 72.5)
    assert re.search(r"no result against greedy\): .*Bob Ray", notes()) and advice in notes()


def test_a_sample_that_could_not_raise_a_mark_is_not_needed(here):
    week(here, samples={"greedy": 20})
    assert marks_in()["Ann Lee"] == (72.5, None) and marks_in()["Bob Ray"] == (None, 50)


def test_the_advised_rounds_settle_a_doubt_and_a_level_bot_gets_no_advice(here):
    points = {"Ann Lee": [15, 23], "Bob Ray": 20}
    week(here, points=points)
    assert marks_in()["Ann Lee"] == marks_in()["Bob Ray"] == (50, 72.5)
    assert "Level with greedy, so more matches would not help: Bob Ray." in notes()
    assert "may yet rise: Ann Lee." in notes()
    rounds = int(re.search(r"resume --update \w+ --rounds (\d+) --tournament 1", notes())[1])
    assert rounds < 200
    week(here, points=points, deals=rounds)
    assert marks_in()["Ann Lee"] == (72.5, None) and "--rounds" not in notes()


def test_the_advice_comes_to_an_end_for_a_bot_that_is_level_on_average(here):
    terms = {"points": {"Ann Lee": [15, 25]}, "samples": {"greedy": 20}}
    week(here, **terms, marks=(marks := Marks({"greedy": 70}, "ninehole.toml")))
    assert "--rounds 1000 " in notes()
    week(here, **terms, marks=marks, deals=1000)
    assert "Level with greedy" in notes() and "--rounds" not in notes()


def test_a_tournament_that_takes_no_more_rounds_is_to_be_run_again(here):
    week(here, points={"Ann Lee": [15, 23]}, terms=StopTerms(auto=True))
    assert "Run it again, and add: --format round-robin --rounds" in notes()


@pytest.mark.forked_bots
def test_the_printed_commands_enter_a_sample_and_settle_a_mark(here):
    here.write("mine.py", "from sample_bots.greedy import Greedy\nclass Mine(Greedy): pass")
    here.run("run", "mine.py", "counter", "--rounds", 1, "--holes", 1)
    here.write("ninehole.toml", "[marks]\nrandom = 50")
    for expected in ("--update random", "--update random --rounds 50"):
        said = here.run("standings", "--format", "csv").stderr
        assert expected in said
        here.run(*shlex.split(re.search(r"resume .*", said)[0]))
    assert marks_in() == {"mine": (50, None), "counter": (None, None), "random": (None, None)}


@pytest.mark.parametrize(
    ("roster", "is_a_guess"),
    [
        (CANVAS_EXPORT, False),
        (roster_of("name,canvas_user_id,user_id,login_id", "{name},{id},{number},{login}"), False),
        (roster_of("name,SIS User ID", "x {name},{number}"), False),
        (PLAIN, True),
        (roster_of("id,name", "{number},{name}"), True),
        (roster_of("id,name", "{login},{name}"), True),
        (roster_of("name", "{name}"), True),
    ],
)
def test_canvas_gives_each_mark_to_its_person_and_leaves_the_others(here, roster, is_a_guess):
    prefix = "x " if "\nx " in roster else ""  # Then a name cannot be what finds them.
    week(here, roster, {prefix + name: points for name, points in POINTS.items()})
    text, file = file_for("canvas")
    assert canvas_import(text, USERS) == ("Club open (tournament 1)", EARNED)
    assert (file.is_a_guess, file.unknown) == (is_a_guess, [])


@pytest.mark.parametrize(
    ("headings", "row", "column", "field"),
    [
        ("Name,ID number,Email address", "{name},{number},{email}", "ID number", "number"),
        ("Name,ID number,Email address", "{name},,{email}", "Email address", "email"),
        ("Full name,Username", "{name},{login}", "Username", "login"),
        ("Name;ID-Nummer;E-Mail-Adresse", "{name};{number};{email}", "ID number", "number"),
        (
            "Identifier,Full name,Email address,Grade",
            "Participant 9{id},{name},{email},",
            *("Email address", "email"),
        ),
        (
            "ID,Vollständiger Name,E-Mail-Adresse",
            "Teilnehmer/in9{id},{name},{email}",
            *("Email address", "email"),
        ),
        ("id,name", "{number},{name}", "ID", "number"),
    ],
)
def test_moodle_gives_each_mark_to_its_person(here, headings, row, column, field):
    week(here, roster_of(headings, row))
    text, file = file_for("moodle")
    assert file.headings[1] == column and moodle_import(text, USERS, column, field) == EARNED


def test_moodle_gets_no_column_with_a_gap(here):
    roster = roster_of("Name,ID number,Email address", "{name},{number},{email}")
    week(here, roster.replace("008", ""))
    assert file_for("moodle")[1].headings[:-1] == ["Full name", "Email address"]
    here.write("class.csv", roster.replace("008", "").replace("cyd@example.org", ""))
    text, file = file_for("moodle")
    assert moodle_import(text, USERS, "ID number", "number") == {11: 72.5, 13: 0}
    assert [grade.name for grade in file.unknown] == ["Bob Ray"]


def test_a_roster_that_moodle_cannot_use_is_refused_until_a_better_one_is_named(here):
    week(here, roster_of("Identifier,Full name", "Participant 9{id},{name}"))
    kept = here.write("marks.csv", "kept")
    said = here.run("standings", "--format", "moodle", "--output", kept, code=2).stderr
    assert '"ID number", "Email address" or "Username"' in said and kept.read_text() == "kept"
    here.write("better.csv", roster_of("Name,Email address", "{name},{email}"))
    here.write("ninehole.toml", 'roster = "better.csv"')
    said = here.run("standings", "--format", "moodle", "--output", kept).stderr
    assert moodle_import(kept.read_text(), USERS, "Email address", "email") == EARNED
    assert 'map "Email address"' in said and "Wrote 3 marks of tournament 1" in said


@pytest.mark.parametrize("now", [None, "ID,Name,SIS Login ID\n11,Other Class,else"])
def test_if_the_roster_has_gone_or_lists_others_the_stored_ids_are_used(here, now):
    week(here, CANVAS_EXPORT)
    Path("class.csv").unlink() if now is None else here.write("class.csv", now)
    text, file = file_for("canvas")
    assert canvas_import(text, USERS)[1] == EARNED and "else" not in text and file.is_a_guess


@pytest.mark.parametrize("roster", [CANVAS_EXPORT, None])
def test_a_stray_a_sample_and_a_deleted_person_get_no_row(here, roster):
    members = [Member(str(u.id), u.name, bot=u.name, on_roster=bool(roster)) for u in USERS[:3]]
    if roster:
        here.write("class.csv", roster)
        members.append(Member("7", "stray", bot="stray", on_roster=False))
    week(here, roster, POINTS | {"stray": 1}, members=members)
    entrants.delete(DB, "12")
    text, file = file_for("canvas")
    assert canvas_import(text, USERS)[1] == {11: 72.5, 13: 0} and not file.is_a_guess
    assert [grade.name for grade in file.unknown] == ["stray"]


def test_each_member_of_a_team_gets_its_mark(here):
    team = Member("group:owls", "Owls", bot="Owls")
    members = [Member(str(u.id), u.name, bot="Owls", team=team) for u in USERS[:2]]
    here.write("class.csv", CANVAS_EXPORT)
    week(here, points={"Owls": 10}, members=members)
    assert canvas_import(file_for("canvas")[0], USERS)[1] == {11: 72.5, 12: 72.5}


def test_namesakes_whom_canvas_does_not_know_by_id_are_not_matched_by_name(here):
    here.write("class.csv", "id,name\na,Ann Lee\nb,Ann Lee")
    members = [Member(id, "Ann Lee", bot=f"Ann Lee ({id})") for id in "ab"]
    week(here, points={"Ann Lee (a)": 10, "Ann Lee (b)": 50}, members=members)
    grades = canvas_import(file_for("canvas")[0], USERS)[1]
    assert grades == {"Ann Lee (a)": 72.5, "Ann Lee (b)": 0}


@pytest.mark.parametrize("title", ["=1+1", "Final Score; week (3)"])
def test_text_stays_text_and_canvas_still_reads_it(here, title):
    roster = 'Student,ID,SIS Login ID\n"=HYPERLINK(""x""), Åsa",11,=A1&B(2)'
    week(here, roster, {'=HYPERLINK("x"), Åsa': 10}, name=title)
    text = file_for("canvas")[0]
    assert not [cell for row in csv.reader(io.StringIO(text)) for cell in row if cell[:1] == "="]
    assert canvas_import(text, USERS)[1] == {11: 72.5}


def final_of(here, tournament):
    members = [Member(str(u.id), u.name, bot=u.name) for u in USERS[:2]]
    points = {"Ann Lee": 30, "Bob Ray": 10}
    week(here, points=points, samples={}, members=members, final_of=tournament, marks=None)


def test_after_a_final_the_marks_are_those_of_the_week_that_it_came_from(here):
    week(here, CANVAS_EXPORT)
    final_of(here, 1)
    here.write("ninehole.toml", MARKS)
    done = here.run("standings", "--format", "canvas")
    assert canvas_import(done.stdout, USERS) == ("Club open (tournament 1)", EARNED)
    assert "The marks are from tournament 1, as tournament 2 is its final." in done.stderr
    row = next(csv.DictReader(io.StringIO(here.read("standings", "--format", "csv"))))
    assert "mark" not in row
    here.run("delete", USERS[0].id, "--yes")
    assert "The marks are from tournament 1" in here.run("standings", "--format", "canvas").stderr


def test_too_few_deals_give_no_mark_and_not_a_zero(here):
    week(here, CANVAS_EXPORT, deals=6)
    said = here.run("standings", "--format", "canvas", code=2).stderr
    assert "at least 10 deals" in said and "--rounds 50" in said and "nobody has a mark" in said


def test_someone_who_was_renamed_keeps_their_row(here):
    week(here, CANVAS_EXPORT)
    here.run("rename", USERS[0].id, "Zoe Quill")
    assert canvas_import(here.read("standings", "--format", "canvas"), USERS)[1] == EARNED


@pytest.mark.parametrize(
    ("how", "flags", "code", "said"),
    [
        ({"finished": False}, [], 0, "Tournament 1 is unfinished"),
        ({"marks": None}, [], 2, "write a line [marks]"),
        ({"samples": {}}, [], 2, "nobody has a mark"),
        ({}, ["--excel"], 2, "not for --format canvas"),
        ({}, ["--tournament", "arena"], 2, "this database has no arena"),
    ],
)
def test_the_command_says_what_is_wrong(here, how, flags, code, said):
    week(here, **how)
    assert said in here.run("standings", "--format", "canvas", *flags, code=code).stderr


def sums_among(elos, deals, seed=1):
    """Every pair plays so many deals."""
    rng, sums = random.Random(seed), defaultdict(PairSums)
    field = Field(elos, defaultdict(int), normal_noise(rng), 0.15)
    for pair in list(combinations(sorted(elos), 2)) * deals:
        field.play(*pair, sums[pair], rng)
        sums[pair].holes += 18
    return dict(sums)


def test_an_arenas_verdict_is_seldom_wrong_and_a_weak_anchor_does_not_blur_it():
    elos, verdicts = dict(enumerate([-1000, 0, 0, 0, 0, 0, 100, 100])), Counter()
    for seed in range(10):
        found = by_ratings(sums_among(elos, 40, seed), anchor=1, seats=2)
        verdicts.update((elos[bot], found[bot].beats) for bot in range(2, 8))
    assert verdicts[0, "yes"] <= 2 and verdicts[100, "yes"] >= 19


def test_in_an_arena_luck_against_others_never_lets_a_copy_beat_its_sample():
    sums = sums_among({1: 0, 2: 300, 3: 0}, 200)
    sums[1, 2] = PairSums(matches=20, wins=10, raw_squares=20_000, deals=10)
    found = by_ratings(sums, anchor=1, seats=2)[2]
    assert found.lead > found.radius and (found.beats, found.always_tied) == ("unclear", True)


@pytest.mark.forked_bots
def test_an_arena_gives_marks_says_what_settles_them_and_is_found_after_its_final(here):
    here.write("class.csv", CANVAS_EXPORT)
    settings = 'roster = "class.csv"\ntrusted = true\nanchors = ["greedy"]\n'
    spec = spec_of(here, f"{settings}{MARKS}[rules]\nholes = 1")
    elos = {"random": -1000, "greedy": 0, "Ann Lee": 300, "Bob Ray": 25, "Cyd Fox": 300}
    with open_database(DB, "create") as store:
        with store.writing() as session:
            set_up(session, spec)
        arena = Stepped(here, spec, store)
        for name in POINTS:
            arena.tokens[name] = ""
            arena.upload(name, "from sample_bots.greedy import Greedy\nclass Mine(Greedy): pass")
        assert marks_in()["Ann Lee"] == (None, 72.5)
        arena.play_round()

        def rest_after(deals, elo_margin):
            with store.writing() as session:
                ids = {accounts.find_account(session, n).version_id: elos[n] for n in elos}
                session.exec(delete(Meeting))
                arenas.save_meetings(session, 1, sums_among(ids, deals))
                refit(session)
                arenas.require_arena(session).sqlmodel_update(
                    {"state": "resting", "elo_margin": elo_margin}
                )
                accounts.find_account(session, "Cyd Fox").banned = "copied"

        rest_after(20, 10)
        assert "Level with greedy" in notes() and "elo_margin" not in notes()
        rest_after(20, 60)
        assert marks_in()["Bob Ray"] == (50, 72.5) and "No mark (banned): Cyd Fox." in notes()
        margin = int(re.search(r"put elo_margin = (\d+) in the arena's file", notes())[1])
        rest_after(20 * 60**2 // margin**2, margin)
    final_of(here, 1)
    done = here.run("standings", "--format", "canvas")
    assert canvas_import(done.stdout, USERS) == ("Arena (arena)", {11: 72.5, 12: 72.5})
    assert "The arena is still open" in done.stderr
    assert here.read("arena", "--format", "canvas", "gradebook") == done.stdout
    assert "whole arena" in here.run("export", "--tournament", "arena", code=2).stderr
    assert here.json("standings", "--tournament", "arena")["arena"]["name"] == "Arena"
    assert "4 pages about the arena" in here.read("feedback", "--tournament", "arena")
    pages = {file.name[:2]: file.read_text() for file in Path("feedback").iterdir()}
    assert "a mark of <b>72.5</b>" in pages["11"] and "a mark of" not in pages["13"]
