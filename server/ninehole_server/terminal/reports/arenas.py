"""An arena's ladder, from the document that `/api/ladder` gives."""

from collections.abc import Mapping
from typing import Any

from rich.console import Console

from ninehole.rules.options import Rules
from ninehole_server.model.titles import ARENA_STATES, rules_title
from ninehole_server.terminal.console import make_table, plain, say


def show_arena(console: Console, document: Mapping[str, Any]) -> None:
    arena, rows = document["arena"], []
    say(console, f"{arena['name']}: {rules_title(Rules(**arena['rules']), arena['seats'])}", "bold")
    say(console, " ".join([ARENA_STATES[arena["state"]], arena["notice"]]).strip() + "\n")
    for row in document["ladder"]:
        rated = row["elo"] is not None
        rating = (
            [f"{row['elo']:.0f}", f"{row['elo_low']:.0f} to {row['elo_high']:.0f}"]
            if rated
            else "--"
        )
        marks = ", ".join(mark for mark in ("anchor", "provisional", "paused") if row[mark])
        who = row["rank"], plain(row["name"], "bold"), f"@{row['version']}"
        rows.append([*who, *rating, f"{row['matches']:,}", plain(marks, "dim")])
    headings = [">#", "Bot", ">Version", ">Elo", ">95% interval", ">Matches", ""]
    console.print(make_table(headings, rows))
