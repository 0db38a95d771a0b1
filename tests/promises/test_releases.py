"""What a release stored or spoke must work for ever. Never edit `releases/` or `club/` to pass."""

import gzip
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ninehole import Rules
from ninehole.rules.options import options_of
from support import ROOT

pytestmark = pytest.mark.forked_bots
HERE = Path(__file__).parent
RELEASES = sorted((HERE / "releases").iterdir())


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request, here):
    shutil.copy(request.param / "ninehole.db", here.path)
    return request.param


def export_of(release, tournament):
    return gzip.decompress((release / f"{tournament}.jsonl.gz").read_bytes())


def as_far_as(old, new):
    """The new document, less any fields that have been added since the old."""
    if isinstance(old, dict):
        return {key: as_far_as(old[key], new[key]) for key in old.keys() & new.keys()}
    if isinstance(old, list) and len(old) == len(new):
        return list(map(as_far_as, old, new))
    return old if isinstance(old, float) and new == pytest.approx(old, abs=0.02) else new


def assert_exports(here, release, tournament, stored_as=None):
    old = list(map(json.loads, export_of(release, tournament).splitlines()))
    for match in old:  # 0.1.0 called a match seeded even if an update had given it a random secret.
        match["seeded"] &= match["commitment"] == old[0]["commitment"]
    assert old and as_far_as(old, here.export("--tournament", stored_as or tournament)) == old


def test_its_database_opens_whole(here, release):
    for tournament in (1, 2):
        assert_exports(here, release, tournament)
    standings = json.loads((release / "standings.json").read_text())
    assert as_far_as(standings, here.json("standings", "--tournament", 1)) == standings
    assert "I am not ready" in here.read("logs", "shaky", "--tournament", 1)
    assert "came 1 with" in here.read("logs", "bold", "--tournament", 1)
    here.run("versions", "hoarder", "--restore", 1)
    assert (here.path / "hoarder-1/odds.txt").read_text() == "0.5\n"


def test_rules_that_lack_a_later_option_get_its_default(here, release):
    old = json.loads(export_of(release, 1).splitlines()[0])["rules"]
    assert here.export("--tournament", 1)[0]["rules"] == options_of(Rules()) | old


def test_its_exports_verify(here, release):
    for tournament in range(1, 7):
        file = here.write("old.jsonl", export_of(release, tournament))
        assert here.json("verify", file)["verified"]


@pytest.mark.main_path
@pytest.mark.parametrize("tournament", [3, 4, 5, 6], ids=["swiss", "knockout", "auto", "updated"])
def test_its_stopped_tournaments_resume_as_they_would_have_gone(here, release, tournament):
    assert "resumed with" in here.read("resume", "--tournament", tournament)
    assert_exports(here, release, tournament)


def test_its_tournament_file_and_bots_play_the_same_matches(here, release):
    shutil.copytree(HERE / "club", here.path, dirs_exist_ok=True)
    assert_exports(here, release, 1, stored_as=here.json("run", "club.toml")["tournament"])


def test_its_database_is_read_as_it_is_when_it_is_read_only(here, release):
    (file := here.path / "ninehole.db").chmod(0o444)
    before = file.read_bytes()
    assert_exports(here, release, 1)
    here.run("backup", "copy.db")
    assert here.json("list", "--db", "copy.db") == here.json("list")
    assert file.read_bytes() == before


def test_a_champion_that_it_trained_still_plays(here, release):
    here.run("match", release / "trained", "--rules", "four", "--set", "jokers=2", "--holes", 1)
    (log,) = here.json("logs", "trained")["bots"]
    assert (log["faults"], log["output"]) == ([], "")


def test_the_protocol_has_not_broken_since(release, tmp_path):
    def breaks(proto):
        command = [Path(sys.executable).with_name("buf"), "breaking", proto]
        done = subprocess.run([*command, "--against", release / "proto.binpb"], capture_output=True)
        return done.returncode, (done.stdout + done.stderr).decode()

    assert breaks(ROOT / "proto") == (0, "")
    file = shutil.copytree(ROOT / "proto", tmp_path / "proto") / "ninehole/v1/referee.proto"
    file.write_text(file.read_text().replace("string token =", "uint32 token ="))
    assert "changed type" in breaks(tmp_path / "proto")[1]
