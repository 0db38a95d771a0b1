"""What `submit` sends becomes, at an arena, the very version that `check` tried."""

import io
import json
import zipfile
from pathlib import Path

import pytest

from ninehole._join import JoinError
from ninehole._packing import LABEL_FILE, MAX_FILES, pack
from ninehole_server.api.submit import _on_disk
from ninehole_server.arena.submissions import plain_file_name
from ninehole_server.intake.reader import EntrantReader
from ninehole_server.plans.arenas import read_upload
from ninehole_server.util.errors import InputError
from serving import ARENA, serving
from support import HASTY, zipped

DB = Path("ninehole.db")


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})


TEAM = {"team/__init__.py": "", "team/common.py": "X = 1", "team/bots/__init__.py": ""}
NODE = {
    "js/bot.js": "play()",
    "js/package.json": "{}",
    "js/node_modules/a/index.js": "a",
    "js/node_modules/a/node_modules/b/index.js": "b",
}
NODE_TOML = 'command = ["sh", "bot.js"]\nfiles = ["package.json"]\n'

# What is typed, and the files. A `Path` is a link to there, and a script is executable.
# No file whose name starts with "private" is part of its bot.
SHAPES = {
    "a file": ("mine.py", {"mine.py": HASTY, "private.py": HASTY}),
    "a script with an odd name": ('my "böt".v2.py', {'my "böt".v2.py': f"#!/bin/python\n{HASTY}"}),
    "a file with modules": (
        "mine.py",
        {
            "mine.py": f"import helper, statistics, os\nfrom kit.tools import x\n{HASTY}",
            "helper.py": f"from . import deeper\n{HASTY}",
            **dict.fromkeys(["deeper.py", "kit/tools.py", "kit/table.json", "kit/empty/"], ""),
            **dict.fromkeys(["statistics/private.py", "private.txt", "bot.toml"], ""),
        },
    ),
    "a file with params": ('mine.py:limit=inf,words=["a", "b"]', {"mine.py": HASTY}),
    "a linked file": ("mine.py", {"private/real.py": HASTY, "mine.py": Path("private/real.py")}),
    "a file in a package": (
        "team/bots/mine.py",
        TEAM | {"team/bots/mine.py": f"from ..common import X\n{HASTY}", "team/private.py": ""},
    ),
    "a file that names its package": (
        "team/mine.py",
        TEAM | {"team/mine.py": f"from team.common import X\n{HASTY}"},
    ),
    "a folder in a package": (
        "team/bots",
        TEAM
        | {"team/bots/main.py": f"from ..common import X\n{HASTY}", "team/private.py": ""}
        | {"team/bots/bot.toml": 'path = "main.py"\nparams = { depth = 2 }'},
    ),
    "a folder": (
        "mine",
        {
            "mine/mine.py": HASTY,
            "mine/other.py": HASTY,
            "mine/solve": "#!/bin/sh",
            "mine/data.zip": zipped({"table.txt": "1"}),
            **dict.fromkeys(["mine/data/", "mine/cache/.private", "mine/env/pyvenv.cfg"], ""),
            **dict.fromkeys(["mine/env/private", "mine/node_modules/private"], ""),
        },
    ),
    "a folder with links": (
        "mine",
        {"mine/bot.py": HASTY, "box/tools.py": "", "box/empty/": "", "weights": "1"}
        | {"mine/box": Path("../box"), "mine/weights": Path("../weights")}
        | {"mine/loop": Path("."), "mine/broken": Path("nowhere")},
    ),
    "a bot.toml with params": (
        "mine/bot.toml:width=3",
        {"mine/src/a.py": HASTY, "mine/b.py": HASTY}
        | {"mine/bot.toml": 'path = "src/a.py"\nparams = { depth = 2, width = 1 }'},
    ),
    "hidden files that are listed": (
        "mine",
        {"mine/bot.py": HASTY, "mine/bot.toml": 'files = [".settings"]', "mine/.settings": "1"}
        | {"mine/Thumbs.db": "", "mine/.private": ""},
    ),
    "the most files": (
        "mine",
        {f"mine/{n}": "" for n in range(1, MAX_FILES)} | {"mine/bot.py": HASTY},
    ),
    "a bot further down": ("work", {"work/notes.txt": "", "work/src/bot.py": HASTY}),
    "a program with its files": (
        "mine",
        {"mine/bot.toml": 'command = ["./play"]\nfiles = ["data/*.csv", "empty"]'}
        | {"mine/play": "#!/bin/sh", "mine/data/a.csv": "1", "mine/empty/": ""}
        | {"mine/private.c": "", "mine/data/private.txt": ""},
    ),
    "node_modules": ("js", NODE | {"js/bot.toml": NODE_TOML, "js/private.ts": ""}),
    "node_modules further down": (
        "work",
        {f"work/{name}": text for name, text in (NODE | {"js/bot.toml": NODE_TOML}).items()},
    ),
    "a bot.toml in UTF-16": ("js", NODE | {"js/bot.toml": NODE_TOML.encode("utf-16")}),
    "a bot.toml with a backslash": (
        "js",
        NODE | {"js/bot.toml": NODE_TOML.replace("package.json", r"lib\a.js"), "js/lib/a.js": ""},
    ),
    "a bot.toml with a Windows path": (
        "js",
        NODE | {"js/bot.toml": NODE_TOML.replace("package.json", r"lib\b.js"), "js/lib/b.js": ""},
    ),
    "a notebook with modules": (
        "mine.ipynb",
        {
            "mine.ipynb": notebook(
                "%matplotlib inline\nfrom helper import (\n    a,\n)\nimport second as b",
                "try: import third\nexcept ImportError: pass",
                f"{HASTY}    uses = a, b, third",
            ),
            "helper.py": "import deeper",
            **dict.fromkeys(["second.py", "third.py", "deeper.py", "private.py"], ""),
        },
    ),
    "a folder with a notebook": ("mine", {"mine/a.ipynb": notebook(HASTY), "mine/a.csv": "1"}),
    "a zip": ("mine.zip", {"mine.zip": zipped({"a/bot.py": HASTY, "a/data/": "", "a/b": "1"})}),
    "a folder with a zip": ("mine", {"mine/sent.zip": zipped({"bot.py": HASTY, "data/": ""})}),
}


def write(here, files):
    for name, content in files.items():
        if name.endswith("/"):
            Path(name).mkdir(parents=True)
        elif isinstance(content, Path):
            Path(name).symlink_to(content)
        elif here.write(name, content).read_bytes().startswith(b"#!"):
            Path(name).chmod(0o755)


def checked(typed):
    return EntrantReader(DB).named([typed])[0].bot


def received(tmp_path_factory, name, content):
    file = tmp_path_factory.mktemp("arena") / plain_file_name(name)
    file.write_bytes(content)
    return read_upload(file, "ada", DB)


def sent(tmp_path_factory, typed):
    return pack(*_on_disk(typed, DB, tmp_path_factory.mktemp("scratch")))


@pytest.mark.parametrize("typed, files", SHAPES.values(), ids=SHAPES)
def test_an_arena_makes_the_version_that_check_made(here, tmp_path_factory, typed, files):
    write(here, files)
    name, content = sent(tmp_path_factory, typed)
    ours, theirs = checked(typed), received(tmp_path_factory, name, content)
    assert theirs.files == ours.files and theirs.hash == ours.hash
    assert theirs.folder_name == ours.folder_name
    assert "private" not in " ".join(zipfile.ZipFile(io.BytesIO(content)).namelist())


def test_a_program_with_no_files_is_sent_with_its_whole_folder(here, tmp_path_factory):
    write(here, NODE | {"js/bot.toml": 'command = ["sh", "bot.js"]'})
    files = received(tmp_path_factory, *pack(Path("js"))).files
    assert {f"js/{name}" for name in files} == {*NODE, "js/bot.toml"}


def test_a_file_that_a_notebook_runs_is_sent_with_it(here):
    write(here, {"a.ipynb": notebook("%run -i ./tools.py", HASTY), "tools.py": ""})
    names = zipfile.ZipFile(io.BytesIO(pack(Path("a.ipynb"))[1])).namelist()
    assert {Path(name).name for name in names} == {LABEL_FILE, "a.ipynb", "tools.py"}


def test_too_many_packages_are_refused_and_not_dropped(here):
    packages = {f"js/node_modules/a/{number}.js": "" for number in range(MAX_FILES)}
    write(here, NODE | packages | {"js/bot.toml": NODE_TOML})
    with pytest.raises(JoinError, match="1,000 files and 50 MiB, with node_modules"):
        pack(Path("js"))


@pytest.mark.parametrize(
    "name, problem",
    [("notes.txt", "not a file of source"), ("a.ipynb", "is damaged"), ("empty/", "is empty")],
)
def test_what_is_no_bot_is_not_sent(here, name, problem):
    write(here, {name: "text"})
    with pytest.raises(JoinError, match=problem):
        pack(Path(name))


@pytest.mark.parametrize("path", ["..", ".", "bot.toml", "a/../../other.py", "{}/other.py"])
def test_a_label_cannot_lead_out_of_its_upload(here, tmp_path_factory, path):
    here.write("other.py", HASTY)
    content = zipped({LABEL_FILE: f'path = "{path.format(here.path)}"', "a/bot.py": HASTY})
    with pytest.raises(InputError, match="must be that of a file or a folder beside it"):
        received(tmp_path_factory, "a.zip", content)


@pytest.mark.slow
def test_an_arena_stores_and_accepts_what_check_accepted(here, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(here.path / "config"))
    top = (
        "import os\nfrom box.tools import LIMIT\nfrom ..common import X\nos.listdir('bots/data')\n"
    )
    write(here, TEAM | {"team/bots/bot.py": top + HASTY, "team/bots/data/": ""})
    write(here, {"box/tools.py": "LIMIT = 4", "team/bots/box": Path("../../box")})
    here.write("arena.toml", ARENA.format("trusted = true"))
    with serving(here, "arena.toml") as arena:
        here.run("arena", "pause")
        to = arena.address.removeprefix("http://")
        here.run("submit", "team/bots", "--to", to, "--name", "ada", "--key", "acorn")
    assert checked("ada@1").hash == checked("team/bots").hash
