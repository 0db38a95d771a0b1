import shlex
import signal
import sqlite3
import sys
from contextlib import closing

import pytest

import ninehole_server as nh
from support import MOST_JOBS, bot_source

pytestmark = pytest.mark.forked_bots

# With the right mood it plays as counter does. With any other it plays at random.
MOODY = """
import os
from sample_bots.counter import Counter

class Moody(Counter):
    def __init__(self, mood="sleepy", salt: float = 0, n=0):
        super().__init__()
        self.mood = mood
        if n > 9:
            raise ValueError("n is at most 9") from None
        with open(os.environ["MADE"], "a") as made:
            print(os.getpid(), mood, type(salt).__name__, type(n).__name__, file=made)

    def act(self, view):
        return super().act(view) if self.mood == "keen" else self.rng.choice(view.legal_actions)
"""
PARAMS = "--param", "mood=sleepy,keen,bored", "--param", "salt=0..1", "--param", "n=0..9"
SHORT = "--holes", 1, "--seed", 1


@pytest.fixture
def made(here, monkeypatch):
    here.write("moody.py", MOODY)
    monkeypatch.setenv("MADE", str(file := here.write("made.txt", "")))
    return lambda: [line.split() for line in file.read_text().splitlines()]


@pytest.mark.main_path
def test_it_finds_the_param_that_matters_and_confirms_it_on_fresh_deals(here, made):
    screen = here.read("tune", "moody.py", *PARAMS, "--matches", 400, *SHORT)
    tuning = nh.load(tournament=1)
    assert tuning.params["mood"] == "keen" and tuning.gain and 360 <= tuning.matches <= 400
    assert [effect.significant for effect in tuning.effects] == [True, False, False]
    assert tuning.confirmation == nh.load(tournament=2).to_dict()
    assert f"by about {tuning.confirmation.margin:.2f} points" in screen
    assert "<table>" in tuning._repr_html_() and "not clearly" in repr(tuning)
    assert tuning.entry in here.read("standings", "--tournament", 1)

    search, confirmation = (here.export("--tournament", id) for id in (1, 2))
    assert {match["deal"] for match in search}.isdisjoint(match["deal"] for match in confirmation)
    here.run("export", "--tournament", 1, "--output", "tuning.jsonl")
    here.run("verify", "tuning.jsonl")
    for command in ["review"], ["export", "--format", "html"]:
        assert "is --tournament 2" in here.run(*command, "--tournament", 1, code=2).stderr
    assert len({pid for pid, *_ in made()}) <= 3 + 8 * (1 + MOST_JOBS)
    assert {(salt, n) for _, mood, salt, n in made()[3:] if mood != "sleepy"} == {("float", "int")}
    assert "mood = " in here.run("debug", search[-1]["id"], "--bot", "moody.py", "--seat", 0).stdout

    (pasted,) = shlex.split(screen.splitlines()[-1])
    here.run("match", pasted, *SHORT)
    versions = here.json("versions", "moody")["versions"]
    assert [version["params"] for version in versions] == [{}, tuning.params]


def test_a_stopped_tuning_resumes_to_the_same_result(here, made):
    flags = "moody.py", *PARAMS, "--against", "random", "--matches", 120, *SHORT
    whole = here.json("tune", *flags, "--db", "whole.db")
    with here.fork("tune", *flags) as host:
        assert any("After generation" in line for line in host.stdout)
        host.send_signal(signal.SIGINT)
        assert "resume --tournament 1" in host.communicate()[1]
    assert here.json("resume") == whole
    with closing(sqlite3.connect("ninehole.db")) as store, store:  # As if it were killed late.
        store.execute("UPDATE tournament SET finished_at = NULL WHERE id = 2")
    assert nh.resume(progress=False).to_dict() == whole


def test_it_says_so_when_there_is_no_gain(here, made):
    tuning = nh.tune("moody.py", {"salt": (0, 1)}, matches=24, holes=1, seed=1, progress=False)
    assert not tuning.gain and tuning.confirmation.margin == 0 and "No gain" in repr(tuning)


def test_a_command_bot_is_started_again_for_each_candidate(here, made):
    top = 'print(os.environ["NINEHOLE_PARAMS"], file=open(os.environ["MADE"], "a"), flush=True)'
    here.write("other/bot.py", bot_source(top=top, methods="def __init__(self, n=0): pass"))
    here.write(
        "other/bot.toml", f"command = {[sys.executable, '-m', 'ninehole._launch', 'bot.py']}"
    )
    flags = "--param", "n=1..3", "--against", "random", "--matches", 24
    tuning = here.json("tune", "other", *flags, *SHORT)
    started = [line[-1].rstrip("}") for line in made()]
    assert started.count("2") == 1 + 2 * (tuning["params"]["n"] == 2)  # The duel has two seats.


@pytest.mark.parametrize(
    "flags, reason",
    [
        (("--param", "slat=0..1"), 'Did you mean "salt"'),
        (("--param", "mood=1,2"), 'param "mood" should be text'),
        (("--param", "n=0..10"), "with n=10: "),
        (("--param", "n=0..9", "--matches", 10), "at least 24"),
    ],
)
def test_a_tuning_that_cannot_work_is_refused_and_stores_nothing(here, made, flags, reason):
    assert reason in here.run("tune", "moody.py", *flags, code=2).stderr
    assert not (here.path / "ninehole.db").exists()


def test_a_bot_that_keeps_failing_ends_the_tuning_with_the_cause(here):
    here.write("broken.py", bot_source("1 / 0", methods="def __init__(self, n=0): pass"))
    error = here.run("tune", "broken.py", "--param", "n=0..9", *SHORT, code=1).stderr
    assert "ZeroDivisionError" in error and "logs --tournament 1" in error
