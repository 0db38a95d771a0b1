"""What works under plain Python works as a bot: each layout is tried both ways."""

import shutil
import subprocess
import sys

import pytest

from support import HASTY, bot_source, faults_in

ONE_HOLE = "--holes", 1, "--move-time", 60
OWN = "WHOSE = 'own'"
POOL = """
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
import statistics

def work(view):
    return statistics.WHOSE, view.phase, 0 < view.time_left < 60

def ask(view, method):
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        return pool.submit(work, view).result()
"""


def found(expression, top):
    """A bot that prints this as it loads."""
    return bot_source(top=f"{top}\nprint('found', {expression})")


def write(here, files):
    for name, content in files.items():
        here.write(name, content)


def plain_python(here, *arguments):
    command = [sys.executable, "-B", *arguments]
    done = subprocess.run(command, cwd=here.path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def printed_in_a_match(here, bot, *flags):
    match = here.json("match", bot, *ONE_HOLE, *flags)
    assert match["faults"] == []
    return here.json("logs", match["seats"][0])["bots"][0]["output"]


LAYOUTS = {
    "helpers with the names of installed modules": (
        ["team/bot.py"],
        {
            "team/bot.py": found(
                "[m.WHOSE for m in (statistics, packaging.version, queue, late)], clock.__name__",
                "import importlib, statistics, packaging.version, queue, time as clock\n"
                "late = importlib.import_module('queue')",
            ),
            "team/statistics.py": OWN,
            "team/queue.py": OWN,
            "team/time.py": "raise RuntimeError('no file replaces a built-in module')",
            "team/packaging/__init__.py": "",
            "team/packaging/version.py": "from statistics import WHOSE",
        },
    ),
    "a script that finds itself by sys.path": (
        ["team/bot.py"],
        {"team/bot.py": found("Path(sys.path[0], 'bot.py').samefile(sys.argv[0])", "")},
    ),
    "a script beside an __init__.py that it never runs": (
        ["team/bot.py"],
        {
            "team/bot.py": found("statistics.WHOSE", "import statistics"),
            "team/statistics.py": OWN,
            "team/__init__.py": "raise RuntimeError",
        },
    ),
    "a package, in which a plain import means the installed module": (
        ["-c", "import team.bot"],
        {
            "team/bot.py": found(
                "__name__, X, own.WHOSE, statistics.mean([1, 3]), helper is team.helper, Y",
                "import statistics, team.helper\nfrom . import X, helper, statistics as own\n"
                "from team.deep.est import Y",
            ),
            "team/__init__.py": "X = 1",
            "team/helper.py": "",
            "team/statistics.py": OWN,
            "team/deep/est.py": "from .. import X as Y",
        },
    ),
    "a package with a module of its own name": (
        ["-c", "import team.bot"],
        {"team/bot.py": found("WHOSE", "from team.team import WHOSE"), "team/team.py": OWN},
    ),
    "a script beside a package with the name of its folder": (
        ["team/bot.py"],
        {
            "team/bot.py": found("WHOSE", "from team.bot import WHOSE"),
            "team/team/__init__.py": "",
            "team/team/bot.py": OWN,
        },
    ),
    "a script beside a module with the name of its folder": (
        ["team/bot.py"],
        {
            "team/bot.py": found("score()", "from team import score"),
            "team/team.py": "def score(): return 1",
            "team/score.py": "",
        },
    ),
    "a package inside another": (
        ["-c", "import club.team.bot"],
        {
            "club/team/bot.py": found(
                "__name__, WHOSE, X", "from ..common import WHOSE\nfrom club.more import X"
            ),
            "club/team/__init__.py": "",
            "club/__init__.py": "",
            "club/common.py": OWN,
            "club/more.py": "X = 1",
        },
    ),
    "a folder with the name of a module that the bot uses": (
        ["rich/bot.py"],
        {
            "rich/bot.py": found("rich.text.Text('installed')", "import rich.text"),
            "rich/text.py": OWN,
        },
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("entered", ["folder", "file"])
def test_a_bot_imports_what_plain_python_would(here, layout, entered):
    how, files = LAYOUTS[layout]
    write(here, files)
    file = next(iter(files))
    bot = file if entered == "file" else file.removesuffix("/bot.py")
    assert printed_in_a_match(here, bot) == plain_python(here, *how) != ""


def test_the_stored_copy_imports_the_same_in_debug_on_a_worker_and_once_restored(here):
    how, files = LAYOUTS["a package, in which a plain import means the installed module"]
    write(here, files)
    expected = plain_python(here, *how)
    printed_in_a_match(here, "team")
    shutil.rmtree(here.path / "team")
    assert (
        expected
        in here.run("debug", here.export("--tournament", 1)[0]["id"], "--bot", "team@1").stderr
    )
    here.run("run", "team@1", "greedy", "--rounds", 1, *ONE_HOLE, "--jobs", 2)
    assert faults_in(here.export()) == []
    restored = here.json("versions", "team", "--restore", 1)["restored"]
    (here.path / "ninehole.db").unlink()
    assert printed_in_a_match(here, restored) == expected


def test_libraries_keep_the_installed_modules_whose_names_a_bot_has_taken(here):
    top = "import numbers, decimal, fractions, random"
    here.write("team/bot.py", found("numbers.WHOSE, fractions.Fraction(2, 4), random.Random", top))
    here.write("team/random.py", HASTY)
    write(here, {f"team/{name}.py": OWN for name in ("numbers", "json", "grpc", "ninehole")})
    here.write("team/decimal.py", "class Decimal: pass")
    assert printed_in_a_match(here, "team") == "found own 1/2 <class 'random.Random'>\n"


def test_a_pickle_saved_by_running_the_file_finds_its_class(here):
    top = """
    import pickle
    class Model:
        pass
    if __name__ == "__main__":
        Path("model.pickle").write_bytes(pickle.dumps(Model()))
    print(type(pickle.loads(Path("model.pickle").read_bytes())) is Model)
    """
    here.write("team/bot.py", bot_source(top=top))
    subprocess.run([sys.executable, "bot.py"], cwd=here.path / "team", check=True)
    assert printed_in_a_match(here, "team") == "True\n"


@pytest.mark.parametrize(
    "file, method, flags",
    [
        ("bot.py", "spawn", []),
        ("random.py", "forkserver", []),
        ("random.py", "spawn", ["--sandbox"]),
    ],
)
def test_a_process_pool_runs_the_bots_functions_on_a_view(here, file, method, flags):
    if flags and not shutil.which("bwrap"):
        pytest.skip("needs bubblewrap")
    act = f"if view.turn == 1 and not view.drawn: print(ask(view, {method!r}))"
    write(here, {f"team/{file}": bot_source(act, POOL), "team/statistics.py": OWN})
    assert printed_in_a_match(here, "team", *flags).startswith(
        "('own', <Phase.TURN: 'turn'>, True)"
    )


def test_a_view_can_be_pickled_under_debug(here):
    act = "assert 0 < pickle.loads(pickle.dumps(view)).time_left <= 60"
    here.write("mine.py", bot_source(act, "import pickle"))
    match = here.json("match", "mine.py", *ONE_HOLE)
    assert match["faults"] == []
    assert here.json("debug", match["id"], "--bot", "mine.py")["differences"] == []


def test_empty_folders_are_there_in_play_and_in_a_restored_version(here):
    here.write("noter/bot.py", bot_source("Path('data/logs/a').touch(); Path('kept/b').touch()"))
    here.write("noter/kept/.gitkeep", "")
    (here.path / "noter/data/logs").mkdir(parents=True)
    printed_in_a_match(here, "noter")
    here.run("versions", "noter", "--restore", 1)
    assert (here.path / "noter-1/data/logs").is_dir()


def test_check_says_which_file_and_class_it_loaded(here):
    here.write("team/core.py", HASTY.replace("Hasty", "Base"))
    file = here.write("team/bot.py", "from core import Base\nclass Real(Base): pass")
    found = here.json("check", "team", "--holes", 1)
    assert (found["file"], found["class"]) == (str(file), "Real")


def test_a_class_that_plays_while_another_file_extends_it_gets_a_warning(here):
    here.write("team/bot.py", HASTY.replace("Hasty", "Base"))
    here.write("team/main.py", "from bot import Base\nclass Real(Base): pass")
    (warning,) = here.json("check", "team", "--holes", 1)["warnings"]
    assert warning.startswith("Warning: team: Base in bot.py plays, but Real in main.py extends it")
    assert warning in here.read("run", "team", "greedy", "--rounds", 1, "--holes", 1)

    assert 'put path = "main.py" in a bot.toml' in warning
    here.write("team/bot.toml", 'path = "main.py"')
    found = here.json("check", "team", "--holes", 1)
    assert (found["class"], found["warnings"]) == ("Real", [])
