"""Ratings across tournaments."""

from itertools import groupby

from rich.console import Console
from rich.text import Text

from ninehole_server.model.titles import LEAD_NOTE, rules_title
from ninehole_server.ratings.ladder import LadderRow, Progress
from ninehole_server.store.ladders import RatedGame
from ninehole_server.terminal.console import make_table, plain, say
from ninehole_server.terminal.wording import date, rating_cells
from ninehole_server.util.text import count, one_line, signed

_LONGEST_NAME, _COLUMN = 24, 13


def show_ladder(console: Console, game: RatedGame, ladder_rows: list[LadderRow]) -> None:
    title = rules_title(game.rules, game.seats)
    say(console, f"{title}: {count(len(game.tournaments), 'tournament')}", "bold")
    groups = [list(group) for _, group in groupby(ladder_rows, key=lambda row: row.group)]
    if len(groups) > 1:
        warning = "have never met: their ratings cannot be compared."
        say(console, f"These {len(groups)} groups of bots {warning}", "yellow")
    for group in groups:
        rows = []
        for row in group:
            name = plain(row.version.name, "bold" if row.current else "dim")
            running = f"{row.running_elo:.0f}" if row.current else ""
            figures = f"{row.matches:,}", signed(row.lead_per_hole), running
            rows.append([name, f"@{row.version.number}", *rating_cells(row.rating), *figures])
        headings = ["Bot", ">Version", ">Elo", ">95% interval", ">Matches", ">Lead", ">Running Elo"]
        console.print(make_table(headings, rows))
        if group is groups[-1]:
            say(console, LEAD_NOTE, "dim")
        say(console)


def show_history(console: Console, game: RatedGame, bot: str) -> None:
    rows = []
    for played in (each for each in game.ladder.history if each.version.name == bot):
        tournament = game.tournaments[played.tournament]
        when = tournament.id, tournament.name, date(tournament.started_at)
        figures = f"{played.matches:,}", f"{played.wins:,}", f"{played.running_elo:.0f}"
        rows.append([*when, f"@{played.version.number}", *figures])
    headings = [">Id", "Tournament", ">Started", ">Version", ">Matches", ">Won", ">Running Elo"]
    console.print(make_table(headings, rows))
    say(console)


def show_progress(console: Console, game: RatedGame, ladder_rows: list[LadderRow]) -> None:
    """A column for each of the latest tournaments that fit."""
    names = list(dict.fromkeys(row.version.name for row in ladder_rows))
    room = console.width - min(_LONGEST_NAME, max(map(len, names)))
    ids = list(game.ladder.past_elo)[-max(2, room // _COLUMN) :]
    rows = []
    for name in names:
        progress = game.ladder.progress_of(name)
        rows.append([plain(name, "bold"), *(_progress_cell(progress.get(id)) for id in ids)])
    say(console, f"{rules_title(game.rules, game.seats)}: Elo after each tournament", "bold")
    titles = (f">{one_line(game.tournaments[id].name):.{_COLUMN - 2}}" for id in ids)
    console.print(make_table(["Bot", *titles], rows))
    say(console, "The change is since the bot last played.\n", "dim")


def _progress_cell(progress: Progress | None) -> Text:
    elo, change = progress or (None, None)
    text = "" if change is None else f"{change:+z.0f}"
    style = "green" if (change or 0) > 0 else "dim"
    return Text.assemble("-" if elo is None else f"{elo:.0f}", (f" {text:>4}", style))
