"""`ninehole logs`"""

from typing import Annotated

import typer

from ninehole_server.cli.common import match_command, print_json
from ninehole_server.cli.flags import DEFAULT_DB, Db, Json, TournamentId


def logs(
    bot: Annotated[
        str | None,
        typer.Argument(metavar="[BOT]", help="A name in the standings. By default, all."),
    ] = None,
    match: Annotated[
        str | None, typer.Option(metavar="ID", help="Only this match, with its output by move.")
    ] = None,
    tournament: TournamentId = None,
    db: Db = DEFAULT_DB,
    as_json: Json = False,
) -> None:
    """Show a bot's faults, and what it printed.

    Example: ninehole logs greedy
    """
    from ninehole_server.api import queries
    from ninehole_server.store.logs import FaultGroup
    from ninehole_server.terminal.console import make_console, say
    from ninehole_server.terminal.reports.logs import show_log
    from ninehole_server.terminal.reports.standings import heading
    from ninehole_server.views.reports import log_document

    stored, found = queries.logs(db, tournament, bot, match)
    if as_json:
        print_json({"tournament": str(stored.id), "bots": list(map(log_document, found))})
        return

    def commands_for(cause: FaultGroup) -> dict[str, str]:
        fault, match_key = cause.first, cause.record.key
        hole = "--hole", fault.hole + 1
        move = "--seat", fault.seat, *hole, "--move", fault.move
        confined = stored.entries[match_key.seats[fault.seat]].confined
        debug = "Debug, adding --trust to leave the sandbox" if confined else "Debug"
        return {
            "Replay": match_command("replay", stored, match_key.match_id, db, *hole),
            debug: match_command("debug", stored, match_key.match_id, db, *move),
        }

    console = make_console()
    say(console, heading(stored), "dim")
    for log in found:
        say(console)
        show_log(console, log, stored.rules, commands_for)
