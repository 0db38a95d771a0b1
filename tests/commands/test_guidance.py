"""Commands find what was meant, and say what to do next."""

import csv
import shlex
import shutil
from collections import Counter
from importlib import metadata

import pytest

from ninehole import Rules
from ninehole_server.util.text import folded
from support import HASTY, ROOT, bot_source

pytestmark = pytest.mark.forked_bots

QUICK = ["--rounds", 1, "--holes", 1]


@pytest.fixture
def club(here):
    """Tournament 1 has a withdrawn bot, 2 is a duel, and 6 is the latest."""
    shutil.copy(ROOT / "tests/promises/releases/0.1.0/ninehole.db", here.path)
    return here


def follow(here, printed):
    """Run the command on the last line."""
    words = shlex.split(printed.splitlines()[-1].partition(": ")[2])
    return here.run(*words[words.index("ninehole_server") + 1 :])


@pytest.mark.parametrize(
    "command, stream, expected",
    [
        ("list", "stdout", "Round robin (tournament 6)"),
        ("ratings", "stdout", "Id  Tournament"),
        ("versions", "stdout", "+++ careful@2/"),
        ("standings --tournament 1", "stderr", "of tournament 1 to report.html"),
    ],
)
def test_a_report_ends_with_a_command_that_works(club, command, stream, expected):
    done = follow(club, club.read(*command.split()))
    assert expected in getattr(done, stream)


def test_a_bot_is_sought_in_the_latest_tournament_that_it_played(club):
    assert club.json("logs", "bold")["tournament"] == "1"
    assert club.json("list", "--bot", "hopeless")["tournament"] == "1"
    assert "unknown bot" in club.run("logs", "bold", "--tournament", 6, code=2).stderr
    assert len(club.json("versions", "careful@1")["versions"]) == 2


def test_the_csv_says_which_matches_the_standings_count(club):
    rows = list(
        csv.DictReader(club.read("export", "--format", "csv", "--tournament", 1).splitlines())
    )
    counted = [row["bot"] for row in rows if row["counts"] == "1"]
    assert 0 < len(counted) < len(rows)
    standings = club.json("standings", "--tournament", 1)["standings"]
    assert Counter(counted) == {r["name"]: r["matches"] for r in standings if not r["withdrawn"]}


def test_debug_goes_to_the_latest_fault(club):
    club.write("sound.py", HASTY)
    shown = club.read("debug", "--tournament", 1, "--bot", "sound.py")
    match = shown.split()[1].rstrip(",")
    assert club.json("replay", match, "--tournament", 1)["faults"]
    assert "no match with a fault" in club.run("debug", "--tournament", 2, code=2).stderr


def test_a_broken_entry_is_accounted_for_and_a_late_one_has_its_commitment_published(here):
    for name, source in {"a": HASTY, "b": bot_source(), "late": "def broken("}.items():
        here.write(f"entries/{name}.py", source)
    first = here.read("run", "entries/*", *QUICK, "--skip-broken", "--name", "Club <open>")
    assert "Left out 1 broken bot. Once mended: " in first
    assert "syntax error" in here.read("logs", "late")
    page = here.read("export", "--format", "html")
    assert "Club &lt;open&gt;" in page and "<bdi>late</bdi></b> Left out" in page
    assert "late.py" not in page and str(here.path) not in page

    here.write("entries/late.py", HASTY)
    assert "Announce it too" in here.read("resume", "--update")
    commitments = {match["commitment"] for match in here.export()}
    page = here.read("export", "--format", "html")
    assert len(commitments) == 2 and all(commitment in page for commitment in commitments)
    assert "Left out" not in page


@pytest.mark.parametrize(
    ("command", "hint"),
    [
        ("standings 5", "Write --tournament 5"),
        ("verify a b", 'verify has no use for "b"'),
        ("duel greedy counter --rounds=5", "use --matches N"),
        ("run file.toml", 'Did you mean "path"?'),
        ("run list.toml", 'write a line [[bots]], then path = "a.py"'),
        ("run entries", "To enter them all: "),
        ("export --output results.xlsx", "End it in .jsonl, .csv or .html"),
    ],
)
def test_a_likely_slip_gets_a_hint(here, command, hint):
    here.write("file.toml", '[[bots]]\nfile = "a.py"')
    here.write("list.toml", 'bots = ["a.py"]')
    here.write("entries/a.py", HASTY)
    here.write("entries/b.py", HASTY)
    assert hint in here.run(*command.split(), code=2).stderr


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("  a self-made bot wins by far", ["  a self-made bot", "  wins by far"]),
        ("See /a/very/long/path/to/it.py now", ["See", "/a/very/long/path/to/it.py", "now"]),
        ("Try: ninehole run 'my bot.py'", ["Try:", "  ninehole run 'my bot.py'"]),
        ("To see it again, try: ninehole ls", ["To see it again,", "try: ninehole ls"]),
        ("  bin/ninehole replay 12 --hole 3", ["  bin/ninehole replay 12 --hole 3"]),
        ("Go: python3 -m ninehole_server run", ["Go:", "  python3 -m ninehole_server run"]),
    ],
)
def test_a_long_line_folds_between_words_but_not_within_a_command(text, lines):
    assert folded(text, 18).splitlines() == lines


def test_the_version(here):
    assert here.read("--version").startswith(f"ninehole {metadata.version('ninehole')}\n")


def test_a_seat_is_not_taken_for_a_grid():
    with pytest.raises(TypeError, match=r"view.grids\[1\]"):
        Rules().score(1)
