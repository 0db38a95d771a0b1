"""The commands that play."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ninehole_server.cli.common import (
    BOT_HELP,
    DEFAULT_DB,
    Db,
    Holes,
    Json,
    MoveTime,
    Options,
    Preset,
    Seats,
    Seed,
    TimeBank,
    TournamentId,
    command_line,
    given,
    print_json,
    read_options,
    reading,
)
from ninehole_server.errors import InputError, RunError
from ninehole_server.text import count

if TYPE_CHECKING:
    from ninehole_server.scheduler.host import Host
    from ninehole_server.store.reports import Report

Pace = Annotated[
    float,
    typer.Option(
        metavar="SECONDS",
        show_default=False,
        help="Play one table at a time, this slowly, and show it.",
    ),
]


def run(
    bots: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE | BOT...]", help=f"A tournament file, or bots. {BOT_HELP}"),
    ] = None,
    rounds: Annotated[
        int | None, typer.Option(metavar="N", help="Deals for each table of bots. By default, 50.")
    ] = None,
    seats: Seats = None,
    rules: Preset = None,
    options: Options = None,
    holes: Holes = None,
    seed: Seed = None,
    move_time: MoveTime = None,
    time_bank: TimeBank = None,
    pace: Pace = 0.0,
    unrated: Annotated[bool, typer.Option("--unrated", help="Stay out of `ratings`.")] = False,
    db: Db = DEFAULT_DB,
    as_json: Json = False,
) -> None:
    """Play a round robin.

    With no argument, the sample bots play 25 rounds. A lone BOT faces them.
    Flags win over the file.

    Example: ninehole run mine.py greedy counter --rounds 100
    """
    from ninehole_server.scheduler.planning import Flags, plan_tournament

    flags = Flags(
        database=db,
        settings=given(
            rounds=rounds, seats=seats, seed=seed, move_time=move_time, time_bank=time_bank
        ),
        preset=rules,
        options=read_options(options, holes),
        rated=not unrated,
    )
    plan = plan_tournament(bots or [], flags)
    _host_tournament(lambda host: host.start(plan), db, as_json, pace, samples=not bots)


def resume(
    tournament: TournamentId = None, pace: Pace = 0.0, db: Db = DEFAULT_DB, as_json: Json = False
) -> None:
    """Finish a tournament that was stopped.

    The bots play from the copies that were taken when it began.

    Example: ninehole resume --tournament 3
    """
    from ninehole_server.cli.reporting import standings
    from ninehole_server.store.tournaments import all_tournaments, find_tournament

    with reading(db) as session:
        stored = find_tournament(session, tournament)
        unfinished = [t.id for t in all_tournaments(session) if not (t.finished or t.practice)]
    if stored.practice:
        raise InputError(f"tournament {stored.id} is practice, which is not resumed: play it again")
    if not stored.finished:
        _host_tournament(lambda host: host.resume(stored.id), db, as_json, pace)
        return
    standings(str(stored.id), db, as_json)
    typer.echo(f"Tournament {stored.id} is already finished.", err=True)
    if unfinished:
        other = command_line("resume", "--tournament", unfinished[-1], db=db)
        typer.echo(f"Tournament {unfinished[-1]} is not: {other}", err=True)


def match(
    bots: Annotated[
        list[str], typer.Argument(metavar="BOT...", help=f"One for each seat, up to 8. {BOT_HELP}")
    ],
    rules: Preset = None,
    options: Options = None,
    holes: Holes = None,
    seed: Seed = None,
    move_time: MoveTime = None,
    time_bank: TimeBank = None,
    db: Db = DEFAULT_DB,
    as_json: Json = False,
) -> None:
    """Play one match, and show it move by move.

    It is stored as practice, and is not rated. A lone BOT faces greedy.

    Example: ninehole match mine.py tactician --holes 3
    """
    from ninehole_server.cli.interrupts import stoppable
    from ninehole_server.export.matches import match_document
    from ninehole_server.scheduler.host import Host
    from ninehole_server.scheduler.planning import Flags, plan_match
    from ninehole_server.store.matches import records_of
    from ninehole_server.terminal.match_log import show_match
    from ninehole_server.terminal.progress import Quiet
    from ninehole_server.terminal.screen import make_console, say

    flags = Flags(
        database=db,
        settings=given(seed=seed, move_time=move_time, time_bank=time_bank),
        preset=rules,
        options=read_options(options, holes),
    )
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


def _host_tournament(
    play: Callable[["Host"], "Report"], db: Path, as_json: bool, pace: float, samples: bool = False
) -> None:
    from ninehole_server.cli.interrupts import stoppable
    from ninehole_server.export.reports import standings_document
    from ninehole_server.scheduler.host import Host
    from ninehole_server.terminal.progress import Dashboard, Lines, Quiet, Stage
    from ninehole_server.terminal.screen import make_console, say
    from ninehole_server.terminal.standings import show_standings

    if not 0 <= pace <= 60:
        raise InputError(f"--pace: must be from 0 to 60 seconds, not {pace:g}")
    console, display = make_console(stderr=as_json), ExitStack()
    if as_json:
        audience = Quiet(console)
    elif pace:
        audience = Stage(console, display)
    else:
        audience = Dashboard(console, display) if console.is_interactive else Lines(console)
    host = Host(db, audience, pace)
    with stoppable(host, db):
        with display:
            report = play(host)
        if as_json:
            print_json(standings_document(report))
        else:
            say(console)
            show_standings(console, report)
        _check_ending(report, db)
        if not as_json:
            played = f"{count(report.tournament.matches, 'match')}, {report.decisions:,} decisions"
            say(console, f"\n{played}, saved in {db}.")
            say(console, _next_step(report, db, samples), "bold")


def _check_ending(report: "Report", db: Path) -> None:
    tournament = report.tournament
    see_why = f"See why: {command_line('logs', '--tournament', tournament.id, db=db)}"
    if len(tournament.entries) - len(tournament.withdrawn) < tournament.seats:
        raise RunError(f"too few bots are left to fill a table. {see_why}")
    if all(row.forfeits >= row.matches for row in report.standings):
        raise RunError(f"every bot forfeited every match. {see_why}")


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
