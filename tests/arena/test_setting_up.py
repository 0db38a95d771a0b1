"""An arena's file, and its play without a server."""

import gc
import threading
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from types import SimpleNamespace

import psutil
import pytest

from ninehole_server.arena import accounts, loop, pairing, submissions
from ninehole_server.arena.agenda import Job, next_job
from ninehole_server.arena.checking import Checked
from ninehole_server.arena.ladder import OUT_OF_TIME
from ninehole_server.arena.setting_up import set_up
from ninehole_server.model.people import Audience
from ninehole_server.plans.arenas import read_arena, read_upload
from ninehole_server.store.arena_tables import Rating
from ninehole_server.store.authors import authors_in, seen_by
from ninehole_server.store.database import open_database
from ninehole_server.store.tournaments import begin_session, find_tournament
from ninehole_server.util.errors import InputError
from ninehole_server.workers.jobs import ONE_JOB
from serving import require
from support import ROOT, bot_source

pytestmark = pytest.mark.forked_bots
KEY = 'join_key = "acorn"\n'


def spec_of(here, text):
    return read_arena(here.write("arena.toml", text), here.path / "ninehole.db")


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


class Host:
    """Takes the place of the server."""

    def __init__(self):
        self.gone, self.news = threading.Event(), []
        self.send = self.news.append


@contextmanager
def arena_with(here, source, settings=""):
    text = f'{KEY}trusted = true\nanchors = ["greedy", "counter"]\n{settings}\n[rules]\nholes = 1'
    spec = spec_of(here, text)
    bot = read_upload(here.write("upload/bot.py", source), "ada", here.path / "ninehole.db")
    with open_database(here.path / "ninehole.db", "create") as store:
        with store.writing() as session:
            set_up(session, spec)
            account, _ = accounts.join(session, "ada")
            session.flush()
            submissions.record(session, account, Checked(bot, seconds_a_match=0.001), 0)
        yield spec, store, loop._Loop(Host(), spec, store, ONE_JOB)


def own_place(store):
    with store.reading() as session:
        account = accounts.find_account(session, "ada")
        return SimpleNamespace(account=account, rating=session.get_one(Rating, account.version_id))


@pytest.mark.slow
@pytest.mark.parametrize("seconds", [0.25, 1000], ids=["slow", "hung"])
def test_a_bot_that_turns_slow_is_stopped_for_the_round_and_charged(here, monkeypatch, seconds):
    monkeypatch.setattr(loop, "_LEAST_ALLOWANCE", 0.5)
    with arena_with(here, bot_source(f"time.sleep({seconds})"), "move_time = 20") as (
        _,
        store,
        arena,
    ):
        assert arena.step(0) and arena.step(0)
        with store.reading() as session:
            assert find_tournament(session, "1").withdrawn["ada"] == OUT_OF_TIME
        place = own_place(store)
        assert place.account.paused is None
        assert place.account.seconds_used > 0.5 and place.rating.seconds_a_match > 0.2


def held_by_this_process():
    while gc.collect():
        pass
    return len(gc.get_objects()), psutil.Process().num_fds()


@pytest.mark.slow
def test_rounds_leave_nothing_behind_in_the_process_that_plays(here, monkeypatch):
    monkeypatch.setattr(pairing, "_MOST_DEALS", 3)
    never_rests = 'trusted = true\nelo_margin = 5\nanchors = ["greedy", "random"]'
    spec, held = spec_of(here, f"{KEY}{never_rests}\n[rules]\nholes = 1"), []
    with open_database(here.path / "ninehole.db", "create") as store:
        with store.writing() as session:
            set_up(session, spec)
        arena = loop._Loop(Host(), spec, store, ONE_JOB)
        for _ in range(3):
            assert arena.step(0) and arena.step(0)  # One plays a round, and one counts it.
            held.append(held_by_this_process())
        with store.reading() as session:
            assert find_tournament(session, "3").finished
    # A cache may still be filling in some rounds, but a leak adds to every one. An engine that
    # outlives its round keeps about 660 objects, and a round without a leak adds about 20.
    objects, files = zip(*held, strict=True)
    assert min(after - before for before, after in pairwise(objects)) < 100
    assert min(after - before for before, after in pairwise(files)) <= 0


def test_an_entrant_cannot_fill_the_disk(here, monkeypatch):
    monkeypatch.setattr(submissions, "MOST_STORED", 1000)
    with (
        pytest.raises(InputError, match="the limit for all your versions"),
        arena_with(here, "#" * 1001),
    ):
        pass


@pytest.mark.slow
def test_a_bot_that_stops_loading_is_paused_and_a_table_may_have_three_seats(here):
    with arena_with(here, "raise OSError('gone')", "seats = 3") as (spec, store, arena):
        assert arena.step(0) and arena.step(0)
        assert "OSError: gone" in own_place(store).account.paused
        assert not arena.step(0)  # Too few are left for a table.
        with store.writing() as session:
            submissions.choose_version(session, accounts.find_account(session, "ada"), "1")
            with pytest.raises(InputError, match="give a new --db"):
                set_up(session, replace(spec, seats=2))
        assert own_place(store).account.paused is None


@pytest.mark.slow
def test_a_round_that_began_with_trust_goes_on_in_the_sandbox_once_that_is_taken_back(here):
    require("bwrap")
    with arena_with(here, bot_source(top="print(os.uname().nodename)")) as (spec, store, _):
        with store.writing() as session:
            begin_session(session, None, next_job(session, spec).what, scheduled=1)
        spec = replace(spec, limits=replace(spec.limits, trusted=False, sandbox=True))
        loop._Loop(Host(), spec, store, ONE_JOB)._play(Job(1, may_wait=False), last_attempt=False)
    outputs = [log["output"] for log in here.json("logs", "--tournament", 1)["bots"]]
    assert set("".join(outputs).split()) == {"sandbox"}
