"""`ninehole standings`"""

from ninehole_server.cli.common import command_line, print_json, resume_command
from ninehole_server.cli.flags import DEFAULT_DB, Db, Json, TournamentId


def standings(tournament: TournamentId = None, db: Db = DEFAULT_DB, as_json: Json = False) -> None:
    """Show the table of one tournament, finished or not.

    Example: ninehole standings --tournament 1
    """
    from ninehole_server.api import queries
    from ninehole_server.export.reports import standings_document
    from ninehole_server.store.locks import is_held
    from ninehole_server.terminal.console import make_console, say
    from ninehole_server.terminal.reports.duels import summary_lines
    from ninehole_server.terminal.reports.standings import heading, progress_of, show_standings

    report = queries.report(db, tournament)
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
    elif not running:
        page = command_line("export", "--tournament", stored.id, "--output", "report.html", db=db)
        say(console, f"\nMake a web page of it: {page}")
