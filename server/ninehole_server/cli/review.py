"""`ninehole review`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ninehole_server.cli.common import logs_command, match_command, print_json
from ninehole_server.cli.flags import BOT_HELP, Game, Json, Judge, Workers
from ninehole_server.util.errors import InputError
from ninehole_server.util.text import count, escape_controls

if TYPE_CHECKING:
    from rich.console import Console

    from ninehole_server.api.results import ReviewResult
    from ninehole_server.judge.costs import Mistake


def review(
    bot: Annotated[
        str | None,
        typer.Argument(
            metavar="[BOT | MATCH]",
            help=f"A MATCH is an id, or its start; by default, the latest. {BOT_HELP}",
        ),
    ] = None,
    against: Annotated[
        list[str] | None, typer.Option(metavar="BOT...", help="Its rivals. By default, champion.")
    ] = None,
    matches: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="By default it plays 100, or reads up to 200."),
    ] = None,
    tournament: Annotated[
        str | None, typer.Option(metavar="ID", help="Read this one's matches, and play none.")
    ] = None,
    seat: Annotated[
        str | None, typer.Option(metavar="N|NAME", help="For a MATCH. By default, your own bot.")
    ] = None,
    judge: Judge = None,
    kind: Annotated[
        str | None,
        typer.Option(metavar="WORDS", help="Show where one kind of mistake costs, with examples."),
    ] = None,
    tests: Annotated[
        bool, typer.Option("--tests", help="Print its worst moves as a file for pytest.")
    ] = False,
    *,
    game: Game,
    workers: Workers,
    as_json: Json = False,
) -> None:
    """Find out which of a bot's moves cost it points.

    A judge prices every move. You get the points that the bot gives away, its kinds of mistake
    and when it makes them, and its worst moves. Against the judge the total is the real margin,
    and otherwise it is the judge's opinion. For one match, each hole is split into luck and
    mistakes.

    Example: ninehole review mine.py
    """
    from ninehole_server.api import reviewing
    from ninehole_server.cli.interrupts import stoppable
    from ninehole_server.terminal.console import make_console
    from ninehole_server.terminal.live.progress import BarDisplay

    if tests and as_json:
        raise InputError("give --tests or --json, and not both")
    db, console = game["db"], make_console(stderr=as_json or tests)
    what: dict[str, Any] = {"against": against or (), "matches": matches, "tournament": tournament}
    what |= {"seat": seat, "judge": judge, "kind": kind}
    with stoppable(display := BarDisplay(console), db, workers["cluster"]):
        result = reviewing.review(bot, progress=display, **game | workers | what)
    if as_json:
        print_json(result.to_dict())
    elif tests:
        print(escape_controls(result._as_tests()))
    else:
        show_result(console, result, db)


def show_result(console: "Console", result: "ReviewResult", db: Path) -> None:
    from ninehole_server.terminal.console import say
    from ninehole_server.terminal.reports.reviews import show_review

    stored = result._stored

    def commands(mistake: "Mistake") -> list[str]:
        where = "--hole", mistake.hole + 1, "--move", mistake.move
        replay = match_command("replay", stored, mistake.match, db, *where)
        debug = match_command(
            "debug", stored, mistake.match, db, "--seat", mistake.view.seat, *where
        )
        launch = stored.entries[result.bot].launch
        can_debug = launch and (launch["entry"] or launch.get("protocol") == "text")
        return [replay, debug] if can_debug else [replay]

    show_review(console, result._summary, commands)
    if result.faults:
        see = logs_command(stored.id, db)
        say(console, f"\n{result.bot} made {count(result.faults, 'fault')}: {see}", "yellow")
