"""The commands that show play."""

from typing import Annotated

import typer

from ninehole_server.cli.common import (
    DEFAULT_DB,
    Db,
    Json,
    MatchId,
    TournamentId,
    print_json,
    reading,
)
from ninehole_server.errors import InputError
from ninehole_server.text import count


def replay(
    match: MatchId,
    hole: Annotated[int | None, typer.Option(metavar="N", min=1, help="Only this hole.")] = None,
    tournament: TournamentId = None,
    db: Db = DEFAULT_DB,
    as_json: Json = False,
) -> None:
    """Show a stored match move by move.

    Example: ninehole replay 8b3fe2
    """
    from ninehole_server.export.matches import match_document
    from ninehole_server.store.matches import find_match
    from ninehole_server.terminal.match_log import show_match
    from ninehole_server.terminal.screen import make_console, say
    from ninehole_server.terminal.standings import heading

    with reading(db) as session:
        stored, record = find_match(session, match, tournament)
        if hole and hole > stored.rules.holes:
            raise InputError(f"--hole: the match has {count(stored.rules.holes, 'hole')}")
        if as_json:
            print_json(match_document(stored, record))
            return
        console = make_console()
        say(console, heading(stored), "bold")
        show_match(console, record, stored.rules, hole and hole - 1)
