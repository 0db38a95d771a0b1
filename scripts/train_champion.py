"""Makes champion's shipped weights again, from nothing. It takes about an hour on two cores.

python scripts/train_champion.py
"""

import os
import subprocess
import sys

from rich.progress import Progress

from ninehole import Rules

_GENERAL_TURNS, _GENERAL_RATE = 8_000_000, 1.2e-3
_FURTHER_TURNS = {"six": 1_500_000, "four": 500_000, "nine": 1_000_000, "cambio": 1_500_000}


def turns_on(preset: str) -> int:
    """About how long the shipped weights trained on these very rules."""
    from sample_bots.champion._house_rules import share_of

    return round(_GENERAL_TURNS * share_of(preset)) + _FURTHER_TURNS.get(preset, 0)


def main() -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Before anything imports numpy.
    import numpy as np

    from sample_bots.champion import _game, _house_rules, _learning, _messages, _model, _weights

    model = _model.Model.untrained(_game.game_of(Rules()), np.random.default_rng(0))
    with Progress() as progress:
        bar = progress.add_task("Any rules", total=_GENERAL_TURNS)
        for played in _learning.learn(
            model, _house_rules.tables(0), _GENERAL_TURNS, _GENERAL_RATE, 0
        ):
            progress.update(bar, completed=played)
    _weights.save(model, None, _weights.SHIPPED / "any.npz")
    for preset, turns in _FURTHER_TURNS.items():
        (_weights.SHIPPED / f"{preset}.npz").unlink(missing_ok=True)
        words = preset, "--turns", str(turns), "--seed", "1", "--output", _weights.SHIPPED.parent
        subprocess.check_call([sys.executable, "-m", _messages.TRAINER, *words])


if __name__ == "__main__":
    main()
