"""Forms, live play, lists and replays, in Chromium at a phone's size."""

import re
import threading

import pytest

from ninehole import Rules
from ninehole_server.arena import accounts
from ninehole_server.store import locks
from ninehole_server.web import entrants, once, replays, tournaments
from serving import KEY, change_store, chromium_page, held_checks, site_in_process
from stocking import plan_for, played, stock
from support import HASTY

pytestmark = [pytest.mark.slow, pytest.mark.forked_bots]
# The second click comes once the server has the first. Playwright cannot click while a page loads.
TWO_CLICKS = """async button => {
  button.click();
  await fetch("/api/me?second-click");
  button.click();
}"""


@pytest.fixture(scope="module")
def browser_page():
    with chromium_page() as opened:
        yield opened


@pytest.fixture
def page(browser_page):
    """The tests share one browser. No script may fail."""
    page, complaints = browser_page
    complaints.clear()
    yield page
    page.goto("about:blank")
    assert [each for each in complaints if not isinstance(each, str)] == []


def is_in_sight(locator):
    box = locator.bounding_box()
    return 0 <= box["x"] <= 390 - box["width"] and 0 <= box["y"] <= 800 - box["height"]


def test_a_double_click_on_join_or_upload_does_its_work_once(here, monkeypatch, page):
    """The work of the first click is held until the second has arrived."""
    first_arrived, second_arrived, sent = threading.Event(), threading.Event(), []
    answer, own_page, join = once._Form.answer, entrants.EntrantPages._own_page, accounts.join

    async def counted(form, request):
        sent.append(request.url.path)
        (second_arrived if len(sent) % 2 == 0 else first_arrived).set()
        return await answer(form, request)

    def after_first(pages, site, session, request):
        if "second-click" in request.query_params:
            assert first_arrived.wait(60)
        return own_page(pages, site, session, request)

    monkeypatch.setattr(once._Form, "answer", counted)
    monkeypatch.setattr(entrants.EntrantPages, "_own_page", after_first)
    monkeypatch.setattr(accounts, "join", lambda *given: second_arrived.wait(60) and join(*given))
    with site_in_process(here, monkeypatch) as site, held_checks(monkeypatch) as checks:
        page.goto(f"{site.address}/me")
        page.get_by_label("Name").fill("ada")
        page.get_by_label("Join key").fill(KEY)
        page.get_by_role("button", name="Join").evaluate(TWO_CLICKS)
        token = page.locator("#token").inner_text()
        page.get_by_role("link", name="Upload your first bot").click()
        page.get_by_label("Your bot").set_input_files(here.write("bot.py", "pass"))
        first_arrived.clear()
        checks.go_on = second_arrived
        second_arrived.clear()
        page.get_by_role("button", name="Upload").evaluate(TWO_CLICKS)
        page.get_by_text("Not accepted").wait_for()
        assert sent == ["/join"] * 2 + ["/submissions"] * 2
        assert len(site.get("me", token)["submissions"]) == 1


def test_live_keeps_the_focus_shows_the_final_and_says_when_it_is_cut_off(here, monkeypatch, page):
    bots = ["greedy", "random"] * 4
    here.run("run", *bots, "--format", "knockout", "--rounds", 1, "--holes", 1)
    change_store("UPDATE tournament SET finished_at = NULL")
    with site_in_process(here, monkeypatch, arena=False) as site:
        page.goto(f"{site.address}/tournaments/1#stages")
        assert is_in_sight(page.get_by_role("heading", name="Final", exact=True))
        with locks.hold(here.path / "ninehole.db", 1):
            page.goto(f"{site.address}/live")
            assert is_in_sight(page.get_by_role("heading", name="Final", exact=True))
            assert is_in_sight(page.locator("#standings tbody tr").nth(2))
            page.keyboard.press("Tab")
            address = page.locator("#results a").nth(1).get_attribute("href")
            page.locator("#results a").nth(1).focus()
            change_store("UPDATE tournament SET finished_at = 1")
        winner = site.get("tournaments/1")["standings"][0]["name"]
        page.get_by_text(f"First place: {winner}.").wait_for()
        assert page.locator(":focus").get_attribute("href") == address
        assert page.locator("#cut-off").is_hidden()
    page.get_by_text("This page is not following play").wait_for()


def test_from_a_list_of_losses_to_a_mistake_and_its_address(here, monkeypatch, page):
    monkeypatch.setattr(tournaments, "MATCHES_A_PAGE", 1)
    plan = plan_for(["ann", "bob"], rules=Rules(holes=2))
    records = [played(plan, plan.names, round, n) for round in (0, 1) for n in (0, 1)]
    stock(here.path / "ninehole.db", plan, records)
    with site_in_process(here, monkeypatch, arena=False) as site:
        page.goto(f"{site.address}/bots/bob")
        page.get_by_role("link", name="Its latest losses").click()
        page.get_by_role("link", name="Next").click()
        page.get_by_role("link", name="bob").click()
        page.wait_for_load_state()
        match = site.get(page.url.removeprefix(f"{site.address}/"))
        seat = match["seats"].index("bob")
        own = [each for each in match["mistakes"] if each["seat"] == seat and each["cost"] >= 0.5]
        own.sort(key=lambda each: -each["cost"])
        places = [f"Hole {each['hole'] + 1}, move {each['move'] + 1}" for each in own]
        assert match["places"][seat] == 2
        assert page.locator(".mistakes li small").all_inner_texts() == places

        page.locator(".mistakes button").nth(1).click()
        assert is_in_sight(page.locator(".where"))
        page.reload()
        assert page.locator(".where").inner_text().startswith(f"{places[1]} of")
        assert page.locator(".cost").inner_text() == own[1]["comment"]
        page.goto(page.url.partition("#")[0] + "#9.9")
        page.get_by_text("a move that is not in this replay").wait_for()


def test_feedback_opens_each_mistake_at_its_move_even_in_a_long_match(here, page):
    here.run(
        "run", here.write("ada.py", HASTY), "greedy", "--rounds", 1, "--holes", 30, "--seed", 1
    )
    here.run("feedback")
    (file,) = (here.path / "feedback").glob("ada*.html")
    page.goto(file.as_uri())
    links, where = page.locator("h3 a").all(), page.locator(".replay[open] .where")
    places = [re.search(r"hole (\d+), move (\d+)", link.inner_text()).groups() for link in links]
    assert len(places) == 3 and min(int(hole) for hole, _ in places) <= 30 - replays.MOST_HOLES
    assert where.inner_text().startswith("Hole {}, move {} of".format(*places[0]))
    for link, (hole, move) in zip(links, places, strict=True):
        link.click()
        where.get_by_text(f"Hole {hole}, move {move} of").wait_for()
        assert is_in_sight(where)
