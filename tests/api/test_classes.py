"""Bots that are classes in a script, each run by a real Python with no main guard."""

import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import ninehole_server as nh
from ninehole import Bot
from support import faults_in

SCRIPT = """
import dataclasses, enum, functools, typing
from random import choice
import numpy as np
from numpy.random import randint
import ninehole_server as nh
from ninehole import *
import team.values
from team.values import worth

print("the script ran")
LIMIT = {limit}
FACES = {{"J", "Q", "K", "A", "T"}}
WEIGHTS = np.arange(6) * 2
NOT_USED = open(__file__)
team.values.BONUS = 5

class Mood(enum.Enum):
    CALM = 1

@dataclasses.dataclass
class Memory:
    mood: Mood = Mood.CALM

@functools.cache
def double(number):
    return 2 + double(number - 1) if number else 0

T = typing.TypeVar("T")

def first(items: list[T]) -> T:
    return items[0]

class Base(Bot):
    def act(self, view):
        return Swap(view.grid.index(None)) if view.drawn else view.legal_actions[0]

class Mine(Base):
    DRAW = Draw()

    def __init__(self, extra=0):
        self.extra = first([choice([extra]), randint(2)])

    @functools.cached_property
    def memory(self):
        return Memory()

    def act(self, view):
        return self.DRAW if view.phase == "turn" else super().act(view)

    def on_match_end(self, result):
        import late
        sums = [double(LIMIT), int(WEIGHTS.sum()), len(FACES), worth(1), team.values.BONUS]
        # One write, as the bot's processes share a log.
        print(f"{{sums}} {{late.WORD}} {{self.memory.mood.name}} {{self.extra}}\\n", end="")

{tail}
"""
PLAY = 'nh.match(nh.Entry(Mine, params={"extra": 9}), holes=1, progress=False)'
PRINTED = "[8, 30, 5, 2, 5] late CALM 9\n"


def run_script(here, limit=4, tail=PLAY, top="", **variables):
    here.write("team/__init__.py", "")
    here.write("team/values.py", "import team\nBONUS = 0\ndef worth(n): return n + 1\n")
    here.write("late.py", "from later import WORD")
    here.write("later.py", "WORD = 'late'")
    here.write("script.py", top + SCRIPT.format(limit=limit, tail=tail))
    command, environment = [sys.executable, "script.py"], os.environ | variables
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert (done.returncode, done.stdout, done.stderr) == (0, "the script ran\n", "")


def output_of(here, bot="Mine"):
    (log,) = here.json("logs", bot)["bots"]
    assert log["faults"] == []
    return log["output"]


def test_a_class_plays_with_its_helpers_and_globals_and_again_when_the_script_has_gone(here):
    run_script(here)
    assert output_of(here) == PRINTED
    for file in [*here.path.glob("*.py"), *here.path.glob("team/*.py")]:
        file.unlink()
    here.run("match", "Mine@1", "--holes", 1)
    assert output_of(here) == PRINTED
    here.run("versions", "Mine", "--restore", 1)
    assert here.json("check", "Mine-1", "--holes", 1)["passed"]


def test_the_same_code_is_one_version_and_a_changed_global_is_the_next(here):
    twice = f"{PLAY}\nMine.__annotations__\n{PLAY}"
    run_script(here, tail=twice, PYTHONHASHSEED="1")
    run_script(here, top="# A new first line.\n", PYTHONHASHSEED="2")
    assert len(here.json("versions", "Mine")["versions"]) == 1
    run_script(here, limit=5)
    assert "\n-LIMIT = 4\n+LIMIT = 5\n" in here.read("versions", "Mine", "--diff", 1, 2)


def test_a_module_that_was_edited_and_not_reloaded_is_not_shown_as_if_it_played(here):
    edit = "open('team/values.py', 'w').write('\\n\\ndef worth(n): return n - 100')"
    run_script(here, tail=f"{PLAY}\n{edit}\n{PLAY}")
    diff = here.read("versions", "Mine", "--diff", 1, 2)
    assert output_of(here) == PRINTED
    assert "+# worth differs from its file" in diff and "n - 100" not in diff


def test_a_stored_class_reads_its_own_copy_of_a_listed_file(here):
    here.write("data/w.txt", "old")
    tail = """
from pathlib import Path
FULL = os.path.abspath("data/w.txt")
class Reader(Base):
    def on_match_end(self, result):
        print((Path(__file__).parent / "data/w.txt").read_text(), open(FULL).read())
nh.match(nh.Entry(Reader, files=["data"]), holes=1, progress=False)
"""
    run_script(here, top="import os", tail=tail)
    here.write("data/w.txt", "new")
    here.run("match", "Reader@1", "--holes", 1)
    assert output_of(here, "Reader") == "old old\n"


def test_a_stored_class_names_only_the_public_sdk(here):
    run_script(here)
    here.run("versions", "Mine", "--restore", 1)
    pickled = (here.path / "Mine-1/saved_bot.pickle").read_bytes()
    assert b"ninehole:Bot" in pickled and b"ninehole." not in pickled


@pytest.mark.parametrize("keywords", ["jobs=2", "sandbox=True"])
def test_a_class_plays_on_workers_and_in_the_sandbox(here, keywords):
    if "sandbox" in keywords and not (shutil.which("bwrap") or os.environ.get("CI")):
        pytest.skip("it needs bwrap")
    bots = '[nh.Entry(Mine, params={"extra": 9}), "greedy"]'
    run_script(here, tail=f"nh.run({bots}, rounds=2, holes=1, {keywords}, progress=False)")
    assert output_of(here) == PRINTED * 4


def test_a_class_with_no_source_plays_in_a_process_of_its_own(here):
    code = """
import os, ninehole, ninehole_server as nh
class Typed(ninehole.Bot):
    def act(self, view):
        assert os.getpid() != HOST
        return self.rng.choice(view.legal_actions)
HOST = os.getpid()
print(nh.match(Typed, holes=1, progress=False).to_dict()["faults"])
"""
    done = subprocess.run([sys.executable, "-"], input=code, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("[]\n", "")


def with_limit(limit):
    class Made(Bot):
        def act(self, view):
            assert view.turn != limit, Path("note.txt").read_text()
            return self.rng.choice(view.legal_actions)

    return Made


def test_classes_of_one_name_are_told_apart_and_a_fault_shows_its_line(here):
    here.write("note.txt", "from the data file")
    bots = [nh.Entry(with_limit(limit), files=["note.txt"]) for limit in (1, -1)]
    assert nh.match(bots, holes=1, seed=1, progress=False).seats == ["Made", "Made-2"]
    faults = {(f["bot"], f["detail"]) for f in faults_in(here.export("--tournament", 1))}
    assert faults == {("Made", "AssertionError: from the data file")}
    assert "assert view.turn != limit" in here.json("logs", "Made")["bots"][0]["faults"][0]["trace"]
    fault = nh.match(with_limit(1), holes=1, seed=1, progress=False).faults[0]
    assert "FileNotFoundError" in fault.detail and "Entry(Mine, files=" in fault.detail


LOCK = threading.Lock()


def test_a_global_that_cannot_be_copied_is_named(here):
    def helper():
        return LOCK

    class Locked(Bot):
        def act(self, view):
            return helper()

    with pytest.raises(nh.InputError, match='Locked: it uses the global "LOCK", which cannot be'):
        nh.match(Locked)


def test_a_class_saved_by_another_python_is_refused_in_plain_words(here):
    nh.match(with_limit(-1), holes=1, progress=False)
    here.run("versions", "Made", "--restore", 1)
    loader = here.path / "Made-1/saved_bot.py"
    loader.write_text(loader.read_text().replace(str(sys.version_info[:2]), "(3, 0)"))
    assert "was saved from a class, and needs Python" in here.run("match", "Made-1", code=2).stderr


def test_debug_stops_in_a_class_with_the_frames_above_the_fault(here):
    tail = """
def inner(view): return 1 / 0
class Faulty(Base):
    def act(self, view): return inner(view)
nh.match(Faulty, holes=1, progress=False)
"""
    run_script(here, tail=tail)
    with here.start("debug", stdin=subprocess.PIPE) as debugger:
        shown, _ = debugger.communicate("up\np type(self).__name__\nq\n")
    assert "-> def act(self, view): return inner(view)" in shown and "'Faulty'" in shown
