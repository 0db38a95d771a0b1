"""A team plays once, and each of its members gets its result."""

import csv
import io
import shutil
import sqlite3
from contextlib import closing

import pytest

from support import HASTY, Folder, by_name, zipped

pytestmark = pytest.mark.forked_bots
ROSTER = """id,name,group
770101,Ada Quill,Herons
770102,Bo Marsh,Herons
770103,Cy Fenn,Otters
770104,Di Reed,Voles
770105,Ed Sedge,Voles
770106,Flo Tarn,Newts
770107,Gus Weir,Newts
"""
HERONS = {"herons_LATE_770101_901_bot.py": HASTY + "# herons"}
WEEK = HERONS | {"otters_770103_902_bot.py": HASTY, "newts_770106_903_bot.py": "def act(:"}
VOLES = {"voles_770104_904_bot.py": HASTY + "# voles"}
QUICK = "--roster", "class.csv", "--rounds", 1, "--holes", 1, "--skip-broken", "--trust"
FIRST = {
    "Ada": "played Herons",
    "Bo": "played Herons",
    "Cy": "played Otters",
    "Di": "missing",
    "Ed": "missing",
    "Flo": "left out Newts",
    "Gus": "left out Newts",
}


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    here = Folder(tmp_path_factory.mktemp("teams"))
    here.write("class.csv", ROSTER)
    here.write("week.zip", zipped(WEEK))
    here.run("run", "week.zip", *QUICK)
    return here


@pytest.fixture
def week(played, here):
    """A copy of the class. An update reads the roster and the download of this copy."""
    shutil.copytree(played.path, here.path, dirs_exist_ok=True)
    with closing(sqlite3.connect(here.path / "ninehole.db")) as store, store:
        folders = str(played.path), str(here.path)
        store.execute("UPDATE tournament SET kind = replace(kind, ?, ?)", folders)
    return here


def rows(here, *flags):
    printed = here.read("standings", "--format", "csv", *flags)
    found = list(csv.DictReader(io.StringIO(printed)))
    by_first_name = {row["name"].split()[0]: row for row in found}
    assert len(by_first_name) == len(found)
    return by_first_name


def grades(here, *flags):
    return {name: f"{r['status']} {r['team']}".strip() for name, r in rows(here, *flags).items()}


def test_each_member_has_the_teams_result_and_a_page_of_their_own(week):
    assert grades(week) == FIRST
    ada, bo = (rows(week)[name] for name in ("Ada", "Bo"))
    assert (bo["id"], bo["matches"], bo["late"], bo["elo"]) == ("770102", "2", "1", ada["elo"])
    standings = by_name(week.json("standings"))
    assert sorted(standings) == ["Herons", "Otters"]
    assert week.json("logs", 770102)["bots"][0]["name"] == "Herons"

    week.run("feedback", "--output", "pages")
    pages = {file.name[:6]: file.read_text() for file in (week.path / "pages").iterdir()}
    assert len(pages) == len(FIRST)
    for own, page in pages.items():
        assert not [id for id in pages if id != own and id in page]
    assert "Herons" in pages["770102"] and "Otters" not in pages["770102"]
    assert "syntax error" in pages["770107"]
    public = week.read("export", "--format", "html")
    assert standings["Herons"]["display_name"] in public
    assert not [word for word in ("Herons", "Newts", "Quill", "Reed", "7701") if word in public]


def test_late_work_and_a_corrected_roster_reach_every_member(week):
    week.write("late.zip", zipped(VOLES))
    week.run("resume", "--update", "late.zip")
    wanted = FIRST | {"Di": "played Voles", "Ed": "played Voles"}
    assert grades(week) == wanted
    week.run("rename", "Herons", "Egrets")
    week.write("class.csv", ROSTER.replace("Marsh,Herons", "Marsh,Elks"))
    week.run("resume", "--update")
    assert grades(week)["Bo"] == "missing"
    week.write("class.csv", ROSTER.replace("Marsh,Herons", "Marsh,Otters"))
    week.run("resume", "--update", "week.zip")
    assert grades(week) == wanted | {"Ada": "played Egrets", "Bo": "played Otters"}
    assert sorted(by_name(week.json("standings"))) == ["Egrets", "Otters", "Voles"]


def test_teams_change_between_weeks_and_a_renamed_file_is_the_same_version(week):
    week.write("class.csv", ROSTER.replace("Marsh,Herons", "Marsh,Voles"))
    week.write("next.zip", zipped(VOLES | {"herons_770101_905_final bot.py": HASTY + "# herons"}))
    week.run("run", "next.zip", *QUICK, "--no-carry-over")
    assert (grades(week)["Bo"], rows(week)["Ada"]["version"]) == ("played Voles", "1")
    assert "nothing new" in week.run("resume", "--update").stderr
    week.run("resume", "--update", "--rounds", 2)
    assert (rows(week)["Ada"]["matches"], rows(week)["Ada"]["faults"]) == ("4", "0")
    assert grades(week, "--tournament", 1) == FIRST
    week.run("merge", "Otters", "Voles")
    assert rows(week, "--tournament", 1)["Cy"]["version"] == "2"
    week.run("run", "--from-tournament", 2, "--rounds", 1, "--trust")
    assert sorted(grades(week)) == ["Ada", "Bo", "Di", "Ed"]


def test_deleting_a_member_or_a_team_leaves_the_others_their_grades(week):
    week.run("delete", 770101, "--yes")
    wanted = {name: grade for name, grade in FIRST.items() if name != "Ada"}
    assert grades(week) == wanted
    week.write("class.csv", ROSTER.replace("770101,Ada Quill,Herons\n", ""))
    week.run("delete", "Otters", "--yes")
    week.run("resume", "--update")
    assert sorted(by_name(week.json("standings")))[1:] == ["Herons"]
    week.run("delete", "Newts", "--yes")
    statuses = {name: row["status"] for name, row in rows(week).items()}
    assert statuses == {name: grade.rsplit(" ", 1)[0] for name, grade in wanted.items()}
    stored = (week.path / "ninehole.db").read_bytes().lower()
    assert not [mark for mark in (b"quill", b"770101", b"otters", b"newts") if mark in stored]


def test_a_teams_files_are_not_named_to_its_members(week):
    week.write("two.zip", zipped(WEEK | {"herons_770102_906_bot.py": HASTY}))
    week.run("run", "two.zip", "greedy", *QUICK)
    week.run("feedback", "--output", "pages")
    (page,) = (file.read_text() for file in (week.path / "pages").glob("770102*"))
    assert "Ask the host" in page and "770101" not in page


def test_a_late_file_with_a_tutorial_groups_name_replaces_nobodys_own_work(week):
    own = {"quillada_770101_901_bot.py": HASTY, "fenncy_770103_902_bot.py": HASTY + "#"}
    week.write("own.zip", zipped(own))
    week.run("run", "own.zip", *QUICK, "--no-carry-over")
    week.write("herons fix.py", HASTY + "##")
    assert "not on the roster" in week.read("resume", "--update", "herons fix.py")
    after = rows(week)
    assert (after["Ada"]["status"], after["Bo"]["status"]) == ("played", "missing")
    assert "team" not in after["Ada"]
