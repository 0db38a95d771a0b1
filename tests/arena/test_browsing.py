"""The server's pages, in Chromium, at a phone's width."""

import re

import pytest

from ninehole_server.web import live
from serving import ARENA, chromium_page, serving, site_in_process
from support import HASTY, bot_source

pytestmark = pytest.mark.forked_bots
NAME = "<img src=x> O'Neil/2"


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def upload(page, file):
    page.get_by_label("Your bot").set_input_files(file)
    page.get_by_role("button", name="Upload").click(timeout=90_000)
    page.wait_for_load_state()
    return page.locator(".upload").first.inner_text()


@pytest.mark.timeout(240)
def test_joining_uploading_the_ladder_and_a_replay(here):
    here.write("arena.toml", ARENA.format("trusted = true"))
    with serving(here, "arena.toml") as arena, chromium_page() as (page, complaints):
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(arena.address)
        page.get_by_role("link", name="My bot").click()
        page.get_by_label("Name").fill(NAME)
        page.get_by_label("Join key").fill("acorn")
        page.keyboard.press("Enter")
        assert arena.get("me", page.locator("#token").inner_text())["name"] == NAME
        page.get_by_role("link", name="Upload your first bot").click()
        assert "Accepted as version 1" in upload(page, here.write("my bot.py", HASTY))
        refusal = upload(page, here.write("broken.py", bot_source("{}['<b>']")))
        assert "Not accepted" in refusal and "KeyError: '<b>'" in refusal and fits(page)

        arena.until_rated(NAME)
        page.get_by_role("link", name="Ladder", exact=True).click()
        row = page.get_by_role("row").filter(has_text=NAME).inner_text()
        assert re.search(r"@1.*\d+\s+-?\d+ to \d+", row, re.DOTALL) and fits(page)
        page.get_by_role("link", name=NAME).click()
        assert page.locator("h1").inner_text() == f"{NAME}@1" and fits(page)
        hole, move = re.search(
            r"hole (\d+), move (\d+)", page.locator("h3 a").first.inner_text()
        ).groups()
        page.locator("h3 a").first.click()
        assert page.locator(".where").inner_text().startswith(f"Hole {hole}, move {move} of")
        assert page.locator(".cost").inner_text().startswith("Cost ")
        page.get_by_role("button", name="Back").press("ArrowLeft")
        assert f"move {move} of" not in page.locator(".where").inner_text() and fits(page)

        page.get_by_role("link", name="Live").click()
        here.run("arena", "notice", "Pizza <at> six")
        page.get_by_text("Pizza <at> six").wait_for()
        page.get_by_text(re.compile("Hole 1, move")).wait_for()
        assert fits(page) and page.locator("img").count() == 0
        assert complaints == [] and all(url.startswith(arena.address) for url in requests)


def test_a_live_page_that_was_refused_tries_again(here, monkeypatch):
    monkeypatch.setattr(live, "MOST_VIEWERS", 0)
    with site_in_process(here, monkeypatch) as site, chromium_page() as (page, _):
        page.clock.install()
        page.goto(f"{site.address}/live")
        notice = page.get_by_text("This page is not following play")
        notice.wait_for()
        monkeypatch.setattr(live, "MOST_VIEWERS", 1)
        page.clock.fast_forward("01:00")
        notice.wait_for(state="hidden")
