import os
import re
import subprocess
import sys

import pytest

from ninehole.rules.presets import PRESETS
from support import NINEHOLE, ROOT

pytestmark = pytest.mark.forked_bots


def on_a_terminal(*arguments):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    screen = {"TERM": "xterm-256color", "COLUMNS": "80", "LINES": "24"}
    with subprocess.Popen([*NINEHOLE, *arguments], stdout=theirs, env=os.environ | screen) as host:
        os.close(theirs)
        shown = b""
        with open(ours, "rb", buffering=0) as terminal:
            while True:
                try:
                    shown += (chunk := terminal.read(65536))
                except OSError:  # How Linux ends a terminal.
                    break
                if not chunk:
                    break
    assert host.returncode == 0
    return shown.decode()


def test_a_terminal_gets_a_progress_bar_live_standings_and_a_log(here):
    shown = on_a_terminal("run", "greedy", "random", "--rounds", "10")
    text = re.sub(r"\x1b\[[\d;?]*[a-zA-Z]", "", shown)
    assert re.search(r"━.* \d+/20 [-\d:]+ left", text)
    assert re.search(r"[0-9a-f]{10}  greedy -?\d+, random \d+", text)
    assert text.count("95% interval") >= 2
    assert shown.rindex("\x1b[?25h") > shown.rindex("\x1b[?25l")  # The cursor is given back.


@pytest.mark.parametrize("preset", PRESETS)
def test_the_golden_playthrough(here, preset):
    """To accept a change, run with UPDATE_GOLDEN=1 and read the difference."""
    here.write("steady.py", (ROOT / "tests/data/steady.py").read_text())
    shown = here.run(
        "match", "steady.py", "steady.py", "--rules", preset, "--holes", 2, "--seed", 3
    )
    log = shown.stdout[: shown.stdout.index("See what")]
    golden = ROOT / f"tests/data/golden/{preset}.txt"
    if os.environ.get("UPDATE_GOLDEN"):
        golden.write_text(log, encoding="utf-8")
    assert log == golden.read_text(encoding="utf-8")


def test_the_log_tells_of_reshuffles_and_the_turn_limit_without_unicode(here):
    here.write("idle.py", (ROOT / "tests/data/steady.py").read_text())
    idle, ascii_only = "idle.py:idle=true", {"PYTHONIOENCODING": "ascii"}
    shown = here.run("match", idle, idle, "--holes", 1, env=ascii_only).stdout
    assert "the discards are reshuffled" in shown and "The limit of 50 turns ends the hole" in shown
    assert "\\u" not in shown


def test_match_with_json_prints_the_record(here):
    document = here.json("match", "counter", "greedy", "random", "--holes", 1)
    assert document["seats"][0] == "counter"
    assert [document] == here.export("--tournament", 1)


def test_score_prints_the_number_alone_or_explains_it(here):
    assert here.run("score", "5 Q 3 / A K 3").stdout == "16\n"
    options = ["--rules", "Nine", "--set", "lines=[rows]", "--set", "values.Q=13"]
    assert here.run("score", "5 5 5 / Q A 2 / Q A 2", *options, "--explain").stdout.endswith(
        "Row 1 (5 5 5) cancels.\nScore: 13 + 1 - 2 + 13 + 1 - 2 = 24\n"
    )
    assert 'unknown card "Z"' in here.run("score", "5 Q 3 / A K Z", code=2).stderr


def test_rules_are_listed_and_explained_from_their_options(here):
    listing = here.run("rules").stdout
    assert all(f"\n{preset} " in listing for preset in PRESETS)
    assert "six-powers" in here.run("rules", "cambio").stdout
    text = " ".join(here.run("rules", "four", "--set", "penalty_points=7").stdout.split())
    assert "the knocker adds 7 points" in text
    assert "needs knock = true" in here.run("rules", "four", "--set", "knock=false", code=2).stderr


def test_help_and_bots_load_nothing_heavy():
    def loaded(module):
        script = f"import sys, {module}; print(*sys.modules)"
        return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())

    heavy = {"sqlalchemy", "numpy", "pydantic", "anyio"}
    assert not loaded("ninehole_server.cli") & {*heavy, "grpc"}
    assert not loaded("ninehole._launch") & {*heavy, "rich"}
