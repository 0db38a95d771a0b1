"""Which file of a folder holds its bot."""

import pytest

from ninehole_server.intake.bot_files import find_entry
from ninehole_server.model.bots import BotVersion, File
from ninehole_server.runner.subclasses import subclass_warnings
from ninehole_server.util.errors import InputError

PLAYS = "from ninehole import Bot\nclass Base(Bot):\n    def act(self, view): return 1\n"
ABSTRACT = PLAYS.replace("return 1", "raise NotImplementedError")
REAL = "from core import Base\nclass Real(Base):\n    def act(self, view): return 2\n"


def entry_of(here, files):
    for name, content in files.items():
        here.write(f"team/{name}", content)
    return find_entry(here.path / "team").name


@pytest.mark.parametrize(
    "files",
    [
        {"bot.py": REAL, "core.py": PLAYS},
        {"main.py": REAL, "core.py": PLAYS},
        {"team.py": "import core\nclass Real(core.Base[int]): pass", "core.py": PLAYS},
        {"main.py": "from core import Base as B\nclass Real(B): pass", "core.py": PLAYS},
        {"player.py": REAL, "core.py": ABSTRACT},
        {"player.py": REAL, "core/__init__.py": PLAYS, "tools.py": ""},
        {"bot.py": "from player import Real", "player.py": REAL, "core.py": PLAYS},
        {"__init__.py": "from .player import Real", "player.py": REAL, "core.py": PLAYS},
        {"bot.py": REAL + "def broken(:", "core.py": PLAYS},
        {"bot.py": REAL.replace("Base", "FromALibrary"), "old.py": PLAYS},
        {"mine.py": "from sample_bots.greedy import Greedy\nclass M(Greedy): pass", "x.py": ""},
        {"core.py": PLAYS, "test_core.py": REAL},
        {"core.py": PLAYS, "bot.py": "LIMIT = 3"},
        {"core.py": PLAYS, "main.py": "from core import Base\nprint(Base)"},
        {"core.py": PLAYS, "scratch.py": "def broken(:"},
        {"core.py": PLAYS, "net.py": "class Net(Module):\n    def act(self, x): return x"},
        {
            "core.py": f"from bot import Net\n{PLAYS}",
            "bot.py": "class Net(Module):\n    def act(self, x): return x",
        },
        {"core.py": PLAYS, "bot.py": "import core\nfrom sample_bots.greedy import Greedy"},
        {"bot.py": "from sample_bots.greedy import Greedy", "tools.py": ""},
    ],
)
def test_the_first_of_these_files_is_the_bot(here, files):
    assert entry_of(here, files) == next(iter(files))


def test_two_files_whose_bots_could_each_play_are_named_and_neither_is_guessed(here):
    with pytest.raises(InputError, match=r"which file is the bot: core\.py, player\.py"):
        entry_of(here, {"core.py": PLAYS, "player.py": REAL, "__init__.py": ""})


@pytest.mark.parametrize(
    "name, source, warnings",
    [
        ("main.py", REAL, 1),
        ("main.py", "from .core import Base as B\nclass Real(Mixin, B[int]): pass", 1),
        ("main.py", "import core\nclass Base(core.Base): pass", 1),
        ("main.py", "from core import *\nclass Real(Base): pass", 1),
        ("main.py", "from core import Base\nclass _Real(Base): pass", 0),
        ("main.py", "from sample_bots.base import Base\nclass Real(Base): pass", 0),
        ("main.py", "class Base: pass\nclass Real(Base): pass", 0),
        ("main.py", REAL + "def broken(:", 0),
        ("test_core.py", REAL, 0),
        ("old/main.py", REAL, 0),
    ],
)
def test_which_classes_count_as_extending_the_one_that_plays(name, source, warnings):
    files = {"core.py": File(PLAYS.encode()), name: File(source.encode())}
    bot = BotVersion(name="team", params={}, files=files, origin="", entry="core.py")
    assert len(list(subclass_warnings(bot, "Base"))) == warnings
