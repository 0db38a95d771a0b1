"""Hosts that are killed, suspended or short of cores, in real processes."""

import fcntl
import os
import re
import select
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil
import pytest

from ninehole_server.referee.clock import MoveTimer, Usage
from support import FIRST_TO, HASTY, bot_source, faults_in

BURN = """
def burn(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end: pass
"""
linux_only = pytest.mark.skipif(
    sys.platform != "linux", reason="only Linux times the wait for a core"
)


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener


@contextmanager
def busy(count, cores):
    with ExitStack() as stack:
        for _ in range(count):
            hog = stack.enter_context(
                subprocess.Popen([sys.executable, "-c", "while True: pass"], start_new_session=True)
            )
            stack.callback(hog.kill)
            os.sched_setaffinity(hog.pid, cores)
        yield


@pytest.mark.parametrize(
    "ending, command",
    [
        *((e, "match") for e in ("finishes", "hangs", "SIGINT", "SIGTERM", "SIGHUP", "SIGKILL")),
        *((e, "run greedy --rounds 1 --jobs 2") for e in ("SIGINT", "SIGKILL")),
    ],
)
def test_no_process_is_left_behind(here, listener, ending, command):
    """A bot and its children share a connection to this test, which ends when all are gone."""
    act = f"""
    if view.hole == 0 and view.turn == 0 and view.phase == "turn":
        sys.line = socket.create_connection({listener.getsockname()})
        share = dict(pass_fds=[sys.line.fileno()])
        subprocess.Popen(["sleep", "600"], env={{}}, **share)
        subprocess.Popen(["sleep", "600"], start_new_session=True, **share)
        subprocess.run("sleep 600 &", shell=True, start_new_session=True, **share)  # A daemon.
        sys.line.sendall(os.getcwd().encode())
        {"pass" if ending == "finishes" else "time.sleep(600)"}
    """
    here.write("mine.py", bot_source(act, top="import socket, subprocess"))
    stop, move_time = getattr(signal, ending, None), 0.3 if ending == "hangs" else 600
    with (
        here.start(*command.split(), "mine.py", "--holes", 1, "--move-time", move_time) as host,
        listener.accept()[0] as line,
    ):
        copy = Path(line.recv(4096).decode())
        helpers = psutil.Process(host.pid).children(recursive=True) if stop else []
        if stop:
            assert helpers
            host.send_signal(stop)
        _, errors = host.communicate()
        assert line.recv(1) == b""
    assert host.returncode == {None: 0, signal.SIGKILL: -9}.get(stop, 130)
    assert "Traceback" not in errors
    while any(map(alive, helpers)):
        psutil.wait_procs(helpers, timeout=0.05)
    assert not copy.parent.exists()


def alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("moment", ["act", "top"])
def test_nobody_is_charged_while_the_host_and_the_referee_are_suspended(here, listener, moment):
    """A bot's parent is its referee: the host itself, or a worker."""
    wait = f"""
if first_to({str(here.path / "once")!r}):
    with __import__("socket").create_connection({listener.getsockname()}) as line:
        line.sendall(str(os.getppid()).encode())
        line.recv(1)
"""
    source = bot_source(wait, FIRST_TO) if moment == "act" else bot_source(top=FIRST_TO + wait)
    here.write("mine.py", source)
    settings = "rounds = 3\nmove_time = 1\ntime_bank = 0\nstart_time = 4\n"
    here.write("t.toml", settings + '[[bots]]\npath = "mine.py"\n[[bots]]\nsample = "greedy"')
    with here.fork("run", "t.toml") as host:
        with ExitStack() as suspended, listener.accept()[0] as line:
            for pid in {int(line.recv(20)), host.pid}:
                os.kill(pid, signal.SIGSTOP)
                suspended.callback(os.kill, pid, signal.SIGCONT)
            time.sleep(5)  # The length of the suspension is what is tested.
        host.communicate()
    matches = here.export()
    assert (host.returncode, len(matches), faults_in(matches)) == (0, 6, [])


@linux_only
def test_thinking_for_half_the_move_time_with_every_core_busy_is_no_fault(here):
    here.write("mine.py", bot_source("burn(0.05)", top=BURN))
    cores = sorted(os.sched_getaffinity(0))[:2]
    flags = "--move-time", 0.1, "--time-bank", 0, "--rounds", 1, "--holes", 1
    with busy(len(cores), cores):
        pinned = {"preexec_fn": lambda: os.sched_setaffinity(0, cores)}
        here.start("run", "mine.py", "mine.py", *flags, **pinned).communicate()
    matches = here.export()
    assert (len(matches), faults_in(matches)) == (2, [])


@linux_only
def test_the_host_is_warned_when_a_busy_machine_is_the_likely_cause(here):
    """The bot thinks in a thread, as bots in some languages always do."""
    core = min(os.sched_getaffinity(0))
    top = f"""{BURN}
import threading
def think():
    os.sched_setaffinity(0, {{{core}}})
    burn(0.1)
    done.set()
    time.sleep(600)
done = threading.Event()
"""
    act = """
    if not done.is_set():
        threading.Thread(target=think, daemon=True).start()
        done.wait()
    """
    here.write("mine.py", bot_source(act, top))
    flags = "--holes", 1, "--move-time", 0.3, "--time-bank", 0
    with here.start("match", "mine.py", *flags) as host, busy(9, {core}):
        shown = host.communicate()[0]
    assert "Warning: a bot timed out while it waited for a core" in shown
    assert re.search(r"wall time \d\.\d\d s, CPU time 0\.[01]\d s.* a busy machine", shown)


@pytest.mark.parametrize("cpu, busy_machine", [(0.9, False), (0.01, True)])
def test_a_move_that_never_ends_is_the_machines_doing_only_if_it_barely_ran(cpu, busy_machine):
    timer = MoveTimer(move_time=1.0)
    timer.tick(0.02)
    timer.read_usage = lambda: Usage(cpu=cpu, core_wait=4 - cpu)
    timer.tick(4.0)
    assert timer.timeout(bank=1, hung=True).busy_machine == busy_machine


@pytest.mark.parametrize(
    "wall, usage, overrun, busy_machine",
    [
        (1.5, Usage(cpu=1.5), 0.5, False),
        (1.5, Usage(cpu=0.0), 0.5, False),
        (1.5, Usage(cpu=0.7, core_wait=0.8), 0.0, True),
        (3.0, Usage(cpu=0.7, core_wait=2.3), 1.0, True),
        (3.0, Usage(cpu=1.5, core_wait=1.5), 1.0, False),
    ],
)
def test_waiting_for_a_core_is_excused_up_to_one_move_time(wall, usage, overrun, busy_machine):
    timer = MoveTimer(move_time=1.0)
    timer.tick(0.02)
    timer.read_usage = lambda: usage
    timer.tick(wall)
    assert timer.overrun == pytest.approx(overrun, abs=0.02)
    cause = timer.timeout(bank=0)
    assert f"wall time {wall:.2f} s, CPU time {usage.cpu:.2f} s" in cause.detail
    assert cause.busy_machine == busy_machine


@pytest.mark.parametrize("errors", [subprocess.PIPE, subprocess.STDOUT], ids=["own", "shared"])
def test_ctrl_c_stops_a_host_whose_pipe_is_full(here, errors):
    here.write("mine.py", HASTY)
    reader, writer = os.pipe()
    if sys.platform == "linux":  # A small pipe fills sooner.
        fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 8192)
    arguments = "run", "mine.py", "greedy", "--rounds", 1_000_000, "--holes", 1
    with here.start(*arguments, stdout=writer, stderr=errors) as host, open(reader) as pipe:
        pipe.readline()
        while select.select([], [writer], [], 0)[1]:  # Nothing tells of a pipe that has filled.
            time.sleep(0.05)
        host.send_signal(signal.SIGINT)
        assert host.wait() == 130
        if errors == subprocess.PIPE:
            assert " resume --tournament 1" in host.stderr.read()
    os.close(writer)
    matches = here.export()
    assert matches and faults_in(matches) == []


def test_a_host_whose_reader_has_gone_says_how_to_carry_on(here):
    with here.start("run", "random", "greedy", "--rounds", 1_000_000, "--holes", 1) as host:
        host.stdout.readline()
        host.stdout.close()
        first, second = host.stderr.read().splitlines()
    assert (host.returncode, first) == (1, "Error: whatever was reading the output has gone")
    assert second.endswith(" resume --tournament 1")
