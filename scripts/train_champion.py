"""Makes champion's shipped weights again, in stages. Each stage saves what it has trained.

    python scripts/train_champion.py [FIRST_STAGE [LAST_STAGE]]

All the stages together take about 15 minutes of CPU.

Stage 0 takes the weights of release 227d17f from git. That release's version of this script made
them from nothing. One machine always makes the same weights, but any change to the size of a batch
changes them by chance, so they need not equal the shipped ones.
"""

import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from ninehole import Rules
from sample_bots.champion import _weights
from sample_bots.champion._game import game_of
from sample_bots.champion._house_rules import tables
from sample_bots.champion._learning import learn
from sample_bots.champion._model import COMMON, MORE_SEATS, SIZE, conditions
from sample_bots.champion._selfplay import first_view

_EARLIER_RELEASE, _FOLDER = "227d17f", "sample_bots/champion/weights"
_EARLIER_FILES = "any", "six", "four", "nine", "cambio"
# These parts of the weights for any rules are kept, so the older options play as they did.
_EARLIER_PARTS = {
    "common", "more seats", "2x2", "2x3", "3x3", "no lines", "lines cross", "knock",
    "flip after discard", "swap face down", "secrets", "trades",
}  # fmt: skip


class Stage(NamedTuple):
    file: str
    """A preset, or "any" for a mix of rules that each have a later option or a wider grid."""
    turns: int
    rate: float


_STAGES = [
    Stage("nine", 1_200_000, 6e-4),
    Stage("any", 1_000_000, 1.2e-3),
    Stage("six", 1_200_000, 3e-4),
    Stage("any", 700_000, 6e-4),
]


def write_earlier_weights(folder: Path) -> None:
    for name in _EARLIER_FILES:
        command = ["git", "show", f"{_EARLIER_RELEASE}:{_FOLDER}/{name}.npz"]
        data = subprocess.check_output(command, cwd=Path(__file__).parent)
        (folder / f"{name}.npz").write_bytes(data)


def _train_any_rules(stage: Stage, seed: int, file: Path) -> None:
    model = _weights.read_model(file)
    for part in conditions(game_of(Rules()), 2):
        model.parts.setdefault(part, np.zeros(SIZE, np.float32))
    later_tables = (
        (rules, seats)
        for rules, seats in tables(seed)
        if not _EARLIER_PARTS.issuperset(model.parts_for(game_of(rules), seats))
    )
    _show(learn(model, later_tables, stage.turns, stage.rate, seed, None, _EARLIER_PARTS, 1))
    _weights.save(model, None, file)


def _train_preset(stage: Stage, seed: int, file: Path) -> None:
    """At two seats. Larger tables keep the weights that they had."""
    rules = first_view(Rules.preset(stage.file), 2, "").rules
    _weights.list_files.cache_clear()
    model = _weights.shipped_model(rules).narrowed(game_of(rules))
    for_more_seats = model.parts[COMMON] + model.parts[MORE_SEATS]
    _show(learn(model, repeat((rules, 2)), stage.turns, stage.rate, seed, processes=1))
    model.parts[MORE_SEATS] = for_more_seats - model.parts[COMMON]
    _weights.save(model, rules, file)


def _show(progress: Iterator[int]) -> None:
    for played in progress:
        print(f"\r{played:,} turns", end="", flush=True)


def main() -> None:
    threadpool_limits(1)  # More threads could change the order of sums.
    first = int(sys.argv[1]) if sys.argv[1:] else 0
    last = int(sys.argv[2]) if sys.argv[2:] else len(_STAGES)
    if first == 0:
        for file in _weights.SHIPPED.glob("*.npz"):
            file.unlink()
        write_earlier_weights(_weights.SHIPPED)
    for number, stage in enumerate(_STAGES, 1):
        if first <= number <= last:
            began = time.process_time()
            train = _train_any_rules if stage.file == _weights.ANY_RULES else _train_preset
            train(stage, 100 + number, _weights.SHIPPED / f"{stage.file}.npz")
            print(f". Stage {number} took {time.process_time() - began:.0f} s of CPU.", flush=True)


if __name__ == "__main__":
    main()
