"""Worker processes and a real Dask cluster. The records must not depend on either."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack

import anyio
import psutil
import pytest

from ninehole import Rules
from ninehole_server.model.matches import Limits
from ninehole_server.runner.interface import Setup, event_queue
from ninehole_server.runner.runner import open_runner
from ninehole_server.util.errors import RunError, ungroup_errors
from ninehole_server.workers import cluster, pool
from ninehole_server.workers.jobs import Jobs
from support import Folder, bot_source, by_name, faults_in

pytestmark = pytest.mark.forked_bots

# Where the variable GATE is set, a process's second match calls that port and waits for a byte.
GATED = bot_source(
    top="""
    import itertools, socket
    MATCHES = itertools.count(1)
    if os.environ.get("BROKEN"):
        import a_package_that_this_worker_lacks
    """,
    methods="""
    def on_match_start(self, info):
        if next(MATCHES) == 2 and "GATE" in os.environ:
            with socket.socket() as line:
                if line.connect_ex(("127.0.0.1", int(os.environ["GATE"]))) == 0:
                    line.sendall(str(os.getppid()).encode())
                    line.recv(1)
    def on_match_end(self, result):
        print("played with hash seed", os.environ["PYTHONHASHSEED"])
    """,
)
RUN = ["run", "gated.py", "random", "--rounds", 20, "--holes", 1, "--seed", 3, "--move-time", 600]


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    """The export of one job."""
    folder = Folder(tmp_path_factory.mktemp("alone"))
    folder.write("gated.py", GATED)
    folder.run(*RUN, "--jobs", 1)
    matches = folder.export()
    assert len(matches) == 40
    return matches


@pytest.fixture
def gate():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener


class Dask:
    def __init__(self, stack, folder):
        self._stack, self._folder = stack, folder
        self.scheduler = self._start("dask_scheduler", "--port", "0")
        line = next(line for line in self.scheduler.stderr if "Scheduler at:" in line)
        self.address = line.split()[-1]

    def add_worker(self, threads=1, **variables):
        options = ["--nthreads", str(threads), "--no-nanny", "--local-directory", self._folder]
        return self._start("dask_worker", self.address, *options, **variables)

    def _start(self, program, *arguments, **variables):
        private = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        process = subprocess.Popen(
            [sys.executable, "-m", f"distributed.cli.{program}", *arguments, *private],
            cwd=self._folder,
            env=os.environ | variables,
            stderr=subprocess.PIPE,
            text=True,
        )
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process


@pytest.fixture
def dask(tmp_path_factory):
    with ExitStack() as stack:
        yield Dask(stack, tmp_path_factory.mktemp("dask"))


def test_two_jobs_give_the_export_of_one_though_one_is_killed(here, alone, gate):
    here.write("gated.py", GATED)
    environment = os.environ | {"GATE": str(gate.getsockname()[1])}
    with here.start(*RUN, "--jobs", 2, env=environment) as host:
        with gate.accept()[0] as line:
            gate.close()
            worker = psutil.Process(int(line.recv(20)))
            assert worker.ppid() == host.pid
            worker.kill()
            assert line.recv(1) == b""
        printed, _ = host.communicate()
    assert host.returncode == 0 and "its process was killed. Dealing out its" in printed
    assert here.export() == alone


def test_a_cluster_gives_the_export_of_one_job_though_a_worker_is_killed(here, alone, dask, gate):
    bot = here.write("gated.py", GATED)
    with here.fork(*RUN, "--cluster", dask.address, "--jobs", 2) as host:
        assert any("Waiting for a worker" in line for line in host.stdout)
        bot.unlink()  # Only the snapshot is left.
        doomed = dask.add_worker(GATE=str(gate.getsockname()[1]))
        with gate.accept()[0] as line:
            line.recv(20)
            dask.add_worker(PYTHONHASHSEED="6640")  # As Dask's nanny sets it.
            assert any(line.startswith("5/40") for line in host.stdout)
            doomed.kill()
            assert line.recv(1) == b""
        printed = host.stdout.read()
    assert host.returncode == 0 and "Lost the runner at tcp://127.0.0.1" in printed
    assert here.export() == alone
    assert set(re.findall(r"hash seed (\d+)", here.read("logs", "gated"))) == {"0"}


def test_a_killed_host_leaves_no_bot_on_the_cluster(here, dask, gate):
    here.write("gated.py", GATED)
    dask.add_worker(GATE=str(gate.getsockname()[1]))
    with here.fork(*RUN, "--cluster", dask.address) as host, gate.accept()[0] as line:
        line.recv(20)
        host.kill()
        assert line.recv(1) == b""


def test_a_run_stops_in_plain_words_if_the_scheduler_dies(here, dask):
    with here.fork("run", "greedy", "random", "--cluster", dask.address) as host:
        assert any("Waiting for a worker" in line for line in host.stdout)
        dask.scheduler.kill()
        cause, way_on = host.communicate()[1].splitlines()
    assert host.returncode == 1 and "has gone" in cause and "resume --tournament 1" in way_on


@pytest.mark.anyio
async def test_a_frozen_scheduler_is_given_up(here, dask, monkeypatch):
    monkeypatch.setattr(pool, "SILENCE", 0.2)
    setup, jobs = Setup([], Rules(), Limits()), Jobs(cluster=dask.address)
    with (
        pytest.raises(RunError, match="has stopped answering"),
        ungroup_errors(),
        event_queue() as (events, _),
    ):
        async with (
            open_runner(setup, events) as host,
            pool.open_pool(setup, jobs, events, host.referee.clock) as workers,
        ):
            dask.scheduler.send_signal(signal.SIGSTOP)
            workers.start(1, 2)
            try:
                await anyio.sleep_forever()
            finally:
                dask.scheduler.kill()  # Or the client would take seconds to close.


@pytest.mark.anyio
async def test_runners_are_spread_over_the_workers_and_share_their_threads(dask):
    for threads in (2, 5):
        assert any("Registered to" in line for line in dask.add_worker(threads).stderr)
    async with cluster.connect(dask.address, jobs=2) as connected:
        locations = await connected.locations()
    assert [(location.cores, location.name.endswith("(2)")) for location in locations] == [
        (2, False),
        (2, False),
        (3, True),
    ]


def test_the_host_plays_a_bot_that_a_worker_cannot_start(here, alone, dask):
    here.write("gated.py", GATED)
    dask.add_worker(BROKEN="1")
    printed = here.read(*RUN, "--cluster", dask.address)
    assert "gated is left to the host" in printed and "this_worker_lacks" in printed
    assert here.export() == alone


@pytest.mark.skipif(not (shutil.which("bwrap") or os.environ.get("CI")), reason="it needs bwrap")
def test_the_sandbox_holds_on_a_local_cluster(here):
    look = f"print('sees the store:', Path({str(here.path / 'ninehole.db')!r}).exists())"
    here.write("spy.py", bot_source(look))
    options = ["--rounds", 1, "--holes", 1, "--cluster", "local", "--sandbox"]
    done = here.run("run", "spy.py", "random", *options, "--json")
    assert json.loads(done.stdout)["matches"] == 2 and "distributed" not in done.stderr
    logs = here.read("logs", "spy")
    assert "sees the store: False" in logs and "True" not in logs


def test_jobs_withdraw_a_bot_at_the_same_match_and_bring_back_all_output(here):
    here.write("gated.py", GATED)
    here.write("failing.py", bot_source("1 / 0"))
    exports = []
    for jobs in (1, 2):
        bots = ["gated.py", "failing.py", "random"]
        report = here.json("run", *bots, "--rounds", 5, "--holes", 1, "--seed", 1, "--jobs", jobs)
        assert by_name(report)["failing"]["withdrawn"]
        exports.append(here.export())
    assert exports[0] == exports[1] and len(faults_in(exports[0])) == 15
    assert here.read("logs", "gated").count("played") >= 10


def test_a_run_stops_and_can_be_resumed_if_every_job_keeps_dying(here, monkeypatch):
    killing = 'if "TAME" not in os.environ: os.kill(os.getppid(), signal.SIGKILL); time.sleep(600)'
    here.write("killer.py", bot_source(killing))
    done = here.run("run", "killer.py", "random", "--rounds", 4, "--holes", 1, "--jobs", 2, code=1)
    assert "no worker can play" in done.stderr and "resume --tournament 1" in done.stderr
    monkeypatch.setenv("TAME", "1")
    here.run("resume", "--jobs", 1)
    assert len(here.export()) == 8


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (["--jobs", 0], "--jobs"),
        (["--cluster", ""], "give a Dask scheduler's address"),
        (["--cluster", "smoke://signals"], "--cluster smoke://signals: "),
        (["--cluster", "local", "--pace", 1], "--pace needs the host's own referee"),
    ],
)
def test_what_cannot_be_spread_is_refused_before_anything_is_stored(here, arguments, problem):
    assert problem in here.run("run", *arguments, code=2).stderr
    assert not (here.path / "ninehole.db").exists()
