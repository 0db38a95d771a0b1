"""An arena's memory over many very short rounds, while its pages are read.

python -m benchmarks.arena.memory
"""

import contextlib
import random
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.arena.servers import server

ROUNDS, STEP = 400, 100
NEVER_RESTS = 'trusted = true\nelo_margin = 5\nanchors = ["greedy", "random"]\n[rules]\nholes = 1'


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, server(Path(folder), NEVER_RESTS) as arena:
        for end in range(STEP, ROUNDS + 1, STEP):
            sizes = []
            while (rounds := arena.http.get("/api/ladder").json()["arena"]["rounds"]) < end:
                paths = "/ladder", "/live", "/bots/greedy", f"/tournaments/{rounds - 1}"
                arena.http.get(random.choice(paths))
                with contextlib.suppress(psutil.Error, IndexError):
                    both = arena.process, arena.process.children()[0]
                    sizes.append([each.memory_info().rss >> 20 for each in both])
                time.sleep(0.2)
            site, player = map(max, zip(*sizes, strict=True))
            print(f"To round {end}: at most {site} MiB in the server, and {player} in its player.")


if __name__ == "__main__":
    main()
