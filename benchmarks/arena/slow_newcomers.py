"""From an upload to a first rating, for a quick bot that comes just after two slow ones.

python -m benchmarks.arena.slow_newcomers
"""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.arena.servers import Server, quick_bot, server

# It takes 0.8 s of its 1 s for each move, if the condition holds.
SLOW = """import time
from sample_bots.greedy import Greedy
class Slow(Greedy):
    def act(self, view):
        if {}:
            time.sleep(0.8)
        return super().act(view)
"""
# The check meets few moves of the last two holes.
CASES = {
    "are in their first rounds": ("True", True),
    "are still being checked": ("True", False),
    "are slower than their checks showed": ("view.hole > 6", True),
}


def seconds_to_a_rating(arena: Server, condition: str, after_checks: bool) -> float:
    while any(row["elo"] is None for row in arena.ladder().values()):
        time.sleep(1)
    with ThreadPoolExecutor() as threads:
        source = SLOW.format(condition)
        uploads = [threads.submit(arena.upload, arena.join(name), source) for name in ("a", "b")]
        if after_checks:
            assert all(upload.result()["accepted"] for upload in uploads)
        time.sleep(2)
        began = time.monotonic()
        assert arena.upload(arena.join("quick"), quick_bot(1))["accepted"]
        while arena.ladder()["quick"]["elo"] is None:
            time.sleep(0.5)
        return time.monotonic() - began


def main() -> None:
    for case, terms in CASES.items():
        with tempfile.TemporaryDirectory() as folder, server(Path(folder)) as arena:
            print(f"The slow ones {case}: {seconds_to_a_rating(arena, *terms):.0f} s.")


if __name__ == "__main__":
    main()
