"""A class of 30, from a messy download to the grades, by commands alone."""

import csv
import io
import json
import re

import pytest

from support import bot_source, by_name, zipped

pytestmark = pytest.mark.forked_bots
NAMES = [f"{first} {last}" for first in ("Ann", "Bo", "Cy", "Di", "Ed") for last in
         ("Abel", "Birk", "Cruz", "Dahl", "Egan", "Núñez")]  # fmt: skip
GAME = "--rounds", 1, "--holes", 1, "--skip-broken", "--roster", "class.csv", "--trust"
BROKEN, ESSAY, TWO_BOTS, ESCAPES, SILENT, FAULTY, COPIER = 4, 5, 6, 7, 8, 9, 11


def greedy(threshold, mark):
    return (
        "from sample_bots.greedy import Greedy\n"
        f"print('output-of-{mark}-')\n"
        "class Mine(Greedy):\n"
        f"    def __init__(self):\n        super().__init__(threshold={threshold})\n"
    )


def sent_by(number, name):
    """As Canvas names it."""
    first, last = NAMES[number].lower().replace("ú", "u").replace("ñ", "n").split()
    return f"{last}{first}_{'LATE_' * (number == 0)}{5000 + number}_{70000 + number}_{name}"


def download(week):
    cells = ["!pip install matplotlib", greedy(4, 2), "import missing_plots\nmissing_plots.show()"]
    notebook = {"cells": [{"cell_type": "code", "source": source} for source in cells]}
    sent = {number: {"bot.py": greedy(number % 10, number)} for number in range(30)} | {
        0: {"bot-1.py": "import helper\n" + greedy("helper.T", 0), "helper-1.py": "T = 3"},
        1: {"hw.zip": zipped({"hw/bot.py": greedy(5, 1), "__MACOSX/hw/._bot.py": b"\0\5"})},
        2: {"Untitled3.ipynb": json.dumps(notebook)},
        3: {"all.zip": zipped({"a/b/src/player.py": greedy(6, 3), "a/README.md": "Hello"})},
        BROKEN: {"bot.py": "def act(:" if week == 1 else greedy(4, BROKEN)},
        ESSAY: {"essay.pdf": b"%PDF"},
        TWO_BOTS: {"two.zip": zipped({"old/bot.py": greedy(1, 6), "new/bot.py": greedy(2, 6)})},
        ESCAPES: {"bot.zip": zipped({"../../outside.py": greedy(1, 7)})},
        SILENT: {},
        FAULTY: {
            "bot.py": bot_source(
                "if view.phase == 'opening' and not any(view.grid): {}['private-line']"
            )
        },
        COPIER: {"mine.py": "# All my own work\n" + greedy(0, 10)},
    }
    if week == 2:
        sent[20] = {"bot.py": greedy(5, 20)}
    return zipped({sent_by(n, k): v for n, files in sent.items() for k, v in files.items()})


def gradebook(here, *flags):
    rows = csv.DictReader(io.StringIO(here.read("standings", "--format", "csv", *flags)))
    return {row["name"]: row for row in rows}


@pytest.mark.timeout(300)
def test_two_weeks_a_final_the_grades_and_the_feedback(here):
    rows = (
        f'{5000 + n};"{name}";Team {chr(65 + n // 26)}{chr(65 + n % 26)}'
        for n, name in enumerate(NAMES)
    )
    here.write("class.csv", "\r\n".join(["ID;Name;Display name", *rows, ";;"]).encode("utf-8-sig"))
    here.write("week1.zip", download(1))
    here.write("week2.zip", download(2))

    printed = here.read("run", "week1.zip", "greedy", "--name", "Week 1", *GAME)
    assert "Loading the bots: 20 of" in printed
    assert f"names, comments and layout: {NAMES[10]} and {NAMES[COPIER]}" in printed
    assert not list(here.path.parent.rglob("outside.py"))
    week = here.json("standings")
    causes = {each["name"]: each["cause"] for each in week["left_out"]}
    assert {*causes, *by_name(week)} == {*NAMES, "greedy"}
    assert sorted(causes, key=NAMES.index) == NAMES[BROKEN : SILENT + 1]
    assert "syntax error" in causes[NAMES[BROKEN]] and "essay.pdf" in causes[NAMES[ESSAY]]
    assert re.search("new.*old", causes[NAMES[TWO_BOTS]])
    table, page = here.read("standings"), here.read("export", "--format", "html", "--real-names")
    assert all(name in table and name in page for name in NAMES)
    assert "syntax error" in here.read("logs", 5000 + BROKEN)

    here.run("run", "week2.zip", "greedy", "--name", "Week 2", *GAME)
    assert "left out" in here.read("logs", NAMES[ESSAY])
    here.run("void", NAMES[COPIER], "--tournament", 2, "--reason", "copied <work>")
    here.run("rename", 5012, "Cy Able")
    names = [name.replace("Cy Abel", "Cy Able") for name in NAMES]
    assert "copied <work>" in here.read("standings")
    assert "copied &lt;work&gt;" in here.read("export", "--format", "html", "--real-names")

    grades = gradebook(here)
    assert sorted(grades) == sorted(names)
    assert [grades[name]["status"] for name in names[BROKEN : COPIER + 1]] == [
        *("played", "left out", "left out", "left out", "missing", "played", "played", "void")
    ]
    assert (grades[names[0]]["late"], grades[names[20]]["version"]) == ("1", "2")
    assert int(grades[names[FAULTY]]["faults"]) > 0
    for row in (row for row in grades.values() if row["status"] == "played"):
        assert float(row["elo_low"]) < float(row["elo"]) < float(row["elo_high"])
        assert row["rank"] and row["margin_greedy"] and row["beats_greedy"] == "unclear"

    (ladder,) = here.json("ratings", "--history")["ladders"]
    weeks = {row["name"]: row["by_tournament"] for row in ladder["ratings"]}
    first, second = weeks["Cy Able"]
    assert second["change"] == pytest.approx(second["elo"] - first["elo"], abs=0.02)
    assert [each["tournament"] for each in weeks[names[BROKEN]]] == ["2"]

    public = here.read("export", "--format", "html", "--ladder", "--display-names")
    assert "Team AA" in public and "Elo after each tournament" in public
    assert not [word for word in (*names, *NAMES, "private-line", "copied") if word in public]

    here.run("feedback", "--output", "pages", "--real-names")
    pages = {file.name[:4]: file.read_text() for file in (here.path / "pages").iterdir()}
    assert sorted(pages) == [str(5000 + number) for number in range(30)]
    for id, page in pages.items():
        assert {*re.findall(r"output-of-(\d+)-", page)} <= {str(int(id) - 5000 - (id == "5011"))}
        assert ("private-line" in page) == (id == str(5000 + FAULTY))
        assert str(here.path) not in page
    assert "copied &lt;work&gt;" in pages[str(5000 + COPIER)]
    assert all(part in pages["5001"] for part in ("output-of-1-", "Mistake 1", 'class="replay"'))

    best = [name for name, row in grades.items() if row["status"] == "played"][:4]
    final = here.json("run", "--from-tournament", 2, "--top", 4, "--rounds", 1, "--trust")
    semis, (last,) = (stage["ties"] for stage in final["stages"])
    assert [tie["bots"] for tie in semis] == [[best[0], best[3]], [best[1], best[2]]]
    assert last["bots"] == [tie["winner"] for tie in semis]
    assert gradebook(here)[last["winner"]]["result"] == "won"
    here.run("export", "--tournament", 2, "--output", "week2.jsonl")
    assert here.json("verify", "week2.jsonl")["verified"]


def test_late_work_new_names_and_merges_outlast_later_updates(here):
    here.write("class.csv", "id,name\n" + "".join(f"{5000 + n},{NAMES[n]}\n" for n in range(3)))
    first = {sent_by(0, "bot.py"): greedy(1, 0), sent_by(1, "bot.py"): "def act(:"}
    here.write("week.zip", zipped(first | {"stray.py": greedy(2, 2)}))
    here.write("late.zip", zipped({sent_by(n, "bot.py"): greedy(5 + n, n) for n in (0, 1)}))
    here.run("run", "week.zip", *GAME)
    here.run("resume", "--update", "late.zip")
    here.run("resume", "--update", "--replace", "late.zip")
    here.run("rename", 5000, "New Name")
    here.run("merge", "stray", 5002)
    assert "not on the roster" not in here.read("resume", "--update", "--replace", "--rounds", 2)
    wanted = "status", "version", "matches", "problem"
    assert {name: [row[key] for key in wanted] for name, row in gradebook(here).items()} == {
        "New Name": ["played", "2", "8", ""],
        NAMES[1]: ["played", "1", "8", ""],
        NAMES[2]: ["played", "1", "8", ""],
    }
