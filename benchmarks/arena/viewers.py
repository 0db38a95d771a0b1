"""What 50 viewers of the live page add to the CPU time of a match between counter and tactician.

python -m benchmarks.arena.viewers
"""

import contextlib
import sqlite3
import subprocess
import tempfile
import threading
import time
from pathlib import Path

import httpx
import numpy as np
import psutil

from benchmarks.arena.servers import DATABASE, Server, server
from benchmarks.commands import NINEHOLE

VIEWERS, SECONDS, TURNS = 50, 10, 8
WARM_UP = 2000  # Seats played. An arena's first rounds are short, and mostly spent starting bots.


def cpu_of(process: psutil.Process) -> float:
    """With that of all its children, ended or not."""
    seconds = 0.0
    for each in (process, *process.children(recursive=True)):
        with contextlib.suppress(psutil.Error):
            seconds += sum(each.cpu_times()[:4])
    return seconds


def view(http: httpx.Client, until: float) -> None:
    """As a browser does: the page, and then its updates."""
    http.get("/live").raise_for_status()
    with http.stream("GET", "/live/events") as events:
        for _ in events.raise_for_status().iter_lines():
            if time.monotonic() > until:
                return


def measure(
    site: Server, host: psutil.Process | None, folder: Path, viewers: int
) -> tuple[float, float]:
    """Milliseconds of CPU a match: in all, and in the web server's own process."""

    def readings() -> tuple[float, float, float]:
        with contextlib.closing(sqlite3.connect(folder / DATABASE)) as store:
            ((matches,),) = store.execute("SELECT count(*) FROM match")
        own = sum(site.process.cpu_times()[:2])
        return matches, cpu_of(site.process) + (cpu_of(host) if host else 0), own

    before, until = readings(), time.monotonic() + SECONDS
    threads = [threading.Thread(target=view, args=(site.http, until)) for _ in range(viewers)]
    for thread in threads:
        thread.start()
    time.sleep(SECONDS)
    matches, total, own = (now - then for now, then in zip(readings(), before, strict=True))
    for thread in threads:
        thread.join()
    return 1000 * total / matches, 1000 * own / matches


def compare(title: str, site: Server, host: psutil.Process | None, folder: Path) -> None:
    while sum(row["matches"] for row in site.http.get("/api/live").json()["standings"]) < WARM_UP:
        time.sleep(1)
    # The machine's speed drifts, so the two take turns.
    turns = [[measure(site, host, folder, n) for n in (0, VIEWERS)] for _ in range(TURNS)]
    (alone, idle), (watched, busy) = np.mean(turns, axis=0)
    print(f"{title}: {alone:.1f} ms a match alone, and {watched:.1f} ms watched.", end=" ")
    print(f"The web server's part grew by {(busy - idle) / alone:.1%} of a match.")


def main() -> None:
    never_rests = 'anchors = ["counter", "tactician"]\nelo_margin = 5'
    with tempfile.TemporaryDirectory() as name, server(Path(name), never_rests) as site:
        compare("An arena", site, None, Path(name))
    with tempfile.TemporaryDirectory() as name, server(Path(name), None) as site:
        words = "run", "counter", "tactician", "--rounds", "1000000", "--json", "--db", DATABASE
        with subprocess.Popen([*NINEHOLE, *words], cwd=name, stderr=subprocess.DEVNULL) as host:
            compare("A tournament", site, psutil.Process(host.pid), Path(name))
            host.terminate()


if __name__ == "__main__":
    main()
