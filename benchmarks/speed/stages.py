"""Where the CPU time of a decision goes, in a stored run with the live display."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed import sampler
from benchmarks.speed.runs import Figure, scratch

_BOT = """
import sampler
from ninehole import Bot

sampler.start("bots")

class Sampled(Bot):
    def act(self, view):
        return self.rng.choice(view.legal_actions)
"""


def stages() -> Iterator[Figure]:
    with scratch() as folder:
        shutil.copy(sampler.__file__, folder)
        Path("sampled_bot.py").write_text(_BOT)
        variables = {"SAMPLES": str(folder / "samples"), "TTY_COMPATIBLE": "1", "TERM": "xterm"}
        play = ["run", "sampled_bot.py", "sampled_bot.py", "--rounds", "1500", "--jobs", "1"]
        printed = subprocess.check_output(
            [sys.executable, "sampler.py", *play], env=os.environ | variables, text=True
        )
        reports = list(map(json.loads, Path("samples").read_text().splitlines()))
    decisions = int(re.findall(r"([\d,]+) decisions", printed)[-1].replace(",", ""))
    seconds: defaultdict[tuple[str, str], float] = defaultdict(float)
    for side, by_stage in reports:
        for stage, spent in by_stage.items():
            seconds[side, stage] += spent
    total = sum(seconds.values())
    yield Figure("Microseconds of CPU a decision, in all", f"{1e6 * total / decisions:.1f}")
    for side in ("host", "bots"):
        for (owner, stage), spent in sorted(seconds.items(), key=lambda item: -item[1]):
            if owner == side and spent:
                share = f"{1e6 * spent / decisions:.2f} ({spent / total:.0%})"
                yield Figure(f"{side.capitalize()}: {stage}", share)
