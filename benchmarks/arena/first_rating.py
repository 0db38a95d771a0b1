"""From `ninehole submit` to a first rating, for a quick bot among 30, while the arena is busy.

python -m benchmarks.arena.first_rating
"""

import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.arena.servers import quick_bot, server
from benchmarks.commands import NINEHOLE

OTHERS, TRIES = 26, 6  # With the four anchors, the others make 30.


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, server(Path(folder)) as arena:
        for number in range(OTHERS):
            assert arena.upload(arena.join(f"bot {number}"), quick_bot(number))["accepted"]
        while any(row["elo"] is None for row in arena.ladder().values()):
            time.sleep(1)
        times = []
        for number in range(TRIES):
            time.sleep(3 * number)  # So as to arrive at different points of a round.
            Path(folder, "new.py").write_text(quick_bot(100 + number))
            words = (
                "submit",
                "new.py",
                "--to",
                str(arena.http.base_url),
                "--key",
                "k",
                "--name",
                "new",
            )
            began, settings = time.monotonic(), os.environ | {"XDG_CONFIG_HOME": folder}
            subprocess.run(
                [*NINEHOLE, *words], cwd=folder, env=settings, check=True, capture_output=True
            )
            checked = time.monotonic() - began
            while (row := arena.ladder()["new"])["elo"] is None:
                time.sleep(0.5)
            times.append(time.monotonic() - began)
            error = (row["elo_high"] - row["elo_low"]) / 2
            print(f"Checked after {checked:.0f} s, rated after {times[-1]:.0f} s, to ±{error:.0f}.")
        print(f"Median {median(times):.0f} s, longest {max(times):.0f} s.")


if __name__ == "__main__":
    main()
