"""Run the real server, and talk to it."""

import os
import shutil
from contextlib import contextmanager
from functools import partial
from subprocess import STDOUT

import httpx
import pytest
from playwright.sync_api import sync_playwright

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
# The flags keep Chromium from calling home.
QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]


def require(program):
    if not (found := shutil.which(program)):
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"needs {program} on PATH")
    return found


class Served:
    def __init__(self, process):
        self.process, self.address = process, process.stdout.readline().strip()
        assert self.address.startswith("http"), self.address + process.stdout.read()
        self.http = httpx.Client(base_url=self.address, trust_env=False, timeout=90)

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
