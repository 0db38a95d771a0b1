"""A swiss and a knockout, stored, voided and resumed.

`data/old_swiss` has the database and the export that release 0.1.0 made from its `swiss.toml`.
"""

import gzip
import json
import re
import shutil
import sqlite3
from contextlib import closing

import pytest

import ninehole_server
from ninehole_server.api.hosting import ProgressBar
from ninehole_server.spectate.client import SpectatorClient
from ninehole_server.spectate.spectator import Spectator
from support import ROOT, bot_source, by_name

pytestmark = pytest.mark.forked_bots

OLD_SWISS = ROOT / "tests/data/old_swiss"


def stop_after(here, matches):
    with closing(sqlite3.connect(here.path / "ninehole.db")) as connection:
        first = f"SELECT id FROM match ORDER BY stage, round, bots, rotation LIMIT {matches}"
        connection.executescript(
            f"""PRAGMA foreign_keys = ON; UPDATE tournament SET finished_at = NULL;
            DELETE FROM match WHERE id NOT IN ({first})"""
        )


def pairs_of(matches, stage):
    return {"".join(sorted(match["seats"])) for match in matches if match["stage"] == stage}


def results(report):
    return {name: row["result"] for name, row in by_name(report).items()}


def test_a_swiss_from_the_first_release_keeps_its_pairing(here):
    for name in ("ninehole.db", "matches.jsonl"):
        here.write(name, gzip.decompress((OLD_SWISS / f"{name}.gz").read_bytes()))
    old = list(map(json.loads, (here.path / "matches.jsonl").read_text().splitlines()))
    assert pairs_of(old, 1) == {"ad", "ce"}
    scores = {"a": "2", "b": "2", "c": "2", "d": "1", "e": "2"}
    assert results(here.json("standings")) == scores
    assert here.json("verify", "matches.jsonl")["verified"]
    stop_after(here, 3)
    assert results(here.json("resume")) == results(here.json("standings")) == scores
    assert [(m["id"], m["totals"]) for m in here.export()] == [(m["id"], m["totals"]) for m in old]


def test_a_new_swiss_gives_the_lowest_bot_the_bye_and_voiding_changes_no_pairing(here):
    shutil.copy(OLD_SWISS / "swiss.toml", here.path)
    shutil.copy(ROOT / "tests/promises/club/careful.py", here.path)
    before, matches = here.json("run", "swiss.toml"), here.export()
    assert pairs_of(matches, 1) == {"ac", "be"}
    here.run("void", "b")
    voided = here.json("standings")
    assert float(results(voided)["a"]) == float(results(before)["a"]) + 0.5  # They had tied.
    assert results(voided)["b"] == "void"
    stop_after(here, 3)
    assert here.json("resume") == voided
    here.run("void", "b", "--undo")
    assert (here.json("standings"), here.export()) == (before, matches)


TWINS = """
format = "knockout"
rounds = 1
tiebreak_rounds = 2
seed = 1
move_time = 60
bots = [{ name = "a", path = "careful.py" }, { name = "b", path = "careful.py" }]
rules = { holes = 1 }
"""


class Counting(ProgressBar):
    """Notes the counts that the API's bar and a spectator are given."""

    def __init__(self):
        self.counts = []

    def saved(self, live, batch):
        super().saved(live, batch)
        sent = Spectator(live, private=False).catch_up(SpectatorClient().request())
        self.counts.append((sent.saved, sent.scheduled, self._bar.total))


def test_a_knockouts_tie_breaks_count_as_scheduled_and_a_voided_winner_has_not_won(here):
    shutil.copy(ROOT / "tests/promises/club/careful.py", here.path)
    shown = here.read("run", here.write("twins.toml", TWINS))
    counts = [tuple(map(int, found)) for found in re.findall(r"^(\d+)/(\d+) ", shown, re.MULTILINE)]
    assert counts[-1] == (6, 6) and all(played <= scheduled for played, scheduled in counts)

    stop_after(here, 3)
    assert "3/4" in here.read("list") and "3 of 4 matches" in here.read("standings")
    assert "Unfinished: 3 of 4 matches" in here.read("export", "--format", "html")
    report = ninehole_server.resume(progress=(bar := Counting())).to_dict()
    assert (report["matches"], report["scheduled"]) == (6, 6)
    assert bar.counts[-1] == (6, 6, 6)
    assert all(saved <= scheduled == total for saved, scheduled, total in bar.counts)

    assert results(report) == {"a": "won", "b": "final"}
    here.run("void", "a")
    rows = here.json("standings")["standings"]
    assert [(row["name"], row["result"]) for row in rows] == [("b", "final"), ("a", "void")]


@pytest.mark.parametrize("format, stage", [("swiss", 0), ("knockout", 1)])
def test_a_missing_match_is_damage_once_the_tournament_is_finished(here, format, stage):
    bots = "random", "greedy", "counter", "tactician"
    whole = here.json("run", *bots, "--format", format, "--rounds", 1, "--holes", 1, "--seed", 1)
    with closing(sqlite3.connect(here.path / "ninehole.db", isolation_level=None)) as connection:
        connection.execute("PRAGMA foreign_keys = ON")
        first = f"SELECT min(id) FROM match WHERE stage = {stage} AND round = 0"
        connection.execute(f"DELETE FROM match WHERE id = ({first})")
        for command in (["standings"], ["resume"], ["export", "--format", "html"]):
            assert re.search(
                rf"damaged \(tournament 1 .* \w+ and \w+ is missing from stage {stage}, round 0\)",
                here.run(*command, code=2).stderr,
            )
        connection.execute("UPDATE tournament SET finished_at = NULL")
    assert here.json("standings")["matches"] == whole["matches"] - 1
    assert here.json("resume") == whole


@pytest.mark.parametrize("format", ["swiss", "knockout"])
@pytest.mark.parametrize("sound, code", [(["greedy"], 1), (["greedy", "counter", "random"], 0)])
def test_matches_that_a_withdrawn_bot_never_played_are_not_missing(here, format, sound, code):
    for name in "ab":
        here.write(f"{name}.py", bot_source("raise KeyError"))
    here.run(
        "run", "a.py", *sound, "b.py", "--format", format, "--rounds", 4, "--holes", 1, code=code
    )
    report = here.json("standings")
    assert report["finished"] and report["matches"] < report["scheduled"]
