"""A real arena, through its commands and its JSON."""

import csv
import io
import json
import os
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing

import psutil
import pytest

from serving import ARENA, bearer, require, serving
from stocking import plan_for, played, stock
from support import HASTY, ROOT, bot_source, zipped

GOOD = "from sample_bots.greedy import Greedy\nclass Mine(Greedy):\n    pass\n"
# It passes its check, and fails once a file exists.
SECRETIVE = bot_source(
    "print('SECRET-OUTPUT')\nif LATE.exists(): raise ValueError('SECRET-ERROR')  # SECRET-CODE",
    top="LATE = Path({!r})",
)

pytestmark = pytest.mark.forked_bots


@pytest.fixture(autouse=True)
def own_tokens(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))


@pytest.mark.timeout(240)
def test_from_a_first_upload_through_a_kill_to_the_final(here):
    require("bwrap")
    here.write("arena.toml", ARENA.format("submissions_per_hour = 4"))
    here.write("first.py", "import helper\n" + HASTY)
    here.write("helper.py", "import os\nassert os.uname().nodename == 'sandbox'")
    here.write("broken.py", bot_source("1 / 0"))
    here.write("good.py", GOOD)
    with serving(here, "arena.toml", forked=False) as arena:
        to = "--to", arena.address
        assert "add --key" in here.run("submit", "first.py", *to, code=2).stderr
        sdk = [sys.executable, "-m", "ninehole", "submit", "first.py", *to, "--json"]
        first = json.loads(subprocess.check_output([*sdk, "--name", "ada", "--key", "acorn"]))
        assert [first[key] for key in ("name", "version", "accepted", "problem")] == [
            "ada",
            1,
            True,
            None,
        ]
        refused = here.json("submit", "broken.py", *to, code=1)
        assert "ZeroDivisionError" in refused["problem"] and refused["version"] is None
        arena.until_rated("ada")
        assert arena.ladder()["ada"]["version"] == 1
        children = psutil.Process(arena.process.pid).children()
        next(child for child in children if "play_on" in child.cmdline()).kill()
        assert any("is started again" in line for line in arena.process.stdout)
        assert "already running" in here.run("serve", "arena.toml", "--listen", 0, code=2).stderr
        assert here.json("submit", "good.py", *to)["version"] == 2
        arena.process.kill()
        arena.process.communicate()  # Its children hold the pipe open until they have gone too.

    (file,) = (here.path / "config").rglob("*.token")
    token = file.read_text().strip()
    assert file.stat().st_mode & 0o777 == 0o600
    assert not any(token.encode() in each.read_bytes() for each in here.path.glob("ninehole.db*"))
    with serving(here, "arena.toml") as arena:

        def verdict():
            return arena.get("me", token)["submissions"][0]["verdict"]

        arena.until(lambda: verdict()["result"] != "waiting")
        assert verdict()["result"] == "better" and verdict()["margin_low"] > 0
        arena.until_rated("ada")
        assert arena.get("me", token)["review"]["kinds"]
        arena.until_state("resting")
        ladder = arena.ladder()
        assert ladder["greedy"]["elo"] + ladder["random"]["elo"] == pytest.approx(3000, abs=0.02)
        old = arena.get("bots/ada")["versions"][1]
        arena.http.post("/api/me/version", data={"version": 1}, headers=bearer(token))
        assert (arena.ladder()["ada"]["version"], arena.ladder()["ada"]["elo"]) == (1, old["elo"])

        assert (
            arena.upload(token, "x", "a.zip").json()["problem"]
            == "a.zip is damaged, or is not a zip file"
        )
        assert "4 submissions an hour" in arena.upload(token, GOOD).json()["problem"]
        here.write("round.jsonl", arena.http.get("/tournaments/1/export").text)
        assert here.json("verify", "round.jsonl")["verified"]
        with here.fork("watch", "--log") as watcher:
            assert watcher.stdout.readline().startswith("Club <ladder>: Round")
            assert "showing the moves of" in watcher.stdout.readline()
            watcher.terminate()

    here.write("arena.toml", ARENA.format("deadline = 2020-01-01T00:00:00Z"))
    with serving(here, "arena.toml") as arena:
        assert "frozen" in arena.upload(token, GOOD).json()["problem"]
        arena.until_state("settled")
    assert "The final is over" in here.read("arena")
    (row,) = csv.DictReader(io.StringIO(here.read("arena", "gradebook")))
    assert (row["name"], row["status"], row["submissions"]) == ("ada", "played", "4")
    matches = here.json("ratings")["ladder"][0]["matches"]
    here.run("void", "ada")
    voided = {row["name"]: row for row in here.json("arena")["ladder"]}
    assert voided["ada"]["elo"] is None
    here.run("void", "ada", "--undo")
    assert here.json("arena")["ladder"][0]["matches"] == matches


@pytest.mark.main_path
@pytest.mark.timeout(240)
def test_one_entrant_can_read_nothing_private_of_anothers(here):
    here.write("class.csv", "id,name,display name\n7,SECRET NAME,Owl\n8,Bo Li,<b>Fox")
    settings = ARENA.format("trusted = true").replace('join_key = "acorn"', 'roster = "class.csv"')
    here.write("arena.toml", settings)
    with serving(here, "arena.toml") as arena:
        here.run("arena", "pause")
        owl, fox = (
            row["token"] for row in csv.DictReader(io.StringIO(here.read("arena", "tokens")))
        )
        here.write("secret.py", "SECRET-CODE(")
        for name, token in {"<b>Fox": fox, "Owl": owl}.items():  # They share a login.
            bot = "secret.py" if token == owl else here.write("empty.py", "")
            assert (
                here.json("submit", bot, "--to", arena.address, "--key", token, code=1)["name"]
                == name
            )
        source = SECRETIVE.format(str(here.path / "late"))
        assert arena.upload(owl, zipped({"a/bot.py": source}), "a.zip").json()["accepted"]
        here.write("late", "")
        here.run("arena", "notice", "<i>Welcome")
        here.run("arena", "resume")
        arena.until(lambda: arena.ladder()["Owl"]["paused"])
        own = arena.http.get("/me", headers=bearer(owl)).text
        assert all(f"SECRET-{part}" in own for part in ("CODE", "ERROR", "OUTPUT"))

        paths = ["", "ladder", "live", "play", "me", "tournaments", "bots/Owl", "bots/greedy"]
        for id in (each["tournament"] for each in arena.get("tournaments")["tournaments"]):
            paths += (f"tournaments/{id}{end}" for end in ("", "/matches", "/export"))
            found = arena.get(f"tournaments/{id}/matches?only=faults")["matches"]
            paths += (f"matches/{match['id']}" for match in found[:2])
        assert any(path.startswith("matches/") for path in paths)
        for path in (prefix + path for path in paths for prefix in ("/", "/api/")):
            response = arena.http.get(path, headers=bearer(fox))
            assert response.status_code == 200 or path.endswith("export"), path
            assert "SECRET" not in response.text and str(here.path) not in response.text, path
            if "html" in response.headers["content-type"]:
                assert not any(tag in response.text for tag in ("<b>Fox", "<i>Wel", "<ladder>"))
        assert arena.http.get("/api/me").status_code == 401
        version = arena.http.post("/api/me/version", data={"version": 1}, headers=bearer(fox))
        assert version.status_code == 404

        new = here.read("arena", "revoke", 7).split()[-1]
        assert arena.http.get("/api/me", headers=bearer(owl)).status_code == 401
        here.run("arena", "ban", "Owl", "--reason", "rude")
        assert "banned Owl. rude" in arena.upload(new, GOOD).json()["problem"]
        assert "Owl" not in arena.ladder()
    assert "SECRET-ERROR" in here.read("logs", "Owl")
    assert "is not running" in here.read("arena")
    assert "is now called Vixen" in here.read("rename", 8, "Vixen")


def test_each_guard_and_limit_says_why_it_refuses(here):
    here.write("arena.toml", ARENA.format("trusted = true").replace(', "random"', ""))
    with serving(here, "arena.toml") as arena:

        def refusal(method, path, **options):
            response = arena.http.request(method, f"/api/{path}", **options)
            return f"{response.status_code} {response.json()['problem']}"

        token, joining = arena.join("Ada L"), {"name": "bo", "key": "acorn"}
        assert "400 this server does not" in refusal("GET", "ladder", headers={"Host": "a.test"})
        for headers in (
            {"Origin": "http://a.test"},
            {"Origin": "null"},
            {"Sec-Fetch-Site": "same-site"},
        ):
            assert "403 a form may" in refusal("POST", "join", data=joining, headers=headers)
        for name in ("ada_l", "Champion", "player"):
            assert "409 the name" in refusal("POST", "join", data=joining | {"name": name})
        for name in ("", "..", "a@1", "a\x1b[2J", "a\u202eb", "x" * 41):
            assert "400 a name has" in refusal("POST", "join", data=joining | {"name": name})
        assert ".py, .zip, .ipynb, .cpp" in arena.upload(token, "", "a.exe").json()["problem"]
        bomb = zipped({"bot.py": " " * (51 << 20)})
        assert "1,000 files and 50 MiB" in arena.upload(token, bomb, "a.zip").json()["problem"]
        assert "is 10 MiB" in arena.upload(token, b" " * (11 << 20)).json()["problem"]
        for _ in range(10):
            assert "403 that is not" in refusal("POST", "join", data=joining | {"key": "oak"})
        assert "429 the limit is 10 wrong keys" in refusal("POST", "join", data=joining)
        assert arena.get("me", token)["name"] == "Ada L"

        viewers = [
            socket.create_connection(("127.0.0.1", arena.http.base_url.port)) for _ in range(200)
        ]
        for viewer in viewers:
            viewer.sendall(b"GET /live/events HTTP/1.1\r\nHost: localhost\r\n\r\n")
            assert viewer.recv(12) == b"HTTP/1.1 200"
        assert arena.http.get("/live/events").status_code == 429
        for viewer in viewers:
            viewer.close()


def test_an_arena_refuses_to_start_without_a_sandbox(here):
    arena = ROOT / "tournaments/arena.toml"
    refusal = here.run("serve", arena, code=2, env={"PATH": str(here.path)}).stderr
    assert "bubblewrap" in refusal and "trusted = true" in refusal
    assert not os.path.exists("ninehole.db")
    assert "ninehole serve" in here.run("run", arena, code=2).stderr


def test_a_deal_is_secret_until_it_has_been_played_from_every_seat(here):
    plan = plan_for(["ann", "bob"])
    whole, open_deal = [played(plan, plan.names, 0, n) for n in (0, 1)], played(plan, plan.names, 1)
    stock(here.path / "ninehole.db", plan, [*whole, open_deal], finished=False)
    with serving(here) as site:
        assert site.http.get(f"/matches/{open_deal.key.match_id}").status_code == 403
        assert site.http.get("/tournaments/1/export").status_code == 404
        paths = "live", "tournaments/1", "tournaments/1/matches", f"matches/{whole[0].key.match_id}"
        shown = "".join(site.http.get(f"/api/{path}").text for path in paths)
        assert whole[0].key.deal_key.hex() in shown and site.get("ladder")["ladder"][0]["rank"] == 1
        hidden = open_deal.key.deal_key.hex(), open_deal.key.match_id, plan.secret.hex()
        assert not any(secret in shown for secret in hidden)
        assert site.http.get("/bots/ann").status_code == site.http.get("/live").status_code == 200
        with closing(sqlite3.connect("ninehole.db", isolation_level=None)) as store:
            store.execute("UPDATE entry SET void = 1 WHERE name = 'ann'")
        assert site.get("ladder")["ladder"] == []
