"""`ninehole replay`"""

from typing import Annotated

import typer

from ninehole_server.cli.common import has_terminal, print_json
from ninehole_server.cli.flags import DEFAULT_DB, Db, Json, Log, TournamentId
from ninehole_server.util.errors import InputError
from ninehole_server.util.text import count, one_line


def replay(
    match: Annotated[
        str | None,
        typer.Argument(
            metavar="[MATCH]", help="An id, or the start of one. By default, the latest."
        ),
    ] = None,
    hole: Annotated[int | None, typer.Option(metavar="N", min=1, help="Go to this hole.")] = None,
    seat: Annotated[
        str | None, typer.Option(metavar="N|NAME", help="Show only what this seat knew.")
    ] = None,
    log: Log = False,
    tournament: TournamentId = None,
    db: Db = DEFAULT_DB,
    as_json: Json = False,
) -> None:
    """Step through a stored match.

    Example: ninehole replay 8b3fe2 --seat mine
    """
    from ninehole_server.api import names, queries
    from ninehole_server.export.matches import match_document
    from ninehole_server.terminal.console import make_console, say
    from ninehole_server.terminal.reports.match_log import show_match
    from ninehole_server.terminal.reports.standings import heading

    stored, record, replayed = queries.replay(db, match, tournament)
    if hole and hole > stored.rules.holes:
        raise InputError(f"--hole: the match has {count(stored.rules.holes, 'hole')}")
    viewer = None if seat is None else names.find_seat(seat, record.key.seats)
    if as_json:
        print_json(match_document(stored, record))
    elif has_terminal() and not log:
        from ninehole_server.terminal.apps.replay import ReplayScreen

        title = f"Match {record.key.match_id} of {heading(stored)}"
        ReplayScreen(title, replayed, (hole or 1) - 1, "all" if viewer is None else viewer).show()
    else:
        console = make_console()
        say(console, heading(stored), "bold")
        if viewer is None:
            show_match(console, record, stored.rules, hole and hole - 1)
            return
        for at, frame in enumerate(replayed.frames):
            if hole in (None, frame.hole.number + 1):
                say(console, "\n".join(map(one_line, replayed.lines(at, viewer))))
