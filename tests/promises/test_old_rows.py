"""What older releases stored about people is safe, and private, once it has been upgraded."""

import csv
import io
import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from serving import serving
from support import ROOT
from walking import leaks, walk

RELEASES = ROOT / "tests/promises/releases"
PRIVATE = {
    "class": ["Student ", "Learner ", "stray_file", "invalid syntax", "/tmp/"],
    "arena": ["Player One", "Player Two", "Player Three", "Player Four", "invalid syntax"],
}


def copy_of(here, name):
    shutil.copy(RELEASES / "227d17f" / f"{name}.db", here.path / "ninehole.db")
    assert "was upgraded" in here.run("list").stderr
    return here


@pytest.mark.parametrize("name", PRIVATE)
def test_the_site_has_no_real_name_and_no_download_that_would_give_one(here, name):
    with serving(copy_of(here, name)) as site:
        found = walk(site)
    assert not leaks({address: text for address, (_, text) in found.items()}, PRIVATE[name])
    assert found["GET /tournaments/2"][0] == 200 and found["GET /tournaments/2/export"][0] == 404
    in_second = [
        json.loads(text) for a, (ok, text) in found.items() if "api/matches" in a and ok == 200
    ]
    assert {match["secret"] for match in in_second if match["tournament"] == "2"} == {None}
    if name == "arena":  # By then, its roster had display names.
        assert found["GET /tournaments/4/export"][0] == 200


@pytest.mark.parametrize(
    "name, bot", [("class", "70102@1"), ("class", "Learner One@1"), ("arena", "Owl@1")]
)
def test_other_peoples_code_is_confined(here, name, bot):
    refusal = copy_of(here, name).run("join", bot, "--server", "ninehole://t@127.0.0.1:1/", code=2)
    assert "runs only in the sandbox" in refusal.stderr


def test_after_a_deletion_an_old_tournament_replays_and_says_that_it_no_longer_verifies(here):
    copy_of(here, "class")
    before = here.json("standings", "--tournament", 1)["standings"]
    match = here.json("list", "--tournament", 1, "--bot", 70101)["matches"][0]
    said = here.read("delete", 70101, "--yes")
    assert "no longer verify" in said and "ninehole.db.before" in said
    stored = (here.path / "ninehole.db").read_bytes().lower()
    marks = b"student one", b"student uno", b"onestudent", b"70101", b"albatross"
    assert not [mark for mark in marks if mark in stored]
    after = here.json("standings", "--tournament", 1)["standings"]
    assert sorted(row["elo"] or 0 for row in after) == sorted(row["elo"] or 0 for row in before)
    assert here.json("replay", match["id"])["totals"] == match["totals"]
    assert "no longer verifies" in here.read("standings", "--tournament", 1)
    assert (
        "no longer verifies" in here.run("export", "--tournament", 1, "--output", "1.jsonl").stderr
    )
    assert "no longer verifies" in here.run("verify", "1.jsonl", code=1).stderr
    assert "no way to undo" in here.run("merge", 70109, 70108, "--undo", code=2).stderr


def test_an_entry_that_was_left_out_with_no_name_gets_one(here):
    shutil.copy(RELEASES / "0.1.0/ninehole.db", here.path)
    skipped = json.dumps(["entries/pat.py: syntax error", "club.toml: bots[2]: lee.py: no class"])
    with closing(sqlite3.connect("ninehole.db")) as store, store:
        change = (
            "UPDATE tournament SET source = json_set(source, '$.skipped', json(?)) WHERE id = 1"
        )
        store.execute(change, [skipped])
    left_out = here.json("standings", "--tournament", 1)["left_out"]
    assert [each["name"] for each in left_out] == ["pat", "lee"]
    assert "syntax error" in here.read("logs", "pat.py", "--tournament", 1)


def changed(here, name, *changes):
    shutil.copy(RELEASES / "227d17f" / f"{name}.db", here.path / "ninehole.db")
    with closing(sqlite3.connect("ninehole.db")) as store, store:
        for change in changes:
            assert store.execute(change).rowcount
    return here


def test_two_people_who_were_merged_in_a_class_keep_their_own_accounts(here):
    members = (
        "('80101', 'Player One', 'A', 'Player Two'), ('80102', 'Player Two', 'B', 'Player Two')"
    )
    changed(here, "arena", f"INSERT INTO member VALUES {members}", "DELETE FROM former_name")
    rows = csv.DictReader(io.StringIO(here.read("arena", "gradebook")))
    assert {"80101", "80102"} <= {row["id"] for row in rows if row["elo"]}


def test_a_real_name_that_the_roster_had_corrected_does_not_become_a_display_name(here):
    changed(here, "arena", "UPDATE account SET name = 'Playr Four' WHERE member_id = '80104'")
    rows = csv.DictReader(io.StringIO(here.read("arena", "gradebook")))
    assert {row["id"]: row["display_name"] for row in rows}["80104"].startswith("Entrant ")


def test_a_bot_that_the_host_had_named_in_a_class_stays_the_hosts(here):
    renamed = "SET name = 'baseline' WHERE name = 'greedy'"
    changed(here, "class", f"UPDATE version {renamed}", f"UPDATE entry {renamed}")
    assert "baseline" in here.read("export", "--tournament", 1, "--format", "html")
