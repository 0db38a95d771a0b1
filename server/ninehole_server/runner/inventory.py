"""The compilers, interpreters and Python packages that this machine has for bots."""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from importlib.metadata import Distribution, distributions
from typing import NamedTuple

from cachetools.func import ttl_cache
from packaging.utils import canonicalize_name

from ninehole_server.runner.toolchains import COMMANDS

_VERSION_ARGUMENTS = {
    "go": "version",
    "java": "-version",
    "javac": "-version",
    "lua": "-v",
    "zig": "version",
}
_JAVA_NOTICE = re.compile(r".*Picked up \w+:.*")  # It repeats options from the environment.
_ANSWER_SECONDS = 30
_FRESH_SECONDS = 60


class Program(NamedTuple):
    language: str
    command: str
    version: str | None
    """`None` until it has said."""


class Package(NamedTuple):
    name: str
    version: str


class Programs:
    """Those on the PATH. They are asked for their versions in a thread, so no caller waits."""

    def __init__(self) -> None:
        self._versions: dict[str, str | None] = {}  # By path.
        self._broken: set[str] = set()  # Such as rustup's `rustc`, if it has no toolchain.
        self._asked_at = 0.0
        self._asking = threading.Lock()
        self.now()

    def now(self) -> list[Program]:
        found = [
            (language, command, os.path.abspath(path))
            for language, commands in COMMANDS.items()
            for command in commands
            if (path := shutil.which(command))
        ]
        commands = {path: command for _, command, path in found}
        is_old = time.monotonic() > self._asked_at + _FRESH_SECONDS
        if (is_old or commands.keys() - self._versions) and self._asking.acquire(blocking=False):
            threading.Thread(target=self._ask, args=[commands], daemon=True).start()
        return [
            Program(language, command, self._versions.get(path))
            for language, command, path in found
            if path not in self._broken
        ]

    def _ask(self, commands: dict[str, str]) -> None:
        for path, command in commands.items():
            try:
                self._versions[path] = _version_of(path, command)
                self._broken.discard(path)
            except (OSError, subprocess.SubprocessError):
                self._versions[path] = None
                self._broken.add(path)
        self._asked_at = time.monotonic()
        self._asking.release()


def _version_of(path: str, command: str) -> str | None:
    """Only the number, as the rest of the answer may name the host's folders."""
    answer = subprocess.check_output(
        [path, _VERSION_ARGUMENTS.get(command, "--version")],
        stdin=subprocess.DEVNULL,
        stderr=subprocess.STDOUT,
        cwd=os.sep,  # In a project's folder, go and rustup may fetch another version.
        timeout=_ANSWER_SECONDS,
        errors="replace",
    )
    line = _JAVA_NOTICE.sub("", answer).strip().partition("\n")[0]
    number = re.search(r"\d+(\.\d+)+", line) or re.search(r"\d+", line)
    return number[0] if number else None


def packages(sandboxed: bool) -> dict[str, Package]:
    """Those that a Python bot can import, in order, by their canonical names."""
    changed = tuple(os.stat(folder).st_mtime_ns for folder in sys.path if os.path.isdir(folder))
    return _read_packages(sandboxed, changed)


@ttl_cache(maxsize=2, ttl=_FRESH_SECONDS)  # An installer may have been halfway through.
def _read_packages(sandboxed: bool, changed: tuple[int, ...]) -> dict[str, Package]:
    found: dict[str, Package] = {}
    for each in distributions():
        try:
            fields = each.metadata
            if "Name" not in fields or "Version" not in fields:
                continue
            name = canonicalize_name(fields["Name"])
            if name == "ninehole" or not (sandboxed and _is_editable(each)):
                found.setdefault(name, Package(fields["Name"], fields["Version"]))
        except (OSError, ValueError):  # Its record is damaged.
            continue
    return dict(sorted(found.items()))


def _is_editable(package: Distribution) -> bool:
    """Its code is then in its project's folder, which the sandbox does not show."""
    origin = json.loads(package.read_text("direct_url.json") or "{}")
    return bool(origin.get("dir_info", {}).get("editable"))
