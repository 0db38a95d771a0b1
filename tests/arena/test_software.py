"""An arena lists what its bots can use."""

import json
import os
import platform
import sys
from importlib.metadata import version

import pytest

from ninehole_server.runner import inventory
from ninehole_server.runner.inventory import Program, Programs, packages
from ninehole_server.web import software
from serving import bearer, chromium_page, site_in_process
from support import bot_source


@pytest.fixture
def add_program(here, monkeypatch):
    """The PATH has no others."""

    def add_program(command, script):
        here.write(f"bin/{command}", f"#!/bin/sh\n{script}\n").chmod(0o755)

    monkeypatch.setenv("PATH", str(here.path / "bin"))
    return add_program


@pytest.fixture
def add_package(here, monkeypatch):
    def add_package(name, editable=False):
        folder = f"site-packages/{name}-1.2.dist-info"
        here.write(f"{folder}/METADATA", f"Name: {name}\nVersion: 1.2\n")
        origin = {"url": here.path.as_uri(), "dir_info": {"editable": editable}}
        here.write(f"{folder}/direct_url.json", json.dumps(origin))

    monkeypatch.setattr(sys, "path", [str(here.path / "site-packages"), *sys.path])
    return add_package


def once_asked(programs):
    programs.now()
    with programs._asking:
        return programs.now()


@pytest.mark.parametrize(
    "command, answer, number",
    [
        ("g++", "g++ (Ubuntu 11.4.0-1ubuntu1~22.04) 11.4.0", "11.4.0"),
        ("clang", "Debian clang version 14.0.6\nInstalledDir: /opt/1.2/bin", "14.0.6"),
        ("java", 'Picked up JAVA_TOOL_OPTIONS: -Da=1.5\nopenjdk version "21" 2023-09-19', "21"),
        ("go", "go version go1.22.1 linux/amd64", "1.22.1"),
        ("perl", "\nThis is perl 5, version 36, subversion 0 (v5.36.0)", "5.36.0"),
    ],
)
def test_only_the_number_of_a_version_is_kept(add_program, command, answer, number):
    add_program(command, f"echo '{answer}' >&2")
    assert [(p.command, p.version) for p in once_asked(Programs())] == [(command, number)]


def test_a_program_that_fails_is_left_out_until_it_works(add_program, monkeypatch):
    add_program("rustc", "echo 'rustup 1.2 has no toolchain'; exit 1")
    assert once_asked(programs := Programs()) == []
    add_program("rustc", "echo rustc 1.80.0")
    monkeypatch.setattr(inventory, "_FRESH_SECONDS", 0)
    assert once_asked(programs) == [Program("Rust", "rustc", "1.80.0")]


def test_the_sandbox_has_no_editable_package_but_ninehole(here, add_package):
    add_package("in_progress", editable=True)
    here.write("site-packages/damaged-1.dist-info/METADATA", b"\xff")
    here.write("site-packages/emptied-1.dist-info/RECORD", "")
    assert "in-progress" in packages(False).keys() - packages(True).keys()
    assert {"ninehole", "numpy"} <= packages(True).keys()


def test_the_list_waits_for_no_compiler_and_shows_what_is_installed_later(
    here, monkeypatch, add_program, add_package
):
    os.mkfifo(gate := here.path / "gate")
    add_program("node", f"read line < {gate}; echo v20.1.0")
    monkeypatch.setattr(software, "_programs", Programs)
    with site_in_process(here, monkeypatch) as site:
        before = site.get("software")
        with gate.open("w"):  # Closing it lets node answer.
            add_program("node", "echo v20.1.0")
        add_package("Brand_New")
        add_program("go", "echo go1.22")
        after, page = site.get("software"), site.http.get("/software").text
    assert before["programs"] == [{"language": "JavaScript", "command": "node", "version": None}]
    assert before["python"] == platform.python_version()
    assert {"name": "numpy", "version": version("numpy")} in before["packages"]
    new = [each for each in after["packages"] if each not in before["packages"]]
    assert new == [{"name": "Brand_New", "version": "1.2"}] and "Brand_New" in page
    assert [each["command"] for each in after["programs"]] == ["go", "node"]
    assert not any(path in json.dumps(after) + page for path in (str(here.path), sys.prefix))


@pytest.mark.slow
def test_an_upload_that_lacks_a_package_is_led_to_the_list(here, monkeypatch):
    with site_in_process(here, monkeypatch) as site, chromium_page() as (page, complaints):
        token = site.join("ada")
        problem = site.upload(token, bot_source(top="import absent")).json()["problem"]
        assert '"absent" is not installed on the host' in problem
        assert problem.endswith(f"listed at {site.address}/software")
        assert "/software" not in site.upload(token, "def").json()["problem"]
        page.set_extra_http_headers(bearer(token))
        page.goto(f"{site.address}/me")
        page.locator("form").get_by_role("link").click()
        assert version("numpy") in page.get_by_role("row", name="numpy").first.inner_text()
        assert page.locator("nav").get_by_text("Software").get_attribute("href") == "/software"
        assert page.evaluate("document.documentElement.scrollWidth") <= 390 and not complaints
