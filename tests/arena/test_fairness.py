"""The right bot is paused, no bot holds up the rest, and every verdict rests on matches."""

import time
from dataclasses import replace
from types import SimpleNamespace

import pytest

from arenas import stepped_arena
from ninehole_server.api import arena as host
from ninehole_server.arena import agenda, ladder, pairing, timekeeping
from ninehole_server.arena.agenda import next_job
from ninehole_server.arena.pausing import MADE_WAY, OUT_OF_TIME
from ninehole_server.arena.plans import plan_round
from ninehole_server.formats import format_of
from ninehole_server.model.matches import FaultCause
from ninehole_server.store import tournaments
from ninehole_server.store.matches import save_matches
from stocking import played
from support import HASTY, bot_source

pytestmark = pytest.mark.forked_bots
HANGS = bot_source("time.sleep(1000)")
QUICK = "from sample_bots.greedy import Greedy\nclass Mine(Greedy): pass"


def stock_round(arena, result):
    """One deal of ada against greedy. `result` has a letter for each match that ada finished:
    `p` if it played it, and `f` if it forfeited. With `t`, it then ran out of time."""
    bots = [pairing.Contender(arena.account(name).version_id) for name in ("greedy", "ada")]
    with arena.store.writing() as session:
        plan = plan_round(session, arena.spec, pairing.Round([tuple(bots)], 1), "a round")
        round = tournaments.begin_session(session, None, plan, 2)
        format = format_of(round)
        specs = format.matches_of(next(iter(format.next_step({}))))
        for letter, spec in zip(result.rstrip("t"), specs, strict=False):
            forfeits = (spec.key.seats.index("ada"),) if letter == "f" else ()
            record = played(plan, plan.names, causes=[FaultCause("timeout", "late")])
            save_matches(session, round, [replace(record, key=spec.key, forfeits=forfeits)])
        if result.endswith("t"):
            tournaments.update_entry(session, round, "ada", withdrawn=OUT_OF_TIME)
        tournaments.mark_finished(session, round)
        ladder.count_round(session, ladder.uncounted_round(session))


@pytest.mark.parametrize(
    "rounds, reason",
    [
        (["ff", "ff"], "it forfeited 4 of its last 4 matches"),
        (["fp", "", "ff"], "it forfeited 3 of its last 4 matches"),
        (["t", "t", "t"], "it forfeited or ran out of time in 3 rounds in a row"),
        (["t", "ft", "ff"], "it forfeited or ran out of time in 3 rounds in a row"),
        (["ff", "pp", "ff"], None),
        (["t", "t", "pt", "t", "t"], None),
        (["ff", "", "", ""], None),
    ],
)
def test_bad_rounds_in_a_row_pause_a_bot(here, rounds, reason):
    with stepped_arena(here) as arena:
        arena.upload("ada", HASTY)
        for result in rounds:
            assert arena.account("ada").paused is None
            stock_round(arena, result)
        assert arena.account("ada").paused == (reason and f"in a round, {reason}")
        assert arena.account("greedy").paused is None
        arena.choose_version("ada", 1)
        stock_round(arena, "pp")
        assert arena.account("ada").paused is None


@pytest.mark.slow
def test_a_bot_that_hangs_in_every_move_is_paused_within_three_rounds(here, monkeypatch):
    monkeypatch.setattr(timekeeping, "_LEAST_ALLOWANCE", 0.2)
    monkeypatch.setattr(timekeeping, "_DEALS_ALLOWED", 0)
    with stepped_arena(here, "move_time = 20", '"greedy"') as arena:
        arena.upload("ada", HANGS)
        for _ in range(3):
            arena.play_round()
        assert "ran out of time in 3 rounds" in arena.account("ada").paused
        assert arena.host.news[-1].text.startswith("ada is paused")


@pytest.mark.slow
@pytest.mark.parametrize("estimate", [100, 0.001], ids=["known to be slow", "turns slow"])
def test_slow_newcomers_make_way_for_a_quick_one(here, monkeypatch, estimate):
    monkeypatch.setattr(timekeeping, "_NEWCOMERS_WAIT", 0)
    monkeypatch.setattr(pairing, "ROUND_SECONDS", 2)
    real_start = timekeeping.Timekeeper.started

    def started(timekeeper, live, endpoints):
        real_start(timekeeper, live, endpoints)
        if "ada" in live.tournament.names and "cy" not in arena.tokens:
            arena.upload("cy", QUICK)

    monkeypatch.setattr(timekeeping.Timekeeper, "started", started)
    with stepped_arena(here, "move_time = 1000", '"greedy", "random"') as arena:
        arena.play_round()
        arena.upload("ada", HANGS, estimate)
        arena.upload("bo", HANGS, 200)
        assert arena.step() and not arena.tournament(2).finished
        arena.play_round()
        assert arena.rating("cy").elo and {"ada", "bo"}.isdisjoint(arena.tournament(3).names)
        with arena.store.writing() as session:
            assert next_job(session, arena.spec).what == 2  # It is not begun again.
            tournaments.update_tournament(session, arena.tournament(2), sessions=4)
        arena.play_round()
        assert arena.tournament(2).withdrawn == {"ada": MADE_WAY}
        assert arena.account("ada").paused is None


def test_quick_newcomers_do_not_stop_each_other_and_the_quickest_goes_first(here):
    with stepped_arena(here) as arena:
        for name, seconds in {"ada": 50, "bo": 20}.items():
            arena.upload(name, HASTY, seconds)
        with arena.store.writing() as session:
            plan = next_job(session, arena.spec).what
            assert sorted(plan.names) == ["counter", "greedy"]
            id = tournaments.begin_session(session, None, plan, 1).id
        arena.upload("cy", HASTY)
        with arena.store.reading() as session:
            assert not agenda.should_make_way(session, arena.spec, id, 1)
            assert next_job(session, arena.spec).what == id


@pytest.mark.slow
def test_a_verdict_that_could_not_be_played_says_so_and_is_played_when_it_can_be(here, monkeypatch):
    def rest():
        while arena.step():
            pass
        return arena.verdict("ada")

    broken = here.write("broken", "")
    with stepped_arena(here, "elo_margin = 2000\nmove_time = 20", '"greedy"') as arena:
        arena.upload("ada", f"import os\nassert not os.path.exists({str(broken)!r}), 'no'\n{HASTY}")
        arena.upload("ada", QUICK, at=time.time())
        monkeypatch.setattr(agenda, "FIRST_RETRY", 1000)
        host.pause(arena.store.path, "ada", True)
        assert rest()["result"] == "waiting"
        host.pause(arena.store.path, "ada", False)
        verdict = rest()
        assert verdict["result"] == "unplayed"
        assert verdict["problem"].startswith("Version 1 was withdrawn: it could not start")
        assert any("could not be compared" in news.text for news in arena.host.news)

        with arena.store.reading() as session:
            assert next_job(session, arena.spec, began_at=time.time() + 1).submission
            with monkeypatch.context() as later:
                later.setattr(agenda, "time", SimpleNamespace(time=lambda: time.time() + 1001))
                assert next_job(session, arena.spec).submission
        broken.unlink()
        arena.choose_version("ada", 2)
        assert rest()["result"] == "better"
