"""An arena's file, and its play without a server."""

import gc
from dataclasses import replace
from itertools import pairwise

import psutil
import pytest

from arenas import KEY, spec_of, stepped_arena
from ninehole_server.arena import accounts, pairing, submissions, timekeeping
from ninehole_server.arena.agenda import next_job
from ninehole_server.arena.pausing import OUT_OF_TIME
from ninehole_server.arena.setting_up import set_up
from ninehole_server.model.people import Audience
from ninehole_server.plans.arenas import read_arena
from ninehole_server.store.authors import authors_in, seen_by
from ninehole_server.store.database import open_database
from ninehole_server.store.tournaments import begin_session
from ninehole_server.util.errors import InputError
from serving import require
from support import ROOT, bot_source

pytestmark = pytest.mark.forked_bots


def test_the_ready_made_arena_has_the_four_anchors(here):
    spec = read_arena(ROOT / "tournaments/arena.toml", here.path / "ninehole.db")
    assert [bot.name for bot in spec.anchors] == ["greedy", "counter", "tactician", "champion"]
    assert spec.limits.sandbox


@pytest.mark.parametrize("written", ["2027-03-01T18:00:00Z", '"2027-03-01 19:00+01:00"'])
def test_a_deadline_may_be_quoted(here, written):
    assert spec_of(here, f"{KEY}deadline = {written}").settings.deadline == 1803924000


@pytest.mark.parametrize(
    "text, cause",
    [
        ("", "say who may join"),
        (KEY + 'roster = "class.csv"', "say who may join"),
        (KEY + "deadline = 2027-03-01", "deadline: must be a date with a time"),
        (KEY + 'anchor = ["greedy"]', 'Did you mean "anchors"?'),
        (KEY + 'anchors = ["gredy"]', 'anchors: no such file, folder or sample bot: "gredy"'),
        (KEY + "seats = 1", "seats: must be at least 2"),
        (KEY + "holes = 3", '"holes" belongs under [rules]'),
        (KEY + "[rules]\ndeadline = 2027-03-01T18:00:00Z", '"deadline" belongs at the top'),
        ('[[bots]]\nsample = "greedy"', "Try: ninehole run"),
    ],
)
def test_a_wrong_file_is_refused_with_its_cause(here, text, cause):
    with pytest.raises(InputError) as refusal:
        spec_of(here, text)
    assert cause in str(refusal.value)


def test_a_roster_keeps_real_names_off_the_ladder_with_or_without_display_names(here):
    names = []
    for rows in ("1,Ada Real,\n2,Bob Real,\n3,,", *["1,Ada Real,Owl\n2,Bob Real,\n3,,"] * 2):
        here.write("class.csv", f"id,name,display name\n{rows}")
        spec = spec_of(here, 'roster = "class.csv"\nanchors = ["greedy"]')
        with (
            open_database(here.path / "ninehole.db", "create") as store,
            store.writing() as session,
        ):
            set_up(session, spec)
            keys = [accounts.find_account(session, id).author_id for id in "123"]
            with seen_by(session, Audience(public=True, display_names=True)):
                names.append(list(map(authors_in(session).name_of, keys)))
    assert [name.split()[0] for name in names[0]] == ["Entrant"] * 3
    assert names[0][1:] == names[1][1:] and names[1] == names[2]
    assert [name.split()[0] for name in names[1]] == ["Owl", "Entrant", "Entrant"]


@pytest.mark.slow
@pytest.mark.parametrize("seconds", [0.25, 1000], ids=["slow", "hung"])
def test_a_bot_that_turns_slow_is_stopped_for_the_round_and_charged(here, monkeypatch, seconds):
    monkeypatch.setattr(timekeeping, "_LEAST_ALLOWANCE", 0.5)
    with stepped_arena(here, "move_time = 20") as arena:
        arena.upload("ada", bot_source(f"time.sleep({seconds})"))
        arena.play_round()
        assert arena.tournament(1).withdrawn["ada"] == OUT_OF_TIME
        assert arena.account("ada").paused is None
        assert arena.account("ada").seconds_used > 0.5
        assert arena.rating("ada").seconds_a_match > 0.2


def held_by_this_process():
    while gc.collect():
        pass
    return len(gc.get_objects()), psutil.Process().num_fds()


@pytest.mark.slow
def test_rounds_leave_nothing_behind_in_the_process_that_plays(here, monkeypatch):
    monkeypatch.setattr(pairing, "_MOST_DEALS", 3)
    with stepped_arena(here, "elo_margin = 5", '"greedy", "random"') as arena:
        held = []
        for _ in range(3):
            arena.play_round()
            held.append(held_by_this_process())
        assert arena.tournament(3).finished
    # A cache may still be filling in some rounds, but a leak adds to every one. An event loop
    # that outlives its round keeps about 20 objects.
    objects, files = zip(*held, strict=True)
    assert min(after - before for before, after in pairwise(objects)) < 15
    assert min(after - before for before, after in pairwise(files)) <= 0


def test_an_entrant_cannot_fill_the_disk(here, monkeypatch):
    monkeypatch.setattr(submissions, "MOST_STORED", 1000)
    with stepped_arena(here) as arena, pytest.raises(InputError, match="limit for all your"):
        arena.upload("ada", "#" * 1001)


@pytest.mark.slow
def test_a_bot_that_stops_loading_is_paused_and_a_table_may_have_three_seats(here):
    with stepped_arena(here, "seats = 3") as arena:
        arena.upload("ada", "raise OSError('gone')")
        arena.play_round()
        assert "OSError: gone" in arena.account("ada").paused
        assert not arena.step()  # Too few are left for a table.
        arena.choose_version("ada", 1)
        assert arena.account("ada").paused is None
        with arena.store.writing() as session, pytest.raises(InputError, match="give a new --db"):
            set_up(session, replace(arena.spec, seats=2))


@pytest.mark.slow
def test_a_round_that_began_with_trust_goes_on_in_the_sandbox_once_that_is_taken_back(here):
    require("bwrap")
    with stepped_arena(here) as arena:
        arena.upload("ada", bot_source(top="print(os.uname().nodename)"))
        with arena.store.writing() as session:
            begin_session(session, None, next_job(session, arena.spec).what, scheduled=1)
        limits = replace(arena.spec.limits, trusted=False, sandbox=True)
        arena.spec = replace(arena.spec, limits=limits)
        arena.restart()
        assert arena.step()
    outputs = [log["output"] for log in here.json("logs", "--tournament", 1)["bots"]]
    assert set("".join(outputs).split()) == {"sandbox"}
