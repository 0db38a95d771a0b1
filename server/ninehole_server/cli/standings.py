"""`ninehole standings`"""

from pathlib import Path
from typing import Annotated

import typer

from ninehole_server.cli.common import command_line, print_json, resume_command
from ninehole_server.cli.flags import (
    DEFAULT_DB,
    Db,
    DisplayNames,
    Excel,
    Json,
    Output,
    Top,
    TournamentId,
)
from ninehole_server.cli.gradebooks import FORMATS, write_gradebook
from ninehole_server.cli.ratings import print_ladder
from ninehole_server.model.people import HOST, Audience
from ninehole_server.util.errors import InputError


def standings(
    format: Annotated[
        str | None,
        typer.Option(
            metavar="table|csv|canvas|moodle",
            help="csv is a gradebook. canvas and moodle are the marks, for that system to import.",
        ),
    ] = None,
    output: Output = None,
    excel: Excel = False,
    display_names: DisplayNames = False,
    top: Top = None,
    tournament: TournamentId = None,
    db: Db = DEFAULT_DB,
    as_json: Json = False,
) -> None:
    """Show the table of one tournament, or with --tournament arena, of the whole arena.

    Example: ninehole standings --format csv --output grades.csv
    """
    audience = Audience.of(False, display_names, top=top)
    format = (format or ("csv" if output or excel else "table")).lower()
    if format not in ("table", *FORMATS):
        raise InputError(
            f'--format: must be table, csv, canvas or moodle, not "{format}". For JSON, add --json'
        )
    if format == "table":
        if output or excel:
            raise InputError("--output and --excel are for --format csv")
        show_table(tournament, db, as_json, audience)
    elif as_json:
        raise InputError(f"give --format {format} or --json, and not both")
    else:
        write_gradebook(format, tournament, output, excel, db, audience)


def show_table(tournament: str | None, db: Path, as_json: bool, audience: Audience = HOST) -> None:
    from ninehole_server.api import queries
    from ninehole_server.store.locks import is_held
    from ninehole_server.terminal.console import make_console, say
    from ninehole_server.terminal.reports.duels import summary_lines
    from ninehole_server.terminal.reports.standings import heading, progress_of, show_standings
    from ninehole_server.views.ladders import LadderView
    from ninehole_server.views.reports import standings_document

    report = queries.standings(db, tournament, audience)
    if isinstance(report, LadderView):
        print_ladder(report, as_json)
        return
    if as_json:
        print_json(standings_document(report))
        return
    console = make_console()
    say(console, heading(report.tournament), "bold")
    stored = report.tournament
    running = is_held(db, stored.id)
    say(console, progress_of(stored, running) + "\n")
    if stored.format == "tuning":
        from ninehole_server.api.results import TuningResult
        from ninehole_server.cli.hosting import show_tuning_result

        show_tuning_result(console, tuning := TuningResult(db, report), db)
        if not (tuning.finished or running or stored.withdrawn):
            say(console, f"Carry on with: {resume_command(stored.id, db)}")
        return
    show_standings(console, report)
    if report.duel:
        say(console, "\n".join(["", *summary_lines(report.duel)]), "bold")
    if stored.resumable and not (stored.finished or running):
        say(console, f"\nCarry on with: {resume_command(stored.id, db)}")
    elif not (running or any(audience)):
        page = command_line("export", "--tournament", stored.id, "--output", "report.html", db=db)
        say(console, f"\nMake a web page of it: {page}")
