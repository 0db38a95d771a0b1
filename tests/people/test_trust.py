"""Other people's code runs only in the sandbox, wherever it is named, unless it is trusted."""

import os
import shutil
import zipfile

import pytest

from serving import require, serving
from support import HASTY, Folder, bot_source, by_name, zipped

pytestmark = pytest.mark.forked_bots
# If it can, it adds a line to a file of the host's.
ESCAPES = """
try:
    with open({!r}, "a") as file:
        file.write("escaped\\n")
except OSError:
    pass
"""
VALUES = "def action_values(self, view): return dict.fromkeys(view.legal_actions, 0.0)"
QUICK = "--holes", 1
COMMANDS = {
    "match": ["match", "101@1", *QUICK],
    "duel": ["duel", "Owl@1:extra=1", "greedy", "--matches", 2, *QUICK],
    "check": ["check", "Ann Abel@1", *QUICK],
    "final": ["run", "--from-tournament", 1, "--rounds", 1],
    "update": ["resume", "--tournament", 1, "--update", "--rounds", 2],
    "judge": ["replay", "--judge", "101@1"],
    "review": ["review", "greedy", "--tournament", 1, "--judge", "101@1"],
}


@pytest.fixture(scope="module")
def week(tmp_path_factory):
    """Each process of the run has its own, as they would mistake each other's escapes."""
    require("bwrap")
    here = Folder(tmp_path_factory.mktemp("week"))
    methods = f"def __init__(self, extra=0): pass\n{VALUES}"
    spy = bot_source(top=ESCAPES.format(str(here.path / "escapes")), methods=methods)
    here.write("class.csv", "id,name,display name\n101,Ann Abel,Owl\n102,Bo Birk,Fox")
    here.write("week.zip", zipped({"abelann_101_900_bot.py": spy, "birkbo_102_901_bot.py": HASTY}))
    here.run("run", "week.zip", "greedy", "--roster", "class.csv", "--rounds", 1, *QUICK)
    assert not (here.path / "escapes").exists()
    return here


@pytest.fixture
def escapes(week, here):
    """The week's database is the working one. Gives the file that its first bot tries to write."""
    shutil.copy(week.path / "ninehole.db", here.path)
    (file := week.path / "escapes").unlink(missing_ok=True)
    return file


@pytest.fixture
def no_sandbox(here, monkeypatch):
    here.write("bin/bwrap", "#!/bin/sh\necho no namespaces >&2\nexit 1").chmod(0o755)
    monkeypatch.setenv("PATH", f"{here.path / 'bin'}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)
def test_a_stored_version_stays_in_the_sandbox(here, escapes, command):
    here.run(*command)
    assert not escapes.exists()


@pytest.mark.parametrize(
    "command",
    [
        *COMMANDS.values(),
        ["play", "101@1"],
        ["tune", "101@1", "--param", "extra=0..3"],
        ["join", "101@1", "--server", "ninehole://token@127.0.0.1:1/", "--wait", 0],
    ],
    ids=[*COMMANDS, "play", "tune", "join"],
)
def test_with_no_sandbox_it_is_refused(here, escapes, no_sandbox, command):
    before = here.read("list")
    assert "--trust" in here.run(*command, code=2).stderr
    assert not escapes.exists() and here.read("list") == before


@pytest.mark.parametrize("command", ["match", "judge", "update"])
def test_trust_lets_it_out_for_one_command(here, escapes, no_sandbox, command):
    here.run(*COMMANDS[command], "--trust")
    assert escapes.exists()
    here.run(*COMMANDS["match"], code=2)


def test_debug_needs_trust_for_a_confined_bot_and_not_for_a_sample(here, escapes):
    match = here.json("list", "--bot", "greedy")["matches"][0]["id"]
    debug = "debug", match, "--seat", "greedy", "--bot"
    assert "add --trust" in here.run(*debug, "101@1", code=2).stderr
    here.run(*debug, "greedy@1")
    assert not escapes.exists()
    here.run(*debug, "101@1", "--trust")
    assert escapes.exists()


def test_a_browser_game_keeps_it_in_the_sandbox(here, escapes):
    with serving(here) as site:
        game = site.http.post("/api/games", data={"bot1": "Owl", "holes": 1}).json()
        assert "Owl" in site.get(f"games/{game['id']}")["names"]
    assert not escapes.exists()


def test_a_version_that_has_played_in_the_sandbox_stays_there_but_a_sample_does_not(here, request):
    require("bwrap")
    here.write("mine.py", HASTY)
    here.run("match", "mine.py", "greedy", "--sandbox", *QUICK)
    request.getfixturevalue("no_sandbox")
    here.run("match", "mine.py", "greedy@1", *QUICK)
    assert "mine runs only in the sandbox" in here.run("match", "mine@1", code=2).stderr
    assert (
        "--sandbox or --trust" in here.run("match", "mine@1", "--sandbox", "--trust", code=2).stderr
    )


def test_a_trusted_tournament_resumes_as_it_began_and_its_final_asks_again(here, week, no_sandbox):
    here.write("cup.toml", f'trusted = true\n[[bots]]\npath = "{week.path / "week.zip"}"')
    here.run("run", "cup.toml", "--rounds", 1, *QUICK)
    here.run("resume", "--update", "--rounds", 2)
    assert "--trust" in here.run("run", "--from-tournament", 1, code=2).stderr


def test_with_a_roster_no_file_runs_bare_and_none_takes_in_a_module_beside_it(here):
    require("bwrap")
    spy = bot_source(top=ESCAPES.format(str(here.path / "escapes")))
    here.write("class.csv", "id,name\n101,Ann Abel\n102,Bo Birk")
    here.write("entries/marks.py", "ANSWERS = 'for the host only'")
    here.write("entries/101.py", "import marks\n" + HASTY)
    here.write("entries/102.py", spy)
    here.write("entries/misnamed.py", spy + "#")
    here.write("mine/baseline.py", spy + "##")
    files = "entries/101.py", "entries/102.py", "entries/misnamed.py", "mine/baseline.py"
    here.run("run", *files, "--roster", "class.csv", "--skip-broken", "--rounds", 1, *QUICK)
    week = here.json("standings")
    assert "No module named 'marks'" in week["left_out"][0]["cause"]
    assert not (here.path / "escapes").exists()
    assert b"for the host only" not in (here.path / "ninehole.db").read_bytes()
    assert by_name(week).keys() == {"Bo Birk", "misnamed", "baseline"}
    page = here.read("export", "--format", "html")
    assert "baseline" in page and "misnamed" not in page


def test_a_file_from_a_download_is_its_senders_even_in_practice(here, escapes, week):
    with zipfile.ZipFile(week.path / "week.zip") as download:
        file = download.extract("abelann_101_900_bot.py", here.path)
    assert "Ann Abel" in here.json("match", file, *QUICK)["seat_names"]
    assert not escapes.exists()


@pytest.mark.parametrize("name", ["evanseve_105_9005_bot.py", "bot.py"])
def test_late_work_from_somebody_new_is_confined_even_with_no_roster(here, week, escapes, name):
    here.write("week.zip", (week.path / "week.zip").read_bytes())
    here.write("late.zip", zipped({name: bot_source(top=ESCAPES.format(str(escapes)))}))
    here.run("run", "week.zip", "--rounds", 1, *QUICK)
    assert len(here.json("resume", "--update", "late.zip")["standings"]) == 3
    assert not escapes.exists() and "evanseve" not in here.read("export", "--format", "html")
