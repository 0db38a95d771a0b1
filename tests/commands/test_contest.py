"""A whole contest, from the kit to the marks. Its settings are given once, in ninehole.toml."""

import csv
import io
import re

import pytest

from importers import User, canvas_import, moodle_import
from kits import Student
from serving import require, serving
from support import zipped

SETTINGS = """\
name = "Golf 101"
roster = "class.csv"
refuse_copies = true
rounds = 12
move_time = 20
elo_margin = 150
seed = "private seed"
{}
[rules]
jokers = 4
holes = 3

[marks]
random = 40
greedy = 70
"""
USERS = [
    User(5001, "Ann Abel", "s1", "ann"),
    User(5002, "Bo Birk", "s2", "bo"),
    User(5003, "Cy Cruz", "s3", "cy"),
    User(5004, "Di Dahl", "s4", "di"),
    User(5005, "Ed Egan", "s5", "ed"),
]
ANN, BO, CY, DI, ED = USERS
COPY = "from sample_bots.champion import Champion\nclass Mine(Champion): pass\n"
# It fails under any other rules. It keeps the highest cards, so it loses even to random.
WORST = """\
from ninehole import *

class Worst(Bot):
    def act(self, view):
        assert view.rules.jokers == 4
        if not view.drawn:
            return view.legal_actions[0]
        gains = view.swap_gains(view.drawn)
        return Swap(gains.index(min(gains)))
"""
COUNTER = "from sample_bots.counter import Counter\nclass Mine(Counter): pass\n"


def hand_in(here, name, work):
    def named(user, file):
        return f"{''.join(user.name.lower().split()[::-1])}_{user.id}_9{user.id}_{file}"

    here.write(name, zipped({named(user, file): sent for user, (file, sent) in work.items()}))


def gradebook(here, *flags):
    rows = csv.DictReader(io.StringIO(here.read("standings", "--format", "csv", *flags)))
    return {row["name"].split()[0]: row for row in rows}


def column(grades, name):
    return {person: row[name] for person, row in grades.items() if row[name]}


@pytest.mark.timeout(600)
def test_from_the_kit_through_two_weeks_an_arena_and_a_final_to_the_marks(here, tmp_path_factory):
    require("bwrap")
    rows = (f"{u.name},{u.id},{u.number},{u.login},A,{u.login}\n" for u in USERS)
    headings = "Student,ID,SIS User ID,SIS Login ID,Section,Username\n"
    here.write("class.csv", headings + "".join(rows))
    here.write("ninehole.toml", SETTINGS.format(""))

    here.run("kit")
    ann = Student(here.path / "ninehole-kit.zip", tmp_path_factory.mktemp("ann"))
    assert "pure Python" in ann.read("--version")
    assert not re.search("private seed|class.csv", (ann.path / "ninehole.toml").read_text())
    ann.write("worst.py", WORST)
    assert "jokers = 4), 3 holes" in ann.read("check", "worst.py")
    ann.write("copy.py", COPY)
    assert "It would be refused" in ann.run("check", "copy.py", code=1).stdout
    starter, notebook = ((ann.path / name).read_text() for name in ("mine.py", "mine.ipynb"))

    week = {ANN: ("mine.py", starter), BO: ("mine.ipynb", notebook), CY: ("mine.py", COPY)}
    hand_in(here, "week1.zip", week | {DI: ("mine.py", WORST)})
    here.run("run", "week1.zip")
    grades = gradebook(here)
    assert column(grades, "plays_like") == {"Cy": "champion"} and not column(grades, "same_as")
    assert (grades["Cy"]["status"], grades["Ed"]["status"]) == ("left out", "missing")
    assert (grades["Di"]["mark"], grades["Di"]["faults"]) == ("0", "0")

    hand_in(here, "week2.zip", {CY: ("mine.py", starter.replace("MyBot", "Cy") + "\nCY = 1")})
    here.run("run", "week2.zip")
    grades = gradebook(here)
    assert column(grades, "carried_from") == dict.fromkeys(
        ["Ann", "Bo", "Di"], "tournament 1: Golf 101"
    )
    assert column(grades, "mark").keys() == {"Ann", "Bo", "Cy", "Di"}

    here.write("ninehole.toml", SETTINGS.format('anchors = ["greedy"]'))
    with serving(here) as site:
        rows = csv.DictReader(io.StringIO(here.read("arena", "tokens")))
        tokens = {row["name"]: row["token"] for row in rows}
        submit = "submit", "--to", site.address
        refused = ann.run(*submit, "copy.py", "--key", tokens[ANN.name], code=1)
        assert "makes the same move as champion" in refused.stdout + refused.stderr
        ann.write("mine.py", COUNTER)
        assert ann.json(*submit, "mine.py")["version"] == 2
        assert site.http.get("/ninehole-kit.zip").content.startswith(b"PK")
    closed = 'anchors = ["greedy"]\ndeadline = 2020-01-01T00:00:00Z'
    here.write("ninehole.toml", SETTINGS.format(closed))
    with serving(here) as site:
        site.until_state("settled")
        assert not re.search("Abel|5001", site.http.get("/").text)
    arena = gradebook(here)
    assert column(arena, "version") == {"Ann": "2", "Bo": "1", "Cy": "1", "Di": "1"}

    final = here.json("run", "--from-tournament", "arena", "--top", 3)
    assert {row["name"] for row in final["standings"]} == {ANN.name, BO.name, CY.name}
    assert {match["rules"]["jokers"] for match in here.export()} == {4}

    marks = {user.id: float(arena[user.name.split()[0]]["mark"]) for user in (ANN, BO, CY, DI)}
    assert marks[DI.id] == 0 and min(marks[ANN.id], marks[BO.id], marks[CY.id]) >= 40
    assert canvas_import(here.read("standings", "--format", "canvas"), USERS)[1] == marks
    for_moodle = here.read("standings", "--format", "moodle")
    assert moodle_import(for_moodle, USERS, "Username", "login") == marks
