"""`ninehole list`"""

from typing import Annotated

import typer

from ninehole_server.cli.common import command_line, match_command, print_json
from ninehole_server.cli.flags import DEFAULT_DB, Db, Json, TournamentId
from ninehole_server.cli.help import LISTED


def list_(
    matches: Annotated[
        int | None,
        typer.Option(metavar="[N]", min=1, help=f"List N matches instead. By default, {LISTED}."),
    ] = None,
    bot: Annotated[str | None, typer.Option(metavar="NAME", help="This bot's matches.")] = None,
    faults: Annotated[
        bool, typer.Option("--faults", help="Matches with a fault, by --bot if it is given.")
    ] = False,
    close: Annotated[bool, typer.Option("--close", help="Close matches, closest first.")] = False,
    upsets: Annotated[
        bool, typer.Option("--upsets", help="Wins over a stronger bot, biggest first.")
    ] = False,
    tournament: TournamentId = None,
    db: Db = DEFAULT_DB,
    as_json: Json = False,
) -> None:
    """List the stored tournaments, or find matches in one.

    Any option about matches lists those, and filters combine.

    Example: ninehole list --bot greedy --upsets
    """
    from ninehole_server.api import queries
    from ninehole_server.store.search import MatchFilter
    from ninehole_server.terminal.console import make_console, say
    from ninehole_server.terminal.reports.matches import show_found
    from ninehole_server.terminal.reports.standings import heading, show_tournaments
    from ninehole_server.views.reports import found_document, tournament_document

    if not any((matches, faults, close, upsets, bot is not None, tournament is not None)):
        tournaments = queries.tournaments(db)
        if as_json:
            print_json({"tournaments": list(map(tournament_document, tournaments))})
        elif tournaments:
            show_tournaments(console := make_console(), tournaments)
            table = command_line("standings", "--tournament", tournaments[-1].id, db=db)
            say(console, f"\nSee one: {table}")
        else:
            say(make_console(), "No tournament is stored yet.")
        return
    wanted = MatchFilter(bot, faults, close, upsets)
    stored, found, total = queries.matches(db, tournament, wanted, matches or LISTED)
    if as_json:
        print_json(found_document(stored, found, total))
        return
    console = make_console()
    say(console, heading(stored) + "\n", "bold")
    show_found(console, found, total)
    if found:
        command = match_command("replay", stored, found[0].key.match_id, db)
        say(console, f"\nReplay the first: {command}")
