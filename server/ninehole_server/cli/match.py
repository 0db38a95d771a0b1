"""`ninehole match`"""

from typing import Annotated

import typer

from ninehole_server.cli.common import command_line, print_json, reading
from ninehole_server.cli.flags import (
    BOT_HELP,
    Game,
    Json,
)
from ninehole_server.util.errors import RunError


def match(
    bots: Annotated[
        list[str], typer.Argument(metavar="BOT...", help=f"One for each seat, up to 8. {BOT_HELP}")
    ],
    *,
    flags: Game,
    as_json: Json = False,
) -> None:
    """Play one match, and show it move by move.

    It is stored as practice, and is not rated. A lone BOT faces greedy.

    Example: ninehole match mine.py tactician --holes 3
    """
    from ninehole_server.cli.interrupts import stoppable
    from ninehole_server.config.planning import plan_match
    from ninehole_server.export.matches import match_document
    from ninehole_server.scheduler.session import Host
    from ninehole_server.store.matches import records_of
    from ninehole_server.terminal.console import make_console, say
    from ninehole_server.terminal.live.progress import Quiet
    from ninehole_server.terminal.reports.match_log import show_match

    db = flags.database
    plan, console = plan_match(bots, flags), make_console(stderr=as_json)
    host = Host(db, Quiet(console))
    with stoppable(host, db):
        stored = host.start(plan).tournament
        see_logs = command_line("logs", "--tournament", stored.id, db=db)
        if not stored.matches:
            raise RunError(f"the match could not be played. See why: {see_logs}")
        with reading(db) as session:
            (record,) = records_of(session, stored)
        if as_json:
            print_json(match_document(stored, record))
            return
        show_match(console, record, stored.rules)
        say(console, f"See what the bots printed, and any faults: {see_logs}", "dim")
