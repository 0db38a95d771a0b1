"""The commands that play."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ninehole_server.cli.common import (
    DEFAULT_DB,
    INTERRUPTED,
    Db,
    Holes,
    Json,
    MoveTime,
    Options,
    Preset,
    Seed,
    command_line,
    print_json,
    read_options,
)
from ninehole_server.errors import RunError
from ninehole_server.text import count

if TYPE_CHECKING:
    from ninehole_server.store.reports import Report

_BOT = "A BOT is a file, a folder, a sample or a stored version: mine.py:threshold=4, mine@3."


def run(
    bots: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE | BOT...]", help=f"A tournament file, or bots. {_BOT}"),
    ] = None,
    rounds: Annotated[
        int | None, typer.Option(metavar="N", help="Deals for each table of bots. By default, 50.")
    ] = None,
    seats: Annotated[
        int | None, typer.Option(metavar="N", help="Bots at a table, 2 to 8. By default, 2.")
    ] = None,
    rules: Preset = None,
    options: Options = None,
    holes: Holes = None,
    seed: Seed = None,
    move_time: MoveTime = None,
    unrated: Annotated[bool, typer.Option("--unrated", help="Stay out of `ratings`.")] = False,
    db: Db = DEFAULT_DB,
    as_json: Json = False,
) -> None:
    """Play a round robin.

    With no argument, the sample bots play 25 rounds. A lone BOT faces them.
    Flags win over the file.

    Example: ninehole run mine.py greedy counter --rounds 100
    """
    from ninehole_server.export.reports import standings_document
    from ninehole_server.scheduler.host import host
    from ninehole_server.scheduler.planning import Flags, plan_tournament
    from ninehole_server.terminal.progress import Dashboard, Lines, Quiet
    from ninehole_server.terminal.screen import make_console, say
    from ninehole_server.terminal.standings import show_standings

    flags = Flags(
        database=db,
        settings=_given(rounds=rounds, seats=seats, seed=seed, move_time=move_time),
        preset=rules,
        options=read_options(options, holes),
        rated=not unrated,
    )
    plan = plan_tournament(bots or [], flags)
    console = make_console(stderr=as_json)
    with ExitStack() as stack:
        if as_json:
            audience = Quiet(console)
        else:
            audience = Dashboard(console, stack) if console.is_interactive else Lines(console)
        report = host(plan, db, audience)
    if report is None:
        raise typer.Exit(INTERRUPTED)

    if as_json:
        print_json(standings_document(report))
    else:
        say(console)
        show_standings(console, report)
    _check_ending(report, db)
    if not as_json:
        played = f"{count(report.tournament.matches, 'match')}, {report.decisions:,} decisions"
        say(console, f"\n{played}, saved in {db}.")
        say(console, _next_step(report, db, samples=not bots), "bold")


def match(
    bots: Annotated[
        list[str], typer.Argument(metavar="BOT...", help=f"One for each seat, up to 8. {_BOT}")
    ],
    rules: Preset = None,
    options: Options = None,
    holes: Holes = None,
    seed: Seed = None,
    move_time: MoveTime = None,
    db: Db = DEFAULT_DB,
    as_json: Json = False,
) -> None:
    """Play one match, and show it move by move.

    It is stored as practice, and is not rated. A lone BOT faces greedy.

    Example: ninehole match mine.py tactician --holes 3
    """
    from ninehole_server.export.matches import match_document
    from ninehole_server.scheduler.host import host
    from ninehole_server.scheduler.planning import Flags, plan_match
    from ninehole_server.store.database import open_database
    from ninehole_server.store.matches import records_of
    from ninehole_server.terminal.match_log import show_match
    from ninehole_server.terminal.progress import Quiet
    from ninehole_server.terminal.screen import make_console, say

    flags = Flags(
        database=db,
        settings=_given(seed=seed, move_time=move_time),
        preset=rules,
        options=read_options(options, holes),
    )
    console = make_console(stderr=as_json)
    report = host(plan_match(bots, flags), db, Quiet(console))
    if report is None:
        raise typer.Exit(INTERRUPTED)
    _check_ending(report, db)
    with open_database(db) as store, store.reading() as session:
        (record,) = records_of(session, report.tournament)
    if as_json:
        print_json(match_document(report.tournament, record))
        return
    show_match(console, record, report.tournament.rules)
    see_logs = command_line("logs", "--tournament", report.tournament.id, db=db)
    say(console, f"See what the bots printed, and any faults: {see_logs}", "dim")


def _given(**flags: Any) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if value is not None}


def _check_ending(report: "Report", db: Path) -> None:
    tournament = report.tournament
    if not tournament.finished:
        saved = f"{tournament.matches:,} of {count(tournament.scheduled, 'match')}"
        typer.echo(f"Stopped, with {saved} saved.", err=True)
        raise typer.Exit(INTERRUPTED)
    if len(tournament.entries) - len(tournament.withdrawn) < tournament.seats:
        see_logs = command_line("logs", "--tournament", tournament.id, db=db)
        raise RunError(f"too few bots are left to fill a table. See why: {see_logs}")


def _next_step(report: "Report", db: Path, samples: bool) -> str:
    tournament = report.tournament
    troubled = [row.name for row in report.standings if row.faults or row.withdrawn]
    if troubled:
        who = troubled if len(troubled) == 1 and not troubled[0].startswith("-") else []
        return f"See what went wrong: {command_line('logs', *who, db=db)}"
    if samples:
        leaders = (row.name for row in report.standings[:2])
        return f"Watch the top two play: {command_line('match', *leaders, db=db)}"
    if tournament.rated:
        return f"See the ratings across tournaments: {command_line('ratings', db=db)}"
    return f"Export the matches: {command_line('export', '--output', 'matches.csv', db=db)}"
