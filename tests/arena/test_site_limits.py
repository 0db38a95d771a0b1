"""Each limit of the site is exact, and is refused as a page or as JSON, whichever was asked for."""

import html
import http.client
import re
import sqlite3
import threading
import time
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing, contextmanager

import pytest

from ninehole._packing import MAX_UPLOAD
from ninehole_server.arena import accounts
from ninehole_server.web import connections, entrants, game_host, guards, live, tournaments
from ninehole_server.web import site as site_module
from serving import KEY, bearer, held_checks, site_in_process, upload_headers
from stocking import plan_for, played, stock

BOTH_FORMS = pytest.mark.parametrize("prefix", ["/api", ""], ids=["json", "page"])


@pytest.fixture
def site(here, monkeypatch):
    with site_in_process(here, monkeypatch) as site:
        yield site


def refusal(response):
    """Its status and its words, in small letters."""
    if response.url.path.startswith("/api/"):
        problem = response.json()["problem"]
    else:
        assert response.headers["content-type"].startswith("text/html")
        problem = html.unescape(re.search(r'role="alert">(.*)\.</p>', response.text)[1])
    return f"{response.status_code} {problem.lower()}"


def until(condition):
    """For a change that the server does not announce."""
    while not condition():
        time.sleep(0.02)


def answer_on(link):
    with link, http.client.HTTPResponse(link) as answer:
        answer.begin()
        return f"{answer.status} {answer.read().decode()}"


@pytest.mark.parametrize("as_a_form", [False, True], ids=["body", "form"])
def test_an_upload_may_have_ten_mebibytes_and_no_byte_more(site, monkeypatch, as_a_form):
    token = site.join("ada")

    def send(size):
        if not as_a_form:
            return site.upload(token, bytes(size))
        files = {"bot": ("a.py", bytes(size))}
        return site.http.post("/submissions", files=files, headers=bearer(token))

    with held_checks(monkeypatch) as checks:
        checks.go_on.set()
        assert not send(MAX_UPLOAD).is_error
        for size in (MAX_UPLOAD + 1, 3 * MAX_UPLOAD):
            assert refusal(send(size)) == "413 the limit for an upload is 10 mib"
    assert list(checks.sizes.queue) == [10 << 20]


@pytest.mark.parametrize("path", ["submissions?file=a.py", "join"])
def test_a_client_that_sends_everything_before_it_reads_hears_the_refusal(site, path):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError) as refused:
        opener.open(f"{site.address}/api/{path}", bytes(3 * MAX_UPLOAD))
    with refused.value as answer:
        assert answer.status == 413 and b"the limit for" in answer.read()


def test_a_client_that_asks_before_it_sends_is_refused_at_once(site):
    asking = upload_headers(site.join("ada"), 1 << 40, "Expect: 100-continue\r\n")
    with site.connect(asking) as link:
        assert link.recv(12) == b"HTTP/1.1 413"


def test_an_upload_that_stops_half_way_is_refused_and_frees_its_place(site, monkeypatch):
    token = site.join("ada")
    monkeypatch.setattr(guards, "_PAUSE_SECONDS", 0.1)
    monkeypatch.setattr(entrants, "UPLOAD_SECONDS", 0.1)
    for _ in range(2):
        assert "over the limit of 0.1 s" in answer_on(site.connect(upload_headers(token, 9) + b"a"))


def test_a_form_that_stops_half_way_is_refused(site, monkeypatch):
    monkeypatch.setattr(guards, "_PAUSE_SECONDS", 0.1)
    monkeypatch.setattr(site_module, "FORM_SECONDS", 0.1)
    half = (
        b"POST /api/join HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n"
        b"Content-Type: application/x-www-form-urlencoded\r\n\r\nname"
    )
    assert "the form took over the limit of 0.1 s" in answer_on(site.connect(half))


@BOTH_FORMS
def test_a_download_is_limited(site, here, monkeypatch, prefix):
    plan = plan_for(["ann", "bob"])
    stock(here.path / "ninehole.db", plan, [played(plan, plan.names, 0, n) for n in (0, 1)])
    path = f"{prefix}/tournaments/1/export"
    monkeypatch.setattr(tournaments, "MOST_EXPORTED", 2)
    assert site.http.get(path).is_success
    monkeypatch.setattr(tournaments, "MOST_EXPORTED", 1)
    assert "413 the limit is 1 matches" in refusal(site.http.get(path))


@BOTH_FORMS
def test_the_guards_refuse_in_the_form_that_was_asked_for(site, prefix):
    path = f"{prefix}/join"
    assert "403 a form may" in refusal(site.http.post(path, headers={"Origin": "null"}))
    assert "400 send the body with" in refusal(site.http.post(path, content=iter([b"a"])))
    assert "413 the limit for a form" in refusal(site.http.post(path, content=bytes(1 << 15)))
    for host in ("a.test", "["):
        answer = site.http.get(f"{prefix}/ladder", headers={"Host": host})
        assert "400 this server does not" in refusal(answer) and "Club" not in answer.text


def test_waiting_uploads_are_limited_and_hold_up_no_page(site, monkeypatch):
    most = entrants.MOST_WAITING
    tokens = [site.join(f"bot {number}") for number in range(most + 1)]
    with ThreadPoolExecutor(most + 1) as threads, held_checks(monkeypatch) as checks:
        uploads = {threads.submit(site.upload, token, "pass"): token for token in tokens}
        refused = next(as_completed(uploads))
        assert "429 30 uploads are waiting" in refusal(refused.result())
        late = uploads.pop(refused)
        assert "429 your last upload" in refusal(site.upload(next(iter(uploads.values())), "pass"))
        assert site.ladder() and site.join("cy")
        checks.go_on.set()
        assert [upload.result().status_code for upload in uploads] == [200] * 30
        assert site.upload(late, "pass").status_code == 200


def test_joins_from_one_address_are_limited_even_if_they_come_at_once(site):
    def join(number):
        return site.http.post("/api/join", data={"name": f"bot {number}", "key": KEY})

    with ThreadPoolExecutor(8) as threads:
        refused = [answer for answer in threads.map(join, range(104)) if answer.is_error]
    assert ["429 the limit is 100 new entrants" in refusal(r) for r in refused] == [True] * 4


def test_the_limit_on_entrants_counts_the_anchors(site, monkeypatch):
    monkeypatch.setattr(accounts, "MAX_ENTRANTS", 3)
    assert site.join("ada")
    answer = site.http.post("/join", data={"name": "bo", "key": KEY})
    assert "403 the arena is full" in refusal(answer)


def test_viewers_are_limited_and_one_who_leaves_frees_a_place(site, monkeypatch):
    monkeypatch.setattr(live, "MOST_VIEWERS", 2)
    with ExitStack() as viewers:
        for _ in range(2):
            assert site.http.head("/live/events").status_code == 200
            assert viewers.enter_context(site.http.stream("GET", "/live/events")).is_success
        assert "429 2 people are watching" in refusal(site.http.get("/live/events"))
    until(lambda: site.http.head("/live/events").is_success)


@BOTH_FORMS
def test_a_connection_past_the_limit_is_told_so_and_so_is_the_host(
    site, monkeypatch, caplog, prefix
):
    monkeypatch.setattr(connections, "MOST_CONNECTIONS", 3)
    monkeypatch.setattr(connections, "REQUEST_SECONDS", 90)
    with site.connect(), site.connect() as second, site.connect() as third:
        for _ in range(2):
            assert "503 the site has 3 connections" in refusal(site.http.get(f"{prefix}/ladder"))
        assert ["has 3 connections" in message for message in caplog.messages] == [True]
        third.sendall(b"GET /api/ladder HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert answer_on(third).startswith("200")
        second.close()
        until(lambda: site.http.get(f"{prefix}/ladder").is_success)


class QuietHost:
    """Takes the place of a game's process. Its bots never move."""

    def __init__(self, *_):
        self.closed = False

    def send(self, moves):
        self.moves = moves

    def receive(self):
        return game_host.Reply(self.moves, ())

    def close(self):
        self.closed = True


@pytest.fixture
def hosts(monkeypatch):
    """Each that has been started."""
    started = []
    monkeypatch.setattr(game_host, "Child", lambda *_: started.append(QuietHost()) or started[-1])
    return started


def start_game(site, address="192.0.2.1", prefix="/api", **fields):
    """The address is only named in a header, as a proxy would name it."""
    headers = {"X-Forwarded-For": address}
    return site.http.post(f"{prefix}/games", data={"bot1": "greedy"} | fields, headers=headers)


def test_games_in_an_hour_their_holes_and_their_processes_are_limited(site, hosts):
    assert refusal(start_game(site, holes=19)) == "400 a game has 1 to 18 holes"
    ids = [start_game(site, holes=18).json()["id"] for _ in range(60)]
    assert [host.closed for host in hosts] == [True] * 52 + [False] * 8
    assert site.get(f"games/{ids[0]}")["moves"]
    for prefix in ("/api", ""):
        assert "429 the limit is 60 games from one" in refusal(start_game(site, prefix=prefix))
    assert start_game(site, "192.0.2.2").is_success


def test_one_address_cannot_keep_every_process_busy(site, hosts, monkeypatch):
    go_on, receive = threading.Event(), QuietHost.receive
    monkeypatch.setattr(
        QuietHost, "receive", lambda host: (host not in hosts[:4] or go_on.wait()) and receive(host)
    )
    with ThreadPoolExecutor(8) as threads:
        slow = [threads.submit(start_game, site) for _ in range(8)]
        until(lambda: len(hosts) >= 4)
        other, started = start_game(site, "192.0.2.2"), len(hosts)
        go_on.set()
    assert other.is_success and started == 5 and all(each.result().is_success for each in slow)


def test_an_idle_game_is_kept_without_its_process(site, hosts, monkeypatch):
    path = f"/api/games/{start_game(site).json()['id']}"
    monkeypatch.setattr(game_host, "IDLE_SECONDS", 0)
    until(lambda: hosts[0].closed)
    assert site.http.post(path, data={"move": "flip 0"}).is_success and len(hosts) == 1


@contextmanager
def locked_database():
    with closing(sqlite3.connect("ninehole.db", isolation_level=None, timeout=60)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


def test_pages_answer_while_more_writes_wait_than_there_are_threads(site, monkeypatch):
    token, begun = site.join("ada"), []
    write = site_module.Site.write
    monkeypatch.setattr(site_module, "WRITE_SECONDS", 90)
    monkeypatch.setattr(site_module.Site, "write", lambda *a: begun.append(1) or write(*a))
    with ThreadPoolExecutor(45) as threads:
        with locked_database():
            joins = [threads.submit(site.join, f"bot {number}") for number in range(45)]
            until(lambda: len(begun) == 45)
            for path in ("ladder", "live", "me", "play", "tournaments"):
                assert site.get(path, token)
            assert site.http.post("/api/join", data={"token": token}).is_success
            assert not any(join.done() for join in joins)
        assert len({join.result() for join in joins}) == 45


@BOTH_FORMS
def test_a_write_that_was_refused_for_a_lock_is_not_made_later(site, monkeypatch, caplog, prefix):
    with monkeypatch.context() as patched, locked_database():
        patched.setattr(site_module, "WRITE_SECONDS", 0.2)
        for name in ("ada", "bo"):  # The first waits for the lock, and the second for the first.
            answer = site.http.post(f"{prefix}/join", data={"name": name, "key": KEY})
            assert "503 the database is locked, so nothing was saved" in refusal(answer)
    assert ["database is locked" in message for message in caplog.messages] == [True]
    assert site.join("ada") and site.join("bo")


def test_a_game_that_meets_a_locked_database_blames_no_bot_and_goes_on(site, hosts, monkeypatch):
    path = f"/api/games/{start_game(site).json()['id']}"
    with monkeypatch.context() as patched, locked_database():
        patched.setattr(site_module, "WRITE_SECONDS", 0.2)
        answer = site.http.post(path, data={"move": "flip 0"})
    assert "503 the database is locked, so nothing was saved" in refusal(answer)
    assert site.http.post(path, data={"move": "flip 0"}).is_success
