"""A whole training run, with its progress bar and learning curve."""

from rich.console import Console
from rich.progress import Progress

from ninehole import Rules

from ._game import game_of
from ._grids import has_usual_grid
from ._house_rules import tables
from ._learning import learn
from ._model import Model
from ._selfplay import first_view
from ._trial import lead_over_tactician
from ._weights import shipped_model

_RATE, _NEW_GRID_RATE = 5e-4, 1.2e-3
_CURVE = 0, 1 / 64, 1 / 16, 1 / 4, 1 / 2, 1  # Most is learnt early.
_TURNS_A_TRIAL_DEAL, _MOST_TRIAL_DEALS = 4000, 128
_BAR_WIDTH, _BAR_POINTS = 16, 4


def train(rules: Rules, turns: int, seed: int, console: Console) -> Model:
    """It starts from the shipped weights, and plays at every size of table, but mostly at two."""
    game = game_of(first_view(rules, 2, "").rules)
    model = shipped_model(rules).narrowed(game)
    rate = _RATE if has_usual_grid(rules) else _NEW_GRID_RATE
    deals = max(2, min(turns // _TURNS_A_TRIAL_DEAL, _MOST_TRIAL_DEALS))
    marks = [share * turns for share in _CURVE]
    console.print("     Turns  Points a hole over tactician, at two seats", style="bold")
    with Progress(console=console, transient=True) as progress:
        bar = progress.add_task("Self-play", total=turns)
        for played in learn(model, tables(seed, only=rules), turns, rate, seed):
            progress.update(bar, completed=played)
            if marks and played >= marks[0]:
                marks = [mark for mark in marks if mark > played]
                trial = lead_over_tactician(model.network(game, 2), deals)
                console.print(f"{played:10,}  {_plotted(*trial)}")
    return model


def _plotted(lead: float, error: float) -> str:
    length = min(_BAR_WIDTH, round(abs(lead) / _BAR_POINTS * _BAR_WIDTH))
    behind, ahead = ("#" * length, "") if lead < 0 else ("", "#" * length)
    return f"{lead:+6.1f} ± {1.96 * error:<4.1f} [red]{behind:>{_BAR_WIDTH}}[/]|[green]{ahead}[/]"
