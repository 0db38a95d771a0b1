"""`ninehole watch`"""

import contextlib
import os
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from ninehole_server.cli.common import (
    command_line,
    find_bot,
    has_terminal,
    match_command,
    read_invitation,
    reading,
    resume_command,
)
from ninehole_server.cli.flags import DEFAULT_DB, Db, Log, TournamentId
from ninehole_server.util.text import one_line


def watch(
    follow: Annotated[
        str | None, typer.Option(metavar="BOT", help="Show the tables of this bot.")
    ] = None,
    log: Log = False,
    server: Annotated[
        str | None, typer.Option(metavar="INVITATION", help="Follow someone else's tournament.")
    ] = None,
    tournament: TournamentId = None,
    db: Db = DEFAULT_DB,
) -> None:
    """Follow a running tournament.

    Example: ninehole watch --follow mine
    """
    _give_way()
    from ninehole import _wire
    from ninehole_server.spectate import addresses, connection
    from ninehole_server.spectate.client import SpectatorClient

    hosts = {
        n: address
        for n, address in addresses.running_hosts(db).items()
        if tournament in (None, str(n))
    }
    if server is not None:
        invitation = read_invitation(server)
        channel, token = connection.connect(invitation), invitation.token
    elif hosts:
        channel, token = _wire.local_channel(hosts[max(hosts)].target), hosts[max(hosts)].token
    else:
        _offer_replays(db, tournament)
        return
    client = SpectatorClient()
    client.wants_next = follow is None
    with channel:
        responses = connection.responses(channel, token, client.request)
        first = next(responses)
        if follow is not None:
            client.follow, client.wants_next = (
                find_bot(follow, first.billing.bots, "--follow: "),
                True,
            )
        if has_terminal() and not log:
            from ninehole_server.terminal.apps.watch import WatchScreen

            client.receive(first)
            WatchScreen(client, responses).run()
            return
        for response in chain([first], responses):
            if lines := list(map(one_line, client.log(response))):
                print("\n".join(lines), flush=True)
        print(f"The tournament has {client.ending}.")


def _give_way() -> None:
    """The host and its bots come first. Imports are half of all that a spectator costs."""
    with contextlib.suppress(AttributeError, OSError):
        os.nice(10)
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))  # Never preempt them.


def _offer_replays(db: Path, tournament: str | None) -> None:
    from ninehole_server.store.database import NoDatabase
    from ninehole_server.store.finding import notable_matches
    from ninehole_server.store.reports import report_on
    from ninehole_server.store.tournaments import all_tournaments, find_tournament
    from ninehole_server.terminal.console import make_console, say
    from ninehole_server.terminal.reports.standings import heading

    console, stored, notable = make_console(), None, []
    with contextlib.suppress(NoDatabase), reading(db) as session:
        if tournament is not None or all_tournaments(session):
            stored = find_tournament(session, tournament, or_practice=True)
            notable = notable_matches(session, report_on(session, stored))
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
