"""Time the checkout and the last release in turn. By default, on the rows that have a target."""

import argparse
import sys
from statistics import median

from benchmarks.ratios.installs import RELEASE, Install, checkout, release
from benchmarks.ratios.rows import ROWS, Row, Timing
from benchmarks.ratios.stages import print_stages
from benchmarks.speed.runs import scratch

_HEADINGS = (
    *("Work", f"{RELEASE}, s", "Checkout, s", "Times as quick", "Range"),
    *("At least", "Aim", "Result", "Seeded play"),
)


def main() -> None:
    names = [*ROWS, "stages"]
    parser = argparse.ArgumentParser("python -m benchmarks.ratios", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of: {', '.join(names)}")
    parser.add_argument("--all", action="store_true", help="every row, and the time by stage")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(names):
        parser.error(f"there is no row {unknown.pop()}. The rows are {', '.join(names)}")
    with_targets = [name for name, row in ROWS.items() if row.target]
    chosen = names if options.all else options.rows or with_targets
    new = checkout()
    print(f"Checkout: {new.core()}", flush=True)
    differing = []
    if rows := [name for name in chosen if name in ROWS]:
        old = release()
        print(f"{RELEASE}: {old.core()}\n")
        print_cells(*_HEADINGS)
        print_cells(*["---"] * len(_HEADINGS))
        differing = [name for name in rows if not compare(ROWS[name], old, new)]
    if "stages" in chosen:
        print_stages(new)
    if differing:
        sys.exit(f"Seeded play differs from {RELEASE}'s in: {', '.join(differing)}")


def compare(row: Row, old: Install, new: Install) -> bool:
    """Prints the row, and returns whether the records agree.

    A machine's speed drifts, so the two take turns to go first. The ratio is that of their
    medians, and the range is that of the ratios of single turns.
    """
    timings: dict[Install, list[Timing]] = {old: [], new: []}
    for turn in range(row.repeats):
        for install in (old, new) if turn % 2 else (new, old):
            with scratch():
                timings[install].append(row.measure(install))
    olds, news = ([timing.seconds for timing in timings[each]] for each in (old, new))
    ratio = median(olds) / median(news)
    ratios = [before / after for before, after in zip(olds, news, strict=True)]
    records = {
        None if row.has_champion else timing.records for timing in timings[old] + timings[new]
    }
    print_cells(
        row.title,
        f"{median(olds):.3g}",
        f"{median(news):.3g}",
        f"{ratio:.2f}",
        f"{min(ratios):.2f} to {max(ratios):.2f}",
        *((*row.target, row.target.result(ratio)) if row.target else ("", "", "")),
        "not compared" if records == {None} else "the same" if len(records) == 1 else "DIFFERS",
    )
    return len(records) == 1


def print_cells(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main()
