"""Moves and mistakes, in words."""

from collections.abc import Iterable

from ninehole import Action, Discard, Swap, Take, View
from ninehole_server.judge.costs import Mistake

_LEAST_SHOWN = 0.05  # Any less would be shown as 0.0 points.


def move_words(action: Action, view: View) -> str:
    """The move as it is typed, and then the card or the place that it is about."""
    match action:
        case Swap(slot) if view.grid[slot]:
            return f"{action} (replacing {view.grid[slot]})"
        case Swap(slot):
            row, column = divmod(slot, view.rules.columns)
            return f"{action} (row {row + 1}, column {column + 1})"
        case Take() | Discard():
            return f"{action} ({view.drawn or view.top_discard})"
        case _:
            return str(action)


def cost_line(mistake: Mistake) -> str:
    better = move_words(mistake.best, mistake.view)
    return f"Cost {mistake.cost:.1f}: {mistake.kind}. Better: {better}."


def comment_on(mistake: Mistake) -> str:
    return f"It {mistake.kind}: {mistake.played} cost {mistake.cost:.1f} points."


def worth_a_line(mistakes: Iterable[Mistake]) -> dict[tuple[int, int], Mistake]:
    """By hole and move."""
    return {(each.hole, each.move): each for each in mistakes if each.cost >= _LEAST_SHOWN}


def opinion_note(judge: str) -> str:
    return f"Costs are {judge}'s opinion. It sees only what the mover saw, and may err."
