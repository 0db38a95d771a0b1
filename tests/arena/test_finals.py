"""Deadlines, the end of an arena's final, and the knockout after it."""

import shutil
from dataclasses import replace

import pytest

from arenas import stepped_arena
from ninehole_server.api import arena as host
from ninehole_server.api import entrants
from ninehole_server.api.void import void_bot
from ninehole_server.arena.agenda import next_job
from ninehole_server.config.contest import Contest
from ninehole_server.config.flags import Flags
from ninehole_server.model.people import Member
from ninehole_server.plans.finals import plan_final
from ninehole_server.util.errors import InputError
from ninehole_server.views.ladders import front_document
from serving import ARENA, bearer, change_store, serving
from support import HASTY, made_once

pytestmark = [pytest.mark.forked_bots, pytest.mark.slow]
NAMES = "ada", "bo", "cy", "di"
SETTINGS, ANCHORS = "elo_margin = 2000\nmove_time = 20", '"greedy", "random"'
CLOSED = f"{SETTINGS}\ndeadline = 2020-01-01T00:00:00Z"
LATER = "2099-01-01T00:00Z"


def finished_arena(here):
    with stepped_arena(here, SETTINGS, ANCHORS) as arena:
        for name in NAMES:
            arena.upload(name, f"{HASTY}# {name}")
    with stepped_arena(here, CLOSED, ANCHORS) as arena:
        assert arena.play_on() == "settled"
        here.write("ada.token", host.revoke(arena.store.path, "ada")[1])
        here.write("bo.token", host.revoke(arena.store.path, "bo")[1])


@pytest.fixture
def db(here, tmp_path_factory):
    shutil.copytree(made_once(tmp_path_factory, finished_arena).path, here.path, dirs_exist_ok=True)
    return here.path / "ninehole.db"


@pytest.fixture
def arena(here, db):
    with stepped_arena(here, CLOSED, ANCHORS) as arena:
        yield arena


def require_frozen(arena, name):
    with pytest.raises(InputError, match="your deadline was 2020-01-01 at 00:00 UTC"):
        arena.upload(name, HASTY)
    with pytest.raises(InputError, match="frozen"):
        arena.choose_version(name, 1)


@pytest.mark.parametrize(
    "of_spec, of_settings",
    [
        ({}, {"deadline": None}),
        ({}, {"deadline": 4_000_000_000}),
        ({}, {"elo_margin": 5}),
        ({"anchors": ()}, {}),
        ({"roster": (Member("1", "Newcomer"),)}, {}),
    ],
)
def test_no_edit_to_its_file_reopens_a_final_without_the_flag(arena, of_spec, of_settings):
    result = front_document(arena.ladder())
    arena.spec = replace(arena.spec, **of_spec)
    (note,) = arena.serve_again(**of_settings)
    assert "--reopen" in note and not arena.step() and front_document(arena.ladder()) == result
    require_frozen(arena, "ada")
    assert arena.serve_again(reopen=True) == []
    assert arena.ladder().arena["state"] != "settled"


@pytest.mark.parametrize("deadline", [None, 4_000_000_000])
def test_entries_stay_frozen_while_the_final_is_played(arena, deadline):
    arena.serve_again(reopen=True)
    (note,) = arena.serve_again(deadline=deadline)
    assert "closed on 2020-01-01" in note and "--reopen" in note
    require_frozen(arena, "ada")
    arena.serve_again(reopen=True)
    arena.upload("ada", HASTY)
    assert arena.verdict("ada")["against"] == 1


@pytest.mark.parametrize(
    "words", [["resume"], ["resume", "ada"], ["unban", "ada"], ["extend", "ada", LATER]]
)
def test_no_command_reopens_a_final_without_the_flag(here, arena, words):
    result = front_document(arena.ladder())
    assert "add --reopen" in here.run("arena", *words, code=2).stderr
    assert front_document(arena.ladder()) == result
    here.run("arena", *words, "--reopen")
    assert arena.ladder().arena["state"] == "final"
    require_frozen(arena, "bo")


def test_voiding_a_cheat_corrects_the_result_and_the_cheat_does_not_play_again(arena, db):
    before = sum(row.matches for row in arena.ladder().rows if row.anchor)
    void_bot(db, "ada", None, True, None)
    assert not arena.step()
    *others, last = arena.ladder().rows
    assert (last.version.name, last.rating) == ("ada", None)
    assert sum(row.matches for row in others if row.anchor) < before
    assert arena.ladder().arena["state"] == "settled"


def test_the_final_waits_for_a_later_deadline_and_rates_the_late_bot(here, arena, db):
    host.extend(db, "ada", LATER, reopen=True)
    assert "ada has a deadline of their own, 2099-01-01 at 00:00 UTC." in here.read("arena")
    assert arena.play_on() == "final"
    arena.upload("ada", HASTY)
    require_frozen(arena, "bo")
    change_store("UPDATE account SET deadline = 1600000000 WHERE deadline")
    with pytest.raises(InputError, match="your deadline was 2020-09-13"):
        arena.choose_version("ada", 1)
    assert arena.play_on() == "settled"
    assert arena.rating("ada").error <= 1000 and arena.verdict("ada")["matches"]


def test_a_later_deadline_can_be_taken_back(here, arena, db):
    host.extend(db, "ada", LATER, reopen=True)
    assert "has the arena's deadline" in here.read("arena", "extend", "ada", "--undo")
    require_frozen(arena, "ada")
    assert arena.play_on() == "settled" and not host.own_deadlines(db)


@pytest.mark.parametrize(
    "name, time, cause",
    [
        ("ada", "Friday", "must be a date with a time"),
        ("ada", "2021-01-01 12:00", "must be in the future"),
        ("ada", "9999-12-31T23:59-12:00", "must be a date with a time"),
        ("greedy", LATER, "is an anchor"),
        ("bo", LATER, "is banned"),
    ],
)
def test_a_wrong_later_deadline_changes_nothing(db, name, time, cause):
    host.ban(db, "bo", "")
    with pytest.raises(InputError, match=cause):
        host.extend(db, name, time, reopen=True)
    assert host.ladder(db).arena["state"] == "settled" and not host.own_deadlines(db)


def test_an_upload_that_was_sent_in_time_is_rated_however_late_its_check_ends(arena):
    arena.serve_again(reopen=True)
    with arena.store.reading() as session:
        assert next_job(session, arena.spec) is None
    arena.upload("ada", HASTY, at=1)
    arena.loop._note_state(playing=False)  # It had found no job, just before the upload.
    assert arena.play_on() == "settled" and arena.rating("ada").elo
    arena.upload("bo", HASTY, at=1)
    assert arena.play_on() == "settled" and arena.rating("bo").elo


def test_only_its_holder_is_told_of_a_later_deadline(here, db):
    ada, bo = ((here.path / f"{name}.token").read_text() for name in ("ada", "bo"))
    here.write("arena.toml", ARENA.format("trusted = true"))
    with serving(here, "arena.toml") as site:
        assert site.get("ladder")["arena"]["state"] == "settled"
        here.run("arena", "extend", "ada", LATER, "--reopen")
        own = site.http.get("/me", headers=bearer(ada)).text
        assert "2099-01-01 at 00:00" in own and 'action="/submissions"' in own
        submit = "submit", here.write("late.py", HASTY), "--to", site.address, "--key"
        told = here.run(*submit, ada, env={"XDG_CONFIG_HOME": str(here.path / "config")}).stdout
        assert "Your deadline is 2099-01-01 at 00:00 UTC." in told
        assert "frozen" in site.upload(bo, HASTY).json()["problem"]
        for path in ("/", "/me", "/bots/ada", "/api/me", "/api/ladder", "/api/bots/ada"):
            text = site.http.get(path, headers=bearer(bo)).text
            assert "2099-" not in text and 'action="/submissions"' not in text
    with serving(here, "arena.toml", "--reopen") as site:
        assert not site.get("me", bo)["frozen"]


def knockout(db, top=None, **contest):
    return plan_final("arena", top, Flags(database=db, contest=Contest(contest)))


def test_the_knockout_has_the_best_entrants_and_the_arenas_game(arena, db):
    plan = knockout(db, 3, move_time=3, rules={"holes": 5}, trusted=True)
    assert plan.names == [row.version.name for row in arena.ladder().rows if not row.anchor][:3]
    assert (plan.format, plan.rules, plan.limits) == (
        "knockout",
        arena.spec.rules,
        arena.spec.limits,
    )
    last_round = arena.ladder().arena["rounds"]
    assert plan.kind.final_of == last_round
    assert not plan.warnings and not knockout(db).limits.trusted
    assert knockout(db, sandbox=True).limits.sandbox


@pytest.mark.parametrize(
    "take_out, is_named",
    [
        (lambda db: host.ban(db, "ada", ""), False),
        (lambda db: entrants.delete(db, "ada"), False),
        (lambda db: host.pause(db, "ada", True), True),
        (lambda db: void_bot(db, "ada", None, True, None), True),
    ],
)
def test_the_knockout_leaves_out_those_who_were_taken_out(db, take_out, is_named):
    take_out(db)
    plan = knockout(db)
    assert sorted(plan.names) == ["bo", "cy", "di"]
    assert ("rated: ada." in "".join(plan.warnings)) == is_named
    with pytest.raises(InputError, match=r"has 3 rated bots.* needs 4"):
        knockout(db, 4)


def test_the_knockout_says_if_the_ranks_may_change(arena, db):
    arena.serve_again(reopen=True)
    assert "final is not over" in knockout(db).warnings[0]
    arena.serve_again(reopen=True, deadline=None)
    assert "still open" in knockout(db).warnings[0]


def test_the_knockout_of_larger_tables_says_that_it_seats_two(here):
    with stepped_arena(here, f"{SETTINGS}\nseats = 3", ANCHORS) as arena:
        with pytest.raises(InputError, match="has 0 rated bots"):
            knockout(arena.store.path)
        for name in NAMES[:2]:
            arena.upload(name, f"{HASTY}# {name}")
        arena.play_on()
        plan = knockout(arena.store.path)
    assert plan.seats == 2 and "--format round-robin --seats 3" in plan.warnings[-1]
