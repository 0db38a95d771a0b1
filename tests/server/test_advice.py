"""A bot that lacks a package, a library or a program is told the cause and the cure."""

import shutil
from pathlib import Path

import pytest

from ninehole_server.model.bots import BotVersion, File
from ninehole_server.runner.advice import advice_for, is_about_software
from serving import require

NO_FILE = "cannot open shared object file: No such file or directory"
OTHER_MACHINE = "was compiled for another kind of machine"
NUMPY = "(/venv/lib/site-packages/numpy/__init__.py)"


def advice(error, *names):
    files = dict.fromkeys(["bot.py", *names], File(b""))
    bot = BotVersion(name="b", params={}, files=files, origin="upload/b", entry="bot.py")
    return advice_for(error, bot, sandboxed=True)


@pytest.mark.parametrize(
    "error, files, words",
    [
        ("No module named 'torch'", [], "The host can install its package with pip"),
        ("No module named 'ujson'\nNo module named 'torch'", [], '"torch" is not installed'),
        ("No module named 'winreg'", [], '"winreg" is a part of Python'),
        ("No module named 'numpy._gone'", [], 'The host\'s version of "numpy"'),
        (f"cannot import name 'x' from 'numpy' {NUMPY}", [], 'The host\'s version of "numpy"'),
        ("No module named 'fast'", ["fast.cp312-win_amd64.pyd"], OTHER_MACHINE),
        (f"ImportError: upload/b/fast.so: {NO_FILE}", ["fast.so"], OTHER_MACHINE),
        ("ImportError: upload/b/fast.so: invalid ELF header", ["fast.so"], OTHER_MACHINE),
        ("ImportError: fast.so: undefined symbol: PyNew", ["fast.so"], '"build" line'),
        (f"ImportError: libGL.so.1: {NO_FILE}", [], 'needs the shared library "libGL.so.1"'),
        (f"OSError: libmine.so: {NO_FILE}", ["libmine.so"], "does not look for it there"),
        (f"OSError: ./libmine.so: {NO_FILE}", ["lib/libmine.so"], "in one folder"),
        ("java.lang.UnsupportedClassVersionError: Bot", [], "a newer Java"),
        ("NoClassDefFoundError: Bot (wrong name: golf/Bot)", [], "the class as golf.Bot"),
        ("Error: Cannot find module './cards.js'", [], "in one folder"),
        ("/usr/bin/env: \u2018ruby\u2019: No such file or directory", [], 'program: "ruby"'),
        ("FileNotFoundError: No such file or directory: 'odds.txt'", [], "in one folder"),
    ],
)
def test_the_advice_fits_the_error(error, files, words):
    assert words in advice(error, *files)


@pytest.mark.parametrize(
    "error",
    [
        "No module named 'brain.gone'",
        "No module named 'numpy.linalg'; 'numpy' is not a package",
        "cannot import name 'Bott' from 'ninehole' (/venv/lib/site-packages/ninehole/__init__.py)",
    ],
)
def test_the_host_is_not_blamed_for_a_slip_in_the_bot(error):
    assert advice(error, "brain/__init__.py") == ""


BROKEN_PROGRAMS = {
    "processor": (lambda true: true[:18] + b"\x02\0" + true[20:], OTHER_MACHINE),  # SPARC.
    "system": (lambda true: b"\xcf\xfa\xed\xfe" + bytes(99), OTHER_MACHINE),
    "loader": (lambda true: true.replace(b"/ld-linux", b"/ld-other"), OTHER_MACHINE),
    "library": (lambda true: true.replace(b"libc.so.6", b"libq.so.6"), 'library "libq.so.6"'),
    "glibc": (lambda true: true.replace(b"GLIBC_2.", b"GLIBC_9."), "compiled for GLIBC_9."),
}


@pytest.mark.slow
@pytest.mark.parametrize(
    "kind, flags",
    [("processor", []), ("loader", []), *((kind, ["--sandbox"]) for kind in BROKEN_PROGRAMS)],
)
def test_a_program_that_does_not_fit_the_host_is_told_to_send_its_source(here, kind, flags):
    if flags:
        require("bwrap")
    change, cause = BROKEN_PROGRAMS[kind]
    here.write("mine/bot", change(Path(shutil.which("true")).read_bytes())).chmod(0o755)
    here.write("mine/bot.toml", 'command = ["./bot"]\nfiles = ["."]')
    done = here.run("check", "mine", *flags, code=1 if flags else 2)
    said = " ".join((done.stdout + done.stderr).split())
    assert cause in said and 'Send the source, with a "build" line' in said
    assert is_about_software(said) and "one folder" not in said
