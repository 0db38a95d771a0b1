"""The work that is timed. Each command is timed from launch to exit, in an empty folder."""

import contextlib
import hashlib
import json
import shutil
import sqlite3
import sys
import time
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.ratios.installs import Install, release
from benchmarks.ratios.uploads import seconds_to_check
from benchmarks.speed.runs import HASTY, scratch

_STORED_MATCHES = 5_000
_REPEATS = 3
_LOOPS = Path(__file__).resolve().with_name("loops.py")
_RECORDS = """
    SELECT moves, stage, round, bots, rotation, key, seat, entry_number, total, place
    FROM match JOIN seat ON seat.match_id = match.id ORDER BY stage, round, bots, rotation, seat
"""


class Timing(NamedTuple):
    seconds: float
    records: str | None
    """A digest of the results, if they are seeded."""


class Target(NamedTuple):
    """In times as quick as the release."""

    least: float
    aim: float

    def result(self, ratio: float) -> str:
        if ratio >= self.aim:
            return "meets the aim"
        return "holds" if ratio >= self.least else "MISSED"


class Row(NamedTuple):
    title: str
    measure: Callable[[Install], Timing]
    target: Target | None = None
    repeats: int = _REPEATS
    has_champion: bool = False
    """Its weights differ from the release's, and so its matches do."""


def _seconds_of(install: Install, *words: object) -> float:
    began = time.perf_counter()
    install.run("ninehole", *words)
    return time.perf_counter() - began


def _play(command: str, install: Install) -> Timing:
    seconds = _seconds_of(install, *command.split())
    digest = hashlib.sha256()
    with contextlib.closing(sqlite3.connect("ninehole.db")) as database:
        if database.execute("SELECT 1 FROM seat WHERE faults OR forfeit").fetchone():
            sys.exit(f"A bot made a fault in `ninehole {command}`, so the run does not count.")
        for moves, *rest in database.execute(_RECORDS):
            digest.update(repr((zlib.decompress(moves), rest)).encode())
    return Timing(seconds, digest.hexdigest() if "--seed" in command else None)


def _upload(install: Install, paused: bool = False) -> Timing:
    return Timing(seconds_to_check(install, paused), None)


def _field(install: Install) -> Timing:
    for number in range(100):
        Path(f"bot{number:02}.py").write_text(HASTY.format(think=""))
    return _play("run bot*.py --rounds 2 --seed 1", install)


def _loop(install: Install, *words: object) -> Timing:
    seconds, checksum = install.run("python", "-P", _LOOPS, *words).split()
    return Timing(float(seconds), checksum)


def _steps(rival: str, install: Install) -> Timing:
    return _loop(install, "single" if install == release() else "vector", rival)


def _stored() -> Path:
    """A folder with a database and an export that the release wrote. Both sides read these."""
    old = release()
    folder = old.folder / f"stored-{_STORED_MATCHES}"
    if not folder.exists():
        print(f"Storing {_STORED_MATCHES:,} matches in {folder}", file=sys.stderr)
        with scratch() as made:
            old.run("ninehole", "run", "random", "greedy", "--rounds", _STORED_MATCHES // 2)
            old.run("ninehole", "export", "--output", "matches.jsonl")
            shutil.copytree(made, folder)
    return folder


def _verify(install: Install) -> Timing:
    export = _stored() / "matches.jsonl"
    began = time.perf_counter()
    report = json.loads(install.run("ninehole", "verify", export, "--json"))
    return Timing(time.perf_counter() - began, f"{report['verified']} {report['matches']}")


def _export(install: Install) -> Timing:
    shutil.copy(_stored() / "ninehole.db", ".")
    install.run("ninehole", "list")  # The first command to open it migrates it.
    seconds = _seconds_of(install, "export", "--output", "matches.jsonl")
    digest = hashlib.sha256()
    with open("matches.jsonl", "rb") as lines:
        for record in map(json.loads, lines):  # A later release may add fields.
            digest.update(json.dumps([record["id"], record["holes"]], sort_keys=True).encode())
    return Timing(seconds, digest.hexdigest())


def _command(command: str, target: Target | None = None, repeats: int = _REPEATS) -> Row:
    return Row(f"`ninehole {command}`", partial(_play, command), target, repeats)


ROWS = {
    "vector": Row(
        "100,000 steps of self-play: `VectorEnv` of 256, over `GolfEnv`",
        partial(_steps, "none"),
        Target(12, 30),
    ),
    "vector-tactician": Row(
        "100,000 steps against `tactician`: `VectorEnv` of 256, over `SingleAgentEnv`",
        partial(_steps, "tactician"),
        Target(3, 5),
    ),
    "vector-champion": Row(
        "100,000 steps against `champion`: `VectorEnv` of 256, over `SingleAgentEnv`",
        partial(_steps, "champion"),
        Target(15, 30),
        has_champion=True,
    ),
    "act-many": Row(
        "`Champion.act_many` on 250 views",
        lambda install: _loop(install, "act-many"),
        Target(3, 6),
        has_champion=True,
    ),
    "review": _command("review greedy --seed 1", Target(2, 4))._replace(has_champion=True),
    "trivial": _command("run random random --rounds 1500 --seed 1", Target(1.5, 2.3)),
    "match": _command("match counter tactician --holes 1 --seed 1", Target(1.5, 2), repeats=11),
    "upload": Row(
        "The check of an upload, in an arena that is playing", _upload, Target(2, 3), repeats=2
    ),
    "upload-paused": Row("The check of an upload, with play paused", partial(_upload, paused=True)),
    "tactician": _command("run counter tactician --rounds 400 --seed 1"),
    "rollouts": Row(
        "20,000 random rollouts by `Simulation`",
        lambda install: _loop(install, "rollouts"),
        repeats=9,
    ),
    "rl": Row("100,000 steps of `GolfEnv`", lambda install: _loop(install, "single", "none")),
    "verify": Row(f"`ninehole verify` of {_STORED_MATCHES:,} matches", _verify),
    "export": Row(f"`ninehole export` of {_STORED_MATCHES:,} matches", _export),
    "run": _command("run"),
    "field": Row("A round robin of 100 quick bots, two rounds of nine holes", _field, repeats=1),
}
