import json
from pathlib import Path

import pytest

from ninehole_server.config.flags import Flags
from ninehole_server.plans.planning import plan_tournament
from ninehole_server.util.errors import InputError
from support import HASTY


def bot_of(*arguments):
    return plan_tournament(arguments, Flags(database=Path("mine/results.db"))).entrants[0].bot


def test_a_file_brings_the_siblings_that_it_imports_and_no_others(here):
    here.write("mine.py", "import random, helper\nfrom kit.tools import x\nimport rival\n" + HASTY)
    here.write("helper.py", "def late():\n    from . import deeper")
    for name in (
        "deeper.py",
        "kit/tools.py",
        "kit/table.json",
        "random.py",
        "rival.py",
        "other.py",
    ):
        here.write(name, "")
    files = {"mine.py", "helper.py", "deeper.py", "kit/tools.py", "kit/table.json"}
    assert bot_of("mine.py", "rival.py").files.keys() == files


def test_a_folder_brings_all_but_environments_dotfiles_rivals_and_the_database(here):
    kept = ["play.py", "data/weights.bin", "helper.py"]
    left = [".env", ".venv/x", "node_modules/x", "__pycache__/x", "env/pyvenv.cfg", "results.db"]
    for name in [*kept, *left, "rival.py"]:
        here.write(f"mine/{name}", HASTY if name == "play.py" else "")
    (here.path / "mine/data/loop").symlink_to("..")
    bot = bot_of("mine/", "mine/rival.py")
    assert (bot.name, bot.entry, bot.files.keys()) == ("mine", "play.py", set(kept))


def test_a_folder_with_several_bots_must_say_which(here):
    here.write("mine/a.py", HASTY)
    here.write("mine/b.py", HASTY)
    with pytest.raises(InputError, match=r"cannot tell which file is the bot: a\.py, b\.py"):
        bot_of("mine")
    here.write("mine/bot.toml", 'name = "named"\npath = "b.py"\nparams = { x = 1, y = 1 }')
    bot = bot_of("mine:y=2")
    assert (bot.name, bot.entry, bot.params) == ("named", "b.py", {"x": 1, "y": 2})


def test_listed_files_are_added_and_must_exist_within_the_bots_folder(here):
    for name in ("bots/mine.py", "bots/a.csv", "bots/b.csv", "bots/.hidden", "outside.txt"):
        here.write(name, HASTY)

    def listing(*files):
        entry = f'[[bots]]\npath = "bots/mine.py"\nfiles = {list(files)}'
        return bot_of(str(here.write("t.toml", entry + '\n[[bots]]\nsample = "greedy"')))

    assert listing("bots/*.csv", "bots/.hidden").files.keys() == {
        "mine.py",
        "a.csv",
        "b.csv",
        ".hidden",
    }
    with pytest.raises(InputError, match=r"bots\[0\]: no such file"):
        listing("bots/c.csv")
    with pytest.raises(InputError, match="outside the bot's folder"):
        listing("outside.txt")


def test_a_command_with_no_files_is_copied_with_its_whole_folder(here):
    here.write("mine/bot.toml", 'command = ["./play", "--fast"]')
    here.write("mine/play", "one").chmod(0o755)
    here.write("mine/data/table", "one")
    before = bot_of("mine")
    assert not before.in_place and before.files.keys() == {"bot.toml", "play", "data/table"}
    here.write("mine/data/table", "two")
    assert before.hash != bot_of("mine").hash


def test_a_command_in_a_tournament_file_is_copied_with_no_rival_seed_or_grades(here):
    here.write("open.toml", 'seed = 1\nbots = [{command = ["sh", "play"]}, {path = "rival.py"}]')
    for name in ("play", "table", "rival.py", "grades.csv", "report.html"):
        here.write(name, HASTY)
    assert bot_of("open.toml").files.keys() == {"play", "table"}


def test_a_command_names_only_files_of_the_copy(here):
    here.write("mine/play", "").chmod(0o755)
    here.write("mine/.venv/pyvenv.cfg", "")
    python = here.write("mine/.venv/bin/python", "")
    python.chmod(0o755)
    here.write("outside", "").chmod(0o755)

    def command_of(*words):
        here.write("mine/bot.toml", f"command = {json.dumps(words)}")
        return bot_of("mine").command

    full, long = str(here.path / "mine/play"), "x" * 5000
    assert command_of(full, full, "/dev/null", long) == ("./play", "play", "/dev/null", long)
    assert command_of(".venv/bin/python", "play") == (str(python), "play")
    for words in (["../outside"], ["sh", "../outside"]):
        with pytest.raises(InputError, match="is outside the bot's folder"):
            command_of(*words)


def test_what_its_author_built_is_not_taken_for_a_bot_that_has_a_build(here):
    here.write("mine/bot.toml", 'build = ["make"]\ncommand = ["./bot"]')
    here.write("mine/bot.c", "")
    clean = bot_of("mine")
    for name in ("bot", "bot.o", "Bot.class", "target/.rustc_info.json", "target/debug/bot"):
        here.write(f"mine/{name}", "\x7fELF")
    assert bot_of("mine").hash == clean.hash and clean.files.keys() == {"bot.toml", "bot.c"}
    here.write("mine/bot", "#!/bin/sh")
    assert "bot" in bot_of("mine").files
    (here.path / "mine/bot").unlink()
    (here.path / "mine/bot").mkdir()
    assert "bot/" in bot_of("mine").files


@pytest.mark.parametrize(
    "files, typed, kept, command",
    [
        (["a/Mine.java", "a/Other.java"], "a/Mine.java", ["Mine.java"], "Mine"),
        (["a/src/Mine.java", "a/src/data"], "a", ["Mine.java", "data"], "Mine"),
        (["a/bot.cpp", "a/plot.py"], "a", ["bot.cpp", "plot.py"], "./bot"),
        (["a/main.rs", "a/cards.rs"], "a", ["cards.rs", "main.rs"], "./bot"),
    ],
)
def test_source_in_another_language_needs_no_bot_toml(here, files, typed, kept, command):
    for name in files:
        here.write(name, "")
    bot = bot_of(typed)
    assert (sorted(bot.files), bot.protocol) == (kept, "text") and command in bot.command[-1]


@pytest.mark.parametrize(
    "files, problem",
    [
        ({"A.java": "", "B.java": ""}, "cannot tell how to run A.java, B.java.*needs a bot.toml"),
        ({"bot.go": ""}, "It holds only bot.go.*needs a bot.toml"),
        ({"bot.toml": 'name = "a"', "bot.cpp": ""}, 'bot.toml: it needs a "path"'),
        ({"bot.toml": 'protocol = "text"'}, 'a text bot needs a "command"'),
        ({"bot.toml": 'protocol = "txt"\ncommand = ["sh"]'}, 'Did you mean "text"'),
        ({"bot.toml": 'build = "make"\ncommand = ["sh"]'}, "build: must be a list"),
    ],
)
def test_a_program_that_cannot_be_run_is_told_what_it_needs(here, files, problem):
    for name, content in files.items():
        here.write(f"mine/{name}", content)
    with pytest.raises(InputError, match=problem):
        bot_of("mine")


def test_what_its_author_built_is_not_taken_from_a_listed_folder(here):
    here.write("mine/bot.toml", 'build = ["make"]\ncommand = ["./bot"]\nfiles = [".", "given.o"]')
    for name in ("bot.c", "bot", "bot.o", "given.o"):
        here.write(f"mine/{name}", "\x7fELF")
    assert bot_of("mine").files.keys() == {"bot.toml", "bot.c", "given.o"}


def test_its_own_programs_need_not_be_marked_as_executable(here):
    here.write("mine/bot.toml", 'build = ["tools/build.sh", "data"]\ncommand = ["play.sh"]')
    for name in ("tools/build.sh", "play.sh", "data"):
        here.write(f"mine/{name}", "#!/bin/sh")
    executable = {name for name, file in bot_of("mine").files.items() if file.executable}
    assert executable == {"tools/build.sh", "play.sh"}
    here.write("mine/bot.toml", 'command = ["./play.sh"]')
    assert bot_of("mine").files["play.sh"].executable


def test_a_number_that_other_source_uses_is_not_taken_for_one_that_canvas_added(here):
    here.write("download/ada_101_9001_bot-1.cpp", '#include "table-2.h"')
    here.write("download/ada_101_9002_table-2.h", "")
    here.write("download/bob_102_9003_bot.py", HASTY)
    assert bot_of("download").files.keys() == {"bot.cpp", "table-2.h"}
