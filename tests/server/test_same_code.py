"""Which submissions have the same code."""

import json
import re
import textwrap

import pytest

from ninehole_server.intake.identical import identical_groups
from ninehole_server.intake.reader import EntrantReader
from support import ROOT

STARTERS = {
    file.name: file.read_text(encoding="utf-8")
    for file in (ROOT / "sample_bots/starters").iterdir()
    if file.is_file()
}
OWN = """
from ninehole import Bot, Draw, Swap
from sample_bots.counter import Counter

LIMIT = 4

def worth(card, view):
    return view.rules.value(card)

class Mine(Counter):
    def __init__(self):
        self.grid = []

    def low(self, view, limit):
        return [card for card in view.grid if card and worth(card, view) < limit]

    def act(self, view):
        self.grid = self.low(view, limit=LIMIT)
        return Draw() if len(self.grid) > 2 else super().act(view)
"""
RENAMED = '''
"""All my own work."""
import math
from sample_bots.counter import Counter as Base
from ninehole import *

BAR = 4
def points(c, v): return v.rules.value(c)  # A comment.

class Other(Base):
    def __init__(self) -> None:
        """It starts empty."""
        self.kept = []

    def good(self, table: View, bar: int):
        return [x for x in table.grid
                if x and points(x, table) < bar]

    def act(self, seen):
        self.kept = self.good(seen, bar=BAR)
        return (Draw() if len(self.kept) > 2 else super().act(seen))
'''


def are_same(here, *bots):
    """Each bot is its files, with the main one first."""
    paths = []
    for name, files in zip("ab", bots, strict=True):
        written = [here.write(f"{name}/{file}", code) for file, code in files.items()]
        paths.append(str(written[0] if len(files) == 1 else written[0].parent))
    return bool(identical_groups(EntrantReader(here.path / "ninehole.db").named(paths)))


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})


def test_names_comments_and_layout_are_set_aside(here):
    assert are_same(here, {"ann.py": OWN}, {"bo.py": RENAMED})


def test_a_notebook_is_compared_by_the_code_that_plays(here):
    assert are_same(here, {"ann.py": OWN}, {"bo.ipynb": notebook("!pip install x", RENAMED)})


def test_a_module_and_its_functions_may_be_renamed(here):
    bot = "import {0}\nfrom ninehole import Bot\nclass B(Bot):\n  def act(s, v): return {0}.{1}(v)"
    helper = "def {}(view): return view.legal_actions[0]"
    first = {"bot.py": bot.format("moves", "pick"), "moves.py": helper.format("pick")}
    second = {"bot.py": bot.format("tools", "best"), "tools.py": helper.format("best")}
    assert are_same(here, first, second)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("LIMIT = 4", "LIMIT = 5"),
        ("counter import Counter", "greedy import Greedy as Counter"),
        ("view.grid", "view.discards"),
        ("Draw()", "Swap()"),
        ("len(", "sum("),
        ("worth(card, view) <", "worth(view, card) <"),
        ("def act", "def on_event"),
    ],
)
def test_other_code_is_not_the_same(here, old, new):
    assert not are_same(here, {"ann.py": OWN}, {"bo.py": OWN.replace(old, new)})


@pytest.mark.parametrize("name", STARTERS)
def test_untouched_starters_make_no_group(here, name):
    stem, ending = name.split(".")
    renamed = STARTERS[name].replace(f"class {stem}", "class Bo")
    assert not are_same(here, {f"Ann.{ending}": STARTERS[name]}, {f"Bo.{ending}": renamed})


def test_the_starter_in_a_notebook_makes_no_group(here):
    code = textwrap.dedent(STARTERS["bot.py"].split('"""', 2)[2])
    cells = notebook("%pip install ninehole", code, "import ninehole_server\nprint('ready')")
    assert not are_same(here, {"ann.ipynb": cells}, {"bo.ipynb": cells})


@pytest.mark.parametrize("name", [name for name in STARTERS if name != "bot.py"])
def test_other_languages_are_compared_in_the_same_way(here, name):
    ending = name.split(".")[1]
    own = re.sub(r"\b5\b", "444", STARTERS[name])
    copy = re.sub(r"//.*", "/* Mine. */", own).replace("    ", "\t").replace("worst", "highest")
    assert STARTERS[name] != own and "highest" in copy
    copy = copy.replace("class Bot", "class Bo")
    assert are_same(here, {f"Ann.{ending}": own}, {f"Bo.{ending}": copy})
    assert not are_same(here, {f"Ann.{ending}": own}, {f"Bo.{ending}": copy.replace("444", "3")})
