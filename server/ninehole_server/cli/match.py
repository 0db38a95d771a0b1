"""`ninehole match`"""

from typing import Annotated

import typer

from ninehole_server.cli.common import logs_command, print_json
from ninehole_server.cli.flags import BOT_HELP, Game, Json
from ninehole_server.util.errors import RunError


def match(
    bots: Annotated[
        list[str], typer.Argument(metavar="BOT...", help=f"One for each seat, up to 8. {BOT_HELP}")
    ],
    *,
    game: Game,
    as_json: Json = False,
) -> None:
    """Play one match, and show it move by move.

    It is stored as practice, and is not rated. A lone BOT faces greedy.

    Example: ninehole match mine.py tactician --holes 3
    """
    from ninehole_server.api import functions as api
    from ninehole_server.cli.interrupts import stoppable
    from ninehole_server.replay.replay import Replay
    from ninehole_server.terminal.console import make_console, say
    from ninehole_server.terminal.live.progress import Quiet
    from ninehole_server.terminal.remarks import Remarks
    from ninehole_server.terminal.reports.match_log import show_match

    db, console = game["db"], make_console(stderr=as_json)
    with stoppable(display := Quiet(console), db):
        try:
            played = api.match(bots, progress=display, **game)
        except RunError:
            if display.rescued_to or not (display.tournament and display.finished):
                raise
            see_why = f"See why: {logs_command(display.tournament.id, db)}"
            raise RunError(f"the match could not be played. {see_why}") from None
        if as_json:
            print_json(played.to_dict())
            return
        record, rules = played._record, played._report.tournament.rules
        show_match(console, record, Replay.of(record, rules), Remarks(record))
        see_logs = logs_command(played.tournament, db)
        say(console, f"See what the bots printed, and any faults: {see_logs}", "dim")
