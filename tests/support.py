"""Run the real command on real files."""

import io
import json
import os
import resource
import shutil
import subprocess
import sys
import textwrap
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from filelock import FileLock

from forking.servers import SERVERS

ROOT = Path(__file__).parent.parent
NINEHOLE = [sys.executable, "-P", "-m", "ninehole_server"]
# No run that is left to choose has more jobs than this.
MOST_JOBS = int(os.environ.get("NINEHOLE_JOBS") or max(1, (os.cpu_count() or 1) // 2))

HASTY = """\
from ninehole import Action, Bot, View

class Hasty(Bot):
    def act(self, view: View) -> Action:
        return self.rng.choice(view.legal_actions)
"""

# For a bot's top. Of all the processes that ask with one file, just one is told yes.
FIRST_TO = """
def first_to(mark):
    try:
        Path(mark).touch(exist_ok=False)
    except FileExistsError:
        return False
    return True
"""


def bot_source(act="pass", top="", methods=""):
    """A bot that runs the lines of `act`, and then plays the first legal swap or action."""

    def block(text, depth):
        return textwrap.indent(textwrap.dedent(text).strip("\n"), "    " * depth)

    return "\n".join(
        [
            "import os, signal, sys, time",
            "from pathlib import Path",
            "from ninehole import *",
            block(top, 0),
            "class Tested(Bot):",
            "    def act(self, view):",
            block(act, 2),
            "        if view.drawn and None in view.grid:",
            "            return Swap(view.grid.index(None))",
            "        return view.legal_actions[0]",
            block(methods, 1),
            "",
        ]
    )


class Started(subprocess.Popen):
    def __exit__(self, failure, *details):
        if failure:  # Or a failed test would wait for a whole tournament.
            self.kill()
        super().__exit__(failure, *details)


class Folder:
    def __init__(self, path):
        self.path = path

    def write(self, name, content):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def run(self, *arguments, code=0, env=None):
        arguments = list(map(str, arguments))
        if env:  # Python reads some variables only as it starts.
            options = {"cwd": self.path, "env": os.environ | env, "encoding": "utf-8"}
            done = subprocess.run([*NINEHOLE, *arguments], capture_output=True, **options)
        else:
            done = SERVERS.run(arguments, self.path)
        assert done.returncode == code, done.stdout[-2000:] + done.stderr
        assert "Traceback" not in done.stderr or done.stderr.startswith(("Error: ", "Left out: "))
        assert "ninehole_server/" not in done.stderr
        return done

    def fork(self, *arguments, one_pipe=False):
        """A quicker `start`, for a test that is not about how a process begins or ends."""
        return SERVERS.start(list(map(str, arguments)), self.path, one_pipe)

    def start(self, *arguments, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [*NINEHOLE, *map(str, arguments)]
        return Started(command, cwd=self.path, encoding="utf-8", **pipes | options)

    def read(self, *arguments):
        return self.run(*arguments).stdout

    def json(self, *arguments, code=0):
        return json.loads(self.run(*arguments, "--json", code=code).stdout)

    def export(self, *arguments):
        return [json.loads(line) for line in self.read("export", *arguments).splitlines()]


def shared_folder(tmp_path_factory):
    """For all the processes of a run."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


def made_once(tmp_path_factory, make):
    """A folder that `make` fills, once for all the processes of a run. Only read or copy it."""
    path = shared_folder(tmp_path_factory) / make.__name__
    with FileLock(f"{path}.lock"):
        if not (made := Path(f"{path}.made")).exists():
            shutil.rmtree(path, ignore_errors=True)
            path.mkdir()
            make(Folder(path))
            made.touch()
    return Folder(path)


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@contextmanager
def room_for(size):
    """A longer file fails to be written, as on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def main_path(*values):
    """One case of a parametrised test, with the marker of that name."""
    return pytest.param(*values, marks=pytest.mark.main_path)


def by_name(report):
    return {row["name"]: row for row in report["standings"]}


def faults_in(matches):
    """Each fault, with the name of the bot that was charged."""
    return [
        fault | {"bot": match["seats"][fault["seat"]]}
        for match in matches
        for fault in match["faults"]
    ]
