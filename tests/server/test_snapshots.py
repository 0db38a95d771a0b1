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


def test_a_command_with_no_files_runs_in_place_and_its_program_sets_its_version(here):
    here.write("mine/bot.toml", 'command = ["./play", "--fast"]')
    here.write("mine/play", "one").chmod(0o755)
    before = bot_of("mine")
    here.write("mine/play", "two")
    assert before.in_place and before.hash != bot_of("mine").hash
