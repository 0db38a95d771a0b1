import json
import re
import shlex
import shutil
import sqlite3
from collections import defaultdict
from contextlib import closing

import pytest

from support import HASTY, ROOT, bot_source

pytestmark = pytest.mark.forked_bots

QUICK = ["--holes", 3, "--seed", 1]


def test_a_duel_stops_by_itself_and_says_who_is_better_and_why(here):
    here.write("mine.py", HASTY)
    shown = here.read("duel", "mine.py", "greedy", *QUICK)
    assert "greedy is better than mine" in shown and "mine won 0.0% of its matches" in shown
    assert all(row in shown for row in ("Finished the hole", "Pairs", "rival took", "face down"))
    command = shlex.split(next(line for line in shown.splitlines() if " replay " in line))
    assert "Hole " + command[command.index("--hole") + 1] in here.read(*command[3:])
    (stored,) = here.json("list")["tournaments"]
    assert (stored["practice"], stored["rated"], stored["matches"]) == (True, False, 20)
    assert "greedy is better, after 20 matches: -" in here.read("standings", "--tournament", 1)


@pytest.mark.main_path
def test_the_figures_agree_with_the_stored_matches_and_repeat(here):
    arguments = "duel", "greedy:threshold=8", "greedy", *QUICK
    result, matches = here.json(*arguments), here.export("--tournament", 1)
    assert (result["verdict"], result["matches"]) == ("second", len(matches))
    seats = [match["seats"].index("greedy:threshold=8") for match in matches]
    edges = [m["totals"][1 - s] - m["totals"][s] for m, s in zip(matches, seats, strict=True)]
    assert result["raw_margin"] == pytest.approx(sum(edges) / len(edges) / 3, abs=1e-5)
    wins = sum((edge > 0) + (edge == 0) / 2 for edge in edges) / len(edges)
    assert result["bots"][0]["win_rate"] == pytest.approx(wins, abs=1e-4)
    assert result["margin_low"] < result["margin"] < result["margin_high"] < 0
    assert here.json(*arguments) == result | {"tournament": "2"}


def test_the_same_bot_twice_is_equal_even_if_it_plays_by_chance(here):
    result = here.json("duel", "random", "random", "--margin", 0.5, "--holes", 1)
    assert (result["verdict"], result["margin"], result["margin_error"]) == ("equal", 0, 0)


def test_a_duel_of_a_slow_bot_is_judged_and_a_resume_uses_the_stored_measures(here):
    here.write("slow.py", bot_source("time.sleep(0.003)"))
    shown = here.json("duel", "slow.py", "greedy", "--max-matches", 20, "--holes", 1)
    with closing(sqlite3.connect("ninehole.db")) as store, store:
        assert all(luck for (luck,) in store.execute("SELECT judged_luck FROM match"))
        store.execute("UPDATE tournament SET finished_at = NULL")
    assert here.json("resume") == shown
    with closing(sqlite3.connect("ninehole.db")) as store, store:
        store.execute("UPDATE tournament SET finished_at = NULL")
        store.execute("UPDATE match SET judged_luck = zeroblob(length(judged_luck))")
    assert here.json("resume")["margin"] != shown["margin"]


def test_against_seats_each_in_turn_with_the_same_cards_and_fresh_rivals(here):
    methods = "def on_match_start(self, info): print(os.getpid(), info.seat, self.rng.random())"
    here.write("spy.py", bot_source(methods=methods))
    flags = "--against", "spy.py", "random", "--matches", 10, "--holes", 1
    result = here.json("duel", "greedy", "counter", *flags)
    assert (result["verdict"], result["matches"]) == ("undecided", 12)
    tables = defaultdict(list)
    for match in here.export("--tournament", 1):
        seats = [match["stand_ins"].get(name, name) for name in match["seats"]]
        tables[str(seats), str(match["holes"][0]["grids"])] += {"greedy", "counter"} & {
            *match["seats"]
        }
    assert list(tables.values()) == [["greedy", "counter"]] * 6
    starts = here.json("logs", "spy", "--tournament", 1)["bots"][0]["output"].splitlines()
    assert len(set(starts)) == 12


def test_a_stopped_duel_keeps_its_margin(here):
    here.write("mine.py", HASTY)
    with here.fork("duel", "mine.py", "greedy", "--matches", 100_000, *QUICK) as host:
        assert any("points a hole" in line for line in host.stdout)
        host.terminate()
        so_far = host.communicate()[1].removeprefix("Stopped. ").rstrip(".\n")
    assert so_far.startswith("Undecided, after ")
    assert f"{so_far} for mine." in here.read("standings", "--tournament", 1)
    assert "undecided v greedy@1 (-" in here.read("versions", "mine")


@pytest.mark.main_path
def test_a_duel_stopped_in_every_way_resumes_to_the_result_of_an_unbroken_one(here, monkeypatch):
    # After a few matches it slows to a crawl, so that the duel cannot end before it is stopped.
    crawl = "if len(PLAYED) >= 4 and 'CRAWL' in os.environ: time.sleep(0.02)"
    slip = "assert (view.hole, view.turn, view.phase) != (0, 0, 'turn')"
    methods = "def on_match_end(self, result): PLAYED.append(result)"
    here.write("mine.py", bot_source(f"{crawl}\n{slip}", "PLAYED = []", methods))
    duel = (
        "duel",
        "mine.py",
        "greedy",
        "--matches",
        60,
        "--margin",
        0.3,
        "--move-time",
        600,
        *QUICK,
    )
    with monkeypatch.context() as patch:
        patch.setenv("CRAWL", "1")
        with here.start(*duel) as host:
            assert any("points a hole" in line for line in host.stdout)
            host.kill()
        killed = here.json("standings", "--tournament", 1)["duel"]
        assert killed["bots"][0]["faults"] == killed["matches"] >= 4 and killed["margin"] < 0
        with here.start("resume", "--json") as host:
            assert any("resumed with" in line for line in host.stderr)
            host.terminate()
            printed, errors = host.communicate()
    stopped = json.loads(printed)
    assert (host.returncode, stopped["verdict"], stopped["finished"]) == (130, "undecided", False)
    assert stopped["matches_needed"] == 60 - stopped["matches"]
    assert errors.endswith(" resume --tournament 1\n")
    faults = stopped["matches"]
    assert f"Faults: {faults} by mine." in here.read("standings", "--tournament", 1)
    assert f", {faults} faults)" in here.read("versions", "mine")
    assert f", {faults} faults by the rival)" in here.read("versions", "greedy")
    assert "cannot be updated" in here.run("resume", "--update", code=2).stderr

    assert here.json("resume") == here.json(*duel) | {"tournament": "1"}
    assert here.export("--tournament", 1) == here.export("--tournament", 2)
    assert "is already finished" in here.run("resume", "--tournament", 1).stderr
    assert sorted(file.name for file in here.path.iterdir()) == ["mine.py", "ninehole.db"]


def test_a_duel_that_was_stored_with_no_outcome_or_terms_still_shows_its_margin(here):
    """The first release left a killed duel like this."""
    shutil.copy(ROOT / "tests/promises/releases/0.1.0/ninehole.db", here.path)
    shutil.copytree(ROOT / "tests/promises/club", here.path, dirs_exist_ok=True)
    with closing(sqlite3.connect("ninehole.db")) as store, store:
        store.execute("PRAGMA foreign_keys = ON")
        store.execute("UPDATE tournament SET outcome = NULL, finished_at = NULL WHERE id = 2")
        store.execute("DELETE FROM match WHERE tournament_id = 2 AND round = 2 AND rotation = 0")
    duel = here.json("standings", "--tournament", 2)["duel"]
    same = "duel", "careful.py:take_gain=6", "careful.py", "--holes", 1, "--seed", 1
    shorter = here.json(*same, "--matches", 4, "--move-time", 60)
    assert (duel["verdict"], duel["matches"], duel["finished"]) == ("undecided", 4, False)
    assert (duel["raw_margin"], duel["bots"]) == (shorter["raw_margin"], shorter["bots"])
    assert here.json("resume", "--tournament", 2)["matches"] == 8


def test_a_withdrawn_bot_gets_no_verdict(here):
    here.write("bad.py", bot_source("1 / 0"))
    done = here.run("duel", "bad.py", "greedy", code=1)
    assert "no verdict" in done.stderr and "Faults: 15 by bad." in done.stdout
    duel = here.json("duel", "bad.py", "greedy", code=1)
    assert (duel["verdict"], duel["withdrawn"], duel["matches"]) == ("undecided", ["bad"], 5)
    assert "Withdrawn: bad." in here.read("standings", "--tournament", 2)


def test_a_short_duel_claims_no_saving_and_says_how_many_more_matches_it_needs(here):
    arguments = "duel", "greedy:threshold=4", "greedy", "--matches", 6, *QUICK
    duel, shown = here.json(*arguments), here.read(*arguments)
    assert (duel["verdict"], duel["saving"]) == ("undecided", 1) and duel["matches_needed"] >= 14
    assert re.search(r"a verdict needs about [\d,]+ more matches", shown)
    assert "times the matches" not in shown and "saved no" not in shown


def test_versions_are_listed_compared_played_and_restored(here):
    first = "from sample_bots.greedy import Greedy\nimport helper\n"
    here.write("mine.py", first)
    here.write("helper.py", "")
    here.run("match", "mine.py:threshold=4", "--holes", 1)
    here.write("mine.py", HASTY)
    assert here.json("duel", "mine.py", "mine@1", *QUICK)["verdict"] == "second"
    old, new = here.json("versions", "mine")["versions"]
    assert (old["params"], old["duels"][0]["result"]) == ({"threshold": 4}, "better")
    assert (new["duels"][0]["rival"], new["duels"][0]["result"]) == ("mine@1", "worse")
    assert old["duels"][0]["margin"] == -new["duels"][0]["margin"] > 0
    assert "better v mine@2" in here.read("versions", "mine.py")
    assert "\n-import helper\n" in here.read("versions", "mine", "--diff", 1, "mine@2")

    for voided in (["--tournament", 2], ["mine@2"]):
        here.run("void", *voided)
        assert "better" not in here.read("versions", "mine")
        here.run("void", *voided, "--undo")
        assert "better" in here.read("versions", "mine")

    here.run("versions", "mine", "--restore", 1)
    assert (here.path / "mine-1/mine.py").read_text() == first
    assert here.json("duel", "mine-1", "mine@1", "--matches", 2)["raw_margin"] == 0
    assert "already exists" in here.run("versions", "mine", "--restore", 1, code=2).stderr
    assert "newest is mine@3" in here.run("versions", "mine", "--diff", 1, 9, code=2).stderr
