"""The commands that host a tournament."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ninehole_server.cli.common import command_line, print_json, reading
from ninehole_server.cli.flags import (
    BOT_HELP,
    DEFAULT_DB,
    Db,
    Game,
    Json,
    Listening,
    Seats,
    TournamentId,
    Workers,
)
from ninehole_server.errors import InputError, RunError
from ninehole_server.text import count, harmless

if TYPE_CHECKING:
    from ninehole_server.crew.staffing import Staffing
    from ninehole_server.scheduler.doors import Listen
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
Rounds = Annotated[
    str | None,
    typer.Option(
        metavar="N|auto",
        help="Deals for each table of bots, or until the order is known. By default, 50.",
    ),
]
MaxRounds = Annotated[int | None, typer.Option(metavar="N", help="For auto. By default, 1000.")]
SkipBroken = Annotated[
    bool, typer.Option("--skip-broken", help="List entries that do not load, and leave them out.")
]


def run(
    bots: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE | BOT...]", help=f"A tournament file, or bots. {BOT_HELP}"),
    ] = None,
    name: Annotated[str | None, typer.Option(metavar="TITLE", help="What to call it.")] = None,
    format: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="round-robin (the default), gauntlet, swiss or knockout."
        ),
    ] = None,
    rounds: Rounds = None,
    max_rounds: MaxRounds = None,
    seats: Seats = None,
    *,
    flags: Game,
    skip_broken: SkipBroken = False,
    staffing: Workers,
    pace: Pace = 0.0,
    listen: Listening,
    unrated: Annotated[bool, typer.Option("--unrated", help="Stay out of `ratings`.")] = False,
    as_json: Json = False,
) -> None:
    """Play a tournament.

    With no argument, four sample bots play a short one, of 20 rounds. A lone BOT faces those.
    Flags win over a tournament file, whose keys have the same names:

    \b
      name = "Club open"
      rounds = 20
      [[bots]]
      path = "entries/*"

    \b
    Example: ninehole run mine.py greedy counter --rounds 100
             ninehole run entries/* --skip-broken --sandbox --name "Club open"
    """
    from ninehole_server.scheduler.planning import plan_tournament

    flags = replace(flags, rated=not unrated, skip_broken=skip_broken).setting(name=name)
    flags = flags.setting(format=format, rounds=_number(rounds), max_rounds=max_rounds, seats=seats)
    plan, db = plan_tournament(bots or [], flags), flags.database
    _host_tournament(lambda host: host.start(plan), db, as_json, pace, listen, staffing, not bots)


def resume(
    bots: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE | BOT...]", help="For --update: the file, or bots to add."),
    ] = None,
    update: Annotated[
        bool, typer.Option("--update", help="Take late entries, new versions and more rounds.")
    ] = False,
    rounds: Annotated[str | None, typer.Option(metavar="N", help="For --update.")] = None,
    max_rounds: Annotated[int | None, typer.Option(metavar="N", help="For --update.")] = None,
    *,
    skip_broken: SkipBroken = False,
    staffing: Workers,
    pace: Pace = 0.0,
    listen: Listening,
    tournament: TournamentId = None,
    db: Db = DEFAULT_DB,
    as_json: Json = False,
) -> None:
    """Finish a tournament that was stopped, or add to one.

    The bots play from the copies that were taken when they were entered.

    Example: ninehole resume --tournament 3 --update --rounds 200
    """
    from ninehole_server.cli.reporting import standings
    from ninehole_server.scheduler import updating
    from ninehole_server.scheduler.host import NothingToPlay
    from ninehole_server.scheduler.planning import Flags
    from ninehole_server.store.tournaments import all_tournaments, find_tournament

    flags = Flags(database=db, skip_broken=skip_broken)
    flags = flags.setting(rounds=_number(rounds), max_rounds=max_rounds)
    if (bots or flags.settings or skip_broken) and not update:
        raise InputError(
            "to change the bots or the rounds, add --update. To name a tournament, use --tournament"
        )
    with reading(db) as session:
        stored = find_tournament(session, tournament, or_practice=True)
        unfinished = [t.id for t in all_tournaments(session) if not (t.finished or t.practice)]
    if stored.practice:
        raise InputError(f"tournament {stored.id} is practice, which is not resumed: play it again")
    if update or not stored.finished:
        amend = partial(updating.update, bots or [], flags) if update else None
        try:
            _host_tournament(
                lambda host: host.resume(stored.id, amend),
                db,
                as_json,
                pace,
                listen,
                staffing,
            )
            return
        except NothingToPlay as left_out:
            typer.echo(harmless(str(left_out)), err=True, nl=False)
    standings(str(stored.id), db, as_json)
    typer.echo(f"Tournament {stored.id} is already finished.", err=True)
    if update:
        typer.echo("There is nothing new. Late entries can be named after --update.", err=True)
    if unfinished:
        other = command_line("resume", "--tournament", unfinished[-1], db=db)
        typer.echo(f"Tournament {unfinished[-1]} is not: {other}", err=True)


def _host_tournament(
    play: Callable[["Host"], "Report"],
    db: Path,
    as_json: bool,
    pace: float,
    listen: "Listen",
    staffing: "Staffing",
    samples: bool = False,
) -> None:
    from ninehole_server.cli.interrupts import stoppable
    from ninehole_server.export.reports import standings_document
    from ninehole_server.formats import format_of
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
    host = Host(db, audience, pace, listen, staffing)
    with stoppable(host, db):
        with display:
            report = play(host)
        if as_json:
            print_json(standings_document(report) | {"skipped": host.plan.skipped or []})
        else:
            say(console)
            show_standings(console, report)
        _check_ending(report, db)
        if not as_json:
            played = f"{count(report.tournament.matches, 'match')}, {report.decisions:,} decisions"
            say(console, f"\n{played}, saved in {db}.")
            if broken := len(report.tournament.skipped):
                mend = command_line(
                    "resume", "--tournament", report.tournament.id, "--update", db=db
                )
                later = "" if format_of(host.plan).only_pairs else f" Once mended: {mend}"
                say(console, f"Left out {count(broken, 'broken bot')}.{later}", "yellow")
            say(console, _next_step(report, db, samples), "bold")


def _number(text: str | None) -> int | str | None:
    try:
        return None if text is None else int(text)
    except ValueError:
        return text


def _check_ending(report: "Report", db: Path) -> None:
    tournament = report.tournament
    see_why = f"See why: {command_line('logs', '--tournament', tournament.id, db=db)}"
    if not tournament.can_go_on(without=len(tournament.withdrawn)):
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
