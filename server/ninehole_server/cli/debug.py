"""`ninehole debug`"""

import contextlib
import os
import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from ninehole_server.cli.common import find_seat, print_json, reading
from ninehole_server.cli.flags import DEFAULT_DB, Db, Json, TournamentId
from ninehole_server.util.errors import InputError
from ninehole_server.util.text import listed, toml_value

if TYPE_CHECKING:
    from ninehole_server.model.tournaments import Plan
    from ninehole_server.workbench.debugger import Decision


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
    trust: Annotated[
        bool, typer.Option("--trust", help="Run a bot that played in a sandbox.")
    ] = False,
    tournament: TournamentId = None,
    db: Db = DEFAULT_DB,
    as_json: Json = False,
) -> None:
    """Run a bot through a stored match, and stop in pdb.

    It gets the same views, events and rng, and stops at its first fault or at --move.

    Example: ninehole debug 8b3fe2 --hole 2 --move 17
    """
    _hash_as_bots_do()
    from ninehole_server.config.entrants import EntrantReader
    from ninehole_server.export.workbench import changes_document
    from ninehole_server.store.matches import find_match
    from ninehole_server.store.tournaments import plan_of
    from ninehole_server.terminal.board.grids import show_position
    from ninehole_server.terminal.console import make_console, say
    from ninehole_server.terminal.reports.workbench import show_changes
    from ninehole_server.workbench.debugger import decisions_of, open_rerun

    lists_changes = bot is not None and hole is None and move is None
    if as_json and not lists_changes:
        raise InputError("--json is for the list that --bot gives, with no --hole or --move")
    edited = bot and EntrantReader(db).named([bot])[0].bot
    with reading(db) as session:
        stored, record = find_match(session, match, tournament, faulty=match is None)
        plan = plan_of(session, stored)
        decisions = decisions_of(record, plan)
    if stored.limits.sandbox and not (trust or edited):
        raise InputError(
            "these bots played in a sandbox, and debug has none. To go on, add --trust"
        )
    names, console = record.key.seats, make_console(stderr=as_json)
    start = None if hole is None and move is None else _index_of(decisions, hole or 1, move or 0)
    chosen = _choose_seat(
        seat, names, plan, decisions, start, move, edited.name if edited else None
    )
    own = [decision for decision in decisions if decision.seat == chosen]
    original = next(entrant.bot for entrant in plan.entrants if entrant.name == names[chosen])
    if edited and edited.name == original.name:
        edited = replace(edited, params={**original.params, **edited.params})
    version = edited or original
    runs = bot or f"the stored {original.name}@{stored.entries[names[chosen]].version}"
    heading = f"Match {record.key.match_id}, seat {chosen}: {names[chosen]}"
    say(console, f"{heading}, played by {runs}", "bold")
    if version.params:
        say(console, f"Params: {toml_value(version.params)}")

    if lists_changes:
        with (
            contextlib.redirect_stdout(sys.stderr),
            open_rerun(version, plan, record, chosen) as rerun,
        ):
            answers = [(d, rerun.view_of(d), rerun.reconsider(d)) for d in own]
        changes = [
            (d, view, answer) for d, view, answer in answers if d.fault or answer != d.played
        ]
        if as_json:
            print_json(changes_document(len(own), changes))
        else:
            show_changes(console, len(own), changes)
        return

    candidates = [d for d in own if (d.fault if start is None else d.index >= start)]
    if start is not None and not candidates:
        raise InputError(f"{names[chosen]} was asked for no move from there on")
    target = (candidates or own)[0]
    if hole and target.hole != hole - 1:
        say(console, f"Hole {hole} has no such move for it, so this counts on into a later one.")
    elif move is not None and target.index != start:
        say(console, f"Move {move} was not {names[chosen]}'s, so here is its next. See --seat.")
    with open_rerun(version, plan, record, chosen) as rerun:
        strayed = [d for d in own if d.index < target.index and not rerun.pass_by(d)]
        if strayed and not edited:
            where = f"hole {strayed[0].hole + 1}, move {strayed[0].move}"
            say(
                console,
                f"It chose otherwise this time at {where}, so its state may differ.",
                "yellow",
            )
        fault = target.fault
        what = f"{fault.cause.kind}: {fault.cause.detail}" if fault else f"played {target.played}"
        say(console, f"Hole {target.hole + 1}, move {target.move}: {what}")
        show_position(console, rerun.view_of(target), names)
        say(console, "In pdb: `p view` prints, `n` steps, `l` lists and `q` quits.", "dim")
        rerun.stop_at(target, lambda text: say(console, text))


def _hash_as_bots_do() -> None:
    """The order of a set of strings must be what it was, and is fixed as Python starts."""
    if "PYTHONHASHSEED" not in os.environ and os.name == "posix":
        command = [sys.executable, "-P", "-m", "ninehole_server", *sys.argv[1:]]
        os.execve(sys.executable, command, os.environ | {"PYTHONHASHSEED": "0"})


def _index_of(decisions: list["Decision"], hole: int, move: int) -> int:
    """A move past the end of its hole counts on into the next."""
    starts = {d.hole + 1: d.index - d.move for d in decisions}
    if hole not in starts:
        raise InputError(f"--hole: the last in which a bot moved is {max(starts)}")
    if starts[hole] + move > decisions[-1].index:
        last = decisions[-1].index - starts[hole]
        raise InputError(f"--move: counted from hole {hole}, the last move is {last}")
    return starts[hole] + move


def _choose_seat(
    typed: str | None,
    names: tuple[str, ...],
    plan: "Plan",
    decisions: list["Decision"],
    start: int | None,
    move: int | None,
    edited: str | None,
) -> int:
    """The first clue that singles out one seat decides."""
    from ninehole_server.config.entries import is_sample

    if typed is not None:
        return find_seat(typed, names)
    bots = {entrant.name: entrant.bot for entrant in plan.entrants}
    clues = [
        {seat for seat, name in enumerate(names) if bots[name].name == edited},
        {seat for seat, name in enumerate(names) if not is_sample(bots[name].name)},
        {d.seat for d in decisions if move is not None and d.index == start},
        set([d.seat for d in decisions if d.fault][:1]),
    ]
    for seats in clues:
        if len(seats) == 1:
            return seats.pop()
    choices = listed([f"{seat} ({name})" for seat, name in enumerate(names)], "or")
    raise InputError(f"say which bot to run, with --seat {choices}")
