"""A bot's page, and those of a tuning and a duel, say what the terminal does."""

import shutil

import pytest

from ninehole import Rules
from ninehole_server.util.text import elo_text
from serving import serving
from stocking import plan_for, scored, stock
from support import ROOT, Folder


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Its first tournament tunes `mine`, and its second confirms that. Two more are rated."""
    here = Folder(tmp_path_factory.mktemp("site"))
    file = shutil.copy(
        ROOT / "tests/promises/releases/227d17f/workbench.db", here.path / "ninehole.db"
    )
    for holes in (1, 2):
        plan = plan_for(["ann", "bob", "cyd"], rules=Rules(holes=holes))
        pairs = ({"ann": 1, "bob": 2}, {"ann": 1, "cyd": 2}, {"bob": 1, "cyd": 2})
        stock(file, plan, [scored(plan, totals, 0, n) for totals in pairs for n in (0, 1)])
    with serving(here) as served:
        served.here = here
        yield served


def test_params_that_a_tuning_proposed_are_not_the_current_version(site):
    bot = site.get("bots/mine")
    assert [each["version"] for each in bot["versions"]] == [2, 1] and bot["version"] == 1
    assert (
        not bot["versions"][0]["plays"] and "It is on no ladder" in site.http.get("/bots/mine").text
    )


def test_a_tuning_shows_its_result_and_a_duel_its_verdict(site):
    tuning, duel = (site.http.get(f"/tournaments/{id}").text for id in (1, 2))
    printed = site.here.read("standings", "--tournament", 1).splitlines()
    assert next(line for line in printed if line.startswith("On fresh deals")) in tuning
    assert "Standings" not in tuning
    printed = site.here.read("standings", "--tournament", 2).splitlines()
    assert next(line for line in printed if ", after " in line) in duel


def test_each_ladder_is_named_and_a_voided_rival_leaves_the_record(site):
    page = site.http.get("/bots/ann").text
    assert "ladder for six, 2 holes, 2 seats" in page and "ladder for six, 1 hole, 2 seats" in page
    assert [met["rival"] for met in site.get("bots/ann")["head_to_head"]] == ["bob", "cyd"]
    site.here.run("void", "cyd")
    assert [met["rival"] for met in site.get("bots/ann")["head_to_head"]] == ["bob"]
    voided = site.get("bots/cyd")
    assert (voided["head_to_head"], voided["review"], voided["ladders"]) == ([], None, [])


@pytest.mark.parametrize("elo", [1501.497, 1500.496, 1500.503])
def test_a_rating_is_shown_as_its_json_would_be(elo):
    assert elo_text(elo) == f"{round(elo, 2):.0f}" == {1501.497: "1502"}.get(elo, "1500")
