"""Which build runs. Most tests use a small core of their own, with the real compiler and loader."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ninehole
from ninehole import _build
from support import ROOT, bot_source

SMALL_CORE = {
    "sdk/ninehole/__init__.py": "from ninehole import _build\nCORE = _build.choose()\n",
    "sdk/ninehole/deck.py": "def size():\n    return 52\n",
    "sdk/ninehole/deck.pxd": "cpdef int size()\n",
    "server/ninehole_server/__init__.py": "import ninehole\n",
    "server/ninehole_server/table.py": "from ninehole import deck\nCARDS = deck.size()\n",
    "server/ninehole_server/table.pxd": "from ninehole cimport (\n    deck,\n)\n",
}
REPORT = """
import json, ninehole, ninehole.deck, ninehole_server.table as table
compiled = [not module.__file__.endswith(".py") for module in (ninehole.deck, table)]
print(json.dumps([ninehole.CORE, compiled, table.CARDS]))
"""


def python(folder, *arguments, **variables):
    inherited = {k: v for k, v in os.environ.items() if k != _build.SOURCE_VARIABLE}
    variables |= {"PYTHONPATH": os.pathsep.join(["sdk", "server"]), "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, cwd=folder, env=inherited | variables, capture_output=True, text=True
    )


def build(folder, **variables):
    packages = ["server/ninehole_server", "sdk/ninehole"]  # An install may give any order.
    return python(folder, ROOT / "sdk/compile_core.py", *packages, **variables)


def report(folder, **variables):
    done = python(folder, "-c", REPORT, **variables)
    assert not done.stderr
    return json.loads(done.stdout)


def write_core(folder):
    for name, text in SMALL_CORE.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    shutil.copy(_build.__file__, folder / "sdk/ninehole")


def append(file, text):
    file.write_text(file.read_text() + text)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    write_core(folder := tmp_path_factory.mktemp("core"))
    done = build(folder)
    assert done.returncode == 0, done.stderr
    if "pure Python" in done.stdout and not os.environ.get("CI"):
        pytest.skip("needs a C compiler and Python's headers")
    return folder


@pytest.fixture
def core(built, tmp_path):
    """A copy in another place, whose files have new times, as after an install."""
    return shutil.copytree(built, tmp_path / "copy", copy_function=shutil.copy)


def test_the_compiled_core_runs_and_is_not_compiled_again(core):
    assert report(core) == ["compiled", [True, True], 52]
    assert build(core).stdout == ""


@pytest.mark.parametrize("name", [name for name in SMALL_CORE if "__init__" not in name])
def test_after_any_edit_the_whole_core_runs_as_source(core, name):
    append(core / name, "# An edit.\n")
    choice, compiled, _ = report(core)
    assert compiled == [False, False]
    assert f"{name.partition('/')[2]} has changed" in choice


def test_only_what_an_edit_affects_is_compiled_again(core):
    (core / "sdk/ninehole/deck.py").write_text("def size():\n    return 54\n")
    assert report(core)[2] == 54
    assert "Compiling 1 of" in build(core).stdout
    assert report(core) == ["compiled", [True, True], 54]
    assert len(list((core / "sdk/ninehole" / _build.FOLDER).iterdir())) == 3


def test_an_error_in_a_pxd_file_fails_each_module_that_uses_it(core):
    append(core / "sdk/ninehole/deck.pxd", "cdef Unknown value\n")
    done = build(core)
    assert done.returncode == 1
    assert "'Unknown' is not a type" in done.stderr
    assert "2 of the core's modules did not compile" in done.stderr
    assert report(core)[1:] == [[False, False], 52]


def test_a_build_for_another_python_is_not_loaded(core):
    folder = core / "sdk/ninehole" / _build.FOLDER
    folder.rename(folder.with_name("cpython-310-x86_64-linux-gnu-so"))
    assert report(core)[1:] == [[False, False], 52]


def test_the_variable_forces_the_source(core):
    assert report(core, _NINEHOLE_SOURCE="1")[1:] == [[False, False], 52]


def test_a_process_that_cannot_see_the_server_still_runs_the_compiled_sdk(core):
    shutil.rmtree(core / "server")
    assert python(core, "-c", "import ninehole; print(ninehole.CORE)").stdout == "compiled\n"


def test_with_no_compiler_the_build_succeeds_and_the_source_runs(tmp_path):
    write_core(tmp_path)
    done = build(tmp_path, CC=str(tmp_path / "missing"))
    assert (done.returncode, done.stderr) == (0, "")
    assert report(tmp_path)[1:] == [[False, False], 52]


def test_a_module_of_the_server_that_is_imported_first_is_of_the_same_build():
    for file in (ROOT / "server").rglob("*.pxd"):
        name = ".".join(file.relative_to(ROOT / "server").with_suffix("").parts)
        command = [sys.executable, "-c", f"import {name} as module; print(module.__file__)"]
        loaded = Path(subprocess.check_output(command, text=True).strip())
        assert (loaded.suffix != ".py") == (ninehole._CORE == "compiled"), name


def test_version_says_which_build_it_is(here):
    assert here.read("--version").splitlines()[1:] == [f"core: {ninehole._CORE}"]


@pytest.mark.parametrize("source", ["", "1"])
def test_a_sandboxed_bot_runs_the_build_that_its_host_does(here, source):
    if not shutil.which("bwrap") and not os.environ.get("CI"):
        pytest.skip("needs bwrap")
    variables = {_build.SOURCE_VARIABLE: source} if source else {}
    choice = here.run("--version", env=variables).stdout.splitlines()[1].removeprefix("core: ")
    here.write("bot.py", bot_source(top=f"import ninehole\nassert ninehole._CORE == {choice!r}"))
    here.run("match", "bot.py", "--holes", 1, "--sandbox", env=variables)
