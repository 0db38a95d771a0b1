"""The commands that show play."""

import contextlib
import os
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from ninehole_server.cli.common import (
    command_line,
    find_bot,
    find_seat,
    has_terminal,
    match_command,
    print_json,
    read_invitation,
    reading,
)
from ninehole_server.cli.flags import DEFAULT_DB, Db, Json, TournamentId
from ninehole_server.errors import InputError
from ninehole_server.text import count, one_line

Log = Annotated[bool, typer.Option("--log", help="Print plain lines, as on a pipe.")]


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
    from ninehole_server import running, spectating
    from ninehole_server.terminal.broadcast import Broadcast

    hosts = {
        n: address for n, address in running.addresses(db).items() if tournament in (None, str(n))
    }
    if server is not None:
        invitation = read_invitation(server)
        channel, token = spectating.connect(invitation), invitation.token
    elif hosts:
        channel, token = _wire.local_channel(hosts[max(hosts)].target), hosts[max(hosts)].token
    else:
        _offer_replays(db, tournament)
        return
    broadcast = Broadcast()
    broadcast.wants_next = follow is None
    with channel:
        responses = spectating.responses(channel, token, broadcast.request)
        first = next(responses)
        if follow is not None:
            broadcast.follow, broadcast.wants_next = (
                find_bot(follow, first.billing.bots, "--follow: "),
                True,
            )
        if has_terminal() and not log:
            from ninehole_server.terminal.screens.watch import WatchScreen

            broadcast.hear(first)
            WatchScreen(broadcast, responses).run()
            return
        for response in chain([first], responses):
            if lines := list(map(one_line, broadcast.log(response))):
                print("\n".join(lines), flush=True)
        print(f"The tournament has {broadcast.ending}.")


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
    from ninehole_server.export.matches import match_document
    from ninehole_server.store.matches import find_match
    from ninehole_server.terminal.film import Film
    from ninehole_server.terminal.match_log import show_match
    from ninehole_server.terminal.screen import make_console, say
    from ninehole_server.terminal.standings import heading

    with reading(db) as session:
        stored, record = find_match(session, match, tournament)
        pairing = record.pairing
        film = Film(stored.rules, pairing.seats, pairing.key)
        faults = ((f.hole, f.move, f.mishap.kind, f.mishap.detail) for f in record.faults)
        film.extend(record.moves, faults)
    if hole and hole > stored.rules.holes:
        raise InputError(f"--hole: the match has {count(stored.rules.holes, 'hole')}")
    viewer = None if seat is None else find_seat(seat, pairing.seats)
    if as_json:
        print_json(match_document(stored, record))
    elif has_terminal() and not log:
        from ninehole_server.terminal.screens.replay import ReplayScreen

        title = f"Match {pairing.match_id} of {heading(stored)}"
        ReplayScreen(title, film, (hole or 1) - 1, "all" if viewer is None else viewer).run()
    else:
        console = make_console()
        say(console, heading(stored), "bold")
        if viewer is None:
            show_match(console, record, stored.rules, hole and hole - 1)
            return
        for at, frame in enumerate(film.frames):
            if hole in (None, frame.hole.number + 1):
                say(console, "\n".join(map(one_line, film.lines(at, viewer))))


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
    from ninehole_server.terminal.screen import make_console, say
    from ninehole_server.terminal.standings import heading

    console, stored, notable = make_console(), None, []
    with contextlib.suppress(NoDatabase), reading(db) as session:
        if tournament is not None or all_tournaments(session):
            stored = find_tournament(session, tournament, or_practice=True)
            notable = notable_matches(session, report_on(session, stored))
    nothing = "No tournament is" if tournament is None else f"Tournament {tournament} is not"
    say(console, f"{nothing} running in {db}.", "bold")
    if stored and not (stored.finished or stored.practice):
        carry_on = command_line("resume", "--tournament", stored.id, db=db)
        say(console, f"Tournament {stored.id} is unfinished. Carry on with: {carry_on}")
    if not (stored and notable):
        say(console, f"Start one in another terminal: {command_line('run', '--pace', 1, db=db)}")
        return
    say(console, f"Here are replays from {heading(stored)}.")
    for _, title, reason, found in notable:
        say(console, f"\n{title}. {reason}")
        say(console, f"  {match_command('replay', stored, found.pairing.match_id, db)}")
