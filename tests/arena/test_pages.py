"""A page says only what is true now, and a list can be read to its end."""

import html
import re

import pytest

from arenas import stepped_arena
from ninehole import Rules
from ninehole_server.store import locks
from ninehole_server.views.ladders import arena_document
from ninehole_server.web import live, tournaments
from serving import bearer, change_store, site_in_process
from stocking import plan_for, played, scored, stock
from support import HASTY

PLAN = plan_for(["ann", "bob"], rules=Rules(holes=1))
PAUSE_ONE = "UPDATE account SET paused = 'it crashed' WHERE id = 1"
RATE_ALL = "UPDATE rating SET elo = 1500, error = 1"
FREEZE = "UPDATE arena SET deadline = 1"
SETTLE = "UPDATE arena SET state = 'settled'"


@pytest.fixture
def site(here, monkeypatch):
    """Its first tournament has ten matches. In six, ann is behind by 1 to 6 points."""
    behind = [2, -1, 6, 0, 1, 5, -3, 3, -2, 4]
    records = [
        scored(PLAN, {"ann": 9 + n, "bob": 9}, at // 2, at % 2) for at, n in enumerate(behind)
    ]
    stock(here.path / "ninehole.db", PLAN, records)
    with site_in_process(here, monkeypatch, arena=False) as site:
        site.match = records[0].key.match_id
        yield site


def words(response):
    main = response.text.partition("<main>")[2].partition("<script")[0]
    return html.unescape(" ".join(re.sub(r"<[^>]*>", "", main).split()))


def link(response, text):
    found = re.search(rf'<a href="([^"]*)">{text}</a>', response.text)
    return found and response.url.join(html.unescape(found[1]))


@pytest.mark.parametrize(
    "changes, running, text",
    [
        ([RATE_ALL], True, "No rating is in doubt"),
        ([], True, "No match is being played."),
        ([RATE_ALL, PAUSE_ONE], True, "for more bots. A match needs 2 bots, and only 1 can play."),
        ([FREEZE], True, "Entries are frozen"),
        ([FREEZE, SETTLE], False, "The final is over"),
        ([FREEZE, SETTLE, PAUSE_ONE], True, "Play is over. A match needs 2 bots"),
        ([SETTLE], False, "The arena is not running."),  # The host has lifted the deadline.
    ],
)
def test_what_an_arena_says_of_its_state(here, changes, running, text):
    with stepped_arena(here) as arena:
        for change in changes:
            change_store(change)
        with arena.store.reading() as session:
            assert text in arena_document(session, running)["state_text"]


def test_an_entrant_is_offered_only_what_can_be_done(here, monkeypatch):
    with stepped_arena(here) as arena:
        for source in (HASTY, HASTY + "# Better"):
            arena.upload("ada", source)
    with site_in_process(here, monkeypatch) as site:

        def own_page():
            return words(site.http.get("/me", headers=bearer(arena.tokens["ada"])))

        old = site.http.get("/bots/ada?version=1")
        assert link(old, "Play against it").params["bot"] == "ada@1"
        assert "not its current version, which is @2" in words(old)
        assert "No round has been played yet" in words(site.http.get("/tournaments"))
        assert "Reload this page" in own_page()
        change_store("UPDATE arena SET paused = 1")
        assert "version 1, once the host resumes play" in own_page()
        change_store("UPDATE account SET paused = 'it crashed' WHERE NOT anchor")
        assert "upload a new version" in own_page()
        change_store(FREEZE)
        assert "upload a new version" not in own_page() and "Entries closed on 1970" in own_page()
        assert "nobody can join" in words(site.http.get("/me"))
        change_store("UPDATE account SET banned = 'rude' WHERE NOT anchor")
        banned = words(site.http.get("/bots/ada"))
        assert "no longer takes part" in banned and "Play against" not in banned


def test_an_address_that_names_nothing_is_refused(site):
    problems = {
        "bots/ann?version=99": 'has no version "99". Its latest is 1',
        "live?tournament=7": 'there is no tournament "7"',
        "me": "no arena is running here",
        "tournaments?before=x": "before must be a number",
        "tournaments/1/matches?page=0": "page must be a number",
        "tournaments/1/matches?page=2": "there is no page 2",
        "tournaments/1/matches?only=loses": 'Did you mean "losses"',
        "tournaments/1/matches?only=losses": "choose the bot",
        f"matches/{site.match}?bot=cy": '"cy" did not play',
        f"matches/{site.match}?hole=2": "has only 1 hole",
    }
    for path, problem in problems.items():
        answer = site.http.get(f"/api/{path}")
        assert answer.is_client_error and problem in answer.json()["problem"]


def test_a_match_that_does_not_count_says_so(site):
    page = site.http.get(path := f"/matches/{site.match}")
    assert "does not count" not in words(page) and link(page, "ann").params["version"] == "1"
    change_store("UPDATE entry SET void = 1 WHERE name = 'ann'")
    assert "does not count, as ann was voided" in words(site.http.get(path))
    change_store("UPDATE tournament SET void = 1")
    assert "as its tournament is void" in words(site.http.get(path))
    board = words(site.http.get("/live"))
    assert "It is void" in board and "First place" not in board


def test_the_pages_of_matches_have_each_one_once(site, monkeypatch):
    def ids(query):
        return [match["id"] for match in site.get(f"tournaments/1/matches?{query}")["matches"]]

    everything = ids("")
    losses = site.get("tournaments/1/matches?bot=ann&only=losses")["matches"]
    assert [max(match["totals"]) - 9 for match in losses] == [6, 5, 4, 3, 2, 1]
    monkeypatch.setattr(tournaments, "MATCHES_A_PAGE", 3)
    assert [id for page in (1, 2, 3, 4) for id in ids(f"page={page}")] == everything
    first = site.http.get("/tournaments/1/matches?bot=ann&only=losses")
    last = site.http.get(link(first, "Next"))
    assert ids(last.url.query.decode()) == [match["id"] for match in losses[3:]]
    assert "6 matches. Page 2 of 2." in words(last) and link(last, "Previous")
    assert not link(first, "Previous") and not link(last, "Next")


def test_the_pages_of_tournaments_lead_both_ways(site, here, monkeypatch):
    monkeypatch.setattr(tournaments, "TOURNAMENTS_A_PAGE", 2)
    for _ in range(5):
        stock(here.path / "ninehole.db", PLAN, [])
    page, seen = site.http.get("/tournaments"), []
    for step in ("Older", "Older", "Newer", "Newer"):
        page = site.http.get(link(page, step))
        ids = "".join(re.findall(r'href="/tournaments/(\d)"', page.text))
        seen.append((ids, bool(link(page, "Newer")), bool(link(page, "Older"))))
    middle = "43", True, True
    assert seen == [middle, ("21", True, False), middle, ("65", False, True)]
    assert "nothing older" in words(site.http.get("/tournaments?before=1"))


def test_live_follows_one_tournament_to_its_end_and_then_the_next(site, here, monkeypatch):
    monkeypatch.setattr(live, "_EVERY", 0)
    monkeypatch.setattr(live, "_SHARE_OF_TIME", float("inf"))
    monkeypatch.setattr(live, "RESULT_SECONDS", 900)
    db = here.path / "ninehole.db"

    def shown(query=""):
        document = site.get(f"live{query}")
        return document["tournament"]["id"], [each["id"] for each in document["also_running"]]

    stock(db, PLAN, [played(PLAN, PLAN.names)], finished=False)
    with locks.hold(db, 2), locks.hold(db, 3):
        assert shown() == ("2", [])
        stock(db, PLAN, [played(PLAN, PLAN.names)], finished=False)
        assert shown() == ("2", ["3"]) and shown("?tournament=3") == ("3", ["2"])
        change_store("UPDATE tournament SET finished_at = 1 WHERE id = 2")
        assert "has finished" in words(site.http.get("/live")) and shown() == ("2", ["3"])
        monkeypatch.setattr(live, "RESULT_SECONDS", 0)
        assert shown() == ("3", [])
