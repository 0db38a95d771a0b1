"""`resume --update`, after a seed and after a move."""

import pytest

import ninehole_server as nh
from support import HASTY

pytestmark = pytest.mark.forked_bots
QUIET = {"progress": False, "jobs": 1}


def test_only_matches_from_the_seeds_own_secret_are_called_seeded(here):
    here.run("run", "greedy", "random", "--rounds", 1, "--holes", 1, "--seed", 1)
    assert "from a seed" not in here.read("resume", "--update", "--rounds", 2)
    seeded = [(match["round"], match["seeded"]) for match in here.export()]
    assert seeded == [(0, True), (0, True), (1, False), (1, False)]


def move_to(here, monkeypatch, name):
    monkeypatch.chdir(here.path)
    monkeypatch.chdir((here.path / "club").rename(here.path / name))


@pytest.fixture
def club(here, monkeypatch):
    here.write("club/ann.py", HASTY)
    here.write("club/t.toml", '[[bots]]\npath = "ann.py"\n[[bots]]\nsample = "greedy"\n')
    monkeypatch.chdir(here.path / "club")


def test_a_file_that_has_moved_is_pointed_out_and_need_be_named_only_once(here, club, monkeypatch):
    nh.run("t.toml", rounds=1, holes=1, **QUIET)
    move_to(here, monkeypatch, "moved")
    with pytest.raises(nh.InputError, match=r'not at .*club.t\.toml .* --update "t\.toml"'):
        nh.resume(update=True, rounds=2, **QUIET)
    nh.resume("t.toml", update=True, rounds=2, **QUIET)
    standings = nh.resume(update=True, **QUIET).standings
    assert {row.name: row.matches for row in standings} == {"ann": 4, "greedy": 4}


def test_bots_that_have_moved_must_be_named_but_samples_need_no_folder(here, club, monkeypatch):
    nh.run(["ann.py", "greedy"], rounds=1, holes=1, **QUIET)
    nh.run(["random", "greedy"], rounds=1, holes=1, **QUIET)
    move_to(here, monkeypatch, "moved")
    with pytest.raises(nh.InputError, match="Name its file or its bots after --update"):
        nh.resume(tournament=1, update=True, rounds=2, **QUIET)
    assert nh.resume(tournament=2, update=True, rounds=2, **QUIET).standings[0].matches == 4


def test_a_bot_that_was_stored_without_its_empty_folder_does_not_enter_twice(here):
    here.write("team/bot.py", HASTY)
    nh.run(["team", "greedy"], rounds=1, holes=1, **QUIET)
    here.write("team/logs/.gitkeep", "")
    standings = nh.resume("team", update=True, **QUIET).standings
    assert {row.name for row in standings} == {"team", "greedy"}
