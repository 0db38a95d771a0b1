"""A stored class holds source, and not bytecode, so that it outlives the Python that saved it."""

import collections
import gc
import pickletools
import subprocess
import sys

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from ninehole_server.notebook.classes import snapshot_class
from ninehole_server.notebook.classes.generated import named_tuple_recipe

CELL = '''
from __future__ import annotations
import abc, collections, contextlib, dataclasses, enum, functools, math, typing
from dataclasses import InitVar, dataclass, field
from typing import ClassVar, NamedTuple
from ninehole import Bot

class Mood(enum.IntEnum):
    CALM = 1
    def twice(self): return 2 * self

@dataclass(frozen=True, order=True, slots=True)
class Key:
    rank: int = 3

@dataclass
class Memory:
    made: ClassVar[int] = 7
    start: InitVar[int]
    seen: list = field(default_factory=lambda: ["é"], repr=False)
    def __post_init__(self, start): self.seen.append(start)

@dataclass(kw_only=True)
class LongMemory(Memory):
    depth: int = 2
    def __repr__(self): return f"deep {self.depth}"

class Move(NamedTuple):
    slot: int
    gain: float = 0.5
    def __repr__(self): return f"to {self.slot}"

Pair = collections.namedtuple("Pair", "a b")
TABLE = collections.defaultdict(lambda: 0, {Key(): Pair(1, Move(2))})
ONE, TWO = (lambda: "é", lambda: 2)
ADDERS = [lambda x, n=n: x + n for n in range(2)] + [lambda: n for n in (5,)]

def counted(function):
    calls = 0
    @functools.wraps(function)
    def wrapper(*given):
        nonlocal calls
        calls += 1
        return function(*given), calls
    return wrapper

@counted
def root(number, round=lambda x: int(x)):
    def inner(x: NotDefined): return math.sqrt(x)
    return round(inner(number))

@contextlib.contextmanager
def nine():
	yield 9

class Base(Bot, abc.ABC):
    __secret = 4
    def act(self, view):
        return self.__secret

class Mine(Base):
    @property
    def text(self):
        return """a
  b"""

    def act(self, view):
        class Local: pass
        with nine() as number:
            memory = LongMemory(number)
        return [
            super().act(view), self.text, Local.__qualname__, Mood.CALM.twice(), Mood(1).name,
            TABLE[Key(3)], TABLE[0], Move(1)._replace(slot=4).gain, Key(1) < Key(2), Key(),
            memory, memory.seen, memory.made, dataclasses.asdict(memory), memory == LongMemory(9),
            ONE(), TWO(), ADDERS[1](1), ADDERS[2](), root(16), "a" in {"a", "b", "c"},
        ]
'''
ANSWER = (
    "[4, 'a\\n  b', 'Mine.act.<locals>.Local', 2, 'CALM', Pair(a=1, b=to 2), 0, 0.5, True, "
    "Key(rank=3), deep 2, ['é', 9], 7, {'seen': ['é', 9], 'depth': 2}, True, 'é', 2, 2, 5, "
    "(4, 1), True]\n"
)
ASK = "import saved_bot; print(saved_bot.SavedBot().act(None))"
ANOTHER_PYTHON = "import sys; sys.version_info = (3, 99, 0); "


@pytest.fixture
def saved(here, monkeypatch):
    """Runs a cell in IPython, and writes the files of its class in the working folder."""
    monkeypatch.setenv("IPYTHONDIR", str(here.path / "ipython"))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])

    def save(cell):
        shell = InteractiveShell(config=Config({"HistoryManager": {"enabled": False}}))
        shell.run_cell(cell).raise_error()
        files = snapshot_class(shell.user_ns["Mine"], [], here.path / "ninehole.db").files
        for name, file in files.items():
            here.write(name, file.content)
        return files

    return save


def python(code):
    command = [sys.executable, "-X", "utf8", "-c", code]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


@pytest.mark.parametrize("place", ["cell", "module"])
def test_a_class_is_stored_with_no_bytecode_and_does_the_same(saved, here, place, monkeypatch):
    monkeypatch.syspath_prepend(here.write("code/stored_source.py", CELL).parent)
    files = saved(CELL if place == "cell" else "from stored_source import Mine")
    words = {argument for _, argument, _ in pickletools.genops(files["saved_bot.pickle"].content)}
    assert not words & {"marshal", "CodeType"}
    assert not any(isinstance(word, bytes) for word in words)
    done = python("import ninehole, cloudpickle; " + ANOTHER_PYTHON + ASK)
    assert (done.stdout, done.stderr) == (ANSWER, "")


def test_a_garbage_collection_does_not_change_what_is_stored_of_a_named_tuple():
    class Collecting(dict):
        def items(self):
            gc.collect()
            return super().items()

    kind = collections.namedtuple("Pair", "a b")
    assert named_tuple_recipe(kind, Collecting(vars(kind)))[1] == {}


def test_a_function_with_no_source_is_named_when_python_has_changed(saved):
    saved(
        "from ninehole import Bot\nexec('def helper(): return 5')\n"
        "class Mine(Bot):\n    def act(self, view): return helper()"
    )
    assert python(ASK).stdout == "5\n"
    refusal = python(ANOTHER_PYTHON + ASK).stderr
    assert "but this is 3.99. Python had no source for helper, so bytecode was stored" in refusal
