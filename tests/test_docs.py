import inspect
import os
import re
import shlex
import sqlite3
import subprocess
import sys
import tomllib
from contextlib import closing
from pathlib import Path

import pytest
import typer

import ninehole
import ninehole_server
from ninehole.rules.checks import READERS
from ninehole_server.cli import app
from ninehole_server.config.schema import ArenaSettings, BotEntry, Settings
from support import ROOT

pytestmark = pytest.mark.forked_bots
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
API = [getattr(ninehole_server, name) for name in ninehole_server.__all__ if name.islower()]
KEYWORDS = {name for call in API for name in inspect.signature(call).parameters}
FOR_TESTING = "IllegalMove", "Rules", "parse_options", "play_match", "position"
ELSEWHERE = *FOR_TESTING, "Simulation"
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def run_block(here, code):
    """Gives what the lines print. No shell reads them, so that `ninehole` can be forked."""
    printed = ""
    for words in filter(None, (shlex.split(line, comments=True) for line in code.splitlines())):
        if words[0] == "ninehole":
            printed += here.read(*words[1:])
        else:
            assert words[0] == "python"
            done = subprocess.run([sys.executable, *words[1:]], capture_output=True, text=True)
            assert done.returncode == 0, done.stdout[-2000:] + done.stderr
            printed += done.stdout
    return printed


@pytest.mark.timeout(300)
@pytest.mark.parametrize("page", [p for p in PAGES if "```sh" in text_of(p)], ids=lambda p: p.name)
def test_the_examples_run(here, page, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    for language, code in BLOCK.findall(text_of(page)):
        if language in ("python", "toml", "cpp"):
            here.write(re.match(r"(?:#|//) (.+\.(?:py|toml|cpp))\n", code)[1], code)
        elif language == "sh":
            printed = run_block(here, code)
            for promised in re.findall(r"^# (.+)", code, re.MULTILINE):
                assert promised in printed
    assert here.json("list")["tournaments"]
    with closing(sqlite3.connect("ninehole.db")) as store:
        assert store.execute("SELECT * FROM fault").fetchall() == []


def links_of(page):
    """Each link within the project, as a path and an anchor, which may be empty."""
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", text_of(page)))
    return [(page.parent / target if target else page, anchor) for target, anchor in links]


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)", BLOCK.sub("", text_of(page)), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "docs/example.ipynb"], ids=lambda page: page.name)
def test_links_within_the_project_lead_somewhere(page):
    for target, anchor in links_of(page):
        assert target.exists()
        if anchor:
            assert anchor in anchors_of(target)


def test_the_readme_links_to_every_page():
    readme, *others = PAGES
    assert set(others) - {target for target, _ in links_of(readme)} == set()


@pytest.mark.parametrize(
    "page, names",
    [
        ("docs/writing-a-bot.md", {*ninehole.__all__, *ninehole.events.__all__} - {*ELSEWHERE}),
        ("docs/search-and-learning.md", ["Simulation"]),
        ("docs/improving-a-bot.md", FOR_TESTING),
        ("docs/writing-a-bot.md", [name for name in dir(ninehole.View) if name[0] != "_"]),
        ("docs/improving-a-bot.md", list(inspect.signature(ninehole.position).parameters)[1:]),
        ("docs/python-api.md", ninehole_server.__all__),
        ("docs/python-api.md", KEYWORDS),
        ("docs/rules.md", READERS),
        ("docs/running-an-arena.md", ArenaSettings.model_fields),
        ("docs/hosting.md", [*Settings.model_fields, *BotEntry.model_fields]),
    ],
)
def test_every_public_name_is_documented(page, names):
    code = " ".join(re.findall(r"`[^`]+`", text_of(page).replace("```", "`")))
    assert [name for name in names if not re.search(rf"\b{name}\b", code)] == []


def test_the_architecture_diagram_is_the_contract_that_imports_are_held_to():
    contracts = tomllib.loads(text_of("pyproject.toml"))["tool"]["importlinter"]["contracts"]
    (layers,) = (contract["layers"] for contract in contracts if contract.get("exhaustive"))
    drawn = re.findall(r"^    (\w+(?: \w+)*)  ", text_of("docs/architecture.md"), re.MULTILINE)
    assert [names.replace(" ", " | ") for names in drawn] == layers


def test_the_files_that_the_architecture_names_are_there():
    paths = re.findall(r"`(\w+/[\w/.]*)`", text_of("docs/architecture.md"))
    roots = ROOT, ROOT / "server", ROOT / "server/ninehole_server"
    missing = [path for path in paths if not any((root / path).exists() for root in roots)]
    assert len(paths) > 30 and missing == ["cli/NAME.py"]


@pytest.mark.parametrize("name", typer.main.get_command(app).commands)
def test_each_commands_help_has_an_example_that_it_accepts(here, name):
    command = typer.main.get_command(app).commands[name]
    examples = re.findall(r"^\s*(?:Example: )?ninehole (.+)", command.help, re.MULTILINE)
    assert examples
    for verb, *arguments in map(shlex.split, examples):
        assert verb == name
        command.make_context(name, arguments)
