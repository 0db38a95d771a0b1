import codecs
import re
import unicodedata
from dataclasses import replace
from pathlib import Path

import pytest

from ninehole_server.config.flags import Flags
from ninehole_server.plans.planning import plan_tournament
from ninehole_server.util.errors import InputError
from support import HASTY, ROOT

FILE = """\
name = "Café open"
format = "round-robin"  # the "usual" one
rounds = 3
seed = 7

[rules]
preset = "six"

[[bots]]
path = "my bots/new/rené.py"
params = { greeting = "a\\nb" }

[[bots]]
name = "folder"
path = "my bots/Users/"

[[bots]]
sample = "greedy"
"""
TWO = '[[bots]]\nsample = "greedy"\n[[bots]]\nsample = "random"\n'
TOO_DEEP = "lists or tables are nested deeper than the limit of 32"
FLAGS = Flags(database=Path("ninehole.db"))


def plan_of(here, content, flags=FLAGS):
    here.write("my bots/new/rené.py", HASTY)
    here.write("my bots/Users/bot.py", HASTY)
    here.write("open.toml", content)
    return plan_tournament(["open.toml"], flags)


@pytest.mark.parametrize(
    "variant",
    [
        pytest.param(codecs.BOM_UTF8 + FILE.encode(), id="BOM"),
        pytest.param(FILE.replace("\n", "\r\n"), id="CRLF"),
        pytest.param(FILE.replace("\n", "\r"), id="CR"),
        pytest.param(FILE.replace("\n", "\r\n").encode("utf-16"), id="UTF-16"),
        pytest.param(codecs.BOM_UTF16_BE + FILE.encode("utf-16-be"), id="UTF-16 big-endian"),
        pytest.param(FILE.encode("utf-16-le"), id="UTF-16 with no BOM"),
        pytest.param(FILE.encode("cp1252"), id="Windows-1252"),
        pytest.param(FILE.replace("round-robin", "Round_Robin").replace("six", "Six"), id="case"),
        pytest.param(FILE.replace("/", "\\"), id="backslashes"),
        pytest.param(FILE.replace("/", "\\\\"), id="doubled backslashes"),
        pytest.param(re.sub(r'"(my .*)"', r"'\1'", FILE).replace("/", "\\"), id="literal strings"),
        pytest.param(FILE.replace("ené", unicodedata.normalize("NFD", "ené")), id="accents"),
        pytest.param(FILE.replace("é", "\\u00e9"), id="escapes"),
    ],
)
def test_a_file_gives_the_same_tournament_however_it_was_saved(here, variant):
    plan = plan_of(here, variant)
    assert plan == plan_of(here, FILE)
    assert [entrant.name for entrant in plan.entrants] == ["rené", "folder", "greedy"]
    assert (plan.name, plan.entrants[0].bot.params) == ("Café open", {"greeting": "a\nb"})


@pytest.mark.parametrize(
    "content, message",
    [
        (
            TWO + '[[bots]]\ncomand = ["x"]',
            'bots[2]: unknown key "comand". Did you mean "command"?',
        ),
        ("round = 3\n" + TWO, 'unknown key "round". Did you mean "rounds"?'),
        ('rounds = "3"\n' + TWO, 'rounds: must be a whole number or "auto", not "3"'),
        ("rounds = 0\n" + TWO, "rounds: must be at least 1, not 0"),
        ("seats = 9\n" + TWO, "seats: must be at most 8, not 9"),
        ("move_time = nan\n" + TWO, "move_time: must be a finite number"),
        ("seed = 1.5\n" + TWO, "seed: must be a whole number or text"),
        ('format = "robin"\n' + TWO, 'format: unknown format "robin". Did you mean "round-robin"?'),
        ("holes = 3\n" + TWO, '"holes" belongs under [rules]'),
        (TWO + "rounds = 3", 'bots[1]: "rounds" belongs at the top'),
        (TWO + "[rules]\nrounds = 3", 'rules: "rounds" belongs at the top'),
        (TWO + '[rules]\npreset = "sx"', 'rules: unknown preset "sx". Did you mean "six"?'),
        (TWO + '[rules]\nprest = "six"', 'rules: unknown option "prest". Did you mean "preset"?'),
        (TWO + "[rules]\nholes = -1", "rules: holes: must be from 1 to 1000"),
        ('[bots]\nsample = "greedy"', "bots: start each bot with a line [[bots]]"),
        (
            TWO + '[[bots]]\nsample = "gredy"',
            'bots[2]: unknown sample "gredy". Did you mean "greedy"?',
        ),
        (
            TWO + '[[bots]]\npath = "my bot"',
            'bots[2]: no such file or folder: "my bot". Did you mean "my bots"?',
        ),
        (TWO + '[[bots]]\ncommand = ["./gone"]', 'bots[2]: no such program: "./gone"'),
        (TWO + '[[bots]]\ncommand = "./x"', "bots[2].command: must be a list"),
        (TWO + '[[bots]]\nname = "x"', 'bots[2]: a bot needs a "path", a "sample" or a "command"'),
        (TWO + 'path = "x.py"', 'bots[1]: give only one of "path" and "sample"'),
        (TWO + 'name = "greedy"', 'bots[1]: duplicate name "greedy", which bots[0] has too'),
        (TWO + 'name = "a\\u001b[2J"', 'bots[1].name: "a\\x1b[2J" holds a control character'),
        (TWO + "params = { when = 1999-01-01 }", "bots[1].params.when: must be text, a number"),
        ("seats = 3\n" + TWO, "too few bots: a table has 3 seats, and 2 bots are entered"),
        ("", "too few bots"),
        ("rounds = 100_000_000\n" + TWO, "that makes 200,000,000 matches, and the limit is"),
        ("name = Club\n" + TWO, "not valid TOML: Invalid value (at line 1, column 8)"),
        ('format = "swiss"\nseats = 3\n' + TWO, "a swiss seats two bots at a table, not 3"),
        ('format = "knockout"\nrounds = "auto"\n' + TWO, 'rounds = "auto" is for a round robin'),
        (TWO + "[[bots]]\nremote = true", 'bots[2]: a remote bot has a "name" and nothing else'),
        (TWO + 'python = "no/python"', "bots[1]: python: no such program"),
        (TWO + '[[bots]]\nname = "x"\npath = "my bots/*"', "bots[2]: a pattern enters many bots"),
        ("time_bank = -1\n" + TWO, "time_bank: must be at least 0"),
        ("memory_limit = 268435456\n" + TWO, "memory_limit: must be 16 MiB to 1,024 GiB"),
        ('memory_limit = "lots"\n' + TWO, "memory_limit: must be 16 MiB to 1,024 GiB"),
        pytest.param("a = " + "[" * 5000, TOO_DEEP, id="deep lists"),
        pytest.param("a" + '."a"' * 200_000 + " = 1", TOO_DEEP, id="deep keys"),
        pytest.param(f"[{'a.' * 20}a]\n{'a.' * 20}a = 1", TOO_DEEP, id="deep tables"),
        pytest.param('a = """' + "\\" * 100_001, "not valid TOML", id="endless long string"),
        pytest.param('a = "' + '\\"' * 200_000, "not valid TOML", id="endless string"),
        pytest.param("rounds = 0x" + "f" * 9000, "a whole number is longer than", id="long number"),
        pytest.param("#" * (2 << 20), "larger than the limit of 1 MiB", id="large"),
        pytest.param(TWO * 501, "bots: there are 1002, and the limit is 1000", id="entrants"),
        (b"\x81\x8d", "not text in UTF-8, UTF-16 or Windows-1252"),
    ],
)
def test_a_wrong_file_is_refused_with_the_place_and_a_suggestion(here, content, message):
    with pytest.raises(InputError, match="^([^:]+: )?" + re.escape(f"open.toml: {message}")):
        plan_of(here, content)


@pytest.mark.parametrize(
    "written, mebibytes", [("512", 512), ('"512mb"', 512), ('"1.5 GiB"', 1536)]
)
def test_a_memory_limit_may_have_a_unit(here, written, mebibytes):
    assert plan_of(here, f"memory_limit = {written}\n{TWO}").limits.memory_limit == mebibytes


def test_flags_win_over_the_file(here):
    flags = replace(FLAGS, settings={"rounds": 9}, preset="four", options={"values": {"Q": 1}})
    plan = plan_of(here, FILE.replace('"six"', '"six"\nvalues = {K = 2}'), flags)
    assert (plan.rounds, plan.seeded, plan.rules.knock) == (9, True, True)
    assert plan.rules.values == {"K": 2, "Q": 1}


def test_with_no_seed_each_tournament_has_its_own_long_secret(here):
    first, second = plan_of(here, TWO), plan_of(here, TWO)
    assert first.secret != second.secret and len(first.secret) == 32


@pytest.mark.parametrize(
    "arguments, names",
    [
        ("", "random greedy counter tactician"),
        ("a/mine.py", "mine random greedy counter tactician"),
        ("greedy", "greedy random counter tactician"),
        ("greedy greedy greedy", "greedy greedy-2 greedy-3"),
        ("a/mine.py b/mine.py", "a/mine b/mine"),
        ("a/mine.py a/mine.py:x=1 a/mine.py:x=2,y=hi", "mine mine:x=1 mine:x=2,y=hi"),
        ("a/mine.py:x=1 b", "mine b"),
    ],
)
def test_bots_on_a_command_line_get_distinct_names(here, arguments, names):
    here.write("a/mine.py", HASTY)
    here.write("b/mine.py", HASTY + "\n")
    plan = plan_tournament(arguments.split(), FLAGS)
    assert [entrant.name for entrant in plan.entrants] == names.split()


def test_params_on_a_command_line_are_toml_or_bare_words(here):
    plan = plan_tournament(["greedy:a=4,b=0.5,c=True,d=bold,e=[1,2]", "random"], FLAGS)
    assert plan.entrants[0].bot.params == {"a": 4, "b": 0.5, "c": True, "d": "bold", "e": [1, 2]}


@pytest.mark.slow
@pytest.mark.parametrize(
    "file",
    sorted({*ROOT.glob("tournaments/*.toml")} - {ROOT / "tournaments/arena.toml"}),
    ids=lambda file: file.name,
)
def test_the_ready_made_files_run_from_any_folder(here, file):
    report = here.json("run", file, "--rounds", 1, "--holes", 1)
    assert report["finished"] and report["matches"] >= report["scheduled"]
    assert {row["faults"] for row in report["standings"]} == {0}
