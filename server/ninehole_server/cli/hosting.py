"""The commands that host a tournament."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from ninehole_server.cli.common import command_line, print_json
from ninehole_server.util.errors import InputError, RunError
from ninehole_server.util.text import count

if TYPE_CHECKING:
    from ninehole_server.scheduler.endpoints import Listen
    from ninehole_server.scheduler.session import Host
    from ninehole_server.store.reports import Report
    from ninehole_server.workers.jobs import Jobs


def _host_tournament(
    play: Callable[["Host"], "Report"],
    db: Path,
    as_json: bool,
    pace: float,
    listen: "Listen",
    staffing: "Jobs",
    samples: bool = False,
) -> None:
    from ninehole_server.cli.interrupts import stoppable
    from ninehole_server.export.reports import standings_document
    from ninehole_server.formats import format_of
    from ninehole_server.scheduler.session import Host
    from ninehole_server.terminal.console import make_console, say
    from ninehole_server.terminal.live.progress import Dashboard, Lines, Quiet, Stage
    from ninehole_server.terminal.reports.standings import show_standings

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
