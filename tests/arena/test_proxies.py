"""The manual's settings for Caddy, nginx, systemd and cron, with the real programs."""

import re
import shlex
import socket
import ssl
import subprocess
import sys
import time
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import pytest

from ninehole._packing import MAX_UPLOAD
from ninehole_server.arena.checking import CHECK_SECONDS, CHECKS_AT_ONCE, FIRST_TRY_SECONDS
from ninehole_server.web.entrants import MOST_WAITING
from serving import ARENA, KEY, Client, held_checks, new_certificate, require, site_in_process
from support import HASTY, ROOT

MANUAL = (ROOT / "docs/running-an-arena.md").read_text(encoding="utf-8")
# These keep Caddy on loopback and in its folder. It gets no certificate, and has no admin port.
CADDY_OPTIONS = """\
{
    admin off
    auto_https off
    ocsp_stapling off
    skip_install_trust
    default_bind 127.0.0.1
    storage file_system caddy-data
}
"""
# In place of the system's nginx.conf.
NGINX_MAIN = """\
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
    access_log off;
    gzip on;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    scgi_temp_path scgi;
    uwsgi_temp_path uwsgi;
    include site.conf;
}
"""


def block(language, changes=()):
    (text,) = re.findall(rf"^```{language}\n(.*?)^```", MANUAL, re.DOTALL | re.MULTILINE)
    for old, new in changes:
        assert old in text
        text = text.replace(old, str(new))
    return text


def caddy_command(here, port, arena):
    site = f"https://localhost:{port} {{\n    tls fullchain.pem privkey.pem"
    changes = [("golf.example.org {", site), ("127.0.0.1:8009", arena)]
    here.write("Caddyfile", CADDY_OPTIONS + block("caddyfile", changes))
    return [require("caddy"), "run", "--config", "Caddyfile"]


def nginx_command(here, port, arena):
    changes = [
        ("/etc/letsencrypt/live/golf.example.org", here.path),
        ("golf.example.org", "localhost"),
        ("listen 443", f"listen 127.0.0.1:{port}"),
        ("127.0.0.1:8009", arena),
    ]
    here.write("site.conf", block("nginx", changes))
    main = here.write("nginx.conf", NGINX_MAIN)
    return [require("nginx"), "-p", here.path, "-e", "stderr", "-c", main]


@contextmanager
def proxy_for(here, site, command_for):
    """Gives the proxy's address, once it listens."""
    for name, content in zip(("fullchain.pem", "privkey.pem"), new_certificate(), strict=True):
        here.write(name, content)
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    command = command_for(here, port, site.address.removeprefix("http://"))
    folders = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(here.path))
    with subprocess.Popen(command, cwd=here.path, env=folders) as proxy:
        try:
            while not is_listening(port):
                assert proxy.poll() is None
                time.sleep(0.05)
            yield f"https://localhost:{port}"
        finally:
            proxy.kill()


def is_listening(port):
    with socket.socket() as link:
        return link.connect_ex(("127.0.0.1", port)) == 0


def trusting():
    return ssl.create_default_context(cafile="fullchain.pem")


@pytest.fixture(params=[caddy_command, nginx_command], ids=["caddy", "nginx"])
def arena(request, here, monkeypatch):
    """A client that reaches the arena through the proxy."""
    with (
        site_in_process(here, monkeypatch, advertise="localhost") as site,
        proxy_for(here, site, request.param) as address,
        (client := Client(address, verify=trusting())).http,
    ):
        yield client


def test_signing_in_and_submitting_a_bot(arena, here, monkeypatch):
    # As from a browser that has given a proxy its password. The form must seem to be our own.
    arena.http.headers["Origin"], arena.http.auth = arena.address, ("club", "password")
    joined = arena.http.post("/join", data={"name": "ada", "key": KEY})
    assert "Secure" in joined.headers["set-cookie"] and arena.address in joined.text
    token = re.search("nh[0-9a-f]{48}", joined.text)[0]
    monkeypatch.setenv("SSL_CERT_FILE", str(here.path / "fullchain.pem"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(here.path / "config"))
    bot = here.write("mine.py", HASTY)
    assert here.json("submit", bot, "--to", arena.address, "--key", token)["accepted"]
    assert "Accepted as version 1" in arena.http.get("/me").text

    def guess(source):
        transport = httpx.HTTPTransport(verify=trusting(), local_address=source)
        with Client(arena.address, transport=transport).http as http:
            return http.post("/api/join", data={"key": "oak"}).status_code

    assert [guess("127.0.0.2") for _ in range(11)] == [403] * 10 + [429]
    assert guess("127.0.0.3") == 403


def test_large_uploads_and_live_events_during_a_check(arena, here, monkeypatch):
    token = arena.join("ada", KEY)
    with ThreadPoolExecutor() as threads, held_checks(monkeypatch) as checks:
        upload = threads.submit(arena.upload, token, bytes(MAX_UPLOAD))
        upload.add_done_callback(lambda _: checks.sizes.put(None))
        assert checks.sizes.get() == MAX_UPLOAD
        with arena.http.stream("GET", "/live/events") as events:
            lines = events.iter_lines()
            assert next(lines).startswith("data:")
            here.run("arena", "notice", "Pizza")
            # A buffer would hold it back, as little follows it.
            assert any("Pizza" in line for line in lines)
        checks.go_on.set()
        assert upload.result().json()["problem"] == "checked"

    handlers = urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=trusting())
    for size, sender, words in [
        (MAX_UPLOAD + 1, token, b"an upload is 10 MiB"),
        (3 * MAX_UPLOAD, token, b"an upload is 10 MiB"),
        (MAX_UPLOAD, "wrong", b"that token is not valid"),
    ]:
        url = f"{arena.address}/api/submissions?file=a.py"
        request = urllib.request.Request(url, bytes(size), {"Authorization": f"Bearer {sender}"})
        with pytest.raises(urllib.error.HTTPError) as refused:
            urllib.request.build_opener(*handlers).open(request)
        with refused.value as answer:
            assert words in answer.read()


def test_nginx_waits_for_the_last_upload_in_the_queue():
    """Caddy has no such limit."""
    hours = int(re.search(r"proxy_read_timeout (\d+)h;", block("nginx"))[1])
    assert 3600 * hours > (FIRST_TRY_SECONDS + CHECK_SECONDS) * MOST_WAITING / CHECKS_AT_ONCE


def test_every_command_in_the_manual_names_the_same_database():
    commands = re.findall(r"ninehole (?:serve|backup) (?!ninehole.toml).+", MANUAL)
    assert len(commands) == 5 and all(" --db arena.db" in command for command in commands)


def test_the_cron_line_backs_up_what_the_service_serves(here):
    (here.path / ".venv").symlink_to(sys.prefix)
    unit = block("ini", [("/srv/ninehole", here.path), ("127.0.0.1:8009", "127.0.0.1:0")])
    settings = dict(re.findall(r"^(\w+)=(.+)", unit, re.MULTILINE))
    assert settings["OOMPolicy"] == "continue" and settings["WorkingDirectory"] == str(here.path)
    here.write("arena.toml", ARENA.format("trusted = true").replace("acorn", KEY))
    job = block("crontab", [("/srv/ninehole", here.path), (r"\%", "%")]).splitlines()[1]
    *_, user, command = job.split(maxsplit=6)
    assert user == settings["User"]
    with here.fork(*shlex.split(settings["ExecStart"])[1:]) as service:
        assert service.stdout.readline().startswith("http")
        subprocess.run(command, shell=True, check=True)
        service.terminate()
    (copy,) = here.path.glob("backup-*.db")
    assert "Club" in here.read("arena", "--db", copy)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the sandbox")
def test_a_blocked_sandbox_gives_the_manuals_lasting_advice_for_ubuntu(here):
    here.write("bwrap", "#!/bin/sh\nexit 1").chmod(0o755)
    arena = ROOT / "tournaments/arena.toml"
    refusal = here.run("serve", arena, code=2, env={"PATH": str(here.path)}).stderr
    manual = (ROOT / "docs/hosting.md").read_text(encoding="utf-8")
    commands = re.findall(r"^.*sudo .*sysctl.*", manual, re.MULTILINE)
    assert "/etc/sysctl.d/" in commands[0] and all(f"{line}\n" in refusal for line in commands)
