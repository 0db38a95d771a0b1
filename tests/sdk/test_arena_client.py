"""How `submit` and `watch` reach an arena, and what they say when something else answers."""

import json
import ssl
import threading
from contextlib import ExitStack
from datetime import datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from ipaddress import ip_address
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from ninehole import _arena_client
from ninehole._arena_client import ArenaClient, Refused
from ninehole._join import JoinError
from ninehole._packing import MAX_UPLOAD
from ninehole._submit import _token_folder, submit
from support import HASTY

TOKEN = "nh" + "0" * 48


class Answering(BaseHTTPRequestHandler):
    """It says yes as an arena does. With any other status it is a proxy, and reads no body."""

    def do_POST(self):
        server, body = self.server, b"<html>"
        server.heard.append(self.headers)
        headers = server.headers
        if server.status == 200:
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            body = json.dumps({"name": "ada", "token": TOKEN, "accepted": True}).encode()
            headers = {"Content-Type": "application/json"}
        self.send_response(server.status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        self.do_POST()

    def log_message(self, *_):
        pass


@pytest.fixture
def tls(here, monkeypatch):
    """For a server on loopback, with a certificate that the client trusts."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=test")
    dates = datetime(2000, 1, 1), datetime(2200, 1, 1)
    loopback = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, *dates)
    certificate = draft.add_extension(loopback, False).sign(key, SHA256())
    here.write("cert.pem", certificate.public_bytes(Encoding.PEM))
    here.write("key.pem", key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    monkeypatch.setenv("SSL_CERT_FILE", str(here.path / "cert.pem"))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("cert.pem", "key.pem")
    return context


@pytest.fixture
def serve(here, monkeypatch):
    here.write("mine.py", HASTY)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(here.path / "config"))
    monkeypatch.setenv("no_proxy", "*")
    with ExitStack() as stack:

        def serve(status=200, tls=None, **headers):
            server = stack.enter_context(HTTPServer(("127.0.0.1", 0), Answering))
            server.status, server.headers, server.heard = status, headers, []
            server.host = f"127.0.0.1:{server.server_port}"
            if tls:
                server.socket = tls.wrap_socket(server.socket, server_side=True)
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            stack.callback(server.shutdown)
            return server

        yield serve


@pytest.fixture
def as_if_elsewhere(monkeypatch):
    monkeypatch.setattr(_arena_client, "is_loopback", lambda host: False)


def send(to, key=None):
    return submit(Path("mine.py"), to, None, key, as_json=False)


def keep_token(address):
    _token_folder(address).mkdir(parents=True)
    (_token_folder(address) / "ada.token").write_text(TOKEN)


@pytest.mark.parametrize(
    "typed, address",
    [
        ("golf.example.org", "https://golf.example.org"),
        (" Golf.Example.org:8443/me ", "https://golf.example.org:8443"),
        ("club:8009", "https://club:8009"),
        ("192.0.2.7:8009", "https://192.0.2.7:8009"),
        ("[2001:db8::1]", "https://[2001:db8::1]"),
        ("127.0.0.1.example.org", "https://127.0.0.1.example.org"),
        ("localhost.example.org", "https://localhost.example.org"),
        ("LOCALHOST:8009", "http://localhost:8009"),
        ("127.0.0.1:8009", "http://127.0.0.1:8009"),
        ("127.8.9.10", "http://127.8.9.10"),
        ("[::1]:8009", "http://[::1]:8009"),
        ("HTTP://club:8009/", "http://club:8009"),
        ("https://localhost", "https://localhost"),
    ],
)
def test_an_address_with_no_scheme_is_https_except_on_loopback(typed, address):
    assert ArenaClient(typed).address == address


@pytest.mark.parametrize("typed", ["", "ftp://club", "club:x", "club:0", "https://a:secret@club"])
def test_a_wrong_address_is_refused(typed):
    with pytest.raises(JoinError, match="address") as caught:
        ArenaClient(typed)
    assert caught.value.exit_code == 2 and "secret" not in str(caught.value)


def test_it_joins_in_https_under_its_own_name(serve, tls, as_if_elsewhere):
    arena = serve(tls=tls)
    assert send(arena.host, "acorn") == 0
    assert [headers["User-Agent"] for headers in arena.heard] == ["ninehole"] * 2


def test_it_never_falls_back_to_plain_http(serve, as_if_elsewhere):
    arena = serve()
    with pytest.raises(JoinError, match=f"does not answer in HTTPS.* type http://{arena.host}$"):
        send(arena.host, "acorn")
    assert arena.heard == []


def test_plain_http_to_an_https_server_is_explained(serve, tls):
    arena = serve(tls=tls)
    with pytest.raises(JoinError, match=f"type https://{arena.host}$"):
        send(arena.host, "acorn")


def test_a_token_for_plain_http_leads_to_the_command_that_works(serve, as_if_elsewhere):
    arena = serve()
    keep_token(f"http://{arena.host}")
    with pytest.raises(JoinError, match="Your token is for") as caught:
        send(arena.host)
    assert arena.heard == [] and send(str(caught.value).rpartition("--to ")[2]) == 0


def test_a_token_follows_its_arena_to_https(serve, tls, as_if_elsewhere):
    arena = serve(tls=tls)
    keep_token(f"http://{arena.host}")
    assert send(arena.host) == 0
    assert [headers["Authorization"] for headers in arena.heard] == [f"Bearer {TOKEN}"]


def test_a_token_for_https_is_never_sent_in_plain_http(serve):
    arena = serve()
    keep_token(f"https://{arena.host}")
    with pytest.raises(JoinError, match="add --key"):
        send(arena.host)
    assert arena.heard == []


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
@pytest.mark.parametrize("body, token", [(b"key=acorn", ""), (None, TOKEN)])
def test_a_redirect_is_named_and_no_secret_follows_it(serve, status, body, token):
    other = serve()
    proxy = serve(status, Location=f"http://{other.host}/api/join")
    with pytest.raises(JoinError, match=f"use this address: http://{other.host}$"):
        ArenaClient(proxy.host).call("join", body, token)
    assert other.heard == []


def test_a_spectator_follows_a_redirect_to_https_and_never_from_it(serve, tls):
    secure, plain = serve(tls=tls), serve()
    assert ArenaClient(serve(308, Location=f"https://{secure.host}/").host).call("live")
    proxy = serve(308, tls, Location=f"http://{plain.host}/")
    with pytest.raises(JoinError, match=f"redirects to http://{plain.host}/"):
        ArenaClient(f"https://{proxy.host}").call("live")
    assert plain.heard == []


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize(
    "status, words, exit_code",
    [
        (401, "asks for a password", 2),
        (404, "not as an arena does", 2),
        (413, "larger than it allows", 2),
        (502, "is not running", 1),
        (504, "may still be accepted", 1),
    ],
)
def test_a_proxy_that_refuses_in_mid_upload_is_understood(
    serve, tls, scheme, status, words, exit_code
):
    proxy = serve(status, tls if scheme == "https" else None)
    with pytest.raises(JoinError, match=words) as caught:
        ArenaClient(f"{scheme}://{proxy.host}").call("submissions", bytes(MAX_UPLOAD), TOKEN)
    assert caught.value.exit_code == exit_code and not isinstance(caught.value, Refused)
