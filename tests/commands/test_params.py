"""Params that do not fit the bot that they are given to."""

import json
import sqlite3
import sys
from contextlib import closing
from dataclasses import dataclass
from typing import Literal, Optional

import pytest

from ninehole import Bot
from ninehole._params import misfits
from ninehole_server.config.flags import Flags
from ninehole_server.model.bots import params_as_json
from ninehole_server.plans.planning import plan_tournament
from support import HASTY

QUICK = ["greedy", "--rounds", 1, "--holes", 1]
HURRIED = HASTY + "    def __init__(self, hurry: float = 1, depth: int = 2): pass\n"


class Annotated(Bot):
    def __init__(
        self,
        real: float = 1,
        whole: "Optional[int]" = None,  # noqa: UP045
        either: int | str = 0,
        flag: bool = False,
        style: Literal["bold", "shy"] = "shy",
        slots: list[int] = (),
        unknown: "OnlyForTypeCheckers" = 0,  # noqa: F821
        plain=3,
        anything=None,
    ):
        pass


@dataclass
class WithFields(Bot):
    real: "float" = 1.0


@pytest.mark.parametrize(
    "name, value, message",
    [
        ("real", "2..5", 'must be a number, not "2..5"'),
        ("whole", "3", 'must be a whole number, not "3"'),
        ("whole", 2.5, "should be a whole number, not 2.5"),
        ("real", True, "should be a number, not true"),
        ("either", [1], "should be a whole number or text, not [1]"),
        ("flag", "no", 'should be true or false, not "no"'),
        ("style", "blod", "should be 'bold' or 'shy', not \"blod\""),
        ("slots", 1, "should be a list, not 1"),
        ("plain", "x", 'should be a number, not "x"'),
    ],
)
def test_only_text_for_an_annotated_number_is_serious(name, value, message):
    expected = f'param "{name}" {message}', message.startswith("must")
    assert list(misfits(Annotated, {name: value})) == [expected]


def test_what_fits_or_cannot_be_judged_passes():
    fitting = {"real": 2, "whole": 3, "either": "x", "slots": [1], "plain": 0.5, "style": "bold"}
    assert list(misfits(Annotated, fitting | {"unknown": "x", "anything": "x"})) == []
    assert [misfit.serious for misfit in misfits(WithFields, {"real": "x"})] == [True]


@pytest.mark.forked_bots
@pytest.mark.parametrize("source", [HURRIED, HURRIED.replace(": pass", ": hurry + 1")])
def test_text_for_a_number_is_refused_by_name_before_a_new_run(here, source):
    here.write("mine.py", source)
    done = here.run("run", "mine.py:hurry=2..5", *QUICK, code=2)
    assert 'param "hurry" must be a number, not "2..5"' in done.stderr
    assert not (here.path / "ninehole.db").exists()


@pytest.mark.forked_bots
def test_another_misfit_plays_with_a_warning(here):
    here.write("mine.py", HURRIED)
    warning = 'Warning: mine: param "depth" should be a whole number, not 2.5'
    assert warning in here.read("run", "mine.py:depth=2.5", *QUICK)
    assert here.json("check", "mine.py:depth=2.5", "--holes", 1)["warnings"] == [warning]


@pytest.mark.forked_bots
def test_a_stored_tournament_goes_on_with_a_param_that_a_new_one_would_refuse(here):
    here.write("mine.py", HURRIED)
    here.run("run", "mine.py:hurry=2", *QUICK)
    as_typed = plan_tournament(["mine.py:hurry=2..5"], Flags(database=here.path / "ninehole.db"))
    with closing(sqlite3.connect(here.path / "ninehole.db")) as db, db:
        stored = '{"hurry": "2..5"}', as_typed.entrants[0].bot.hash
        db.execute("UPDATE version SET params = ?, hash = ? WHERE id = 1", stored)
        db.execute("UPDATE tournament SET kind = json_set(kind, '$.arguments', NULL)")
    shown = here.read("resume", "--update", "--rounds", 2)
    assert 'Warning: mine: param "hurry" must be a number' in shown and len(here.export()) == 4


def test_the_longest_param_that_fits_is_launched_and_a_longer_one_is_refused_by_name(here):
    here.write("mine.py", HASTY + "    def __init__(self, a, book): pass\n")

    def run(length, code):
        entry = f'{{path = "mine.py", params = {{a = 1, book = "{"x" * length}"}}}}'
        here.write("t.toml", f'bots = [{entry}, {{sample = "greedy"}}]')
        return here.run("run", "t.toml", *QUICK[1:], code=code)

    run(131_035, code=0)
    assert 'param "book" is too long' in run(131_036, code=2).stderr


def test_infinity_is_sent_as_json_that_a_strict_reader_accepts():
    params = {"high": float("inf"), "low": [float("-inf")], 'say "Infinity"': "Infinity"}
    sent = params_as_json(params)
    assert json.loads(sent, parse_constant=pytest.fail) == params


def write_command_bot(here, value):
    here.write("mine/mine.py", HASTY + "    def __init__(self, gains): pass\n")
    command = json.dumps([sys.executable, "-m", "ninehole._launch", "mine.py"])
    here.write(
        "mine/bot.toml", f"command = {command}\nfiles = ['*.py']\nparams.gains = [1, {value}]"
    )


def test_nan_for_a_command_is_refused_by_name_before_a_new_run(here):
    write_command_bot(here, "nan")
    for command in (["run", "mine", *QUICK], ["check", "mine"]):
        assert 'mine: param "gains" holds nan' in here.run(*command, code=2).stderr
    assert not (here.path / "ninehole.db").exists()
    report = here.json("run", "mine", "random", *QUICK, "--skip-broken")
    assert len(report["standings"]) == 2 and "holds nan" in report["skipped"][0]


def test_a_stored_tournament_goes_on_with_nan_for_a_command(here):
    write_command_bot(here, "2")
    here.run("run", "mine", *QUICK)
    write_command_bot(here, "nan")
    bot = plan_tournament(["mine", "greedy"], Flags(database=here.path / "x.db")).entrants[0].bot
    with closing(sqlite3.connect(here.path / "ninehole.db")) as db, db:
        stored = json.dumps(bot.params), bot.hash
        db.execute("UPDATE version SET params = ?, hash = ? WHERE id = 1", stored)
    shown = here.read("resume", "--update", "--rounds", 2)
    assert 'Warning: mine: param "gains" holds nan' in shown and len(here.export()) == 4
