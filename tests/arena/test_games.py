"""A game on the site is kept, shows only what its seat may see, and has the chosen rival."""

import html
import json
import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from games import FAMILY_OPTIONS
from gaming import Game, quickest_move, seed_games
from ninehole.rules.presets import PRESETS
from ninehole_server.arena.refusals import Conflict
from ninehole_server.web import game_host
from ninehole_server.web.replays import with_faces
from serving import require, serving, site_in_process
from support import HASTY, bot_source, zipped

pytestmark = pytest.mark.slow
BROKEN_FIRST = bot_source("assert view.phase != 'opening'")


def rows(query):
    with closing(sqlite3.connect("ninehole.db")) as database, database:
        return database.execute(query).fetchall()


def test_a_game_outlasts_the_server_and_keeps_its_secret_until_the_end(here, monkeypatch):
    with site_in_process(here, monkeypatch) as site:
        game = Game(site, bot2="counter", holes=2)
        before = game.play("flip 0", "flip 1", "draw")
    with site_in_process(here, monkeypatch) as game.site:
        assert game.table() == before
        assert game.send("take").status_code == 400
        [(secret, key)] = rows("SELECT secret, key FROM tournament, game")
        for path in (game.path, "play", "live", "tournaments/1", "tournaments/1/export"):
            for prefix in ("/", "/api/"):
                text = game.site.http.get(prefix + path).text
                assert secret.hex() not in text and key.hex() not in text
        end = game.play_out()
        assert game.send("leave").is_success and game.table() == end
        here.write("game.jsonl", game.site.http.get("/tournaments/1/export").text)
    stored = here.json("replay", end["match"])
    assert [hole["scores"] for hole in stored["holes"]] == end["scores"] and not stored["faults"]
    assert stored["seats"] == end["names"] and here.json("verify", "game.jsonl")["verified"]


def test_no_page_has_a_card_that_the_seat_has_not_seen(here, monkeypatch):
    """In this game, a bot puts the card that it has drawn face down."""
    seed_games(monkeypatch, 1)
    with site_in_process(here, monkeypatch) as site:
        game = Game(site, rules="cambio")
        seen = {card for card in [*game.table()["grids"][0], game.table()["top_discard"]] if card}
        seen |= {game.play("draw")["drawn"]}
        table = game.play("swap 3")
        assert re.fullmatch(r"greedy replaced \S+ with the card that it drew.", table["log"][-1])
        assert table["grids"][1] == [None] * 4
        faces = {with_faces(card) for card in seen | {table["top_discard"]}}
        table_and_steps = game.page("?hint").partition("<main>")[2].partition("</form>\n<div")[0]
        assert set(re.findall(r"(?:10|[2-9AJQK])[♠♥♦♣]", table_and_steps)) <= faces
        assert "<template" in table_and_steps


def test_a_move_counts_once_and_stands_even_if_the_bots_are_interrupted(here, monkeypatch):
    async def fail(*_):
        raise Conflict("a bot could not start")

    with site_in_process(here, monkeypatch) as site:
        game = Game(site)
        turn = game.table()["turn"]
        with ThreadPoolExecutor(2) as threads:
            answers = threads.map(lambda move: game.send(move, turn=turn), ["flip 0", "flip 1"])
            assert all(answer.is_success for answer in answers)
        assert sum(game.table()["face_up"][0]) == 1
        with monkeypatch.context() as patched:
            patched.setattr(game_host.GameHosts, "play", fail)
            assert game.send("flip 5").status_code == 409
        assert game.send("flip 4").status_code == 400 and "Go on" in game.page()
        table = game.play("")
        assert table["face_up"][0][5] and "draw" in table["moves"]


def test_a_bots_faults_outlast_its_process(here, monkeypatch):
    with site_in_process(here, monkeypatch) as site:
        here.run("match", here.write("mine.py", BROKEN_FIRST), "--holes", 1)
        rows("DELETE FROM arena")
        game = Game(site, "mine", rules="four", holes=2)
        assert game.play("flip 0", "flip 1")["forfeits"] == []
        assert "mine@1 failed to move 2 times" in game.page()
    with site_in_process(here, monkeypatch) as game.site:
        rows("DELETE FROM arena")
        end = game.play_out()
    assert end["forfeits"] == [1] and len(here.json("replay", end["match"])["faults"]) == 3


def test_the_version_that_was_chosen_plays_or_the_page_says_why_not(here, monkeypatch):
    def problem(query):
        answer = site.http.get(f"/api/play?{query}")
        return f"{answer.status_code} {answer.json()['problem']}"

    with site_in_process(here, monkeypatch) as site:
        token = site.join("ada")
        for source in (bot_source(), bot_source("return view.legal_actions[-1]")):
            assert site.upload(token, source).json()["accepted"]
        link = re.search(r'href="(/play\?.*?)"', site.http.get("/bots/ada?version=1").text)[1]
        assert '<option value="ada@1" selected>' in site.http.get(html.unescape(link)).text
        assert "ada (version 2, not rated yet)" in site.http.get("/play").text
        game = Game(site, "ada@1")
        assert "ada@1" in game.page() and game.play("flip 0", "flip 1")["face_up"][1][0]
        assert problem("bot=ada&version=9") == "404 the bot ada has no version 9. Its latest is 2"
        assert problem("bot=bo") == '404 no bot is called "bo"'
        here.run("arena", "pause", "ada")
        assert "Play against it" not in site.http.get("/bots/ada").text
        here.run("arena", "ban", "ada")
        for query in ("bot=ada", "bot=ada&version=1"):
            assert re.fullmatch("409 .*the host has taken it out of the arena", problem(query))
        assert site.http.post("/api/games", data={"bot1": "ada@1"}).status_code == 409
    with site_in_process(here, monkeypatch) as game.site:
        game.play("draw")
        assert "taken it out of the arena" in game.send("discard").text
        assert "cannot go on for now: you cannot play against ada" in game.page()
        here.run("delete", "ada", "--yes")
        assert game.send("").status_code == 404 and rows("SELECT * FROM game") == []


def test_a_finished_game_leads_to_the_same_again_and_to_a_replay_of_your_seat(here, monkeypatch):
    with site_in_process(here, monkeypatch) as site:
        game = Game(site, "counter", rules="four")
        match = game.play_out()["match"]
        links = list(map(html.unescape, re.findall(r'href="(.*?)"', game.page())))
        assert "/play?bot=counter&rules=four" in links
        own = site.http.get(next(link for link in links if match in link)).text
        assert "<bdi>Your seat</bdi>" in own and 'name="reveal" checked' in own
        public = site.http.get(f"/matches/{match}").text
        assert "<bdi>A person</bdi>" in public and "/bots/player" not in public


def test_a_game_that_began_with_trust_is_sandboxed_by_a_server_without_it(here):
    require("bwrap")
    escaped = here.path / "escaped"
    escape = f"import os\nos.system('touch {escaped} 2>/dev/null')\n"
    here.run("match", here.write("mine.py", escape + HASTY), "--sandbox", "--holes", 1)
    with serving(here, "--trust") as site:
        game = Game(site, "mine")
    escaped.unlink()
    with serving(here) as game.site:
        assert "draw" in game.play("flip 0", "flip 1")["moves"]
    assert not escaped.exists()


def test_a_game_with_family_rules_ends_when_a_total_is_reached(here, monkeypatch):
    seed_games(monkeypatch, 1)
    with site_in_process(here, monkeypatch) as site:
        rows(f"UPDATE arena SET rules = json_patch(rules, '{json.dumps(FAMILY_OPTIONS)}')")
        game = Game(site, rules="arena", holes=18)
        game.play("flip 0", "flip 1")
        assert 'id="hint"' in game.page("?hint")
        page = game.page()
        assert "Hole 1 of at most 18" in page and "ends the hole at once" in page
        assert "tap a face-down card to turn it up" in page
        game.play(*(f"flip {slot}" for slot in range(2, 6)))
        page = game.page()
        assert "The finish adds 10 points" in page and "ends when a total reaches 60" in page
        end = game.play_out()
        assert "A total has reached 60" in game.page() and len(end["scores"]) < 18
        match = f"/matches/{end['match']}"
        assert "The page holds" not in site.http.get(match).raise_for_status().text
        assert site.http.get(f"{match}?hole={len(end['scores']) + 1}").status_code == 404


def test_the_rules_are_the_arenas_own_and_start_with_the_goal(here, monkeypatch):
    with site_in_process(here, monkeypatch) as site:
        rows("""UPDATE arena SET rules = json_set(rules, '$.columns', 4, '$.jokers', 2)""")
        sections = site.get("rules")["sections"]
        assert next(iter(sections)) == "The goal" and "2 rows of 4" in sections["The deal"]
        assert "It is six-jokers, with some changes" in site.http.get("/play").text
        for preset in PRESETS:
            text = " ".join(site.get(f"rules?rules={preset}")["sections"].values())
            assert "lowest total" in text and not re.search(r"\b(T|[2-9TJQKA][SHDC])\b", text)
        assert site.http.get("/rules?rules=nope").status_code == 404
        game = Game(site, rules="arena")
        assert len(game.play(quickest_move(game.table()))["grids"][0]) == 8
        assert "your card in row 1, column 4" in game.page()
        for damage in ("moves = x'09000000'", "seats = '[0, 5]'"):
            rows(f"UPDATE game SET {damage}")
            assert site.http.get(f"/{game.path}").status_code == 503


def test_a_text_bot_that_is_built_can_be_played(here, monkeypatch):
    script = 'while read key rest; do [ "$key" = legal ] && echo "${rest%%,*}"; done'
    keys = 'protocol = "text"\nbuild = ["cp", "source", "play"]\ncommand = ["sh", "play"]'
    with site_in_process(here, monkeypatch) as site:
        bot = zipped({"bot.toml": keys, "source": script})
        assert site.upload(site.join("ada"), bot, "bot.zip").json()["accepted"]
        assert Game(site, "ada").play("flip 0", "flip 1")["face_up"][1][0]
