"""The site's port: silent clients, certificates, addresses and sign-in."""

import asyncio.constants
import select
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from ninehole_server.scheduler.endpoints import Listen
from ninehole_server.web import connections
from serving import (
    KEY,
    Client,
    bearer,
    held_checks,
    new_certificate,
    site_in_process,
    upload_headers,
)
from support import Folder

REQUEST = b"GET /api/ladder HTTP/1.1\r\nHost: localhost\r\n\r\n"


def rest_of(link):
    """All that comes until the server closes the connection."""
    with link, link.makefile("rb") as stream:
        return stream.read()


def write_certificate(here, pair):
    return {"certificate": here.write("cert.pem", pair[0]), "key": here.write("key.pem", pair[1])}


@pytest.mark.parametrize(
    "sent", [b"", REQUEST[:30], REQUEST + REQUEST[:30]], ids=["nothing", "half", "one and a half"]
)
def test_a_connection_with_no_whole_request_is_closed(here, monkeypatch, sent):
    monkeypatch.setattr(connections, "REQUEST_SECONDS", 0.5)
    with site_in_process(here, monkeypatch) as site:
        assert rest_of(site.connect(sent)).count(b"HTTP/1.1 ") <= sent.count(b"\r\n\r\n")


@pytest.mark.parametrize("after_an_answer", [False, True])
def test_a_request_that_never_ends_is_cut_off(here, monkeypatch, after_an_answer):
    monkeypatch.setattr(connections, "REQUEST_SECONDS", 0.5)
    first = REQUEST if after_an_answer else b""
    with (
        site_in_process(here, monkeypatch) as site,
        site.connect(first + b"GET /") as link,
        pytest.raises(ConnectionError),
    ):
        while True:
            link.sendall(b"a")
            if select.select([link], [], [], 0.05)[0]:
                link.recv(1 << 16)


def test_a_handshake_that_never_ends_is_cut_off(here, monkeypatch):
    assert asyncio.constants.SSL_HANDSHAKE_TIMEOUT == 60  # As the manual says.
    monkeypatch.setattr(asyncio.constants, "SSL_HANDSHAKE_TIMEOUT", 0.2)
    with site_in_process(here, monkeypatch, **write_certificate(here, new_certificate())) as site:
        for link in [site.connect(sent) for sent in (b"", b"\x16\x03\x01")]:
            assert rest_of(link) == b""


@pytest.mark.skipif(not hasattr(socket, "TCP_USER_TIMEOUT"), reason="only Linux has the option")
def test_a_client_that_stops_reading_is_cut_off(monkeypatch):
    monkeypatch.setattr(connections, "_UNREAD_SECONDS", 1)
    with (
        connections.bind(Listen("127.0.0.1:0")) as listener,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0] as answering,
        pytest.raises(TimeoutError),
    ):
        while True:
            answering.sendall(bytes(1 << 20))


def test_a_long_check_and_a_stream_of_events_are_not_cut_off(here, monkeypatch):
    with (
        site_in_process(here, monkeypatch) as site,
        ThreadPoolExecutor() as threads,
        held_checks(monkeypatch) as checks,
    ):
        token = site.join("ada")
        monkeypatch.setattr(connections, "REQUEST_SECONDS", 2)
        with Client(site.address).http as other, other.stream("GET", "/live/events") as events:
            upload = threads.submit(site.upload, token, "pass")
            checks.sizes.get()
            assert rest_of(site.connect()) == b""  # So the time for a request has passed.
            here.run("arena", "notice", "Still here")
            assert any("Still here" in line for line in events.iter_lines())
        checks.go_on.set()
        assert upload.result().json()["problem"] == "checked"


def test_an_upload_whose_check_outlasts_the_server_is_told_so(here, monkeypatch, capfd):
    monkeypatch.setattr(connections, "_STOP_SECONDS", 0.1)
    with held_checks(monkeypatch) as checks:
        with site_in_process(here, monkeypatch) as site:
            link = site.connect(upload_headers(site.join("ada"), 4) + b"pass")
            checks.sizes.get()
        assert b"the server is stopping" in rest_of(link)
    assert "Traceback" not in capfd.readouterr().err


def test_a_head_request_for_events_ends_and_its_connection_goes_on(here, monkeypatch):
    head = b"HEAD /live/events HTTP/1.1\r\nHost: localhost\r\n\r\n"
    last = REQUEST.replace(b"\r\n\r\n", b"\r\nConnection: close\r\n\r\n")
    with site_in_process(here, monkeypatch) as site:
        answers = rest_of(site.connect(head + last))
    assert answers.count(b"HTTP/1.1 200") == 2 and b"text/event-stream" in answers


def test_a_renewed_certificate_is_used_once_both_its_files_are_whole(here, monkeypatch):
    old, new = new_certificate(), new_certificate()
    with site_in_process(here, monkeypatch, **write_certificate(here, old)) as site:

        def shown():
            return ssl.get_server_certificate(("127.0.0.1", site.http.base_url.port)).encode()

        assert shown() == old[0]
        site.told.queue.clear()
        for half_written in [(new[0][:200], old[1]), (new[0], old[1]), (new[0], b"")]:
            write_certificate(here, half_written)
            assert shown() == shown() == old[0]
        (here.path / "key.pem").unlink()
        assert shown() == old[0]
        assert ["earlier certificate stays" in line for line in site.told.queue] == [True] * 4
        write_certificate(here, new)
        assert shown() == new[0] and site.told.queue[-1] == "The new TLS certificate is in use."
        trusting = ssl.create_default_context(cadata=new[0].decode())
        with Client(site.address.replace("127.0.0.1", "localhost"), verify=trusting).http as http:
            assert http.get("/ladder").status_code == 200


@pytest.mark.skipif(not socket.has_dualstack_ipv6(), reason="needs IPv6")
def test_every_address_means_ipv4_too_and_a_local_proxy_is_still_believed(here, monkeypatch):
    with site_in_process(here, monkeypatch, "[::]:0") as site:
        token = site.join("ada")
        for host in ("127.0.0.1", "[::1]"):
            with Client(site.address.replace("127.0.0.1", host)).http as http:
                proxied = {"X-Forwarded-Proto": "https"}
                answer = http.post("/api/join", data={"token": token}, headers=proxied)
            assert "Secure" in answer.headers["set-cookie"]


def test_only_a_bearer_header_is_taken_for_a_token(here, monkeypatch):
    with site_in_process(here, monkeypatch) as site:
        bo = site.join("bo")
        site.http.post("/join", data={"name": "ada", "key": KEY})
        assert site.http.get("/api/me", auth=("club", "password")).json()["name"] == "ada"
        in_small_letters = {"Authorization": f"bearer {bo}"}
        assert site.http.get("/api/me", headers=in_small_letters).json()["name"] == "bo"
        assert site.http.get("/api/me", headers=bearer("wrong")).status_code == 401


def test_one_browser_is_signed_in_to_two_arenas_on_one_host(here, monkeypatch):
    with (
        site_in_process(Folder(here.path / "one"), monkeypatch) as one,
        site_in_process(Folder(here.path / "two"), monkeypatch) as two,
        httpx.Client(trust_env=False, timeout=90) as browser,
    ):

        def names():
            return [browser.get(f"{s.address}/api/me").json().get("name") for s in (one, two)]

        browser.post(f"{one.address}/join", data={"name": "ada", "key": KEY})
        browser.post(f"{two.address}/join", data={"name": "bo", "key": KEY})
        assert names() == ["ada", "bo"]
        browser.post(f"{one.address}/join", data={"token": one.join("cy")})
        assert names() == ["cy", "bo"] and len(browser.cookies) == 2
        browser.post(f"{one.address}/sign-out")
        assert names() == [None, "bo"] and len(browser.cookies) == 1
