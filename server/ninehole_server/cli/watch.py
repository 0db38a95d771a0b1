"""`ninehole watch`"""

import contextlib
import json
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ninehole_server.cli.common import command_line, has_terminal, match_command, resume_command
from ninehole_server.cli.flags import DEFAULT_DB, Db, TournamentId
from ninehole_server.util.text import one_line

if TYPE_CHECKING:
    from ninehole.v1.spectator_pb2 import WatchResponse
    from ninehole_server.replay.turns import Turn
    from ninehole_server.spectate.client import SpectatorClient
    from ninehole_server.spectate.news import News


def watch(
    follow: Annotated[
        str | None, typer.Option(metavar="BOT", help="Keep to the matches of this bot.")
    ] = None,
    log: Annotated[
        bool, typer.Option("--log", help="Print a line for each turn and result, as on a pipe.")
    ] = False,
    results: Annotated[
        bool, typer.Option("--results", help="Print the log with results and faults, but no moves.")
    ] = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the log as JSON, one event a line.")
    ] = False,
    server: Annotated[
        str | None,
        typer.Option(
            metavar="INVITATION", help="Follow someone else's tournament, or an arena's URL."
        ),
    ] = None,
    wait: Annotated[
        float, typer.Option(metavar="SECONDS", min=0, help="For a host to start. By default, 5.")
    ] = 5.0,
    tournament: TournamentId = None,
    db: Db = DEFAULT_DB,
) -> None:
    """Follow a running tournament or arena.

    Example: ninehole watch --log --follow mine
    """
    _lower_priority()
    from ninehole_server.api.watch import watching
    from ninehole_server.spectate.client import SpectatorClient

    def tell(text: str) -> None:
        typer.echo(one_line(text), err=True)

    client = SpectatorClient(wants_moves=not results)
    with watching(client, db, tournament, server, follow, wait, tell) as responses:
        if responses is None:
            _offer_replays(db, tournament, as_json)
        elif has_terminal() and not (log or results or as_json):
            from ninehole_server.terminal.apps.watch import WatchScreen

            client.receive(next(responses))
            WatchScreen(client, responses).show()
        else:
            _print_log(client, responses, as_json)


def _print_log(
    client: "SpectatorClient", responses: "Iterator[WatchResponse]", as_json: bool
) -> None:
    from ninehole_server.spectate.live_log import LiveLog
    from ninehole_server.terminal.console import make_console
    from ninehole_server.terminal.log import LogPrinter
    from ninehole_server.views.log_events import events_of

    def show_json(entries: "Iterable[Turn | News]") -> None:
        for entry in entries:
            for event in events_of(entry, client.match_id):
                print(json.dumps(event))
        sys.stdout.flush()

    show = show_json if as_json else LogPrinter(make_console()).show
    log = LiveLog(client, for_reading=sys.stdout.isatty() and client.wants_moves and not as_json)
    try:
        for response in responses:
            show(log.entries(response))
    finally:
        show(log.rest())


def _lower_priority() -> None:
    """The host and its bots come first. Imports are half of all that a spectator costs."""
    with contextlib.suppress(AttributeError, OSError):
        os.nice(10)
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))  # Never preempt them.


def _offer_replays(db: Path, tournament: str | None, as_json: bool) -> None:
    from ninehole_server.api import queries
    from ninehole_server.terminal.console import make_console, say
    from ninehole_server.terminal.reports.standings import heading

    console = make_console(stderr=as_json)
    stored, notable = queries.notable_matches(db, tournament)
    nothing = "No tournament is" if tournament is None else f"Tournament {tournament} is not"
    say(console, f"{nothing} running in {db}.", "bold")
    if stored and stored.resumable and not stored.finished:
        carry_on = resume_command(stored.id, db)
        say(console, f"Tournament {stored.id} is unfinished. Carry on with: {carry_on}")
    if not (stored and notable):
        say(console, f"Start one in another terminal: {command_line('run', '--pace', 1, db=db)}")
        return
    say(console, f"Here are replays from {heading(stored)}.")
    for _, title, reason, found in notable:
        say(console, f"\n{title}. {reason}")
        say(console, f"  {match_command('replay', stored, found.key.match_id, db)}")
