"""A bot's build, in the sandbox and outside it."""

import json
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psutil
import pytest

from ninehole_server.model.bots import BotVersion, File
from ninehole_server.model.matches import Limits
from ninehole_server.runner import build_cache, building
from ninehole_server.runner.building import built
from ninehole_server.util.errors import InputError, RunError
from serving import require
from support import HASTY

BARE, SANDBOX = Limits(), Limits(sandbox=True)


@pytest.fixture(autouse=True)
def cache(here, monkeypatch, plain_environment):
    monkeypatch.setenv("NINEHOLE_CACHE", str(here.path / "cache"))
    return here.path / "cache/builds"


@pytest.fixture(params=[BARE, SANDBOX], ids=["bare", "sandboxed"])
def limits(request):
    if request.param.sandbox:
        require("bwrap")
    return request.param


def bot_that_runs(script, **fields):
    files = {"source": File(b"text"), "kept": File(b"same")}
    usual = {"name": "mine", "params": {}, "files": files, "origin": "mine", "command": ("sh",)}
    return BotVersion(**usual | {"build": ("sh", "-c", script)} | fields)


def failure_of(script, limits, **fields):
    with pytest.raises(InputError) as raised:
        built(bot_that_runs(script, **fields), limits)
    return str(raised.value)


def test_the_bot_gets_what_its_build_makes_or_changes(limits):
    script = "mkdir out; cp source out/bot; chmod +x out/bot; ln -s out/bot link; echo new >source"
    assert built(bot_that_runs(script), limits).files == {
        "kept": File(b"same"),
        "source": File(b"new\n"),
        "out/bot": File(b"text", executable=True),
        "link": File(b"text", executable=True),
    }


def test_a_version_is_built_once_whatever_its_params_or_however_many_ask(here):
    bot = bot_that_runs(f"echo >>{here.path}/builds; echo made >out")
    with ThreadPoolExecutor(3) as threads:
        results = list(
            threads.map(built, [replace(bot, params={"n": n}) for n in range(3)], [BARE] * 3)
        )
    assert {each.files["out"].content for each in results} == {b"made\n"}
    assert (here.path / "builds").read_text() == "\n"
    built(replace(bot, files={"source": File(b"edited")}), BARE)
    assert (here.path / "builds").read_text() == "\n\n"


def test_no_command_builds_a_version_again(here):
    here.write("mine/bot.py", "import made\n" + HASTY)
    build = ["sh", "-c", f"echo >>{here.path}/builds; touch made.py"]
    here.write("mine/bot.toml", f"build = {json.dumps(build)}")
    here.run("run", "mine", "greedy", "--rounds", 2, "--holes", 1, "--jobs", 2)
    here.run("resume", "--update", "--rounds", 3)
    match = here.json("match", "mine@1", "--holes", 1)
    assert "on 0 of" in here.read("debug", match["id"], "--bot", "mine")
    assert (here.path / "builds").read_text() == "\n"
    assert not (here.path / "mine/made.py").exists()


def test_in_the_sandbox_it_has_no_network_and_none_of_the_hosts_files(here):
    require("bwrap")
    secret = here.write("secret", "the seed")
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"import socket; socket.create_connection({server.getsockname()})"
        bot = bot_that_runs(f'cp {secret} copy; {sys.executable} -c "{connect}" && touch online; :')
        assert built(bot, BARE).files.keys() - bot.files.keys() == {"copy", "online"}
        assert built(bot, SANDBOX).files == bot.files


def test_a_compiler_in_the_home_folder_works_in_the_sandbox(here, monkeypatch):
    require("bwrap")
    here.write("home/kit/bin/zig", '#!/bin/sh\ncat "$(dirname "$0")/../lib/std" >out').chmod(0o755)
    here.write("home/kit/lib/std", "library")
    password = here.write("home/kit/credentials", "password")
    monkeypatch.setenv("PATH", str(here.path / "home/kit/bin"), prepend=":")
    made = built(bot_that_runs(f"zig; cp {password} copy; :"), SANDBOX, [here.path]).files
    assert made["out"].content == b"library" and "copy" not in made


def test_a_failure_shows_the_compilers_words_and_is_not_kept(limits, cache):
    problem = failure_of('echo "$PWD/source:1: bad"; echo worse >&2; exit 3', limits)
    assert problem.startswith("its build failed: it exited with code 3\n$ sh -c ")
    assert problem.endswith("\nsource:1: bad\nworse") and not list(cache.glob("*.build"))
    assert len(failure_of("yes | head -c 9000000; false", limits)) < 7000


def test_a_missing_compiler_or_program_is_named(limits):
    assert 'no such program: "no-such-cc"' in failure_of("", limits, build=("no-such-cc", "a.c"))
    assert 'no such program: "bot". The build' in failure_of(":", limits, command=("./bot",))


def test_it_is_held_to_its_limits(limits, monkeypatch):
    monkeypatch.setattr(build_cache, "MAX_BYTES_MADE", 1 << 20)
    assert "limit of 10,000 files and 1 MiB" in failure_of("head -c 2000000 /dev/zero >a", limits)
    monkeypatch.setattr(building, "MAX_MEBIBYTES", 100)
    hog = f"{sys.executable} -c 'import signal; a = b\"x\" * (300 << 20); signal.pause()'"
    assert "memory limit of 100 MiB" in failure_of(hog, replace(limits, memory_limit=16))
    monkeypatch.setattr(building, "MAX_SECONDS", 0.2)
    assert "over the limit of 0.2 s" in failure_of("sleep 1000", limits)


def test_in_the_sandbox_it_cannot_fill_the_disk_or_forge_a_path(monkeypatch):
    require("bwrap")
    monkeypatch.setattr(building, "_ROOM_TO_WORK", 1 << 20)
    many = "for n in 1 2 3 4; do head -c 500000 /dev/zero >$n || exit; done"
    assert "No space left" in failure_of(many, SANDBOX)
    forged = "printf '[\"../out\", 0, false]\\n' >/proc/$PPID/fd/1"
    assert "could not be collected" in failure_of(forged, SANDBOX)


def test_a_build_that_is_stopped_leaves_no_process(here):
    def stop_once_begun():
        if (pid := here.path / "pid").exists() and pid.read_text().endswith("\n"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        built(
            bot_that_runs(f"sleep 1000 & echo $! >{here.path}/pid; wait"), BARE, (), stop_once_begun
        )
    pid = int((here.path / "pid").read_text())
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_a_damaged_build_is_made_again_and_old_ones_make_room(cache, monkeypatch):
    first, second = bot_that_runs("echo one >out"), bot_that_runs("echo two >out")
    built(first, BARE)
    (file,) = cache.glob("*.build")
    file.write_bytes(file.read_bytes()[:-1])
    assert built(first, BARE).files["out"].content == b"one\n"
    monkeypatch.setattr(build_cache, "MAX_BYTES_KEPT", file.stat().st_size)
    built(second, BARE)
    assert len(list(cache.glob("*.build"))) == 1 and not file.exists()


def test_a_cache_that_cannot_be_written_is_the_hosts_fault(here):
    here.write("cache", "a file")
    with pytest.raises(RunError, match="set NINEHOLE_CACHE"):
        built(bot_that_runs(":"), BARE)


def test_deleting_a_person_deletes_their_builds(here, cache):
    here.write("ada/bot.py", HASTY)
    here.write("ada/bot.toml", 'build = ["cp", "bot.py", "copy.py"]')
    here.write("class.csv", "id,name\n101,ada\n")
    here.run(
        "run", "ada", "greedy", "--roster", "class.csv", "--trust", "--rounds", 1, "--holes", 1
    )
    assert list(cache.glob("*.build"))
    here.run("delete", "ada", "--yes")
    assert not list(cache.iterdir())


def test_deleting_a_person_deletes_a_refused_build_and_keeps_a_rivals(here, cache):
    for name in ("ada", "bob"):
        here.write(f"{name}/bot.py", f"{HASTY}# By {name}.")
        here.write(f"{name}/bot.toml", 'build = ["cp", "bot.py", "copy.py"]')
    here.write("class.csv", "id,name\n101,ada\n102,bob\n")
    here.run("run", "ada", "bob", "--roster", "class.csv", "--trust", "--rounds", 1, "--holes", 1)
    here.write("ada/bot.py", "raise ValueError")
    here.run("run", "ada", "bob", "--roster", "class.csv", "--trust", code=2)
    assert len(list(cache.glob("*.build"))) == 3
    here.run("delete", "ada", "--yes")
    (kept,) = cache.glob("*.build")
    assert b"By bob" in kept.read_bytes()


def test_make_does_not_keep_what_the_author_made_from_older_source(limits):
    require("make")
    files = {"Makefile": b"z.jar: source\n\tcp source z.jar", "source": b"new", "z.jar": b"old"}
    bot = bot_that_runs("make", files={name: File(text) for name, text in files.items()})
    assert built(bot, limits).files["z.jar"].content == b"new"


@pytest.mark.parametrize(
    "build, advice",
    [
        (["cp source bot"], "no shell reads them"),
        (["cat", "*.java"], "no shell reads them"),
        (["cat", "source", "&&", "true"], "no shell reads them"),
        (["sh", "-c", r"""printf %s "illegal character: '\ufeff'"; false"""], "(BOM)"),
        (["./windows.sh"], "must not have Windows line endings"),
        (["sh", "-c", "echo undefined reference to f; false"], "several .cpp files"),
    ],
)
def test_a_common_slip_in_a_build_is_named(build, advice):
    files = {"source": File(b""), "windows.sh": File(b"#!/bin/sh\r\n", executable=True)}
    assert advice in failure_of("", BARE, build=tuple(build), files=files)
