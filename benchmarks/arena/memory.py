"""An arena's memory over many very short rounds, while its pages are read.

python -m benchmarks.arena.memory
"""

import random
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.arena.servers import quick_bot, server

ROUNDS, STEP = 2000, 200
SETTINGS = """trusted = true
elo_margin = 5
move_time = 20
anchors = ["greedy", "random"]
[rules]
holes = 1"""


def main() -> None:
    steps = []
    with tempfile.TemporaryDirectory() as folder, server(Path(folder), SETTINGS) as arena:
        player, token, rounds = None, arena.join("ada"), 0
        for end in range(STEP, ROUNDS + 1, STEP):
            sizes = []
            while rounds < end:
                state = arena.http.get("/api/ladder").json()["arena"]
                if (rounds := state["rounds"]) == 0:
                    continue
                player = player or arena.player  # One process must play them all.
                if state["state"] == "resting":
                    assert arena.upload(token, quick_bot(rounds))["accepted"]
                paths = "/ladder", "/live", "/bots/greedy", f"/tournaments/{rounds - 1}"
                arena.http.get(random.choice(paths))
                sizes.append([each.memory_info().rss / 2**20 for each in (arena.process, player)])
                time.sleep(0.5)
            site, playing = map(median, zip(*sizes, strict=True))
            steps.append((site, playing))
            print(f"To round {end}: {site:.1f} MiB in the server, and {playing:.1f} in its player.")
    later = steps[len(steps) // 2 - 1], steps[-1]
    for name, before, after in zip(("server", "player"), *later, strict=True):
        growth = (after - before) * 1024 / (ROUNDS // 2)
        print(f"In the second half, the {name} grew by {growth:.1f} KiB a round.")


if __name__ == "__main__":
    main()
