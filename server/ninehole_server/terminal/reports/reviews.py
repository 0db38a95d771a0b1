"""A review: what a bot gives away, its kinds of mistake, and its worst moves."""

from collections.abc import Callable

from rich.console import Console

from ninehole_server.judge.costs import Mistake
from ninehole_server.judge.kinds import lead_of
from ninehole_server.judge.summary import Summary
from ninehole_server.judge.wording import amount_heading, amount_words, move_words, review_lines
from ninehole_server.terminal.board.grids import show_position
from ninehole_server.terminal.console import make_table, say
from ninehole_server.util.text import one_line

Commands = Callable[[Mistake], list[str]]
_Table = tuple[list[str], list[list[object]]]

_KINDS_SHOWN, _MOVES_SHOWN = 6, 3
_FEWER_FOR_A_MATCH = 2  # Its table of holes takes their room.
_HOLES_SHOWN, _GROUPS_SHOWN = 18, 2
_FACTS = {
    "lead": "Its lead",
    "face_down": "Its face-down cards",
    "rival_face_down": "A rival's, at fewest",
    "turn": "Turns played",
}


def show_review(console: Console, review: Summary, commands: Commands) -> None:
    total, note = review_lines(review)
    say(console, f"\n{total}", "bold")
    say(console, note, "dim")
    if review.only:
        console.print("", make_table(*holes_table(review)))
    if review.kinds:
        headings, rows = kinds_table(review)
        headings[-1] += " (--kind WORDS gives examples)"
        console.print("", make_table(headings, rows))
    show_worst(console, review, commands)


def kinds_table(review: Summary) -> _Table:
    kinds, most = review.kinds, _KINDS_SHOWN - _FEWER_FOR_A_MATCH * bool(review.only)
    shown = [
        (f"{kind}\n  {situation.words}" if situation else kind, times, share)
        for kind, times, share, _, situation in kinds
    ]
    if len(kinds) > most + 1:
        rest = kinds[most:]
        sums = sum(kind.count for kind in rest), sum(kind.share for kind in rest)
        shown[most:] = [(f"{len(rest)} other kinds, which --json lists", *sums)]
    rows: list[list[object]] = [
        [amount_words(review, share), f"{times:,}", kind] for kind, times, share in shown
    ]
    return [f">{amount_heading(review)}", ">Times", "Mistake"], rows


def holes_table(review: Summary) -> _Table:
    """In each row, the margin is the sum of the other columns."""
    assert review.only
    record, holes = review.only
    names = record.key.seats
    shares = [-1 if name == review.bot else 1 / (len(names) - 1) for name in names]
    by_hole = []
    for margin, luck, costs in holes:
        by_seat = (share * cost for share, cost in zip(shares, costs, strict=True))
        by_hole.append([margin, luck, *by_seat])
    groups = {str(number): [row] for number, row in enumerate(by_hole[:_HOLES_SHOWN], 1)}
    groups |= {"Rest": by_hole[_HOLES_SHOWN:], "All": by_hole}
    rows: list[list[object]] = [
        [label, *(f"{sum(column):+z.1f}" for column in zip(*group, strict=True))]
        for label, group in groups.items()
        if group
    ]
    heading = ">Mistakes by {}" if len(names) == 2 else ">By {}"
    return [">Hole", ">Margin", ">Luck", *(heading.format(one_line(n)) for n in names)], rows


def show_worst(console: Console, review: Summary, commands: Commands) -> None:
    most = _MOVES_SHOWN - _FEWER_FOR_A_MATCH * bool(review.only)
    if review.wanted:
        _show_split(console, review)
    for mistake in review.worst if review.wanted else review.worst[:most]:
        view = mistake.view
        where = f"Hole {mistake.hole + 1}, move {mistake.move}"
        say(console, f"\n{where} cost {mistake.cost:.1f} points: {mistake.kind}", "bold")
        show_position(console, view, mistake.seats)
        played, best = move_words(mistake.played, view), move_words(mistake.best, view)
        lead = lead_of(view)
        standing = f"{'Behind' if lead < 0 else 'Ahead'} by {abs(lead):.1f}"
        say(console, f"    {standing}. Played {played}. Better: {best}.", "yellow")
        for command in commands(mistake):
            say(console, f"    {command}", "dim")


def _show_split(console: Console, review: Summary) -> None:
    if not review.worst:
        say(console, f'\nIt made no mistake with "{review.wanted}" in its name.')
        return
    say(console, f'\nWhere most of the cost of "{review.wanted}" lies', "bold")
    for fact, shares in review.split.items():
        largest = [f"{group} ({share:.0%})" for group, share in shares.items()][:_GROUPS_SHOWN]
        say(console, f"    {_FACTS[fact]:22}{', '.join(largest)}")
