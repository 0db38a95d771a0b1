"""How results show themselves: as text for `print`, and as HTML in a notebook."""

import io
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from rich.console import Console

from ninehole_server.judge.summary import Summary as ReviewSummary
from ninehole_server.judge.wording import review_lines
from ninehole_server.model.matches import MatchRecord
from ninehole_server.model.stages import explanations
from ninehole_server.replay.narration import result_line
from ninehole_server.replay.walk import finished_holes
from ninehole_server.store.reports import Report
from ninehole_server.store.stored import StoredTournament
from ninehole_server.terminal.console import make_table, say
from ninehole_server.terminal.reports import duels, reviews, standings, tunings
from ninehole_server.terminal.reports.match_log import show_scorecard

_WIDTH = 120


class Summary(NamedTuple):
    """A table, with lines of text above it and below it."""

    above: Sequence[str]
    headings: Sequence[str] = ()
    rows: Sequence[Sequence[object]] = ()
    below: Sequence[str] = ()


def summary_of(report: Report) -> Summary:
    tournament = report.tournament
    title = standings.heading(tournament)
    if report.duel:
        reasons = [f"{name}: {why}" for name, why in tournament.withdrawn.items()]
        table = duels.habits_table(tournament, report.duel)
        below = title if tournament.finished else f"{title}, unfinished"
        return Summary([*duels.summary_lines(report.duel), *reasons], *table, [below])
    notes = [note for note, _ in standings.standings_notes(report)]
    notes += explanations(report.stages)
    above = f"{title}. {standings.progress_of(tournament, running=False)}."
    return Summary([above], *standings.standings_table(report.standings), notes)


def summary_of_tuning(stored: StoredTournament, tuning: Mapping[str, Any]) -> Summary:
    below = [*tunings.verdict_lines(tuning), f"params={tuning['params']!r}"]
    title = f"{standings.heading(stored)}. {standings.progress_of(stored, running=False)}."
    return Summary([title], *tunings.effects_table(tuning, ascii=False), below)


def review_as_text(review: ReviewSummary) -> str:
    reviews.show_review(_console(text := io.StringIO()), review, lambda mistake: [])
    return text.getvalue().strip()


def review_as_html(review: ReviewSummary) -> str:
    reviews.show_worst(_console(text := io.StringIO()), review, lambda mistake: [])
    holes = as_html(Summary([], *reviews.holes_table(review))) if review.only else ""
    summary = Summary(review_lines(review), *reviews.kinds_table(review))
    return as_html(summary, text=text.getvalue()) + holes


def as_text(summary: Summary) -> str:
    console = _console(text := io.StringIO())
    say(console, "\n".join(summary.above))
    console.print(make_table(summary.headings, summary.rows))
    say(console, "\n".join(summary.below))
    return text.getvalue().rstrip()


def as_html(summary: Summary, page: str = "", text: str = "") -> str:
    from ninehole_server.web.rendering import render  # Not at the top: commands do not need Jinja.

    return render("notebook.html", **summary._asdict(), page=page, text=text)


def match_as_text(tournament: StoredTournament, record: MatchRecord) -> str:
    scores = [hole.scores for hole in finished_holes(record, tournament.rules)]
    show_scorecard(console := _console(text := io.StringIO()), record, scores)
    say(console, "\n".join(_faults(record)))
    return text.getvalue().rstrip()


def match_as_html(tournament: StoredTournament, record: MatchRecord) -> str:
    """The replay has a frame of its own, so that its style cannot change the notebook's."""
    from ninehole_server.web.rendering import render
    from ninehole_server.web.replays import shown_match

    shown = shown_match(record, tournament.rules, about_faults=True)
    about = {"title": "Replay", "reason": standings.heading(tournament)}
    page = render("match.html", tournament=tournament, shown=shown, notable=about)
    return as_html(Summary([f"Match {result_line(record)}", *_faults(record)]), page)


def _faults(record: MatchRecord) -> list[str]:
    """The first of each seat."""
    first = {fault.seat: fault for fault in reversed(record.faults)}
    return [
        f"Fault by {record.key.seats[seat]} at view({fault.hole}, {fault.move}), "
        f"{fault.cause.kind}: {fault.cause.detail}"
        for seat, fault in sorted(first.items())
    ]


def _console(text: io.StringIO) -> Console:
    return Console(file=text, width=_WIDTH, force_terminal=False, force_jupyter=False, markup=False)
