"""Whole stored runs, timed from launch to exit."""

import contextlib
import json
import os
import select
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.commands import NINEHOLE

# It ends each hole in four turns, so its matches are short and their fixed costs weigh most.
HASTY = """
from ninehole import Bot, Swap

class Hasty(Bot):
    def act(self, view):
        {think}
        return Swap(view.grid.index(None)) if view.drawn else view.legal_actions[0]
"""


class Figure(NamedTuple):
    name: str
    value: str


class Run(NamedTuple):
    seconds: float
    matches: int
    decisions: int
    host_memory: int
    """The most bytes that the host had resident."""
    processes: int
    """The most descendants that it had at once."""

    @property
    def rate(self) -> float:
        return self.decisions / self.seconds


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        yield Path(folder)


def run(*arguments: object, cores: Sequence[int] = ()) -> Run:
    """In the working folder, with a new database."""
    Path("ninehole.db").unlink(missing_ok=True)
    pin = ["taskset", "-c", ",".join(map(str, cores))] if cores else []
    command = [*pin, *NINEHOLE, "run", *map(str, arguments), "--json"]
    memory = processes = 0
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        began = time.perf_counter()
        host = psutil.Popen(command, stdout=out, stderr=errors)
        with open(os.pidfd_open(host.pid)) as ending:
            while not select.select([ending], [], [], 0.5)[0]:
                with contextlib.suppress(psutil.Error):
                    memory = max(memory, host.memory_info().rss)
                    processes = max(processes, len(host.children(recursive=True)))
        seconds = time.perf_counter() - began
        out.seek(0)
        errors.seek(0)
        if host.wait():
            sys.exit(errors.read())
        report = json.load(out)
    if any(row["faults"] for row in report["standings"]):
        sys.exit("A bot made a fault, so the run does not count.")
    return Run(seconds, report["matches"], report["decisions"], memory, processes)


def seconds_of(*command: str) -> float:
    began = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began


def peak_memory_of(*command: str) -> int:
    """In bytes."""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed.")
    return usage.ru_maxrss * 1024
