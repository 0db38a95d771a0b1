"""An arena takes uploads and is killed 50 times. Then it runs on, and its memory is watched.

python -m benchmarks.arena.soak
"""

import contextlib
import itertools
import random
import sqlite3
import tempfile
import threading
import time
from pathlib import Path
from typing import Any

import httpx
import psutil

from benchmarks.arena.servers import DATABASE, Server, quick_bot, server
from benchmarks.commands import ninehole

KILLS, ENTRANTS, CALM_MINUTES = 50, 6, 6
SETTINGS = "elo_margin = 5\nsubmissions_per_hour = 1000"


def rows(folder: Path, query: str) -> list[Any]:
    with contextlib.closing(sqlite3.connect(folder / DATABASE)) as store:
        return store.execute(query).fetchall()


class Uploads:
    def __init__(self, tokens: list[str]) -> None:
        self.accepted: list[tuple[str, int]] = []
        self._tokens, self._numbers = tokens, itertools.count()

    def send(self, arena: Server, times: int, gap: float) -> None:
        with contextlib.suppress(httpx.TransportError):
            for number in itertools.islice(self._numbers, times):
                result = arena.upload(self._tokens[number % ENTRANTS], quick_bot(number))
                assert result["accepted"], result
                self.accepted.append((result["name"], result["version"]))
                time.sleep(gap)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, rng, seen = Path(name), random.Random(1), set()
        with server(folder, SETTINGS) as arena:
            uploads = Uploads([arena.join(f"bot {number}") for number in range(ENTRANTS)])
        for kill in range(KILLS):
            with server(folder, SETTINGS) as arena:
                (sending := threading.Thread(target=uploads.send, args=(arena, 1, 0))).start()
                time.sleep(rng.uniform(1, 9))
                seen |= set(rows(folder, "SELECT id, code, moves FROM match"))
                # Every other time, the process that plays and all the bots die with the server.
                for each in (arena.process, *arena.process.children(recursive=True) * (kill % 2)):
                    with contextlib.suppress(psutil.Error):
                        each.kill()
                sending.join()
        with server(folder, SETTINGS) as arena:
            for minute in range(1, CALM_MINUTES + 1):
                (sending := threading.Thread(target=uploads.send, args=(arena, 2, 15))).start()
                for _ in range(60):
                    arena.http.get(
                        rng.choice(["/ladder", "/live", "/bots/bot 1"])
                    ).raise_for_status()
                    time.sleep(1)
                sending.join()
                sizes = [p.memory_info().rss >> 20 for p in (arena.process, arena.player)]
                print(f"Minute {minute}: the server has {sizes[0]} MiB, and its player {sizes[1]}.")
        check(folder, seen, uploads.accepted)


def check(folder: Path, seen: set[Any], accepted: list[tuple[str, int]]) -> None:
    matches = rows(folder, "SELECT id, code, moves FROM match")
    sent = rows(
        folder,
        "SELECT a.name, v.number FROM submission JOIN version v ON v.id = version_id "
        "JOIN author a ON a.id = v.author_id",
    )
    counted = "SELECT id FROM tournament WHERE id IN (SELECT tournament_id FROM round_part)"
    ((played, rated),) = rows(
        folder,
        f"SELECT (SELECT count(*) FROM match WHERE tournament_id IN ({counted})), "
        "(SELECT sum(matches) FROM meeting)",
    )
    print(f"{len(matches):,} matches: {len(seen - set(matches))} lost,", end=" ")
    print(f"{len(matches) - len({(code, moves) for _, code, moves in matches})} repeated.")
    print(f"{played:,} are in counted rounds, and {rated:,} in the ratings.")
    print(f"{len(accepted)} accepted uploads: {len(set(accepted) - set(sent))} lost,", end=" ")
    print(f"{len(sent) - len(set(sent))} repeated.")
    print(f"{len(rows(folder, 'SELECT * FROM fault'))} faults.")
    resumed = rows(folder, f"{counted} AND sessions > 1")
    for (id,) in resumed:
        ninehole(folder, "export", "--tournament", id, "--output", "round.jsonl")
        ninehole(folder, "verify", "round.jsonl", with_database=False)
    print(f"All {len(resumed)} rounds that were resumed pass `verify`.")


if __name__ == "__main__":
    main()
