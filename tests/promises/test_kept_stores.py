"""The classes, arenas and practice that a release stored open whole. Never edit them to pass."""

import csv
import gzip
import io
import json
import shutil
import sys
from pathlib import Path

import pytest

import ninehole_server as nh
from ninehole_server.formats.duel import Duel
from ninehole_server.store.database import reading
from ninehole_server.store.matches import records_of
from ninehole_server.store.tournaments import all_tournaments
from promises.test_releases import RELEASES, as_far_as
from serving import bearer, require, serving

pytestmark = pytest.mark.forked_bots
ARENAS = ["arena", "open-arena"]
STORES = ["class", *ARENAS, "workbench"]
RATING = ["elo", "elo_low", "elo_high", "matches"]
RESULTS = ["rank", "wins", "ties", "losses", "points_per_hole", "faults", "forfeits", *RATING]
SAVED_BY = (3, 11)  # A class from a notebook needs the Python that saved it.


@pytest.fixture(params=[r for r in RELEASES if (r / "class.db").exists()], ids=lambda r: r.name)
def kept(request, here, store):
    """The store is the working folder's database. This is the folder that was kept beside it."""
    shutil.copy(request.param / f"{store}.db", here.path / "ninehole.db")
    return request.param / store


def read_json(file):
    return json.loads(file.read_text())


def tournaments_in(kept):
    numbers = sorted(file.name.partition(".")[0] for file in kept.glob("*.jsonl.gz"))
    assert numbers
    return numbers


def assert_same_figures(old_rows, new_rows, keys):
    """Names are not compared, as a release may show a person under another of theirs."""

    def figures(rows):
        return sorted(([row[key] for key in keys] for row in rows), key=str)

    assert old_rows and as_far_as(figures(old_rows), figures(new_rows)) == figures(old_rows)


def assert_same_gradebook(file, printed):
    old, new = (list(csv.DictReader(io.StringIO(text))) for text in (file.read_text(), printed))
    beats = [column for column in old[0] if column.startswith("beats_")]
    assert_same_figures(old, new, ["id", "name", "status", "rank", *beats, *RATING])


@pytest.mark.parametrize("store", STORES)
def test_each_tournament_keeps_its_figures_and_its_logs(here, kept):
    for number in tournaments_in(kept):
        old = read_json(kept / f"{number}.standings.json")
        new = here.json("standings", "--tournament", number)
        assert_same_figures([old], [new], ["commitment", "finished", "matches", "decisions"])
        assert_same_figures(old["standings"], new["standings"], RESULTS)
        old, new = (
            read_json(kept / f"{number}.logs.json"),
            here.json("logs", "--tournament", number),
        )
        assert_same_figures(old["bots"], new["bots"], ["output", "faults", "left_out"])


@pytest.mark.parametrize("store", ["arena", "workbench"])
def test_a_duel_comes_to_the_same_figures_again_as_a_resume_would(here, kept):
    with reading(here.path / "ninehole.db") as session:
        duels = [each for each in all_tournaments(session) if each.format == "duel"]
        assert duels
        for stored in duels:
            duel = Duel(stored)
            assert not any([duel.stops_after(each) for each in records_of(session, stored)][:-1])
            again = duel.outcome(stored.id, True, ())
            for key in "verdict", "margin", "margin_low", "margin_high", "raw_margin", "saving":
                assert again[key] == pytest.approx(stored.outcome[key], abs=2e-6)


@pytest.mark.parametrize("store", STORES)
def test_each_export_is_the_same_and_verifies(here, kept):
    for number in tournaments_in(kept):
        export = gzip.decompress((kept / f"{number}.jsonl.gz").read_bytes())
        old = list(map(json.loads, export.splitlines()))
        assert old and as_far_as(old, here.export("--tournament", number)) == old
        assert here.json("verify", here.write("old.jsonl", export))["verified"]


@pytest.mark.parametrize("store", STORES)
def test_the_versions_are_the_same(here, kept):
    old, new = read_json(kept / "versions.json"), here.json("versions")
    assert_same_figures(old["versions"], new["versions"], ["hash", "version", "created", "params"])


@pytest.mark.parametrize("store", ["class", "workbench"])
def test_the_ratings_across_tournaments_are_the_same(here, kept):
    (old,) = read_json(kept / "ratings.json")["ladders"]
    (new,) = here.json("ratings", "--all-versions")["ladders"]
    assert_same_figures(old["ratings"], new["ratings"], ["version", *RATING])


@pytest.mark.parametrize("store", ["class"])
def test_a_class_keeps_its_grades_and_its_reason_for_voiding(here, kept):
    for number in tournaments_in(kept):
        printed = here.read("standings", "--format", "csv", "--tournament", number)
        assert_same_gradebook(kept / f"{number}.gradebook.csv", printed)
    assert "copied from Student Same" in here.read("standings", "--tournament", 2, "--json")


@pytest.mark.parametrize("store", ARENAS)
def test_an_arena_keeps_its_ladder_and_its_grades(here, kept):
    old, new = read_json(kept / "arena.json"), here.json("arena")
    assert_same_figures([old["arena"]], [new["arena"]], ["name", "notice", "rounds"])
    assert_same_figures(old["ladder"], new["ladder"], ["rank", "version", "anchor", *RATING])
    assert_same_gradebook(kept / "gradebook.csv", here.read("arena", "gradebook"))


@pytest.mark.parametrize("store", ARENAS)
def test_an_arenas_tokens_still_sign_in_to_the_same_verdicts(here, kept, store):
    if store == "arena":
        require("bwrap")
        shutil.copy(kept / "class.csv", here.path)
    here.run("arena", "pause")
    with serving(here, shutil.copy(kept / "arena.toml", here.path)) as arena:
        tokens = read_json(kept / "tokens.json")
        pages = {person: arena.get("me", token) for person, token in tokens.items()}
        assert len({page["name"] for page in pages.values()}) == len(tokens) > 1
        assert arena.http.get("/api/me", headers=bearer("nh" + "0" * 48)).status_code == 401
    for file in kept.glob("me-*.json"):
        old, new = read_json(file), pages[file.stem.removeprefix("me-")]
        keys = ["sent", "version", "accepted", "problem", "verdict"]
        assert_same_figures(old["submissions"], new["submissions"], keys)


@pytest.mark.parametrize("store", ["workbench"])
def test_a_tuning_loads_with_its_confirmation(kept):
    tuning = nh.load(Path("ninehole.db"), 1)
    assert (tuning.finished, tuning.params) == (True, {"threshold": 5})
    assert (tuning.confirmation.tournament, tuning.confirmation.matches) == ("2", 60)


@pytest.mark.skipif(sys.version_info[:2] != SAVED_BY, reason="it was saved by another Python")
@pytest.mark.parametrize("store", ["workbench"])
def test_a_class_from_a_notebook_plays_the_same_matches(here, kept):
    terms = "--rounds", 2, "--holes", 1, "--seed", 1, "--move-time", 60, "--start-time", 120
    again = here.json("run", "FromACell@1", "greedy@1", *terms)
    old = read_json(kept / "3.standings.json")
    assert_same_figures(old["standings"], again["standings"], RESULTS)
