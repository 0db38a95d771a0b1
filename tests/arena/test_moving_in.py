"""A class that has played two weeks moves to an arena."""

import csv
import io
import shutil
import time

import pytest

from arenas import stepped_arena
from ninehole_server.api import arena as host
from ninehole_server.api import entrants
from ninehole_server.api.void import void_bot
from ninehole_server.store.latest_bots import latest_bots
from ninehole_server.util.errors import InputError
from ninehole_server.views.gradebook import arena_gradebook
from serving import ARENA, bearer, serving
from support import HASTY, bot_source, made_once, zipped
from walking import leaks, walk

pytestmark = [pytest.mark.forked_bots, pytest.mark.slow]
ROSTER = """id,name,display name,group
770101,Ada Zqname,Owl,
770102,Bo Zqname,Fox,
770103,Cy Zqname,Hare,
770104,Di Zqname,Newt,Zqherons
770105,Ed Zqname,Vole,Zqherons
770106,Flo Zqname,Wren,
"""
ADA, BO, CY = "770101", "770102", "770103"
ONLY_FOR_TWO_HOLES = bot_source("assert view.rules.holes == 2, 'ZQERROR'")
MOVED = {"Ada": 2, "Bo": 1, "Cy": 2, "Di": 1, "Ed": 1}


def run_week(here, number, sources):
    files = {f"{sender}_900{number}_bot.py": source for sender, source in sources.items()}
    week = here.write(f"week{number}.zip", zipped(files))
    flags = "--roster", "class.csv", "--rounds", 1, "--holes", 2, "--skip-broken", "--trust"
    here.run("run", week, "--name", f"Week {number}", *flags)


def two_weeks(here):
    """Bo's second bot does not load, Cy's fails under the arena's rules, and Flo sends none."""
    here.write("class.csv", ROSTER)
    senders = f"zqnameada_{ADA}", f"zqnamebo_{BO}", f"zqnamecy_{CY}", "zqherons_770104"
    run_week(here, 1, {sender: f"{HASTY}# {n}" for n, sender in enumerate(senders)})
    second = HASTY + "# Better", "def act(:", ONLY_FOR_TWO_HOLES, HASTY + "# 3"
    run_week(here, 2, dict(zip(senders, second, strict=True)) | {"stray_770199": HASTY})


@pytest.fixture
def db(here, tmp_path_factory):
    shutil.copytree(made_once(tmp_path_factory, two_weeks).path, here.path, dirs_exist_ok=True)
    return here.path / "ninehole.db"


def class_arena(here, settings=""):
    who = 'roster = "class.csv"\n'
    return stepped_arena(here, f"elo_margin = 2000\n{settings}", '"greedy", "random"', who)


def playing(arena):
    rows = (row for row in arena.ladder().rows if not row.anchor)
    return {row.version.name.split()[0]: row.version.number for row in rows}


def test_latest_bots_play_at_once_and_one_that_fails_is_paused(here, db):
    with class_arena(here) as arena:
        assert arena.notes == ["5 bots moved in from the class's tournaments."]
        assert playing(arena) == MOVED
        assert arena.play_on() == "resting"
        assert arena.serve_again() == []
        assert "ZQERROR" in arena.account(CY).paused
        with arena.store.reading() as session:
            grades = {grade.name.split()[0]: grade for grade in arena_gradebook(session).grades}
        statuses = dict.fromkeys(MOVED, "played") | {"Cy": "paused", "Flo": "missing"}
        assert {name: grade.status for name, grade in grades.items()} == statuses
        assert [name for name, grade in grades.items() if grade.left_out] == ["Flo"]
        assert all(grades[name].rating for name in MOVED if name != "Cy")
        arena.upload(ADA, HASTY + "# Best")
        assert playing(arena)["Ada"] == 3
        assert arena.verdict(ADA) == {"against": 2, "result": "waiting"}


@pytest.mark.parametrize("setting", ["carry_over = false", "deadline = 2020-01-01T00:00:00Z"])
def test_no_bot_moves_in_if_the_host_says_so_or_it_is_too_late(here, db, setting):
    with class_arena(here, setting) as arena:
        assert (arena.notes, playing(arena)) == ([], {})
        with pytest.raises(InputError, match=r"no version|frozen"):
            arena.choose_version(ADA, 1)


def test_a_voided_bot_neither_moves_in_nor_can_be_chosen(here, db):
    void_bot(db, ADA, "2", True, None)
    void_bot(db, "Zqherons", None, True, None)
    with class_arena(here) as arena:
        assert playing(arena) == {"Bo": 1, "Cy": 2}
        with pytest.raises(InputError, match='no version "2" that can play here'):
            arena.choose_version(ADA, 2)
        arena.choose_version(ADA, 1)
        assert playing(arena)["Ada"] == 1


def test_a_restart_undoes_no_upload_choice_pause_or_ban(here, db):
    with class_arena(here) as arena:
        arena.choose_version(ADA, 1)
        arena.upload(BO, HASTY + "# New", at=time.time())
        host.pause(db, CY, True)
        host.ban(db, "770104", "")
        assert arena.serve_again() == []
        assert playing(arena) == {"Ada": 1, "Bo": 2, "Cy": 2, "Ed": 1}
        assert arena.account(CY).paused
        arena.play_on()
        with arena.store.reading() as session:
            ada = arena.account(ADA)
            assert latest_bots(session)[ada.author_id].version_id == ada.version_id


def test_a_later_week_brings_newer_bots_until_each_persons_deadline(here, db):
    with class_arena(here) as arena:
        arena.upload(ADA, HASTY + "# Before week 3", at=time.time() - 10)
        arena.play_on()
        host.pause(db, BO, True)
        run_week(here, 3, {f"zq_{id}": f"{HASTY}# Third {id}" for id in (ADA, BO, CY, "770106")})
        arena.serve_again(deadline=1)
        assert playing(arena) == MOVED | {"Ada": 3}
        for id in (ADA, BO, CY):
            host.extend(db, id, "2099-01-01T00:00Z")
        assert arena.serve_again() == ["3 bots moved in from the class's tournaments."]
        assert playing(arena) == MOVED | {"Ada": 4, "Bo": 2, "Cy": 3}
        assert arena.account(BO).paused and not arena.account(CY).paused


def test_people_who_moved_in_can_be_renamed_merged_and_deleted(here, db):
    with class_arena(here) as arena:
        entrants.rename(db, ADA, "Ida Zqname")
        entrants.delete(db, "770104")
        entrants.merge(db, "stray", BO)
        arena.serve_again()
        assert playing(arena) == {"Ida": 2, "Bo": 2, "Cy": 2, "Ed": 1}
        entrants.undo_merge(db, "stray", BO)
        assert "Bo" not in playing(arena)
        arena.serve_again()
        assert playing(arena)["Bo"] == 1
        assert arena.play_on() == "resting"


@pytest.mark.timeout(300)
def test_the_site_shows_their_weeks_and_a_final_and_nothing_private(here, db):
    here.write("arena.toml", ARENA.format("").replace('join_key = "acorn"', 'roster = "class.csv"'))
    with serving(here, "arena.toml") as site:
        rows = csv.DictReader(io.StringIO(here.read("arena", "tokens")))
        tokens = {row["id"]: row["token"] for row in rows}
        site.until(lambda: site.ladder()["Hare"]["paused"])
        site.until_state("resting")
        own, public = site.get("me", tokens[CY]), site.get("bots/Hare")
        for page in (own, public):
            assert [row["version"] for row in page["versions"]] == [2, 1]
            weeks = [(week["name"], week["version"]) for week in page["tournaments"]]
            assert weeks == [("Week 2", 2), ("Week 1", 1)]
        assert "ZQERROR" in own["paused"] and "week2.zip" not in str(own)
        html = site.http.get("/me", headers=bearer(tokens[CY])).text
        assert "Play @1" in html and "Week 1" in html

        here.write("ninehole.toml", "trusted = true\n[rules]\nholes = 7")
        for source in ("arena", 2):
            final = here.json("run", "--from-tournament", source, "--top", 2, "--rounds", 1)
            page = site.http.get(f"/tournaments/{final['tournament']}").text
            assert ("1 hole," if source == "arena" else "2 holes,") in page
        found = {address: text for address, (_, text) in walk(site, tokens["770105"]).items()}
        assert not leaks(found, ["zqname", "zqherons", "zqerror", ".zip/"])
        site.http.post("/api/me/version", data={"version": 1}, headers=bearer(tokens[CY]))
        assert site.get("me", tokens[CY])["paused"] is None
        assert site.ladder()["Hare"]["version"] == 1


def test_the_bots_of_a_final_are_not_newly_sent(here, db):
    here.run("run", "--from-tournament", 1, "--rounds", 1, "--trust")
    with class_arena(here) as arena:
        assert playing(arena) == MOVED


def test_voiding_or_deleting_a_team_names_the_members_who_have_its_bot(here, db):
    with class_arena(here) as arena, arena.store.reading() as session:
        same = {grade.name: grade.more.get("same_as") for grade in arena_gradebook(session).grades}
    assert same["Di Zqname"] == same["Ed Zqname"] == ""
    assert "still in the arena, for Di Zqname and Ed Zqname" in here.read("void", "Zqherons")
    assert "Di Zqname and Ed Zqname got its code" in here.read("delete", "Zqherons", "--yes")
