"""Playing in Chromium, at a phone's size."""

import re

import pytest

from gaming import Game, seed_games
from serving import chromium_page, require, serving, site_in_process
from support import bot_source

pytestmark = [pytest.mark.slow, pytest.mark.timeout(240)]
# Its first hole is sound. In the second, it fails at every move.
TIRING = bot_source("assert view.hole == 0")


def button(page, name):
    return page.get_by_role("button", name=re.compile(name)).first


def tap(page, target):
    with page.expect_navigation(timeout=90_000):
        target.click(timeout=90_000)


def text_of(page):
    """It also checks what must hold on every page."""
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    text = page.locator("main").inner_text()
    assert not re.search(r"\bplayer\b|\bslot \d|\b(swap|flip|trade|peek) \d|it should", text)
    return text


def in_sight(page, target):
    box = target.bounding_box()
    return box["y"] >= 0 and box["y"] + box["height"] <= page.viewport_size["height"]


def test_a_whole_game_by_keyboard_and_without_scripts_against_a_sandboxed_bot(here):
    require("bwrap")
    here.run("match", here.write("tiring.py", TIRING), "--sandbox", "--holes", 1)
    with serving(here) as site, chromium_page() as (first, _):
        browser, size = first.context.browser, first.viewport_size
        page = browser.new_page(viewport=size, java_script_enabled=False)
        page.goto(f"{site.address}/bots/tiring")
        tap(page, page.get_by_role("link", name="Play against it"))
        assert "no time limit" in text_of(page) and "learn it first" in text_of(page)
        page.get_by_label("four A short game").check()
        page.get_by_label("Holes").fill("2")
        tap(page, button(page, "Deal"))
        said = []
        while "Review" not in (text := text_of(page)):
            said.append(text)
            page.locator(":focus").wait_for()
            if "You drew" in text:
                button(page, "swap.*face down").focus()
            with page.expect_navigation(timeout=90_000):
                page.keyboard.press("Enter")
        assert "Turning up your last card ends the hole" in said[0]
        assert re.search(r"tiring@1 drew a card and replaced \S+ with", said[4])
        assert any("one face-down card left. Turning it up ends the hole" in each for each in said)
        end = site.get(page.url.removeprefix(f"{site.address}/"))
        for each, (score, _) in zip(
            [*(each for each in said if "Hole 1 is over" in each), text], end["scores"], strict=True
        ):
            assert re.search(rf"You scored {score}\..* The cards: (.* = )?{score}\.", each)
        assert "You win.\n\ntiring@1 forfeited, and a forfeit comes last whatever" in text
        assert "You gave away" in text and in_sight(page, page.locator("#working li").first)


def test_the_bots_cards_move_on_the_table_unless_motion_is_reduced(here, monkeypatch):
    with site_in_process(here, monkeypatch) as site, chromium_page() as (page, complaints):
        game = Game(site)
        game.play("flip 0", "flip 1", "draw", "discard")
        page.clock.install(time=0)
        page.clock.pause_at(1000)
        page.add_init_script("Animation.prototype.play = function () { this.pause(); }")
        page.goto(f"{site.address}/{game.path}")
        page.clock.run_for(300)
        assert re.match("greedy (drew|took)", page.locator("h1").inner_text())
        assert page.locator("[data-place=hand]").evaluate("card => card.getAnimations().length")
        turn = game.table()["turn"]
        page.get_by_role("button", name="draw").click(force=True)
        assert page.locator("h1").inner_text() == "Your turn." and game.table()["turn"] == turn
        assert page.locator("[data-place=hand]").get_attribute("class") == "card empty"
        assert in_sight(page, page.locator(".latest"))

        game.play("draw", "discard")
        page.emulate_media(reduced_motion="reduce")
        page.reload()
        assert page.locator("h1").inner_text() == "Your turn." and complaints == []


def test_hints_point_at_cards_and_a_second_tap_plays_no_move(here, monkeypatch):
    seed_games(monkeypatch, 47)  # The first draw is a black king: a look, and then a trade.
    with site_in_process(here, monkeypatch) as site, chromium_page() as (page, complaints):
        page.emulate_media(reduced_motion="reduce")
        page.goto(f"{site.address}/{Game(site, rules='cambio', holes=2).path}")
        assert "Or knock, to end the hole" in text_of(page)

        def play(name):
            box = button(page, name).bounding_box()
            tap(page, button(page, name))
            centre = [box["x"] + box["width"] / 2, box["y"] + box["height"] / 2]
            assert page.evaluate("at => document.elementFromPoint(...at).name", centre) != "move"

        for name in ("Hint", "draw", "Hint", "Discard", "No look", "Hint"):
            play(name)
        assert re.search(r"would trade your \w+ \w+ card for greedy's \w+ \w+ card", text_of(page))
        assert page.locator(".card.hinted").count() == 2
        for name in ("trade: your", "trade: greedy", "take", "swap", "Knock", "Next hole"):
            play(name)
        assert complaints == []


def test_eight_fits_a_phone_and_the_last_card_may_stay_down(here, monkeypatch):
    seed_games(monkeypatch, 1)
    with site_in_process(here, monkeypatch) as site, chromium_page() as (page, complaints):
        page.emulate_media(reduced_motion="reduce")
        assert 'value="eight"' in site.http.get("/play").text
        game = Game(site, "random", rules="eight")
        game.play("flip 0", "flip 1")
        for slot in range(2, 7):
            game.play("draw", "discard")
            assert "No flip" not in game.page()
            game.play(f"flip {slot}")
        game.play("draw", "discard")
        page.goto(f"{site.address}/{game.path}")
        assert "You may turn up one of your cards" in text_of(page)
        own = page.locator(".seat.mover")
        assert in_sight(page, own) and own.evaluate("seat => seat.scrollWidth <= seat.clientWidth")
        tap(page, button(page, "No flip"))
        table = game.table()
        assert "You did not turn up a card." in table["log"] and complaints == []


def test_back_and_deal_lose_no_game_and_leaving_asks_first(here, monkeypatch):
    with site_in_process(here, monkeypatch) as site, chromium_page() as (page, _):
        page.goto(f"{site.address}/rules")
        assert page.locator("h2").first.inner_text() == "The goal"
        tap(page, page.get_by_role("link", name="Play by these rules"))
        for _ in range(5):
            tap(page, button(page, "Deal"))
            address = page.url
            page.go_back()
        open_games = page.get_by_role("link", name="Go back to your game against greedy")
        assert open_games.count() == 5 and "greedy (easy)" in text_of(page)
        tap(page, open_games.first)
        for choice in (page.get_by_text("Keep playing"), button(page, "End the game")):
            assert page.url == address
            tap(page, page.get_by_role("link", name="Leave"))
            tap(page, choice)
        assert open_games.count() == 4 and site.http.get(address).status_code == 404
