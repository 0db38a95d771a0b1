"""A form that is sent twice does its work once."""

import re
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from ninehole_server.web import once
from serving import KEY, Client, bearer, held_checks, site_in_process, upload_headers


@pytest.fixture
def site(here, monkeypatch):
    monkeypatch.setattr(once, "MOST_ANSWERS", 3)
    with site_in_process(here, monkeypatch) as site:
        yield site


def new_value(site):
    return re.search(r'name="once" value="(\w+)"', site.http.get("/me").text)[1]


def join(site, value, name="ada", key=KEY):
    return site.http.post("/join", data={"once": value, "name": name, "key": key})


def test_a_join_is_known_by_its_value_and_never_by_its_name_and_key(site):
    value, other = new_value(site), new_value(site)
    first = join(site, value)
    reloaded = join(site, value)  # It has the cookie now.
    site.http.cookies.clear()
    for again in (reloaded, join(site, value)):
        assert (again.status_code, again.text) == (200, first.text) and 'id="token"' in again.text
        assert again.headers["set-cookie"] == first.headers["set-cookie"]
    with (stranger := Client(site.address)).http:
        assert [join(stranger, guess).status_code for guess in (other, "", "1")] == [409] * 3
        assert join(stranger, value, key="a guess").status_code == 403


def test_a_refused_form_can_be_corrected_and_an_edited_one_is_new_work(site):
    value = new_value(site)
    assert join(site, value, key="wrong").status_code == 403
    for name in ("ada", "bo"):
        assert f"Welcome, <bdi>{name}<" in join(site, value, name).text


def test_only_the_latest_answers_are_kept(site):
    values = [new_value(site) for _ in range(4)]
    for number, value in enumerate(values):
        join(site, value, f"bot {number}").raise_for_status()
    site.http.cookies.clear()
    assert join(site, values[0], "bot 0").status_code == 409
    assert join(site, values[1], "bot 1").status_code == 200


def test_deal_starts_one_game_and_leaving_it_twice_is_no_error(site):
    value = re.search(r'name="once" value="(\w+)"', site.http.get("/play").text)[1]
    answers = [site.http.post("/games", data={"once": value, "bot1": "greedy"}) for _ in range(2)]
    assert answers[0].headers["location"] == answers[1].headers["location"]
    assert site.http.get("/play").text.count("Go back to your game") == 1
    game = answers[0].headers["location"]
    value = re.search(r'name="once" value="(\w+)"', site.http.get(f"{game}?leave").text)[1]
    for _ in range(2):
        assert site.http.post(game, data={"once": value, "move": "leave"}).status_code == 303


def test_signing_out_with_an_old_page_still_signs_out(site):
    token, value = site.join("ada"), new_value(site)
    for _ in range(2):
        site.http.post("/join", data={"token": token})
        site.http.post("/sign-out", data={"once": value})
        assert site.http.get("/api/me").status_code == 401


def test_an_upload_is_checked_once_though_its_first_connection_was_dropped(site, monkeypatch):
    ada, bo, value = site.join("ada"), site.join("bo"), new_value(site)

    def upload(token, size):
        fields = {"data": {"once": value}, "files": {"bot": ("a.py", bytes(size))}}
        return site.http.build_request("POST", "/submissions", **fields, headers=bearer(token))

    def as_bytes(request: httpx.Request):
        kind = f"Content-Type: {request.headers['content-type']}\r\n"
        head = upload_headers(ada, len(request.read()), kind)
        return head.replace(b"/api/submissions?file=a.py", b"/submissions") + request.read()

    with ThreadPoolExecutor() as threads, held_checks(monkeypatch) as checks:
        site.connect(as_bytes(upload(ada, 100_000))[:50_000]).close()  # It never arrives.
        with site.connect(as_bytes(upload(ada, 100_000))):
            assert checks.sizes.get() == 100_000
        second = threads.submit(site.http.send, upload(ada, 100_000))
        assert site.get("me", ada)["submissions"] == []
        checks.go_on.set()
        assert second.result().status_code == 303 and checks.sizes.empty()
        for token in (ada, bo):  # Another file, and then another sender.
            assert site.http.send(upload(token, 100_001)).status_code == 303
    assert [len(site.get("me", token)["submissions"]) for token in (ada, bo)] == [2, 1]
