"""The channel to a child process, which an arena, the workers and the watchdog all use."""

import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from ninehole_server.util.children import Child, pack
from ninehole_server.workers.transports import WorkerLost, start_here

FUNCTIONS = """
import threading

def echo(parent, *first):
    print("This must not get into the pipe.", flush=True)
    parent.send(first)
    while (value := parent.receive()) is not None:
        parent.send(value)
    parent.send("gone")

def hang(parent):
    parent.send("here")
    threading.Event().wait()
"""


@pytest.fixture
def start(here):
    here.write("functions.py", FUNCTIONS)
    functions = {"__name__": "functions"}
    exec(FUNCTIONS, functions)
    variables = {"PYTHONPATH": str(here.path)}
    return lambda name, *values, **options: Child(
        functions[name], *values, variables=variables, **options
    )


def test_values_go_both_ways_and_printing_does_not_disturb_them(start):
    with closing(start("echo", 1, Path("a"))) as child:
        assert child.receive() == (1, Path("a"))
        for value in ([], os.urandom(1 << 20)):
            child.send(value)
            assert child.receive() == value
    assert child.process.returncode == 0 and child.receive() is None


def test_a_message_may_come_in_parts_but_half_of_one_is_ignored(start):
    with closing(start("echo")) as child:
        message = pack("whole")
        for part in (message[:3], message[3:], message[:-1]):
            child.send_bytes(part)
        child.process.stdin.close()
        assert list(iter(child.receive, None)) == [(), "whole", "gone"]


@pytest.mark.slow
def test_a_stuck_child_ends_once_its_parent_has_gone_unless_it_is_unhurried(start):
    with closing(start("hang", unhurried=True)) as slow, closing(start("hang")) as stuck:
        for child in (slow, stuck):
            assert child.receive() == "here"
            child.process.stdin.close()
        stuck.process.wait()
        codes = slow.process.poll(), stuck.process.poll()
        slow.process.kill()
    assert codes == (None, 1)


@pytest.mark.anyio
async def test_a_worker_with_other_code_says_so():
    async with start_here("another digest") as worker:
        with pytest.raises(WorkerLost, match="its copy of Ninehole differs"):
            await worker.receive()


def test_the_watchdog_loads_nothing_slow():
    look = "import sys, ninehole_server.runner.watchdog; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", look], text=True).split()
    assert {"anyio", "asyncio", "grpc", "ninehole"}.isdisjoint(loaded)
