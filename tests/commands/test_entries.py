"""Users' own bots, in real processes."""

import sys

import pytest

from support import HASTY, bot_source, by_name, faults_in

pytestmark = pytest.mark.forked_bots

QUICK = ["greedy", "--rounds", 1, "--holes", 1]


@pytest.mark.parametrize(
    "source, params, message",
    [
        (HASTY + "def broken(:\n", "", "mine.py, line 6: syntax error"),
        ("x = 1", "", "mine.py: no Bot class"),
        (HASTY.replace("(Bot)", ""), "", 'Did you mean "class Hasty(Bot):"?'),
        (HASTY.replace("def act", "def akt"), "", 'Hasty has no method "act(self, view)"'),
        (HASTY + "class Other(Bot): pass", "", "more than one Bot class: Hasty, Other"),
        ("import no_such_thing", "", 'mine.py", line 1, in <module>'),
        (HASTY, ":depth=1", 'unknown param "depth": Hasty takes no params'),
        (HASTY + "    def __init__(self, depth=1): pass", ":dept=1", 'Did you mean "depth"?'),
        (HASTY + "    def __init__(self, depth): pass", "", 'Hasty needs the param "depth"'),
    ],
)
def test_a_bot_that_does_not_load_is_refused_before_play(here, source, params, message):
    here.write("mine.py", source)
    done = here.run("run", f"mine.py{params}", *QUICK, code=2)
    assert message in done.stderr and str(here.path / "mine.py") in done.stderr
    assert done.stdout == "" and not (here.path / "ninehole.db").exists()


def test_a_refusal_names_the_place_in_the_tournament_file(here):
    here.write("t.toml", '[[bots]]\nsample = "random"\n[[bots]]\nsample = "greedy"\nparams.x = 1')
    assert "t.toml: bots[1]: " in here.run("run", "t.toml", code=2).stderr


@pytest.mark.main_path
def test_a_folder_plays_with_its_modules_data_and_params(here):
    top = """
    import helper, random
    from . import other
    DATA = Path("a.txt").read_text() + Path(__file__).with_name("a.txt").read_text()
    """
    methods = """
    def __init__(self, word):
        self.text = f"{word} {DATA} {helper.X} {other.X} {random.__name__} {self.rng.random() < 1}"
    def on_match_end(self, result):
        print(self.text)
    """
    here.write("my bót/random.py", bot_source(top=top, methods=methods))
    for name, content in {"helper.py": "X = 1", "other.py": "X = 2", "a.txt": "a"}.items():
        here.write(f"my bót/{name}", content)
    here.run("run", "my bót:word=hello", *QUICK)
    assert here.json("logs", "my bót")["bots"][0]["output"] == "hello aa 1 2 random True\n" * 2


def test_editing_a_bot_during_a_run_is_harmless(here):
    spoil = f"Path({str(here.path / 'mine.py')!r}).write_text('spoilt(')"
    here.write("mine.py", bot_source(f"{spoil}\nif view.turn == 1 and view.drawn: os._exit(1)"))
    here.run("run", "mine.py", *QUICK)
    assert [fault["kind"] for fault in faults_in(here.export())] == ["crash"] * 2


def test_a_data_file_left_out_gets_an_error_with_the_remedy(here):
    here.write("weights.txt", "1")
    here.write("early.py", bot_source(top="open('weights.txt')"))
    here.write("late.py", bot_source("open(Path(__file__).with_name('weights.txt'))"))
    assert 'list the data under "files"' in here.run("run", "early.py", *QUICK, code=2).stderr
    here.run("run", "late.py", *QUICK)
    detail = faults_in(here.export())[0]["detail"]
    assert str(here.path / "weights.txt") in detail and 'list the data under "files"' in detail

    entries = '[[bots]]\npath = "early.py"\nfiles = ["weights.txt"]\n[[bots]]\nsample = "greedy"'
    here.write("t.toml", "rounds = 1\n" + entries)
    assert by_name(here.json("run", "t.toml"))["early"]["faults"] == 0


def test_a_bot_cannot_import_another_entrant(here):
    here.write("rival.py", HASTY)
    here.write("mine.py", "from rival import Hasty")
    assert '"rival" was not copied' in here.run("run", "mine.py", "rival.py", code=2).stderr


def test_a_command_is_launched_with_the_server_a_token_and_its_params(here):
    show = "import os; print(sorted(k for k in os.environ if k.startswith('NINEHOLE')))"
    here.write("raw/play.py", f"{show}; print(os.environ['NINEHOLE_PARAMS'])")
    here.write("raw/bot.toml", f"command = [{sys.executable!r}, 'play.py']\nparams.x = 1")
    here.run("run", "raw", "random", *QUICK, env={"NINEHOLE_DB": "ninehole.db"})
    (log,) = here.json("logs", "raw")["bots"]
    expected = "['NINEHOLE_PARAMS', 'NINEHOLE_SERVER', 'NINEHOLE_TOKEN']\n{\"x\": 1}\n"
    assert log["output"].startswith(expected)
    assert log["withdrawn"] == (
        "it could not start: the process exited with code 0 before it connected. "
        'If it reads its standard input, give it protocol = "text"'
    )


def test_a_bot_sees_its_clock_and_a_proxy_does_not_capture_it(here):
    here.write("mine.py", bot_source("assert 20 < view.time_left <= 30"))
    proxy = {
        "http_proxy": "http://127.0.0.1:9",
        "TMPDIR": str(here.write("x" * 99 + "/f", "").parent),
    }
    here.run("run", "mine.py", *QUICK, "--move-time", 30, env=proxy)
    matches = here.export()
    assert (len(matches), faults_in(matches)) == (2, [])


def test_a_package_in_a_folder_of_another_name_is_told_how_to_import_itself(here):
    def refusal(top):
        here.write("team-v2/bot.py", f"{top}\n{HASTY}")
        return here.run("check", "team-v2", code=2).stderr

    advice = 'Rename the folder to "team", or use a relative import'
    here.write("team-v2/helper.py", "X = 1")
    assert advice in refusal("from team.helper import X")
    assert advice not in refusal("import team\nfrom team.helper import X")
    here.write("team/helper.py", "X = 1")
    assert advice in refusal("import team\nfrom team.helper import X")
    here.write("team/other.py", "X = 1")
    assert "Move it inside" in refusal("from team.other import X")
    here.write("team-v2/bot.py", f"from .helper import X\n{HASTY}")
    assert here.json("check", "team-v2", "--holes", 1)["passed"]
