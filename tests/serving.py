"""Run the real server, and talk to it."""

import os
import queue
import shutil
import signal
import socket
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from functools import partial
from subprocess import STDOUT
from types import SimpleNamespace

import anyio
import httpx
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from playwright.sync_api import sync_playwright

from ninehole_server.arena.checking import Checked, Checker
from ninehole_server.scheduler.endpoints import Listen
from ninehole_server.scheduler.session import HostOptions
from ninehole_server.web import connections, server
from ninehole_server.web.site import SiteOptions

# So wide a margin lets the arena rest after a round or two.
ARENA = """
name = "Club <ladder>"
join_key = "acorn"
anchors = ["greedy", "random"]
elo_margin = 2000
move_time = 20
{}
[rules]
holes = 1
"""
KEY = "our own"  # The join key of `site_in_process`.
# The flags keep Chromium from calling home.
QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]


def require(program):
    if not (found := shutil.which(program) or shutil.which(program, path="/usr/sbin")):
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"needs {program} on PATH")
    return found


class Client:
    def __init__(self, address, **options):
        self.address = address
        self.http = httpx.Client(base_url=address, trust_env=False, timeout=90, **options)

    def connect(self, sending=b""):
        """A bare connection."""
        link = socket.create_connection(("127.0.0.1", self.http.base_url.port), timeout=90)
        link.sendall(sending)
        return link

    def get(self, path, token=None):
        response = self.http.get(f"/api/{path}", headers=bearer(token))
        assert response.status_code == 200, response.text
        return response.json()

    def join(self, name, key="acorn"):
        token = self.http.post("/api/join", data={"name": name, "key": key}).json()["token"]
        self.http.cookies.clear()
        return token

    def upload(self, token, source, file="bot.py"):
        return self.http.post(
            f"/api/submissions?file={file}", content=source, headers=bearer(token)
        )

    def ladder(self):
        return {row["name"]: row for row in self.get("ladder")["ladder"]}


class Served(Client):
    def __init__(self, process):
        self.process, address = process, process.stdout.readline().strip()
        assert address.startswith("http"), address + process.stdout.read()
        super().__init__(address)

    def until(self, condition):
        """It is tried again whenever the server prints a line."""
        while not (found := condition()):
            line = self.process.stdout.readline()
            assert line and "Traceback" not in line and "failed" not in line, line
        return found

    def until_rated(self, name):
        return self.until(lambda: self.ladder().get(name, {}).get("elo"))

    def until_state(self, state):
        self.until(lambda: self.get("ladder")["arena"]["state"] == state)


def bearer(token):
    return {"Authorization": f"Bearer {token}"} if token else {}


def upload_headers(token, size, more=""):
    return (
        "POST /api/submissions?file=a.py HTTP/1.1\r\nHost: localhost\r\n"
        f"Authorization: Bearer {token}\r\nContent-Length: {size}\r\n{more}\r\n"
    ).encode()


@contextmanager
def serving(here, *arguments, forked=True):
    words = "serve", *arguments, "--listen", "127.0.0.1:0"
    start = partial(here.fork, one_pipe=True) if forked else partial(here.start, stderr=STDOUT)
    with start(*words) as process:
        with (served := Served(process)).http:
            yield served
        if process.poll() is None:
            process.terminate()
            assert "Traceback" not in process.communicate()[0] and process.returncode == 0


@contextmanager
def site_in_process(here, monkeypatch, address="127.0.0.1:0", arena=True, **listen):
    """An arena's site in a thread, so that its limits can be patched. No rounds are played.

    With no `arena`, it only shows the store.
    The client's `told` is a queue of the lines that the server prints after its address.
    """
    settings = ARENA.format("trusted = true").replace("acorn", KEY)
    file, told, stops = here.write("arena.toml", settings), queue.Queue(), queue.Queue()
    monkeypatch.setattr(server, "_keep_playing", lambda *_: anyio.sleep_forever())
    monkeypatch.setattr(connections, "on_stop_signals", stops.put)
    options = HostOptions(listen=Listen(address, **listen))
    with ThreadPoolExecutor(1) as thread:
        db = here.path / "ninehole.db"
        running = thread.submit(
            server.serve, file if arena else None, db, options, SiteOptions(), told.put
        )
        running.add_done_callback(lambda _: stops.put(None))
        stop = stops.get() or running.result()
        try:
            url = httpx.URL(told.get())
            client = Client(f"{url.scheme}://127.0.0.1:{url.port}")
            client.told, client.join = told, partial(client.join, key=KEY)
            with client.http:
                yield client
        finally:
            stop(signal.SIGTERM, None)
        running.result()


def change_store(statement):
    with closing(sqlite3.connect("ninehole.db", isolation_level=None, timeout=60)) as store:
        store.execute(statement)


@contextmanager
def held_checks(monkeypatch):
    """Each check puts its upload's size in `sizes`, and fails the bot once `go_on` is set."""
    checks = SimpleNamespace(sizes=queue.Queue(), go_on=threading.Event())

    async def check(checker, name, file_name, content):
        checks.sizes.put(len(content))
        await anyio.to_thread.run_sync(checks.go_on.wait, abandon_on_cancel=True)
        return Checked(problem="checked")

    monkeypatch.setattr(Checker, "check", check)
    try:
        yield checks
    finally:
        checks.go_on.set()


def new_certificate():
    """The PEM bytes of one for localhost, and of its key."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "localhost")])
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + timedelta(days=1))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, layout = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    private = key.private_bytes(pem, layout, serialization.NoEncryption())
    return certificate.public_bytes(pem), private


@contextmanager
def chromium_page():
    """At a phone's width. Also gives a list of all that the page has complained of."""
    program = shutil.which("chromium-browser") or require("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        page, complaints = browser.new_page(viewport={"width": 390, "height": 800}), []
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda event: complaints.append(event))
        yield page, complaints
        browser.close()
