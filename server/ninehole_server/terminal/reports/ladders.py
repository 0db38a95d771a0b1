"""Ratings across tournaments."""

from itertools import groupby

from rich.console import Console

from ninehole_server.model.titles import rules_title
from ninehole_server.ratings.ladder import LadderRow
from ninehole_server.store.ladders import RatedGame
from ninehole_server.terminal.console import make_table, plain, say
from ninehole_server.terminal.wording import date, rating_cells
from ninehole_server.util.text import count


def show_ladder(console: Console, game: RatedGame, rungs: list[LadderRow]) -> None:
    title = rules_title(game.rules, game.seats)
    say(console, f"{title}: {count(len(game.tournaments), 'tournament')}", "bold")
    groups = [list(group) for _, group in groupby(rungs, key=lambda rung: rung.group)]
    if len(groups) > 1:
        warning = "have never met: their ratings cannot be compared."
        say(console, f"These {len(groups)} groups of bots {warning}", "yellow")
    for group in groups:
        rows = (
            [
                plain(rung.version.name, "bold" if rung.current else "dim"),
                f"@{rung.version.number}",
                *rating_cells(rung.rating),
                f"{rung.matches:,}",
                f"{rung.running_elo:.0f}" if rung.current else "",
            ]
            for rung in group
        )
        headings = ["Bot", ">Version", ">Elo", ">95% interval", ">Matches", ">Running Elo"]
        console.print(make_table(headings, rows))
        say(console)


def show_history(console: Console, game: RatedGame, bot: str) -> None:
    rows = (
        [
            str(played.tournament),
            game.tournaments[played.tournament].name,
            date(game.tournaments[played.tournament].started_at),
            f"@{played.version.number}",
            f"{played.matches:,}",
            f"{played.wins:,}",
            f"{played.running_elo:.0f}",
        ]
        for played in game.ladder.history
        if played.version.name == bot
    )
    headings = [">Id", "Tournament", ">Started", ">Version", ">Matches", ">Won", ">Running Elo"]
    console.print(make_table(headings, rows))
    say(console)
