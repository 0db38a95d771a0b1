"""Time the checkout and release 0.1.0 in turn, and then print the checkout's time by stage."""

import argparse
import json
import sys
from statistics import median

from benchmarks.ratios.installs import Install, checkout, release
from benchmarks.ratios.rows import ROWS, Row, Timing
from benchmarks.ratios.stages import print_stages
from benchmarks.speed.runs import scratch


def main() -> None:
    names = [*ROWS, "stages"]
    parser = argparse.ArgumentParser("python -m benchmarks.ratios", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of: {', '.join(names)}")
    parser.add_argument("--reuse", action="store_true", help="reuse 0.1.0's last times, if any")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(names):
        parser.error(f"there is no row {unknown.pop()}. The rows are {', '.join(names)}")
    chosen = options.rows or names
    new = checkout()
    print(new.run("ninehole", "--version"), flush=True)
    differing = []
    if rows := [name for name in chosen if name in ROWS]:
        old = release()
        print("| Work | 0.1.0, s | Checkout, s | Times as fast | Records |\n|---|---|---|---|---|")
        differing = [name for name in rows if not compare(name, old, new, options.reuse)]
    if "stages" in chosen:
        print_stages(new)
    if differing:
        sys.exit(f"The records differ from 0.1.0's in: {', '.join(differing)}")


def compare(name: str, old: Install, new: Install, reuse: bool) -> bool:
    """Prints the row, and returns whether the records agree.

    The checkout is timed before and after each run of the release, since a machine's speed drifts.
    """
    row, saved = ROWS[name], old.folder / f"{name}.json"
    kept = json.loads(saved.read_text()).get(row.title) if reuse and saved.exists() else None
    olds, news = [Timing(*timing) for timing in kept or []], [measure(row, new)]
    for _ in range(row.repeats - bool(kept)):
        if not kept:
            olds.append(measure(row, old))
        news.append(measure(row, new))
    saved.write_text(json.dumps({row.title: olds}))
    before, after = (median(timing.seconds for timing in each) for each in (olds, news))
    records = {timing.records for timing in olds + news}
    verdict = "not compared" if records == {None} else "the same" if len(records) == 1 else "DIFFER"
    times = f"{before:.2f}{' (reused)' if kept else ''} | {after:.2f} | {before / after:.1f}"
    print(f"| {row.title} | {times} | {verdict} |", flush=True)
    return len(records) == 1


def measure(row: Row, install: Install) -> Timing:
    with scratch():
        return row.measure(install)


if __name__ == "__main__":
    main()
