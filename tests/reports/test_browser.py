import re

import pytest

from ninehole import Rules
from ninehole_server.model.matches import FaultCause
from serving import chromium_page
from stocking import plan_for, played, stock
from support import Folder

pytestmark = pytest.mark.forked_bots
HOSTILE = [
    "<img src=x onerror=\"document.title='owned'\">",
    "</script><script>document.title='owned'</script>",
    "{{ 7*7 }} {1} $& \"'><!--",
    "W" * 100,
]
DETAIL = "OSError: <b>\x1b[31m</b> '/home/pat/secret plans/w.bin' " + "x" * 500


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("report"))
    names = [*HOSTILE, *(f"bot {n}" for n in range(9))]
    plan = plan_for(names, 8, Rules.preset("six-powers", holes=2), name=HOSTILE[0])
    causes = [FaultCause("error", DETAIL, 'File "/home/pat/bot.py", line 1')]
    tables = [[*HOSTILE, *names[at : at + 4]] for at in (4, 8, 9)]
    for _ in range(2):
        records = [played(plan, bots, n, causes=causes) for n, bots in enumerate(tables)]
        stock(folder.path / "ninehole.db", plan, records)
    folder.run("export", "--ladder", "--output", "report.html")
    return folder


@pytest.fixture
def page(report):
    """At a phone's width. Whatever the test does, the page must ask for nothing, and not fail."""
    with chromium_page() as (page, complaints):
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        address = (report.path / "report.html").as_uri()
        page.goto(address)
        yield page
    assert (requests, complaints) == ([address], [])


def test_a_replay_steps_through_the_match_that_was_played(report, page):
    replay = page.locator(".replay").first
    match = report.json("replay", replay.locator(".note code").inner_text())
    where, cards = replay.locator(".where"), replay.locator(".grid .card")

    def press(name):
        replay.get_by_role("button", name=name, exact=True).click()

    def table():
        spelling = str.maketrans("♠♥♦♣", "SHDC", "\ufe0e")
        return [card.translate(spelling).replace("10", "T") for card in cards.all_inner_texts()]

    first, second = match["holes"]
    assert set(table()) == {""}
    press("Next")
    seat, slot = first["moves"][0]["seat"], int(first["moves"][0]["action"].removeprefix("flip "))
    assert table()[seat * 6 + slot] == first["grids"][seat][slot]
    assert where.inner_text() == f"Hole 1, move 1 of {len(first['moves'])}"
    said = replay.locator(".words").inner_text()
    assert said.startswith(f"Fault (error), so by default {match['seats'][seat]} flips ")
    assert said.endswith(f" in slot {slot}.")
    page.keyboard.press("ArrowLeft")
    assert set(table()) == {""}

    press("Next hole")
    replay.get_by_label("Show face-down cards").check()
    assert table() == [card for grid in second["grids"] for card in grid]
    press("Next hole")
    totals = replay.locator(".total").all_inner_texts()
    assert [int(total.split("= ")[1]) for total in totals] == match["totals"]
    press("Previous hole")
    assert where.inner_text() == "Hole 2, the deal"

    page.clock.install()
    press("Play")
    page.clock.run_for(1000)
    press("Pause")
    assert where.inner_text().startswith("Hole 2, move")


def test_a_replay_jumps_to_the_next_mistake(report, page):
    replay = page.locator(".replay").first
    log = report.read("replay", replay.locator(".note code").inner_text(), "--costs")
    costs = re.findall(r"Move (\d+)\. (Cost ([\d.]+): [^.]+)", log)
    move, words, _ = next(cost for cost in costs if float(cost[2]) > 0.5)
    for _ in range(3):  # One that is shown as 0.5 may be either side of the line.
        replay.get_by_role("button", name="Next mistake").click()
        if not replay.locator(".cost").inner_text().startswith("Cost 0.5"):
            break
    assert replay.locator(".cost").inner_text().startswith(words)
    assert f"move {int(move) + 1} of" in replay.locator(".where").inner_text()
    replay.get_by_label("Show what moves cost").uncheck()
    assert replay.locator(".cost").inner_text() == ""


def test_hostile_names_stay_text_and_fit_a_phone(page):
    assert page.title() == f"{HOSTILE[0]} · Ninehole"
    assert page.locator("img, script:not([type])").count() == 1  # The page's own script.
    for place in ("#standings", ".replay[open] .seats", "#ladder"):
        assert set(HOSTILE) <= set(page.locator(f"{place} bdi").all_inner_texts())
    assert set(HOSTILE) & set(page.locator("#faults bdi").all_inner_texts())
    assert "OSError" not in page.content() and "/home/pat" not in page.content()
    too_wide = "boxes => boxes.filter(box => box.scrollWidth > box.clientWidth).length"
    assert page.locator("html, .scroll, .felt, .grid").evaluate_all(too_wide) == 0
