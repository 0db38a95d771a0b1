"""Store what this version makes, so that the tests hold every later one to it.

python scripts/keep_release.py NAME

A database records where the samples are installed. So run this with a Python whose path says
nothing about you, such as that of an environment in /tmp/club-env.
"""

import gzip
import shutil
import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from contextlib import chdir, closing, contextmanager
from pathlib import Path

from keep_stores import STORES, ninehole

PROMISES = Path(__file__).resolve().parent.parent / "tests" / "promises"
SCRATCH = Path("/tmp/club")  # The database records where its bots lay, so this is a neutral place.
_PAIR = "careful.py hoarder"
_TERMS = "--holes 1 --seed 1 --move-time 60"
_COMMANDS = [
    "run club.toml",
    f"duel careful.py:take_gain=6 careful.py --matches 8 {_TERMS}",
    f"run {_PAIR} shaky.py --format swiss --rounds 1 {_TERMS}",
    f"run {_PAIR} shaky.py --format knockout --rounds 1 {_TERMS}",
    f"run {_PAIR} --format gauntlet --rounds auto --max-rounds 3 --rules four {_TERMS}",
    f"run {_PAIR} careful.py:take_gain=6 --seats 3 --rounds 1 --rules cambio {_TERMS}",
    "resume --update --rounds 2",
]
_STOPPED = (3, 4, 5, 6)


@contextmanager
def keeping_database(file: Path) -> Iterator[None]:
    """Work in an empty folder, and keep the database that is made there."""
    SCRATCH.mkdir()
    try:
        with chdir(SCRATCH):
            yield
            with closing(sqlite3.connect("ninehole.db")) as database:
                database.execute("VACUUM")
            shutil.copy("ninehole.db", file)
    finally:
        shutil.rmtree(SCRATCH)


def stop_halfway(database: sqlite3.Connection, tournament: int) -> None:
    """As a host that was killed would have left it."""
    in_order = "SELECT id FROM match WHERE tournament_id = ? ORDER BY stage, round, bots, rotation"
    matches = database.execute(in_order, [tournament]).fetchall()
    database.executemany("DELETE FROM match WHERE id = ?", matches[len(matches) // 2 + 1 :])
    database.execute("UPDATE tournament SET finished_at = NULL WHERE id = ?", [tournament])


def a_club(kept: Path) -> None:
    shutil.copytree(PROMISES / "club", SCRATCH, dirs_exist_ok=True)
    for command in _COMMANDS:
        ninehole(command)
    for tournament in range(1, max(_STOPPED) + 1):
        export = gzip.compress(ninehole(f"export --tournament {tournament}"), mtime=0)
        (kept / f"{tournament}.jsonl.gz").write_bytes(export)
    (kept / "standings.json").write_bytes(ninehole("standings --tournament 1 --json"))
    with closing(sqlite3.connect("ninehole.db", isolation_level=None)) as database:
        database.execute("PRAGMA foreign_keys = ON")
        for tournament in _STOPPED:
            stop_halfway(database, tournament)


def main() -> None:
    (name,) = sys.argv[1:] or sys.exit(__doc__)
    kept = PROMISES / "releases" / name
    kept.mkdir(parents=True)
    with keeping_database(kept / "ninehole.db"):
        a_club(kept)
    for store, fill in STORES.items():
        (kept / store).mkdir()
        with keeping_database(kept / f"{store}.db"):
            fill(kept / store)
    train = "-m sample_bots.champion.train four --set jokers=2 --turns 500 --output"
    subprocess.check_call([sys.executable, *train.split(), kept / "trained"])
    buf, proto = Path(sys.executable).with_name("buf"), PROMISES.parent.parent / "proto"
    subprocess.check_call(
        [buf, "build", proto, "--exclude-source-info", "-o", kept / "proto.binpb"]
    )


if __name__ == "__main__":
    main()
