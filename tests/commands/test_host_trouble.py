"""Trouble that is the host's own is mended, or stops a run that can be resumed."""

import subprocess
import sys

import anyio
import pytest

from ninehole_server.runner.process import require_working_python
from ninehole_server.runner.usage import UsageMeter
from ninehole_server.util.errors import RunError
from support import FIRST_TO, HASTY, bot_source, faults_in

pytestmark = pytest.mark.forked_bots

RUN = "run", "mine.py", "greedy", "--rounds", 3, "--holes", 2


def once_in_play(here, lines):
    act = f"""
    if view.hole == 1 and first_to({str(here.path / "done")!r}):
        {lines}
    Path(__file__).read_text()
    """
    here.write("mine.py", bot_source(act, f"import shutil{FIRST_TO}"))


@pytest.mark.parametrize(
    "cleaning",
    [
        "shutil.rmtree(Path.cwd().parents[1]); os._exit(1)",
        "shutil.rmtree(Path.cwd().parents[1])",
        "[p.unlink() for p in Path.cwd().parents[1].rglob('*') if p.is_file()]",
        "(Path.cwd().parents[1] / 'referee').unlink(); os._exit(1)",
    ],
    ids=["all, and the bot dies", "all", "the files", "the socket"],
)
def test_when_the_temporary_folder_is_cleaned_the_run_stops_and_charges_nobody(here, cleaning):
    once_in_play(here, cleaning)
    done = here.run(*RUN, "--jobs", 1, code=1)
    assert "something removed files from" in done.stderr and " resume " in done.stderr
    here.run("resume")
    matches = here.export()
    assert (len(matches), faults_in(matches)) == (6, [])


def test_a_worker_whose_temporary_folder_is_cleaned_is_replaced(here):
    once_in_play(here, "shutil.rmtree(Path.cwd().parents[1])")
    here.run(*RUN, "--jobs", 2)
    matches = here.export()
    assert (len(matches), faults_in(matches)) == (6, [])


def test_a_bot_that_deletes_its_own_files_gets_them_back_and_cannot_stop_the_run(here):
    once_in_play(here, "shutil.rmtree(Path.cwd()); os._exit(1)")
    assert [fault["kind"] for fault in here.json("match", "mine.py")["faults"]] == ["crash"]


def test_when_the_hosts_own_packages_break_in_mid_run_no_bot_is_withdrawn(here):
    broken = here.path / "packages" / "grpc.py"
    broken.parent.mkdir()
    once_in_play(here, f"Path({str(broken)!r}).write_text('raise ImportError(7)'); os._exit(1)")
    done = here.run(*RUN, "--jobs", 1, code=1, env={"PYTHONPATH": str(broken.parent)})
    assert "cannot start bots any more: ImportError: 7" in done.stderr
    assert not any(row["withdrawn"] for row in here.json("resume")["standings"])


def test_a_python_that_has_gone_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    with pytest.raises(RunError, match="cannot start bots any more: No such file"):
        anyio.run(require_working_python)


def test_cpu_time_counts_every_thread_and_child_process():
    burn = "import time\nwhile time.thread_time() < 0.3: pass"
    child = burn + "\nprint(flush=True); input()"
    program = f"""
import subprocess, sys, threading
thread = threading.Thread(target=exec, args=[{burn!r}, {{}}]); thread.start(); thread.join()
subprocess.run([sys.executable, "-c", {child!r}])
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as process:
        process.stdout.readline()
        usage = UsageMeter(process.pid).read()
        process.communicate(b"\n")
    assert usage.cpu >= 0.55


@pytest.mark.parametrize("command", [["check"], ["duel", "slow.py"]])
def test_a_slow_start_has_a_flag(here, command):
    here.write("slow.py", "import time; time.sleep(600)\n" + HASTY)
    done = here.run(*command, "slow.py", "--start-time", 0.5, code=1)
    assert "start time of 0.5 s" in done.stdout + done.stderr


def test_input_gets_a_hint(here):
    here.write("mine.py", bot_source(top="input()"))
    assert "A bot has no keyboard" in here.run(*RUN, code=2).stderr
