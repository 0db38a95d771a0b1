"""A check's rivals play in the host's own process."""

import sys

import pytest

from ninehole_server.config.flags import Flags
from ninehole_server.plans.practice import plan_check
from ninehole_server.runner import launching
from ninehole_server.workbench.check import check_bot


def check(here, seats):
    flags = Flags(database=here.path / "ninehole.db", options={"holes": 1}).setting(seats=seats)
    return check_bot(plan_check("counter", flags))


@pytest.mark.parametrize("seats", [2, 4])
def test_only_the_bot_itself_is_started(here, monkeypatch, seats):
    def note(bot, *more):
        started.append(bot.name)
        return command_for(bot, *more)

    started, command_for = [], launching.command_for
    monkeypatch.setattr(launching, "command_for", note)
    findings = check(here, seats)
    assert findings.passed and "the last hole" in findings.situations
    assert started == ["counter", "counter"]


def test_a_bot_is_not_blamed_if_a_sample_cannot_start_either(here, monkeypatch):
    monkeypatch.setattr(launching, "command_for", lambda *_: [sys.executable, "-S", "-c", ""])
    assert check(here, 2).no_start.startswith("the sample greedy could not start")
