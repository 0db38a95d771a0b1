import json
import os
import shutil
import socket
import subprocess
import sys

import pytest

from support import HASTY, bot_source, by_name, faults_in, main_path

pytestmark = pytest.mark.skipif(
    not (shutil.which("bwrap") or os.environ.get("CI")), reason="it needs bubblewrap"
)
QUICK = ["--rounds", 1, "--holes", 1]

SPY = """
import json, socket
def can(attempt):
    try:
        return attempt() is not False
    except OSError:
        return False
def look():
    print(json.dumps({{
        "store": can(lambda: Path({folder!r}, "ninehole.db").read_bytes()),
        "rival": can(lambda: Path({folder!r}, "rival.py").read_bytes()),
        "rival's copy": any(Path.cwd().parents[1].glob("*/*/rival.py")),
        "environment": "HOST_ONLY" in os.environ,
        "listener": can(lambda: socket.create_connection({listener}).close()),
        "processes": can(lambda: os.kill({pid}, 0)),
        "own files": can(lambda: Path("new").write_text("")),
    }}))
"""


@pytest.mark.parametrize("sandbox", [[], main_path(["--sandbox"])], ids=["open", "sandboxed"])
def test_a_spy_finds_everything_without_the_sandbox_and_nothing_within_it(
    here, monkeypatch, sandbox
):
    monkeypatch.setenv("HOST_ONLY", "1")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        top = SPY.format(folder=str(here.path), listener=listener.getsockname(), pid=os.getpid())
        scratch = "import tempfile; tempfile.TemporaryFile().write(b'x')"
        here.write("spy.py", bot_source(scratch, top, "def on_match_end(self, result): look()"))
        here.write("rival.py", HASTY)
        here.run("run", "spy.py", "rival.py", *QUICK, *sandbox)
    (log,) = here.json("logs", "spy")["bots"]
    found = json.loads(log["output"].splitlines()[0])
    assert (found, log["faults"]) == (dict.fromkeys(found, not sandbox), []) and len(found) == 7


def test_memory_processes_and_scratch_are_capped_and_faults_are_explained(here):
    act = """
    if view.phase == "turn" and view.turn == 0 and view.seat == 0:
        match view.hole:
            case 0: hoard = b"x" * 4 * 10**8; time.sleep(600)
            case 1: [subprocess.Popen(["sleep", "600"]) for _ in range(70)]; time.sleep(600)
            case 2: [Path(f"/tmp/{n}").write_bytes(bytes(2**25)) for n in range(3)]
            case 3: os.kill(os.getpid(), signal.SIGSEGV)
            case 4:
                [os.posix_fallocate(os.memfd_create(""), 0, 50 << 20) for _ in range(4)]
                time.sleep(600)
    """
    here.write("mine.py", bot_source(act, "import subprocess"))
    settings = "sandbox = true\nmemory_limit = 200\nmax_faults = 9\nmove_time = 60\n"
    here.write("t.toml", settings + '[[bots]]\npath = "mine.py"\n[[bots]]\nsample = "greedy"')
    here.run("run", "t.toml", "--rounds", 1, "--holes", 5)
    matches = here.export()
    assert [fault["detail"] for fault in faults_in(matches)] == [
        "the process was killed for going over the memory_limit of 200 MiB",
        "the process was killed for going over the limit of 64 processes",
        "OSError: [Errno 28] No space left on device",
        "the process was killed by SIGSEGV",
        "the process was killed for going over the memory_limit of 200 MiB",
    ]
    assert "add --trust" in here.run("debug", matches[0]["id"], code=2).stderr


@pytest.mark.parametrize(
    "bwrap, reason",
    [(None, "sudo apt install bubblewrap"), ("echo 'bwrap: no userns' >&2; exit 1", "no userns")],
)
def test_a_sandbox_that_cannot_start_refuses_the_run(here, monkeypatch, bwrap, reason):
    if bwrap:
        here.write("bin/bwrap", f"#!/bin/sh\n{bwrap}").chmod(0o755)
    monkeypatch.setenv("PATH", str(here.path / "bin"))
    assert reason in here.run("run", "--sandbox", code=2).stderr
    assert not (here.path / "ninehole.db").exists()


def test_an_entry_cannot_reach_out_of_its_folder(here):
    here.write("answers.py", HASTY)
    here.write("entries/link/bot.py", HASTY)
    (here.path / "entries/link/stolen.txt").symlink_to("../../answers.py")
    here.write("entries/path/bot.toml", 'path = "../../answers.py"')
    errors = here.run("run", "entries/*", "--sandbox", code=2).stderr.splitlines()
    assert ["leads out of" in error for error in errors] == [True, True]
    here.write("open.toml", 'bots = [{command = ["true"]}, {sample = "greedy"}]')
    assert 'needs its "files"' in here.run("run", "open.toml", "--sandbox", code=2).stderr


@pytest.mark.parametrize("sandbox", [[], ["--sandbox"]], ids=["open", "sandboxed"])
def test_a_bot_may_name_its_own_interpreter(here, sandbox):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "mine/.venv"], check=True)
    (packages,) = here.path.glob("mine/.venv/lib/*/site-packages")
    (packages / "only_here.py").write_text("")
    here.write("mine/bot.py", "import only_here\n" + HASTY)
    here.write("mine/bot.toml", 'python = ".venv/bin/python"')
    assert by_name(here.json("run", "mine", "greedy", *QUICK, *sandbox))["mine"]["matches"] == 2
