"""The API's functions, called in this process with real bot processes."""

import asyncio
import json
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import ninehole_server as nh
from ninehole import Bot, Rules
from ninehole_server.referee.player import Player
from sample_bots.greedy import Greedy
from support import HASTY, ROOT, bot_source, faults_in

pytestmark = pytest.mark.forked_bots

QUICK = {"holes": 1, "seed": 7, "progress": False}
FLAGS = ["--holes", 1, "--seed", 7]


def but_for_the_time(document):
    return {key: value for key, value in document.items() if key != "started"}


@pytest.mark.main_path
def test_run_takes_each_kind_of_bot_and_gives_the_commands_document(here, capfd):
    here.write("mine.py", HASTY)
    bold = nh.Entry("greedy", name="bold", params={"threshold": np.int64(6)})
    result = nh.run([Path("mine.py"), Greedy, bold], rounds=2, **QUICK)
    assert capfd.readouterr() == ("", "")
    assert (result.bots, result.matches, result.finished) == (["mine", "greedy", "bold"], 12, True)
    assert result.standings[-1].name == "mine" and result.standings[-1].elo < 1500
    assert result.to_dict() == here.json("standings") == nh.load().to_dict()
    assert here.json("versions", "bold")["versions"][0]["params"] == {"threshold": 6}

    entries = 'path = "mine.py"', 'sample = "greedy"', 'sample = "greedy"\nname = "bold"'
    here.write("t.toml", "".join(f"[[bots]]\n{e}\n" for e in entries) + "params.threshold = 6")
    printed = here.json(
        "run", "t.toml", "--rounds", 2, "--name", "Round robin", *FLAGS, "--db", "b"
    )
    assert but_for_the_time(printed) == but_for_the_time(result.to_dict())


def test_a_duel_and_a_match_give_the_commands_documents(here):
    duel = nh.duel("random", "greedy", matches=4, db="a.db", **QUICK)
    assert duel.to_dict() == here.json("duel", "random", "greedy", "--matches", 4, *FLAGS)
    assert (duel.verdict, duel.matches) == ("undecided", 4) and duel.margin < -duel.margin_error
    match = nh.match(["random", "greedy"], rules="four", set={"jokers": 2}, db="a.db", **QUICK)
    flags = "--rules", "four", "--set", "jokers=2", *FLAGS
    assert match.to_dict() == here.json("match", "random", "greedy", *flags)
    for played in (duel, match):
        loaded = nh.load(db="a.db", tournament=int(played.tournament))
        assert (type(loaded), loaded.to_dict()) == (type(played), played.to_dict())


def test_rules_may_be_an_object_and_options_may_be_typed_as_on_the_command_line(here):
    rules = Rules.preset("nine", values={"K": -1})
    match = nh.match("random", rules=rules, set=["jokers=4"], **QUICK)
    assert Rules(**match.rules) == Rules.preset(
        "nine", values={"K": -1}, jokers=4, holes=1, decks=1
    )


def test_it_works_within_a_running_event_loop_and_from_two_threads_at_once(here, capfd):
    play = partial(nh.run, ["random", "greedy"], rounds=20, **QUICK)

    async def in_a_loop():
        return play()

    with ThreadPoolExecutor() as threads:
        other = threads.submit(play)
        results = asyncio.run(in_a_loop()), other.result()
    assert {result.tournament for result in results} == {"1", "2"}
    assert results[0].standings == results[1].standings
    assert capfd.readouterr() == ("", "")


def test_the_progress_bar_is_all_that_it_prints(here, capfd):
    here.write("loud.py", bot_source("print('hello')"))
    nh.run(["loud.py", "greedy"], rounds=2, holes=1, name="Cup")
    printed, bar = capfd.readouterr()
    assert printed == "" and "4/4" in bar.split("\r")[-1]
    assert {line[:5] for line in bar.strip().split("\r")} == {"Cup: "}


def test_resume_adds_rounds_and_bots_and_returns_a_finished_tournament_as_it_is(here):
    first = nh.run([nh.Entry("random", name="dice"), "greedy"], rounds=1, **QUICK)
    assert nh.resume().to_dict() == first.to_dict()
    assert nh.resume(update=True, rounds=2, progress=False).matches == 4
    later = nh.resume(["counter"], update=True, progress=False)
    assert (later.bots, later.matches) == (["dice", "greedy", "counter"], 12)
    matches = first.to_frame("matches")
    assert "counter" in first.match(matches.query("bot == 'counter'").match.iloc[0]).seats
    with pytest.raises(nh.InputError, match="id is text"):
        first.match(1)


def test_a_broken_entry_can_be_left_out_and_a_failing_bot_is_in_the_result(here):
    here.write("bad.py", bot_source("1 / 0"))
    result = nh.run(["gone.py", "bad.py", "greedy"], rounds=9, skip_broken=True, **QUICK)
    assert [(row.name, row.withdrawn) for row in result.standings][-1] == ("bad", True)
    assert "gone.py" in result.skipped[0] and "gone.py" in repr(result)
    assert "ZeroDivisionError" in repr(result)
    here.write("dead.py", "import os; os._exit(3)")
    with pytest.raises(nh.RunError, match=r"could not be played: dead is withdrawn.*code 3"):
        nh.match("dead.py", **QUICK)
    assert nh.load(tournament=2).matches == 0


def test_a_released_store_loads_and_resumes(here):
    release = ROOT / "tests/promises/releases/0.1.0"
    shutil.copy(release / "ninehole.db", "old.db")
    old = json.loads((release / "standings.json").read_text())
    assert [row.name for row in nh.load("old.db", 1).standings] == [
        row["name"] for row in old["standings"]
    ]
    assert nh.load("old.db", 2).verdict in ("first", "second", "equal", "undecided")
    stopped = nh.load("old.db", 3)
    resumed = nh.resume(db="old.db", tournament=3, progress=False)
    assert (stopped.finished, resumed.finished) == (False, True)
    assert stopped.matches < resumed.matches


class Idle(Bot):
    pass


@pytest.mark.parametrize(
    "call, message",
    [
        (partial(nh.run, ["gredy", "random"]), 'Did you mean "greedy"'),
        (partial(nh.run, [7, "random"]), "a bot is a Bot class, text, a Path or an Entry, not 7"),
        (partial(nh.run, []), "the list of bots is empty"),
        (partial(nh.run, db=":memory:"), "always stored in a file"),
        (partial(nh.run, nh.Entry("a@1", files=["x"])), "no files can be added"),
        (partial(nh.load, tournament=[1]), "must be an id"),
        (partial(nh.run, [Greedy()]), "give the class Greedy, and not an object of it"),
        (partial(nh.run, [dict]), "dict does not extend Bot"),
        (partial(nh.run, nh.Entry("greedy", params={"a": print})), "params.a: must be text"),
        (partial(nh.run, nh.Entry("greedy", name="")), "name: must have 1 to 100 characters"),
        (partial(nh.run, nh.Entry("greedy", params={"treshold": 1})), 'mean "threshold"'),
        (partial(nh.match, Idle), 'Idle has no method "act'),
        (partial(nh.match, []), "name at least one bot"),
        (partial(nh.run, rounds=0), "rounds: must be at least 1"),
        (partial(nh.run, rounds="5"), "rounds: must be a whole number"),
        (partial(nh.run, rules="sx"), 'Did you mean "six"'),
        (partial(nh.run, rules=6), "rules: must be a name"),
        (partial(nh.run, set={"joker": 2}), 'Did you mean "jokers"'),
        (partial(nh.run, set=4), "set: must be a dict"),
        (partial(nh.run, holes=1.5), "holes: must be a whole number"),
        (partial(nh.run, jobs=0), "jobs: must be at least 1"),
        (partial(nh.run, pace="slow"), "pace: must be a number"),
        (partial(nh.duel, "greedy", "random", matches=0), "matches: must be at least 1"),
        (partial(nh.duel, "greedy", "random", margin=-1), "margin: must be 0 or more"),
        (partial(nh.resume, 3), "write resume(tournament=3)"),
        (partial(nh.resume), "nothing is stored"),
        (partial(nh.load, 3), "write load(tournament=3)"),
        (partial(nh.load, tournament=1), "nothing is stored"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_refused_with_its_cause_and_nothing_is_stored(here, call, message):
    with pytest.raises(nh.InputError) as refusal:
        call()
    assert message in str(refusal.value) and list(here.path.iterdir()) == []


@pytest.mark.parametrize(
    "call",
    ["run(BOTS, rounds=30, **TERMS)", "duel(*BOTS, matches=60, **TERMS)"],
    ids=["run", "duel"],
)
def test_ctrl_c_keeps_what_was_played_and_the_script_can_resume_it(here, monkeypatch, call):
    stall = "if len(PLAYED) >= 3 and Path(os.environ['STALL']).exists(): time.sleep(600)"
    methods = "def on_match_end(self, result): PLAYED.append(result)"
    here.write("mine.py", bot_source(stall, "PLAYED = []", methods))
    monkeypatch.setenv("STALL", str(here.write("stall", "")))
    script = f"""
import os, signal, ninehole_server as nh
signal.signal(signal.SIGINT, signal.default_int_handler)
BOTS, TERMS = ["mine.py", "greedy"], dict(holes=1, seed=1, move_time=600)
try:
    nh.{call}
except KeyboardInterrupt as stop:
    print(stop)
os.remove("stall")
stopped = nh.load()
kept = stopped.to_frame("matches").match.nunique()
resumed, unbroken = nh.resume(), nh.{call}
print(stopped.finished, 0 < kept < 60, resumed.finished, resumed.matches)
print(resumed.to_frame("moves").equals(unbroken.to_frame("moves")))
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as python:
        try:
            # The bar's latest drawing has no end of line, and it may be the only one past 0.
            drawn = iter(python.stderr.buffer.read1, b"")
            lines = (line for part in drawn for line in part.splitlines())
            assert any(b"/60" in line and b" 0/60" not in line for line in lines)
            python.send_signal(signal.SIGINT)
            stop, *results = python.communicate()[0].splitlines()
        finally:
            python.kill()
    assert "resume(db='ninehole.db', tournament=1) plays the rest" in stop
    assert results == ["False True True 60", "True"]


def test_an_exception_in_the_referee_is_the_hosts_error_and_no_bot_is_charged(here, monkeypatch):
    receive = Player.receive

    def faulty_receive(player, answers, now):
        if any(seat.table.spec.key.round == 2 for seat in player.seats):
            raise LookupError("a bug in the host")
        return receive(player, answers, now)

    with monkeypatch.context() as patch, pytest.raises(LookupError, match="a bug") as failure:
        patch.setattr(Player, "receive", faulty_receive)
        nh.run(["random", "greedy"], rounds=4, jobs=1, **QUICK)
    assert "resume(" in failure.value.__notes__[0]
    assert nh.resume(progress=False).matches == 8 and faults_in(here.export()) == []


def test_a_port_is_free_again_after_a_run_that_could_not_begin(here):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        listen = f"127.0.0.1:{probe.getsockname()[1]}"
    here.write("bad.py", "spoilt(")
    with pytest.raises(nh.InputError, match="syntax error"):
        nh.run(["bad.py", "greedy"], listen=listen, **QUICK)
    assert nh.run(["random", "greedy"], rounds=1, listen=listen, **QUICK).finished
