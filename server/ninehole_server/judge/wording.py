"""Moves, mistakes and reviews, in words."""

from collections.abc import Iterable

from ninehole import Action, Discard, Swap, Take, View
from ninehole_server.judge.costs import Mistake
from ninehole_server.judge.summary import FEWEST_MEASURED_DEALS, Summary
from ninehole_server.util.text import count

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


def review_lines(review: Summary) -> list[str]:
    """The total, and a note on what is measured and what is opinion."""
    if review.measured is None:
        return _opinion_lines(review)
    bot, judge = review.bot, review.judge
    behind, _, low, high, matches = review.measured
    if low > 0:
        total = f"gives away {behind:.2f} points a hole to {judge} (95%: {low:.2f} to {high:.2f})"
    else:
        standing = "ahead of" if high < 0 else "not clearly ahead of or behind"
        margin = f"{-behind:+z.2f} points a hole (95%: {-high:+z.2f} to {-low:+z.2f})"
        total = f"is {standing} {judge}: {margin}"
    note = f"That is its real margin, without the luck. The mistakes are {judge}'s opinion"
    if matches != review.matches:
        note += f" of {count(review.matches, 'match')}"
    return [f"{bot} {total}, in {count(matches, 'match')}.", f"{note}."]


def _opinion_lines(review: Summary) -> list[str]:
    bot, judge, cost = review.bot, review.judge, review.cost_per_hole
    total = f"In {judge}'s opinion, {bot} gives away {cost:.2f} points a hole"
    if review.only:
        note = "The judge sees only what the mover saw, and may err."
        return [f"{total} in match {review.only[0].key.match_id}.", note]
    needs = f"{FEWEST_MEASURED_DEALS} deals against the judge alone"
    note = f"The judge may err. A measured total needs {needs}."
    return [f"{total}, in {count(review.matches, 'match')}.", note]


def amount_heading(review: Summary) -> str:
    return "Points a hole" if review.has_points_to_share else "Share"


def amount_words(review: Summary, share: float) -> str:
    """What some mistakes cost, to go under the `amount_heading`."""
    return f"{share * review.cost_per_hole:.2f}" if review.has_points_to_share else f"{share:.0%}"
