"""Times that are compared are taken side by side, since a machine's speed drifts."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import median

from benchmarks.commands import NINEHOLE
from benchmarks.speed.runs import (
    HASTY,
    Figure,
    peak_memory_of,
    run,
    scratch,
    seconds_of,
)

REPEATS = 3
MIB = 1 << 20

_THINK = """end = time.thread_time() + 0.002
        while time.thread_time() < end: pass"""
# Notes the times, since boot, at which its process was created and had loaded.
_NOTE_START = """
import os, time
born = int(open("/proc/self/stat").read().split()[21]) / os.sysconf("SC_CLK_TCK")
with open({log!r}, "a") as log:
    log.write(f"{{born}} {{time.clock_gettime(time.CLOCK_BOOTTIME)}}\\n")
"""


def _each(values: Iterable[float], format: str) -> str:
    return "; ".join(f"{value:{format}}" for value in values)


def jobs() -> Iterator[Figure]:
    first, second = sorted(os.sched_getaffinity(0))[:2]
    play = ["thinker.py", "thinker.py", "--rounds", 50]
    with scratch():
        Path("thinker.py").write_text("import time" + HASTY.format(think=_THINK))
        pinned = run(*play, cores=[first])
        for flags in ([], ["--jobs", "2"], ["--cluster", "local", "--jobs", "2"]):
            gain = run(*play, *flags, cores=[first, second]).rate / pinned.rate
            name = f"With 2 ms bots, two cores over one: `{' '.join(['run', *flags])}`"
            yield Figure(name, f"{gain:.2f}")


def start_up() -> Iterator[Figure]:
    command = shutil.which("ninehole", path=os.path.dirname(sys.executable))
    assert command
    pairs = [
        (seconds_of(sys.executable, "-c", "pass"), seconds_of(command, "--help")) for _ in range(15)
    ]
    bare, helped = map(median, zip(*pairs, strict=True))
    name = f"Seconds for `--help`, where `python -c pass` takes {bare:.3f}"
    yield Figure(name, f"{helped:.3f}")


def growth() -> Iterator[Figure]:
    """The small run is made before and after the large one."""
    play, export = ["hasty.py", "hasty.py", "--rounds"], [*NINEHOLE, "export", "--format", "csv"]
    with scratch():
        Path("hasty.py").write_text(HASTY.format(think=""))
        before = run(*play, 5_000)
        large = run(*play, 50_000)
        size = Path("ninehole.db").stat().st_size / large.matches
        standings = median(seconds_of(*NINEHOLE, "standings") for _ in range(REPEATS))
        exported = peak_memory_of(*export)
        after = run(*play, 5_000)
        exported_small = peak_memory_of(*export)
    small = (before.seconds + after.seconds) / 2
    times = f"{large.seconds / small:.1f} ({large.seconds:.0f} s and {small:.1f} s)"
    name = "Time for 100,000 matches of nine holes, over 10,000"
    yield Figure(name, times)
    peaks = _each((before.host_memory / MIB, large.host_memory / MIB), ".0f")
    yield Figure("The host's peak MiB, for each", peaks)
    yield Figure("Bytes stored for a match", f"{size:,.0f}")
    sizes = _each((exported_small / MIB, exported / MIB), ".0f")
    yield Figure("An export's peak MiB, for each", sizes)
    yield Figure("Seconds for `standings` of 100,000", f"{standings:.2f}")


def field() -> Iterator[Figure]:
    """One hole needs the same starts as nine, and so gives them a larger share of the time."""
    with scratch() as folder:
        source = _NOTE_START.format(log=str(folder / "starts")) + HASTY.format(think="")
        for number in range(100):
            Path(f"bot{number}.py").write_text(source)
        played = run("bot*.py", "--rounds", 20, "--holes", 1)
        standings = seconds_of(*NINEHOLE, "standings")
        lines = Path("starts").read_text().splitlines()
    starts = sorted((float(born), float(loaded)) for born, loaded in map(str.split, lines))
    starting = covered = 0.0
    for born, loaded in starts:
        starting += max(0.0, loaded - max(born, covered))
        covered = max(covered, loaded)
    share = starting / played.seconds
    size = f"{played.matches:,} matches in {played.seconds:.0f} s, with {len(starts)} starts"
    yield Figure("100 bots, 20 rounds of one hole", size)
    yield Figure("Its time with any process starting", f"{share:.0%}")
    yield Figure("Seconds for its `standings`", f"{standings:.2f}")
    yield Figure("Its most processes at once", str(played.processes))
