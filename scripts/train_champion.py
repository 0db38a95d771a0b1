"""Makes champion's shipped weights again, in stages. Each stage saves what it has trained.

    python scripts/train_champion.py [FIRST_STAGE [LAST_STAGE]]

Stage 0 takes the weights of release 227d17f from git. That release's version of this script made
them from nothing. One machine always makes the same weights.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from ninehole import Rules

_EARLIER_RELEASE, _FOLDER = "227d17f", "sample_bots/champion/weights"
_EARLIER_FILES = "any", "six", "four", "nine", "cambio"
# These parts of the weights for any rules are kept, so the older options play as they did.
_EARLIER_PARTS = (
    "common", "more seats", "2x2", "2x3", "3x3", "no lines", "lines cross", "knock",
    "flip after discard", "swap face down", "secrets", "trades",
)  # fmt: skip


class Stage(NamedTuple):
    file: str
    """A preset, or "any" for a mix of rules that each have a later option or a wider grid."""
    turns: int
    rate: float


_STAGES = [
    Stage("nine", 1_500_000, 8e-4),
    Stage("any", 1_500_000, 1.2e-3),
]


def write_earlier_weights(folder: Path) -> None:
    for name in _EARLIER_FILES:
        command = ["git", "show", f"{_EARLIER_RELEASE}:{_FOLDER}/{name}.npz"]
        data = subprocess.check_output(command, cwd=Path(__file__).parent)
        (folder / f"{name}.npz").write_bytes(data)


def _train(stage: Stage, seed: int) -> None:
    import numpy as np

    from sample_bots.champion import _house_rules, _learning, _model, _weights
    from sample_bots.champion._game import game_of

    _weights.list_files.cache_clear()
    file = _weights.SHIPPED / f"{stage.file}.npz"
    if stage.file == _weights.ANY_RULES:
        rules, fixed, model = None, set(_EARLIER_PARTS), _weights.read_model(file)
        for part in _model.conditions(game_of(Rules()), 2):
            model.parts.setdefault(part, np.zeros(_model.SIZE, np.float32))
    else:
        rules, fixed = Rules.preset(stage.file), set()
        model = _weights.shipped_model(rules).narrowed(game_of(rules))
    tables = (
        (dealt, seats)
        for dealt, seats in _house_rules.tables(seed, rules)
        if not fixed.issuperset(model.parts_for(game_of(dealt), seats))
    )
    for played in _learning.learn(
        model, tables, stage.turns, stage.rate, seed, fixed=fixed, processes=1
    ):
        print(f"\r{stage.file}: {played:,} of {stage.turns:,} turns", end="", flush=True)
    _weights.save(model, rules, file)


def main() -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Before anything imports numpy.
    first = int(sys.argv[1]) if sys.argv[1:] else 0
    last = int(sys.argv[2]) if sys.argv[2:] else len(_STAGES)
    if first == 0:
        folder = Path(__file__).parent.parent / _FOLDER
        for file in folder.glob("*.npz"):
            file.unlink()
        write_earlier_weights(folder)
    for number, stage in enumerate(_STAGES, 1):
        if first <= number <= last:
            began = time.process_time()
            _train(stage, seed=100 + number)
            print(f". Stage {number} took {time.process_time() - began:.0f} s of CPU.", flush=True)


if __name__ == "__main__":
    main()
