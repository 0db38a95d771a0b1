"""Where the CPU time of a decision goes, in stored runs with the live display."""

import json
import re
import shutil
import subprocess
from collections import defaultdict
from pathlib import Path

from benchmarks.ratios import sampler
from benchmarks.ratios.installs import Install
from benchmarks.speed.runs import scratch

_RUNS = {("Random", "Random"): 1500, ("Counter", "Tactician"): 400}
_BOT = """
import sampler
from sample_bots.{module} import {kind}

sampler.start("bots")

class Sampled({kind}):
    pass
"""


def print_stages(install: Install) -> None:
    for kinds, rounds in _RUNS.items():
        spent = _microseconds(install, kinds, rounds)
        print(f"\nCPU time of a decision, `{kinds[0].lower()}` against `{kinds[1].lower()}`:\n")
        print("| Stage | Host, µs | Bots, µs |\n|---|---|---|")
        for stage, sides in sorted(spent.items(), key=lambda item: -sum(item[1].values())):
            cells = (f"{sides[side]:.2f}" if sides[side] else "" for side in ("host", "bots"))
            print(f"| {stage} | {' | '.join(cells)} |")
        host, bots = (sum(sides[side] for sides in spent.values()) for side in ("host", "bots"))
        print(f"| In all | {host:.2f} | {bots:.2f} |", flush=True)


def _microseconds(
    install: Install, kinds: tuple[str, str], rounds: int
) -> dict[str, dict[str, float]]:
    """For each stage, on each side."""
    program = Path(sampler.__file__)
    with scratch() as folder:
        build = ["cc", "-O2", "-shared", "-fPIC", "-o", "libsampler.so"]
        subprocess.run([*build, str(program.with_suffix(".c"))], check=True)
        shutil.copy(program, folder)
        for file, kind in zip(("first.py", "second.py"), kinds, strict=True):
            Path(file).write_text(_BOT.format(module=kind.lower(), kind=kind))
        play = ["run", "first.py", "second.py", "--rounds", rounds, "--jobs", 1]
        printed = install.run(
            "python", "sampler.py", *play, SAMPLES=str(folder), TTY_COMPATIBLE="1", TERM="xterm"
        )
        rows = [row for file in folder.glob("*.json") for row in json.loads(file.read_text())]
    decisions = int(re.findall(r"([\d,]+) decisions", printed)[-1].replace(",", ""))
    spent: dict[str, dict[str, float]] = defaultdict(lambda: {"host": 0.0, "bots": 0.0})
    for side, stage, seconds in rows:
        spent[stage][side] += 1e6 * seconds / decisions
    return spent
