"""A whole training run, with its progress bar and learning curve."""

from collections.abc import Sequence
from copy import deepcopy

import numpy as np
from rich.console import Console
from rich.progress import Progress

from ninehole import Rules

from ._game import game_of
from ._learning import learn
from ._network import Network
from ._selfplay import first_view
from ._trial import lead_over_tactician
from ._weights import Weights

_TWO_SEAT_SHARE = 0.75
_CURVE = 0, 1 / 256, 1 / 64, 1 / 16, 1 / 4, 1  # Most is learnt early.
_TURNS_A_TRIAL_HOLE, _MOST_TRIAL_HOLES = 2000, 256
_BAR_WIDTH, _BAR_POINTS = 16, 4


def train(rules: Rules, turns: int, seed: int, console: Console) -> Weights:
    """First for two seats. The network for larger tables starts from that one."""
    rng = np.random.default_rng(seed)
    trial_holes = min(turns // _TURNS_A_TRIAL_HOLE, _MOST_TRIAL_HOLES)
    console.print("Seats      Turns  Points a hole over tactician", style="bold")
    with Progress(console=console, transient=True) as progress:
        bar = progress.add_task("Self-play", total=turns)

        def stage(
            network: Network, seats: list[int], share: float, rate: float, curve: Sequence[float]
        ) -> None:
            length, shown = round(turns * share), seats[(len(seats) - 1) // 2]
            marks, before = [mark * length for mark in curve], progress.tasks[0].completed
            for played in learn(network, seats, length, rate, seed):
                progress.update(bar, completed=before + played)
                if marks and played >= marks[0]:
                    marks = [mark for mark in marks if mark > played]
                    trial = lead_over_tactician(network, shown, max(2, trial_holes // shown))
                    console.print(f"{shown:5} {played:10,}  {_plotted(*trial)}")

        two_seats = Network.untrained(game_of(rules), rng)
        stage(two_seats, [2], _TWO_SEAT_SHARE, 2e-3, _CURVE)
        more_seats = Network(two_seats.game, deepcopy(two_seats.layers))
        if sizes := [seats for seats in range(3, 7) if _can_deal(rules, seats)]:
            stage(more_seats, sizes, 1 - _TWO_SEAT_SHARE, 1e-3, [0, 1 / 8, 1])
    return Weights(two_seats, more_seats)


def _can_deal(rules: Rules, seats: int) -> bool:
    try:
        first_view(rules, seats, "")
    except ValueError:
        return False
    return True


def _plotted(lead: float, error: float) -> str:
    length = min(_BAR_WIDTH, round(abs(lead) / _BAR_POINTS * _BAR_WIDTH))
    behind, ahead = ("#" * length, "") if lead < 0 else ("", "#" * length)
    return f"{lead:+6.1f} ± {1.96 * error:<4.1f} [red]{behind:>{_BAR_WIDTH}}[/]|[green]{ahead}[/]"
