"""The lead over rivals, wherever standings are shown."""

import re

import pytest

import ninehole_server
from ninehole import Rules
from ninehole_server.spectate.client import SpectatorClient
from ninehole_server.spectate.spectator import _encode_row
from ninehole_server.terminal.board.renderer import BoardRenderer
from ninehole_server.terminal.live.spectator_view import spectator_lines
from stocking import plan_for, scored, stock
from support import by_name

LEADS = {"quick": "+2.00", "slow": "-0.50", "weak": "-1.50"}


@pytest.fixture
def club(here):
    """`quick` wins every match, with more points than `slow` has. `idle` has not played."""
    plan = plan_for([*LEADS, "idle"], rules=Rules(holes=2))
    tables = {"quick": 14, "slow": 18}, {"quick": 14, "weak": 18}, {"slow": 2, "weak": 4}
    stock(here.path / "ninehole.db", plan, [scored(plan, totals) for totals in tables])
    return here


def test_the_json_has_the_lead_beside_the_points(club):
    rows, (ladder,) = by_name(club.json("standings")), club.json("ratings")["ladders"]
    assert [row["points_per_hole"] for row in rows.values()] == [7, 5, 5.5, None]
    assert [row["lead_per_hole"] for row in rows.values()] == [2, -0.5, -1.5, None]
    assert [row["lead_per_hole"] for row in ladder["ratings"]] == [2, -0.5, -1.5]


def test_every_table_shows_it_under_one_heading(club):
    result, client = ninehole_server.load(), SpectatorClient()
    client.standings = list(map(_encode_row, result._report.standings))
    watched = "\n".join(line.plain for line in spectator_lines(client, BoardRenderer(80, True), 24))
    page = club.read("export", "--format", "html", "--ladder")
    terminal = club.read("standings"), club.read("ratings"), watched, repr(result)
    for shown in (*terminal, result._repr_html_(), *page.split('<section id="ladder">')):
        assert re.search(r"[ >]Lead(  |\n|<)", shown)
        for name, lead in LEADS.items():
            assert re.search(f"{name}.*{re.escape(lead)}", shown)


def test_at_a_larger_table_it_is_over_the_mean_of_the_rest_and_voided_bots_do_not_count(here):
    plan = plan_for("abcd", seats=3, rules=Rules(holes=1))
    tables = {"a": 1, "b": 4, "c": 9}, {"a": 50, "b": 0, "d": 0}
    stock(here.path / "ninehole.db", plan, [scored(plan, totals) for totals in tables])
    here.run("void", "d")
    leads = {row.name: row.lead_per_hole for row in ninehole_server.load().standings}
    assert leads == {"a": 5.5, "b": 1, "c": -6.5, "d": 25}
