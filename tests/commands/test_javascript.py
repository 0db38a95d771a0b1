import os
import shutil

import pytest

from games import FAMILY_FLAGS
from support import ROOT, by_name, faults_in

SAMPLE = ROOT / "sample_bots" / "javascript"


@pytest.fixture
def bot(here):
    """A copy of the sample, outside the repository."""
    if not (shutil.which("node") and (SAMPLE / "node_modules").is_dir()):
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("needs node, and the packages that `make test` installs with npm")
    copy = shutil.copytree(SAMPLE, here.path / "js", ignore=shutil.ignore_patterns("node_modules"))
    (copy / "node_modules").symlink_to(SAMPLE / "node_modules")
    return copy


def test_its_copy_of_the_protocol_is_current():
    original = ROOT / "proto" / "ninehole" / "v1" / "referee.proto"
    assert (SAMPLE / "referee.proto").read_text() == original.read_text(), f"copy {original} there"


def test_it_beats_random_and_reports_an_exception_as_a_failure(here, bot):
    source, line = (bot / "bot.js").read_text(), "  const grid = grids[seat];\n"
    throw = "  if (!grid.some(Boolean)) throw new RangeError('lost');\n"
    (bot / "broken.js").write_text(source.replace(line, line + throw))
    here.write(
        "open.toml",
        """
        rounds = 1
        seed = 1
        move_time = 10
        rules = {holes = 2}
        bots = [{path = "js"}, {sample = "random"}, {command = ["node", "js/broken.js"]}]
        """,
    )
    rows = by_name(here.json("run", "open.toml"))
    assert rows["js"]["points_per_hole"] < rows["random"]["points_per_hole"] / 2
    faults = [(fault["bot"], fault["kind"], fault["detail"]) for fault in faults_in(here.export())]
    assert faults == [("node", "error", "RangeError: lost")] * 8


@pytest.mark.parametrize("rules", [["--rules", "eight", "--holes", 2], FAMILY_FLAGS])
def test_it_plays_the_games_of_families_with_no_fault(here, bot, rules):
    match = here.json("match", "js", "random", *rules, "--seed", 1, "--move-time", 10)
    assert not match["faults"] and match["places"] == [1, 2]


def test_it_meets_every_kind_of_decision_with_no_fault(here, bot):
    shutil.copy(SAMPLE.parent / "montecarlo.py", here.path)  # To search over the wire too.
    here.write(
        "open.toml",
        """
        rounds = 1
        seats = 3
        seed = 1
        move_time = 10
        bots = [
            {path = "js"},
            {path = "js", name = "twin", params = {unknown = 5}},
            {path = "montecarlo.py", params = {rollouts = 6}},
        ]
        [rules]
        preset = "cambio"
        holes = 4
        opening = "column"
        columns = 3
        lines = ["columns"]
        flip_after_discard = true
        final_turn_take = false
        """,
    )
    rows = by_name(here.json("run", "open.toml"))
    assert {name: row["faults"] for name, row in rows.items()} == {
        "js": 0,
        "twin": 0,
        "montecarlo": 0,
    }


def test_it_plays_from_a_copy_of_its_folder_and_with_an_infinite_param(here, bot):
    here.write("js/bot.toml", 'command = ["node", "bot.js"]\nfiles = ["."]\nparams.take_gain = inf')
    match = here.json("match", "js", "--holes", 2, "--move-time", 10)
    own = [m["action"] for hole in match["holes"] for m in hole["moves"] if m["seat"] == 0]
    assert match["faults"] == [] and "draw" in own and "take" not in own
