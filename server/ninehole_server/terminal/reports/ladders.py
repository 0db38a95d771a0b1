"""Ladders: an arena's, and those across tournaments."""

from itertools import groupby

from rich.console import Console
from rich.text import Text

from ninehole_server.model.titles import LEAD_NOTE
from ninehole_server.ratings.ladder import LadderRow, Progress
from ninehole_server.terminal.console import make_table, plain, say
from ninehole_server.terminal.wording import date, rating_cells
from ninehole_server.util.text import count, elo_text, one_line, signed
from ninehole_server.views.ladders import LadderView

_LONGEST_NAME, _COLUMN = 24, 13


def show_ladder(console: Console, ladder: LadderView) -> None:
    if arena := ladder.arena:
        say(console, f"{arena['name']}: {ladder.title}", "bold")
        say(console, " ".join([arena["state_text"], arena["notice"]]).strip() + "\n")
    else:
        say(console, f"{ladder.title}: {count(len(ladder.tournaments), 'tournament')}", "bold")
    groups = [list(group) for _, group in groupby(ladder.rows, key=lambda row: row.group)]
    if len(groups) > 1:
        warning = "have never met: their ratings cannot be compared."
        say(console, f"These {len(groups)} groups of bots {warning}", "yellow")
    headings = [">#", "Bot", ">Version", ">Elo", ">95% interval", ">Matches"]
    headings += [""] if arena else [">Lead", ">Running Elo"]
    for group in groups:
        console.print(make_table(headings, [_cells(row, bool(arena)) for row in group]))
        for row in group:
            if row.plays_like:
                say(console, f"{row.version} {row.plays_like}.", "yellow")
        if group is groups[-1] and not arena:
            say(console, LEAD_NOTE, "dim")
        say(console)


def _cells(row: LadderRow, in_arena: bool) -> list[object]:
    name = plain(row.version.name, "bold" if row.current else "dim")
    who = row.rank or "", name, f"@{row.version.number}"
    cells: list[object] = [*who, *rating_cells(row.rating), f"{row.matches:,}"]
    if in_arena:
        marks = (mark for mark in ("anchor", "provisional", "paused") if getattr(row, mark))
        return [*cells, plain(", ".join(marks), "dim")]
    running = elo_text(row.running_elo) if row.current and row.running_elo else ""
    return [*cells, signed(row.lead_per_hole), running]


def show_history(console: Console, ladder: LadderView, bot: str) -> None:
    rows = []
    for played in (each for each in ladder.past.history if each.version.name == bot):
        tournament = ladder.tournaments[played.tournament]
        when = tournament.id, tournament.name, date(tournament.started_at)
        figures = f"{played.matches:,}", f"{played.wins:,}", elo_text(played.running_elo)
        rows.append([*when, f"@{played.version.number}", *figures])
    headings = [">Id", "Tournament", ">Started", ">Version", ">Matches", ">Won", ">Running Elo"]
    console.print(make_table(headings, rows))
    say(console)


def show_progress(console: Console, ladder: LadderView) -> None:
    """A column for each of the latest tournaments that fit."""
    names = list(dict.fromkeys(row.version.name for row in ladder.rows))
    room = console.width - min(_LONGEST_NAME, max(map(len, names)))
    ids = list(ladder.past.past_elo)[-max(2, room // _COLUMN) :]
    rows = []
    for name in names:
        progress = ladder.past.progress_of(name)
        rows.append([plain(name, "bold"), *(_progress_cell(progress.get(id)) for id in ids)])
    say(console, f"{ladder.title}: Elo after each tournament", "bold")
    titles = (f">{one_line(ladder.tournaments[id].name):.{_COLUMN - 2}}" for id in ids)
    console.print(make_table(["Bot", *titles], rows))
    say(console, "The change is since the bot last played.\n", "dim")


def _progress_cell(progress: Progress | None) -> Text:
    elo, change = progress or (None, None)
    text = "" if change is None else f"{change:+z.0f}"
    style = "green" if (change or 0) > 0 else "dim"
    return Text.assemble("-" if elo is None else elo_text(elo), (f" {text:>4}", style))
