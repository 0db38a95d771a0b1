"""One author for each person: edits to a roster, merges, deletions, and who an arena admits."""

import csv
import io
import shutil
import sqlite3
from contextlib import closing

import pytest

from ninehole_server.store import locks
from serving import ARENA, bearer, serving
from support import HASTY, Folder, by_name, zipped

pytestmark = pytest.mark.forked_bots
ROSTER = "id,name,display name\n101,{},Owl\n102,{},Fox\n103,{},Hare\n"
NAMES = "Ann Abel", "Bo Birk", "Cy Cruz"


def download(*numbers, mark=""):
    return zipped({f"x{n}_{n}_90{n}_bot.py": f"{HASTY}# {n}{mark}" for n in numbers})


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    here = Folder(tmp_path_factory.mktemp("class"))
    here.write("class.csv", ROSTER.format(*NAMES))
    here.write("week.zip", download(101, 102, 103))
    here.run("run", "week.zip", "--roster", "class.csv", "--rounds", 1, "--holes", 1, "--trust")
    return here


@pytest.fixture
def week(played, here):
    """A copy of the class. An update reads the roster of this copy."""
    shutil.copytree(played.path, here.path, dirs_exist_ok=True)
    with closing(sqlite3.connect(here.path / "ninehole.db")) as store, store:
        store.execute(
            "UPDATE tournament SET kind = replace(kind, ?, ?)", (str(played.path), str(here.path))
        )
    return here


def grades(here, *columns):
    rows = csv.DictReader(io.StringIO(here.read("standings", "--format", "csv")))
    return {row["id"]: tuple(row[column] for column in columns) for row in rows}


@pytest.mark.parametrize(
    "names",
    [
        ("Ann Able", "Bo Birk", "Cy Cruz"),
        ("Bo Birk", "Ann Abel", "Cy Cruz"),
        ("ANN ABEL", "Bo Birk", "Cy Cruz"),
    ],
    ids=["corrected", "swapped", "recased"],
)
def test_an_edit_to_the_roster_takes_effect_and_moves_no_result(week, names):
    before = grades(week, "version", "elo", "matches")
    week.write("class.csv", ROSTER.format(*names).replace("Hare", "Vole"))
    assert "nothing new" in week.run("resume", "--update").stderr
    assert grades(week, "version", "elo", "matches") == before
    rows = {row["id"]: row for row in week.json("standings")["standings"]}
    assert tuple(rows[id]["name"] for id in ("101", "102", "103")) == names
    assert rows["103"]["display_name"] == "Vole"
    assert week.json("versions", 101)["versions"][0]["name"] == names[0]


def test_a_rename_stays_until_the_roster_has_another_name(week):
    week.run("rename", "Owl", "Annie")
    week.run("resume", "--update")
    assert grades(week, "name")["101"] == ("Annie",)
    week.write("class.csv", ROSTER.format("Anne Abel", *NAMES[1:]))
    week.run("resume", "--update")
    assert grades(week, "name")["101"] == ("Anne Abel",)


@pytest.mark.parametrize("flags, rows", [([], 3), (["--keep-both"], 4)], ids=["replaced", "kept"])
def test_a_persons_new_version_replaces_their_old_one(week, flags, rows):
    week.write("late.zip", download(101, mark="b"))
    assert len(week.json("resume", "--update", "late.zip", *flags)["standings"]) == rows
    assert grades(week, "version")["101"] == ("2",)


def test_a_merge_is_undone_whole(week):
    reports = ["standings", "--json"], ["ratings", "--json"], ["versions", "--json"], ["export"]
    before = [week.read(*report) for report in reports]
    assert "Bo Birk@1 is now Ann Abel@2" in week.read("merge", "Fox", 101)
    week.run("merge", 101, 103)
    assert [row["name"] for row in week.json("ratings")["ladders"][0]["ratings"]] == ["Cy Cruz"]
    assert "Undo that first" in week.run("merge", 102, 101, "--undo", code=2).stderr
    for pair in ((101, 103), (102, 101)):
        week.run("merge", *pair, "--undo")
    assert [week.read(*report) for report in reports] == before
    assert "has not been merged" in week.run("merge", 102, 101, "--undo", code=2).stderr


def test_a_voided_bot_is_not_called_withdrawn(week):
    week.run("void", "Hare", "--reason", "copied")
    (log,) = week.json("logs", 103)["bots"]
    assert (log["withdrawn"], log["void"]) == (None, "the host voided it: copied")


def test_a_deleted_person_does_not_come_back_from_the_download_and_others_play_on(week):
    week.run("void", 103, "--reason", "copied from Ann Abel")
    week.run("void", 103, "--undo")
    week.run("void", "--tournament", 1, "--reason", "Ann Abel (101) had the answers")
    week.run("delete", "Owl", "--yes")
    rows = by_name(week.json("resume", "--update", "--rounds", 2))
    assert {name: row["matches"] for name, row in rows.items()} == {
        "Deleted 1": 4,
        "Bo Birk": 6,
        "Cy Cruz": 6,
    }
    stored = (week.path / "ninehole.db").read_bytes()
    assert not [mark for mark in (b"Ann Abel", b"x101", b"# 101", b"(101)") if mark in stored]
    week.run("export", "--output", "week.jsonl")
    assert "Deleted, and so excused" in week.read("verify", "week.jsonl")


def test_nobody_is_deleted_while_a_tournament_is_running(week):
    with locks.hold(week.path / "ninehole.db", 1):
        assert "tournament 1 is running" in week.run("delete", 101, "--yes", code=2).stderr
    assert "101" in grades(week)


def test_a_roster_closes_the_door_that_a_join_key_had_opened(here):
    open_to_all = ARENA.format("trusted = true")
    here.write("arena.toml", open_to_all)
    with serving(here, "arena.toml") as arena:
        token = arena.join("Ann Abel")
        assert arena.upload(token, HASTY).json()["accepted"]
    here.write("class.csv", ROSTER.format(*NAMES))
    here.write("arena.toml", open_to_all.replace('join_key = "acorn"', 'roster = "class.csv"'))
    with serving(here, "arena.toml") as arena:
        assert arena.http.get("/api/me", headers=bearer(token)).status_code == 401
        assert arena.upload(token, HASTY).status_code == 401
        assert "Ann Abel" not in arena.ladder()
        here.run("merge", "Ann Abel", 101)
    assert here.json("versions", 101)["versions"]
    assert grades(here, "status") == dict.fromkeys(("101", "102", "103"), ("missing",))


def test_a_blank_display_name_becomes_a_random_one_and_a_missing_column_changes_none(week):
    week.write("class.csv", "id,name\n101,Ann Abel\n102,Bo Birk\n103,Cy Cruz")
    week.run("resume", "--update")
    assert grades(week, "display_name")["101"] == ("Owl",)
    week.write("class.csv", ROSTER.format(*NAMES).replace("Owl", ""))
    week.run("resume", "--update")
    (name,) = grades(week, "display_name")["101"]
    week.run("resume", "--update")
    assert name.startswith("Entrant ") and grades(week, "display_name")["101"] == (name,)


def test_a_file_that_is_named_for_an_id_is_that_persons_even_if_broken_or_entered_earlier(here):
    quick = "--rounds", 1, "--holes", 1, "--skip-broken", "--trust", "--name", "CS 101"
    here.write("entries/102.py", HASTY)
    here.run("run", "entries/102.py", "greedy", *quick)
    here.write("entries/101.zip", "damaged")
    here.write("class.csv", ROSTER.format(*NAMES))
    here.run("run", "entries/*", "greedy", "--roster", "class.csv", *quick)
    statuses = grades(here, "status")
    assert statuses == {"101": ("left out",), "102": ("played",), "103": ("missing",)}
    assert "Bo Birk" in by_name(here.json("standings", "--tournament", 1))
    assert "Erased Ann Abel" in here.read("delete", 101, "--yes")
    assert here.json("standings")["name"] == "CS 101"


def test_a_deleted_person_whose_entry_was_broken_does_not_come_back(week):
    files = {f"x{n}_{n}_90{n}_bot.py": HASTY + f"# {n}" for n in (101, 102)}
    week.write("next.zip", zipped(files | {"cruzcy_103_903_bot.py": "def marked_code(:"}))
    quick = "--rounds", 1, "--holes", 1, "--skip-broken", "--trust"
    week.run("run", "next.zip", "--roster", "class.csv", *quick)
    week.run("delete", 103, "--yes")
    week.write("class.csv", ROSTER.format(*NAMES).partition("103")[0])
    week.run("resume", "--update", "--rounds", 2)
    stored = (week.path / "ninehole.db").read_bytes()
    assert not [mark for mark in (b"marked_code", b"cruzcy", b"Cy Cruz") if mark in stored]


def test_the_order_of_the_entrants_does_not_follow_their_names(week):
    match_of = {m["seats"][0]: m["versions"][0] for m in week.export()}
    assert week.json("standings")["bots"] == sorted(NAMES, key=match_of.get)
