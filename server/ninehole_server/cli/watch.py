"""`ninehole watch`"""

import contextlib
import os
from pathlib import Path
from typing import Annotated

import typer

from ninehole_server.cli.common import command_line, has_terminal, match_command, resume_command
from ninehole_server.cli.flags import DEFAULT_DB, Db, Log, TournamentId
from ninehole_server.util.text import one_line


def watch(
    follow: Annotated[
        str | None, typer.Option(metavar="BOT", help="Show the tables of this bot.")
    ] = None,
    log: Log = False,
    server: Annotated[
        str | None,
        typer.Option(
            metavar="INVITATION", help="Follow someone else's tournament, or an arena's URL."
        ),
    ] = None,
    wait: Annotated[
        float,
        typer.Option(metavar="SECONDS", min=0, help="For a host to start. By default, 5."),
    ] = 5.0,
    tournament: TournamentId = None,
    db: Db = DEFAULT_DB,
) -> None:
    """Follow a running tournament or arena.

    Example: ninehole watch --follow mine
    """
    _lower_priority()
    from ninehole_server.api.watch import watching
    from ninehole_server.spectate.client import SpectatorClient

    def tell(text: str) -> None:
        typer.echo(one_line(text), err=True)

    client = SpectatorClient()
    with watching(client, db, tournament, server, follow, wait, tell) as responses:
        if responses is None:
            _offer_replays(db, tournament)
        elif has_terminal() and not log:
            from ninehole_server.terminal.apps.watch import WatchScreen

            client.receive(next(responses))
            WatchScreen(client, responses).show()
        else:
            for response in responses:
                if lines := list(map(one_line, client.log(response))):
                    print("\n".join(lines), flush=True)
            print(f"The tournament has {client.ending}.")


def _lower_priority() -> None:
    """The host and its bots come first. Imports are half of all that a spectator costs."""
    with contextlib.suppress(AttributeError, OSError):
        os.nice(10)
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))  # Never preempt them.


def _offer_replays(db: Path, tournament: str | None) -> None:
    from ninehole_server.api import queries
    from ninehole_server.terminal.console import make_console, say
    from ninehole_server.terminal.reports.standings import heading

    console, (stored, notable) = make_console(), queries.notable_matches(db, tournament)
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
