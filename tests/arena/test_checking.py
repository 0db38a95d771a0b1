"""The check of an upload blames the right party, and a slow one holds up no other."""

import os
import resource
import signal
import tempfile

import anyio
import pytest

from arenas import KEY, spec_of
from ninehole_server.arena import checking
from ninehole_server.arena.checking import Checker, CheckFailed
from ninehole_server.util.children import Child
from serving import site_in_process
from support import HASTY, bot_source, zipped

pytestmark = [pytest.mark.anyio, pytest.mark.slow]
HANGS = bot_source("time.sleep(1000)").encode()


@pytest.fixture
async def checker(here):
    settings = f'{KEY}trusted = true\nanchors = ["greedy"]\nmove_time = 1000\n[rules]\nholes = 1'
    return Checker(spec_of(here, settings), here.path / "ninehole.db")


@pytest.fixture
def on_start(monkeypatch):
    """Calls a function with the number and the process of each check, before it has begun."""

    def on_start(act):
        def start(*arguments):
            started.append(child := Child(*arguments))
            act(len(started), child.process)
            return child

        started = []
        monkeypatch.setattr(checking, "Child", start)
        return started

    return on_start


async def test_each_check_has_a_process_that_was_started_before_its_upload(checker, on_start):
    started = on_start(lambda *_: None)
    with checking.CHECK_PROCESSES.keeping_spare():
        assert len(started) == 1
        assert (await checker.check("ada", "bot.py", HASTY.encode())).bot
        assert [child.process.poll() for child in started] == [0, None]
    assert len(started) == 2 and started[1].process.poll() is not None


async def test_a_spare_process_that_has_died_costs_an_upload_nothing(checker, on_start):
    started = on_start(lambda number, process: number == 1 and (process.kill(), process.wait()))
    with checking.CHECK_PROCESSES.keeping_spare():
        assert (await checker.check("ada", "bot.py", HASTY.encode())).bot
        assert [child.process.poll() for child in started] == [-signal.SIGKILL, 0, None]


async def test_a_check_that_is_killed_is_tried_again(checker, on_start):
    on_start(lambda number, process: number == 1 and process.kill())
    assert (await checker.check("ada", "bot.py", HASTY.encode())).bot


async def test_a_check_that_is_killed_twice_is_the_hosts_fault(checker, on_start):
    on_start(lambda number, process: process.kill())
    with pytest.raises(CheckFailed, match=r"by ada could not be checked: the process .* died"):
        await checker.check("ada", "bot.py", HASTY.encode())


async def test_a_full_temporary_folder_is_the_hosts_fault(checker, on_start):
    on_start(lambda _, process: resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (9000, 9000)))
    with pytest.raises(CheckFailed, match="File too large"):
        await checker.check("ada", "a.zip", zipped({"bot.py": HASTY, "data": " " * 10_000}))


async def test_a_missing_temporary_folder_is_the_hosts_fault(here, checker, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(here.path / "gone"))
    with pytest.raises(CheckFailed, match="gone: No such file"):
        await checker.check("ada", "bot.py", HASTY.encode())


async def test_a_sandbox_that_has_gone_is_the_hosts_fault(here, monkeypatch):
    checker = Checker(spec_of(here, KEY), here.path / "ninehole.db")
    monkeypatch.setenv("PATH", str(here.path))
    with pytest.raises(CheckFailed, match="bubblewrap"):
        await checker.check("ada", "bot.py", HASTY.encode())


async def test_a_check_ends_at_its_limit_and_leaves_nothing(here, checker, on_start, monkeypatch):
    monkeypatch.setattr(checking, "FIRST_TRY_SECONDS", 0)
    monkeypatch.setattr(checking, "CHECK_SECONDS", 0.1)
    monkeypatch.setattr(tempfile, "tempdir", str(here.write("temporary/a", "").parent))
    started = on_start(lambda *_: None)
    checked = await checker.check("ada", "bot.py", HANGS)
    assert (checked.bot, checked.problem) == (None, "its check took over the limit of 0.1 s")
    assert [child.process.poll() is None for child in started] == [False, False]
    assert os.listdir("temporary") == ["a"]


async def test_slow_checks_hold_up_no_quick_one(checker, on_start, monkeypatch):
    def note(number, process):
        if number == 3:  # Both have had their short tries.
            monkeypatch.setattr(checking, "FIRST_TRY_SECONDS", 1000)
            long_try.set()

    long_try = anyio.Event()
    monkeypatch.setattr(checking, "FIRST_TRY_SECONDS", 0.1)
    monkeypatch.setattr(checking, "CHECK_SECONDS", 1000)
    on_start(note)
    async with anyio.create_task_group() as tasks:
        for name in ("ada", "bo"):
            tasks.start_soon(checker.check, name, "bot.py", HANGS)
        await long_try.wait()
        assert (await checker.check("cy", "bot.py", HASTY.encode())).bot
        tasks.cancel_scope.cancel()


def test_the_host_is_told_why_and_the_entrant_that_it_is_not_their_fault(
    here, on_start, monkeypatch, caplog
):
    on_start(lambda number, process: process.kill())
    with site_in_process(here, monkeypatch) as site:
        answer = site.upload(token := site.join("ada"), HASTY)
        assert answer.status_code == 503 and "no fault of yours" in answer.json()["problem"]
        assert site.get("me", token)["submissions"] == []
    assert "an upload by ada could not be checked: the process" in caplog.text
