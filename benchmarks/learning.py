"""Trains the manual's learner in full, and duels it against `counter`.

python -m benchmarks.learning [ROUNDS]
"""

import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.commands import ninehole

PAGE = Path(__file__).parents[1] / "docs/search-and-learning.md"
MATCHES = 200
SECONDS = 600


def train_and_duel(folder: Path, rounds: str = "400") -> bool:
    (folder / "learner").mkdir()
    blocks = re.findall(r"```python\n# (learner/\S+)\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)
    for name, code in blocks:
        (folder / name).write_text(code, "utf-8")
    began = time.monotonic()
    subprocess.run([sys.executable, "learner/train.py", rounds], cwd=folder, check=True)
    took = time.monotonic() - began
    print(f"Trained for {rounds} rounds in {took:.0f} s (target: {SECONDS} s)", flush=True)

    terms = "--matches", MATCHES, "--seed", "learning", "--json"
    duel = json.loads(ninehole(folder, "duel", "learner", "counter", *terms))
    margin, error = duel["margin"], 1.96 * duel["margin_error"]
    print(f"Over counter, in {MATCHES} matches: {margin:+.2f} ± {error:.2f} points a hole")
    return bool(took < SECONDS and margin > error)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not train_and_duel(Path(scratch), *sys.argv[1:]))
