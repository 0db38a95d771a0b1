"""Unrated duels that entrants ask for."""

import pytest

from arenas import stepped_arena
from ninehole_server.api import arena as host
from ninehole_server.api import entrants
from ninehole_server.arena import accounts, challenges
from ninehole_server.arena.agenda import next_job
from ninehole_server.arena.pairing import HEAVY_USE
from ninehole_server.arena.refusals import Refusal
from ninehole_server.store.arenas import require_arena
from ninehole_server.store.challenges import challenges_by
from ninehole_server.store.matches import records_of
from ninehole_server.store.tables import Tournament
from ninehole_server.views.bots import challenge_document
from serving import ARENA, chromium_page, serving
from support import HASTY

pytestmark = pytest.mark.forked_bots


def challenge(arena, name, rival, number=""):
    with arena.store.writing() as session:
        account = accounts.find_account(session, name)
        return challenges.challenge(session, arena.spec, account, rival, number).id


def latest(arena, name):
    with arena.store.reading() as session:
        account = accounts.find_account(session, name)
        return challenge_document(session, account, *challenges_by(session, account.author_id, 1))


@pytest.mark.slow
@pytest.mark.parametrize("seats", [2, 3])
def test_it_gives_a_verdict_and_the_worst_losses_and_moves_no_rating(here, seats):
    with stepped_arena(here, f"elo_margin = 2000\nmove_time = 20\nseats = {seats}") as arena:
        arena.upload("ada", HASTY)
        id = challenge(arena, "ada", "counter")
        assert latest(arena, "ada")["result"] == "waiting"
        while not isinstance(next_job_of(arena).what, int):  # First rounds go before it.
            arena.play_round()
        before = arena.rating("ada").elo, arena.account("counter").seconds_used
        assert arena.step()
        assert (arena.rating("ada").elo, arena.account("counter").seconds_used) == before
        result = latest(arena, "ada")
        assert (result["result"], result["rival"], result["version"]) == ("worse", "counter", 1)
        with arena.store.reading() as session:
            behind = {
                record.key.match_id: record.totals[seat] - min(record.totals)
                for record in records_of(session, arena.tournament(id))
                for seat, name in enumerate(record.key.seats)
                if name == "ada@1"
            }
        losses = {loss["match"]: loss["points"] for loss in result["worst_losses"]}
        assert list(losses.values()) == sorted(behind.values(), reverse=True)[:3]
        assert losses.items() <= behind.items()
        here.run("void", "--tournament", id)
        result = latest(arena, "ada")
        assert (result["result"], result["worst_losses"]) == ("skipped", [])


def next_job_of(arena):
    with arena.store.reading() as session:
        return next_job(session, arena.spec)


@pytest.mark.slow
def test_a_heavy_user_waits_for_rounds_and_an_erased_ones_challenge_ends(here):
    with stepped_arena(here, "elo_margin = 5", '"greedy", "random"') as arena:
        arena.upload("ada", HASTY)
        arena.play_round()
        id = challenge(arena, "ada", "greedy")
        with arena.store.writing() as session:
            accounts.charge(accounts.find_account(session, "ada"), 2 * HEAVY_USE)
        assert next_job_of(arena).what.format == "arena"
        entrants.delete(arena.store.path, "ada")
        assert arena.step() and arena.tournament(id).finished


def test_each_refusal_says_why(here):
    def refusal(*terms):
        with pytest.raises(Refusal) as refused:
            challenge(arena, *terms)
        return str(refused.value)

    with stepped_arena(here) as arena:
        for name, source in [("ada", HASTY), ("ada", HASTY + "#"), ("bo", HASTY)]:
            arena.upload(name, source)
        with arena.store.writing() as session:
            accounts.join(session, "cy")
        assert refusal("cy", "ada") == "upload a bot first"
        assert "has not played" in refusal("ada", "cy")
        assert "has not played" in refusal("ada", "bo", "99")
        assert 'is called "dee"' in refusal("ada", "dee")
        assert "itself" in refusal("ada", "ada")
        host.ban(arena.store.path, "bo", "")
        assert "off the ladder" in refusal("ada", "bo")
        assert "your bot is not playing" in refusal("bo", "ada")
        first, *_ = [challenge(arena, "ada", "ada", "1") for _ in range(challenges.MOST_A_DAY)]
        assert "5 challenges in 24 hours. Try again in 24 hours" in refusal("ada", "greedy")
        with arena.store.writing() as session:
            session.get_one(Tournament, first).started_at -= 86_400
        assert challenge(arena, "ada", "greedy")
        with arena.store.writing() as session:
            require_arena(session).deadline = 1
        assert "deadline" in refusal("ada", "greedy")


@pytest.mark.slow
def test_on_a_phone_one_double_click_makes_one_challenge_whose_losses_replay(here):
    here.write("arena.toml", ARENA.format("trusted = true"))
    with serving(here, "arena.toml") as arena, chromium_page() as (page, complaints):
        token = arena.join("ada")
        assert arena.upload(token, HASTY).json()["accepted"]
        assert arena.http.post("/api/challenges", data={"bot": "greedy"}).status_code == 401
        page.context.request.post(f"{arena.address}/join", form={"token": token})
        page.goto(f"{arena.address}/bots/greedy")
        fields = page.evaluate("Object.fromEntries(new FormData(document.forms[0]))")
        page.get_by_role("button", name="Challenge it").click()
        page.get_by_text("Version 1 against greedy@1").wait_for()
        page.context.request.post(f"{arena.address}/challenges", form=fields)
        arena.until(lambda: arena.get("me", token)["challenges"][0]["result"] == "worse")
        assert len(arena.get("me", token)["challenges"]) == 1
        page.reload()
        assert "Worse than greedy@1" in page.inner_text("main")
        page.get_by_text("Replay its worst losses").get_by_role("link").first.click()
        page.wait_for_url("**/matches/**")
        assert "bot=ada%401" in page.url and not complaints
        assert page.get_by_label("Mistakes of").input_value() == "ada@1"
