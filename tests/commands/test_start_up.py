"""What each process imports, and what a quick start and end must not lose."""

import subprocess
import sys
from typing import get_type_hints

import ninehole_server as nh
from support import HASTY, bot_source

SELDOM_NEEDED = {"alembic", "cryptography", "jinja2", "networkx", "pandas", "textual", "tqdm"}
FOR_THE_HOST = {"anyio", "filelock", "psutil", "pydantic", "rich", "sqlalchemy", "typer"}

# Runs the command. It notes the modules as the first process is started, and as the command ends.
NOTING_MODULES = """
import atexit, os, sys

def note(file):
    if not os.path.exists(file):
        with open(file, "w") as out:
            out.write(" ".join(sys.modules))

sys.addaudithook(lambda event, _: event == "subprocess.Popen" and note("first.txt"))
atexit.register(note, "last.txt")
from ninehole_server.cli import main
main()
"""
CHECKING = """
import sys
from pathlib import Path
from ninehole_server.arena.checking import _read_and_try
from ninehole_server.plans.arenas import read_arena

spec = read_arena(Path("arena.toml"), db := Path("ninehole.db").absolute())
assert _read_and_try(spec, db, "ada", Path("upload/bot.py").absolute()).bot
print(*sys.modules)
"""


def run_noting_modules(here, *arguments):
    for name in ("first.txt", "last.txt"):
        (here.path / name).unlink(missing_ok=True)
    subprocess.run(
        [sys.executable, "-P", "-c", NOTING_MODULES, *arguments], cwd=here.path, check=True
    )
    return noted(here, "last.txt")


def noted(here, file):
    return set((here.path / file).read_text().split())


def test_a_match_its_bot_and_its_export_import_only_what_they_use(here):
    note = f"Path({str(here.path / 'bot.txt')!r}).write_text(' '.join(sys.modules))"
    here.write("mine.py", bot_source(act=note))

    loaded = run_noting_modules(here, "match", "mine.py", "greedy", "--holes", "1")
    assert "sqlalchemy" in loaded - noted(here, "first.txt")
    assert not loaded & {*SELDOM_NEEDED, "numpy", "chardet"}
    assert not loaded & {"ninehole_server.cli.run", "ninehole_server.cli.arena"}
    assert not noted(here, "bot.txt") & {*SELDOM_NEEDED, *FOR_THE_HOST, "numpy", "ninehole_server"}

    loaded = run_noting_modules(here, "export", "--tournament", "1", "--output", "one.jsonl")
    assert not loaded & {*SELDOM_NEEDED, "anyio", "grpc", "numpy", "rich"}

    loaded = run_noting_modules(here, "verify", "one.jsonl")
    assert not loaded & {*SELDOM_NEEDED, "anyio", "grpc", "numpy", "sqlalchemy"}


def test_a_tournament_imports_the_store_and_numpy_only_once_its_processes_are_starting(here):
    loaded = run_noting_modules(here, "run", "greedy", "random", "--rounds", "1", "--holes", "1")
    assert {"sqlalchemy", "numpy"} <= loaded - noted(here, "first.txt")
    assert not loaded & SELDOM_NEEDED


def test_the_process_that_checks_an_upload_imports_no_store(here):
    here.write("arena.toml", 'join_key = "k"\ntrusted = true\n[rules]\nholes = 1')
    here.write("upload/bot.py", HASTY)
    for _ in range(2):  # The first check on these rules needs numpy, to find champion's moves.
        printed = subprocess.check_output([sys.executable, "-P", "-c", CHECKING], cwd=here.path)
    assert not set(printed.decode().split()) & {*SELDOM_NEEDED, "numpy", "rich", "sqlalchemy"}


def test_a_bot_collects_garbage_and_its_exit_handlers_and_open_files_are_saved(here):
    top = f"""
        import atexit, gc
        log = open({str(here.path / "log.txt")!r}, "w")
        log.write(f"collecting: {{gc.isenabled()}}")
        atexit.register(log.write, ", and ended")
    """
    here.write("mine.py", bot_source(top=top))
    here.run("match", "mine.py", "greedy", "--holes", "1")
    assert (here.path / "log.txt").read_text() == "collecting: True, and ended"


def test_a_single_match_has_standings_when_they_are_asked_for(here):
    played = nh.match(["greedy", "random"], holes=1, db=here.path / "one.db", progress=False)
    points = {row.name: row.points_per_hole for row in played.standings}
    assert points == dict(zip(played.seats, played.totals, strict=True))
    assert round(sum(row.elo for row in played.standings)) == 3000


def test_the_types_of_the_api_results_can_be_looked_up():
    assert get_type_hints(nh.match)["return"] is nh.PlayedMatch
    assert (
        get_type_hints(nh.resume)["return"] == nh.TournamentResult | nh.DuelResult | nh.TuningResult
    )
