"""An arena's memory over many very short rounds, while its pages are read.

python -m benchmarks.arena.memory
"""

import random
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.arena.servers import server

ROUNDS, STEP = 400, 50
NEVER_RESTS = 'trusted = true\nelo_margin = 5\nanchors = ["greedy", "random"]\n[rules]\nholes = 1'


def main() -> None:
    player, player_sizes = None, []
    with tempfile.TemporaryDirectory() as folder, server(Path(folder), NEVER_RESTS) as arena:
        for end in range(STEP, ROUNDS + 1, STEP):
            sizes = []
            while (rounds := arena.http.get("/api/ladder").json()["arena"]["rounds"]) < end:
                paths = "/ladder", "/live", "/bots/greedy", f"/tournaments/{rounds - 1}"
                arena.http.get(random.choice(paths))
                player = player or arena.process.children()[0]  # One process must play them all.
                sizes.append([each.memory_info().rss / 2**20 for each in (arena.process, player)])
                time.sleep(0.2)
            site, playing = map(median, zip(*sizes, strict=True))
            player_sizes.append(playing)
            print(f"To round {end}: {site:.1f} MiB in the server, and {playing:.1f} in its player.")
    growth = (player_sizes[-1] - player_sizes[0]) * 1024 / (ROUNDS - STEP)
    print(f"The player grew by {growth:.1f} KiB a round.")


if __name__ == "__main__":
    main()
