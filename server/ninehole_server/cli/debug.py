"""`ninehole debug`"""

import os
import sys
from typing import Annotated

import typer

from ninehole_server.cli.common import print_json
from ninehole_server.cli.flags import DEFAULT_DB, Db, Json, TournamentId, Trust
from ninehole_server.util.errors import InputError
from ninehole_server.util.text import escape_controls, toml_value


def debug(
    match: Annotated[
        str | None,
        typer.Argument(
            metavar="[MATCH]", help="An id, or its start. By default, the latest with a fault."
        ),
    ] = None,
    seat: Annotated[
        str | None,
        typer.Option(metavar="N|NAME", help="By default your own bot, or else the mover."),
    ] = None,
    hole: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Where --move counts from. By default, 1."),
    ] = None,
    move: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="Stop here. A hole starts with move 0.")
    ] = None,
    bot: Annotated[
        str | None,
        typer.Option(metavar="PATH", help="Seat this bot instead, and list where it would differ."),
    ] = None,
    trust: Trust = False,
    test: Annotated[
        bool, typer.Option("--test", help="Run nothing, and print that move as a test for pytest.")
    ] = False,
    tournament: TournamentId = None,
    db: Db = DEFAULT_DB,
    as_json: Json = False,
) -> None:
    """Run a bot through a stored match, and stop in pdb.

    It gets the same views, events and rng, and stops at its first fault or at --move. For a bot
    that speaks text, it prints that request instead, to be piped to the program.

    Example: ninehole debug 8b3fe2 --hole 2 --move 17
    """
    _hash_as_bots_do()
    from ninehole_server.api.debug import DebugSession
    from ninehole_server.terminal.board.grids import show_position
    from ninehole_server.terminal.console import make_console, say
    from ninehole_server.terminal.reports.workbench import show_changes
    from ninehole_server.views.workbench import changes_document

    lists_changes = bot is not None and hole is None and move is None and not test
    if as_json and not lists_changes:
        raise InputError("--json is for the list that --bot gives, with no --hole or --move")
    session = DebugSession(db, tournament, match, seat, hole, move, bot, trust)
    if test:
        print(escape_controls(session.as_test()))
        return
    prints_request = session.bot.protocol == "text" and not lists_changes
    console, decisions = make_console(stderr=as_json or prints_request), session.decisions
    heading = f"Match {session.record.key.match_id}, seat {session.seat}: {session.name}"
    say(console, f"{heading}, played by {session.label}", "bold")
    if session.bot.params:
        say(console, f"Params: {toml_value(session.bot.params)}")
    if as_json:
        print_json(changes_document(len(decisions), session.changes()))
        return
    if lists_changes:
        show_changes(console, len(decisions), session.changes())
        return

    target, note = session.target()
    if note:
        say(console, note)
    fault = target.fault
    what = f"{fault.cause.kind}: {fault.cause.detail}" if fault else f"played {target.played}"
    outcome = f"Hole {target.hole + 1}, move {target.move}: {what}"
    if prints_request:
        request, view = session.request_at(target)
        say(console, outcome)
        show_position(console, view, session.names)
        say(console, "Save the request with `> request.txt`, and give it to the program.", "dim")
        print(request, end="")
        return
    with session.rerun() as rerun:
        differing = [d for d in decisions if d.index < target.index and not rerun.repeat_move(d)]
        if differing and not bot:
            where = f"hole {differing[0].hole + 1}, move {differing[0].move}"
            warning = f"It chose otherwise this time at {where}, so its state may differ."
            say(console, warning, "yellow")
        say(console, outcome)
        show_position(console, rerun.view_of(target), session.names)
        say(console, "In pdb: `p view` prints, `n` steps, `l` lists and `q` quits.", "dim")
        rerun.stop_at(target, lambda text: say(console, text))


def _hash_as_bots_do() -> None:
    """The order of a set of strings must be what it was, and is fixed as Python starts."""
    if "PYTHONHASHSEED" not in os.environ and os.name == "posix":
        command = [sys.executable, "-P", "-m", "ninehole_server", *sys.argv[1:]]
        os.execve(sys.executable, command, os.environ | {"PYTHONHASHSEED": "0"})
