"""Train champion by self-play, for any rules. It starts from the shipped weights.

Example: python -m sample_bots.champion.train six --set columns=4
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NoReturn

from rich.console import Console

from ninehole import Rules, parse_options

_TURNS, _SMALL_GRID_TURNS = 1_200_000, 300_000
_BOT = """\
from pathlib import Path

from sample_bots.champion import Champion


class MyChampion(Champion):
    def __init__(self):
        super().__init__(Path(__file__).parent / "weights")
"""


def _main() -> None:
    given = _parser().parse_args()
    # Threads would gain nothing on arrays this small, and could change the order of sums.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[variable] = "1"
    from ._course import train
    from ._selfplay import first_view
    from ._weights import read, save

    folder = given.output / "weights"
    file = folder / (re.sub(r"[^\w=.-]+", "_", "_".join([given.preset, *given.set]))[:200] + ".npz")
    try:
        rules = Rules.preset(given.preset, **parse_options(given.set))
        first_view(rules, 2, "")
        if given.turns is None:
            given.turns = _TURNS if rules.rows * rules.columns >= 6 else _SMALL_GRID_TURNS
        if given.turns < 1 or given.seed < 0:
            raise ValueError("--turns must be at least 1, and --seed at least 0")
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()  # Better to fail now than after training.
        for other in sorted(set(folder.glob("*.npz")) - {file}):
            read(other)  # With one that is damaged, the bot would not load.
    except (ValueError, OSError) as error:
        _refuse(error)

    console, began = Console(highlight=False, soft_wrap=True), time.monotonic()
    model = train(rules, given.turns, given.seed, console)
    try:
        save(model, rules, file)
        if not (given.output / "bot.py").exists():
            (given.output / "bot.py").write_text(_BOT)
    except (ValueError, OSError) as error:
        _refuse(error)
    took = f"{time.monotonic() - began:.0f} s"
    duel = ["ninehole", "duel", str(given.output), "tactician", "--rules", given.preset]
    duel += [word for option in given.set for word in ("--set", option)]
    line = subprocess.list2cmdline(duel) if sys.platform == "win32" else shlex.join(duel)
    console.print(f"Wrote {file} after {took}. Try it:\n  {line}", markup=False)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m sample_bots.champion.train",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("preset", metavar="PRESET", help="A variant from `ninehole rules`.")
    add("--set", action="append", default=[], metavar="OPTION=VALUE", help="May be repeated.")
    about = f"Of self-play. By default, {_TURNS}, or {_SMALL_GRID_TURNS} with under six cards."
    add("--turns", type=int, metavar="N", help=about)
    add("--seed", type=int, default=0, metavar="N", help="By default, %(default)s.")
    about = "The bot to make, or to add weights to. By default, %(default)s."
    add("--output", type=Path, default=Path("my-champion"), metavar="FOLDER", help=about)
    return parser


def _refuse(error: Exception) -> NoReturn:
    print(f"Error: {error}", file=sys.stderr)
    sys.exit(2)


if __name__ == "__main__":
    try:
        _main()
    except KeyboardInterrupt:
        sys.exit(130)
