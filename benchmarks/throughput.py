"""Decisions a second of a whole stored run, beside a bare gRPC echo.

python -m benchmarks.throughput
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.echo import echo_rate

TARGET = 4.0


def timed_run(*arguments: str) -> tuple[float, int, float]:
    """Seconds from launch to exit, the decisions made, and the bytes stored for each match."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "ninehole_server", "run", *arguments, "--json"]
        database = Path(folder, "benchmark.db")
        began = time.perf_counter()
        done = subprocess.run([*command, "--db", database], capture_output=True, check=True)
        seconds = time.perf_counter() - began
        report = json.loads(done.stdout)
        if any(row["faults"] for row in report["standings"]):
            sys.exit("A bot made a fault, so the run does not count.")
        return seconds, report["decisions"], database.stat().st_size / report["matches"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=1500)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    ratios = []
    for _ in range(options.repeats):
        echo = echo_rate(seconds=3)
        seconds, decisions, size = timed_run("random", "random", "--rounds", str(options.rounds))
        ratios.append(decisions / seconds / echo)
        print(
            f"echo {echo:,.0f}/s; run {decisions / seconds:,.0f}/s, {ratios[-1]:.1f} times the "
            f"echo ({decisions:,} decisions in {seconds:.1f} s; {size:,.0f} bytes a match)"
        )
    print(f"median: {statistics.median(ratios):.1f} times the echo (the target is {TARGET:g})")
    times = [timed_run()[0] for _ in range(options.repeats)]
    print("ninehole run, with no argument:", ", ".join(f"{seconds:.1f} s" for seconds in times))
    if statistics.median(ratios) < TARGET:
        sys.exit(1)


if __name__ == "__main__":
    main()
