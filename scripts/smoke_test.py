"""Try the main commands with this interpreter. It is for systems that the tests do not run on.

python scripts/smoke_test.py [STEP...]

It has passed under Debian's Wine 8, set to Windows 10, with conda-forge's Python 3.11 for `win-64`.
That Wine lacks two things:

- numpy needs `crealf`. Use the `ucrtbase.dll` that comes with that Python, by setting
  `WINEDLLOVERRIDES=ucrtbase=n,b`.
- pydantic-core and cryptography need `bcryptprimitives.dll`. Link a DLL of that name whose one
  export is `ProcessPrng = advapi32.SystemFunction036`, and put it beside `python.exe`.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import psutil

NINEHOLE = [sys.executable, "-P", "-m", "ninehole_server"]
QUICK = ["--rounds", "2", "--holes", "2"]
BOT = """
from ninehole import Bot

class Mine(Bot):
    def act(self, view):
        {}
        return self.rng.choice(view.legal_actions)
"""


def write(name: str, text: str) -> None:
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)


def ninehole(*arguments: str) -> str:
    done = subprocess.run([*NINEHOLE, *arguments], capture_output=True, text=True, input="")
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stdout + done.stderr
    return done.stdout


def matches(*arguments: str) -> list[Any]:
    return [json.loads(line) for line in ninehole("export", *arguments).splitlines()]


def faults() -> list[str]:
    return [fault["detail"] for match in matches() for fault in match["faults"]]


def run_export_and_verify() -> None:
    write("entries/ann.py", BOT.format(""))
    write("entries/bob.py", BOT.format(""))
    ninehole("run", r"entries\*.py", "champion", *QUICK)
    assert (len(matches()), faults()) == (12, [])
    ninehole("export", "--output", "report.html")
    ninehole("export", "--output", "matches.jsonl")
    assert "Verified 12 matches" in ninehole("verify", "matches.jsonl")


def check_and_duel() -> None:
    ninehole("new", "mine.py")
    ninehole("check", "mine.py")
    assert json.loads(ninehole("duel", "mine.py", "random", "--matches", "8", "--json"))["matches"]


def two_jobs_play_the_same_matches_as_one() -> None:
    for jobs in "12":
        ninehole("run", "greedy", "counter", *QUICK, "--seed", "1", "--jobs", jobs, "--db", jobs)
    assert matches("--db", "1") == matches("--db", "2") != []


def a_command_bot() -> None:
    launch = f'"{sys.executable}" -m ninehole._launch bot.py\n'
    program = "play.cmd" if sys.platform == "win32" else "play"
    write(f"mine/{program}", launch if sys.platform == "win32" else f"#!/bin/sh\n{launch}")
    os.chmod(f"mine/{program}", 0o755)
    write("mine/bot.py", BOT.format(""))
    write("mine/bot.toml", 'command = ["./play"]\nfiles = ["bot.py"]')
    ninehole("run", "mine", "greedy", *QUICK)
    assert (len(matches()), faults()) == (4, [])


def the_memory_limit() -> None:
    hoard = "if view.turn == 0: hoard = b'x' * 10**9; __import__('time').sleep(600)"
    write("mine.py", BOT.format(hoard))
    settings = "memory_limit = 300\nmove_time = 60\nmax_faults = 1\n"
    write("t.toml", settings + '[[bots]]\npath = "mine.py"\n[[bots]]\nsample = "greedy"')
    ninehole("run", "t.toml", "--rounds", "1", "--holes", "1")
    assert "memory_limit of 300 MiB" in faults()[0]


def a_kill_and_a_resume() -> None:
    playing, go_on, db = Path("playing").absolute(), Path("go on").absolute(), "my results.db"
    wait = f"while not os.path.exists({str(go_on)!r}): open({str(playing)!r}, 'a').close()"
    write("mine.py", "import os\n" + BOT.format(wait))
    command = [*NINEHOLE, "run", "mine.py", "greedy", *QUICK, "--move-time", "600", "--db", db]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as host:
        while not playing.exists() and host.poll() is None:
            time.sleep(0.1)
        children = psutil.Process(host.pid).children(recursive=True)
        host.kill()
    assert children and not psutil.wait_procs(children, timeout=30)[1], "a process was left"
    go_on.touch()
    ninehole("resume", "--db", db)
    assert len(matches("--db", db)) == 4


STEPS = [
    run_export_and_verify,
    check_and_duel,
    two_jobs_play_the_same_matches_as_one,
    a_command_bot,
    the_memory_limit,
    a_kill_and_a_resume,
]

if __name__ == "__main__":
    for step in STEPS:
        if sys.argv[1:] and step.__name__ not in sys.argv:
            continue
        with tempfile.TemporaryDirectory(prefix="smoke test ") as folder:
            os.chdir(folder)
            try:
                step()
            finally:
                os.chdir(os.pardir)
        print("ok:", step.__name__.replace("_", " "), flush=True)
