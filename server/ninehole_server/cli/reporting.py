"""The commands that read the store."""

from typing import Annotated, Any

import typer

from ninehole_server.cli.common import (
    command_line,
    find_bot,
    find_entrant,
    match_command,
    print_json,
    reading,
)
from ninehole_server.cli.flags import DEFAULT_DB, Db, Json, TournamentId
from ninehole_server.cli.helping import Command

_LISTED = 20


class ListCommand(Command):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Let `--matches` stand without its number."""
        bare = (
            f"{word}={_LISTED}" if word == "--matches" and after.startswith("--") else word
            for word, after in zip(args, [*args[1:], "--"], strict=False)
        )
        return super().parse_args(ctx, list(bare))


def standings(tournament: TournamentId = None, db: Db = DEFAULT_DB, as_json: Json = False) -> None:
    """Show the table of one tournament, finished or not.

    Example: ninehole standings --tournament 1
    """
    from ninehole_server.export.reports import standings_document
    from ninehole_server.running import is_held
    from ninehole_server.store.reports import report_on
    from ninehole_server.store.tournaments import find_tournament
    from ninehole_server.terminal.screen import make_console, say
    from ninehole_server.terminal.standings import heading, progress_of, show_standings
    from ninehole_server.terminal.wording import outcome_line

    with reading(db) as session:
        report = report_on(session, find_tournament(session, tournament))
    if as_json:
        print_json(standings_document(report))
        return
    console = make_console()
    say(console, heading(report.tournament), "bold")
    stored = report.tournament
    running = is_held(db, stored.id)
    say(console, progress_of(stored, running) + "\n")
    show_standings(console, report)
    if stored.outcome:
        say(console, f"\n{outcome_line(stored.outcome)}", "bold")
    if not (stored.finished or stored.practice or running):
        say(console, f"\nCarry on with: {command_line('resume', '--tournament', stored.id, db=db)}")
    elif not running:
        page = command_line("export", "--tournament", stored.id, "--output", "report.html", db=db)
        say(console, f"\nMake a web page of it: {page}")


def ratings(
    bot: Annotated[
        str | None, typer.Argument(metavar="[BOT]", help="Show this bot's versions and history.")
    ] = None,
    all_versions: Annotated[
        bool, typer.Option("--all-versions", help="A row for every version, not only the current.")
    ] = False,
    db: Db = DEFAULT_DB,
    as_json: Json = False,
) -> None:
    """Show Elo across tournaments.

    There is a ladder for each set of rules and size of table.

    Example: ninehole ratings greedy
    """
    from ninehole_server.export.reports import ladder_document
    from ninehole_server.store.histories import version_histories
    from ninehole_server.store.ladders import rated_games
    from ninehole_server.terminal.ladders import show_history, show_ladder
    from ninehole_server.terminal.screen import make_console, say

    with reading(db) as session:
        games = rated_games(session)
        if bot is not None:
            bot = find_bot(
                bot, (each.name for each in version_histories(session, with_guests=True))
            )
    ladders = []
    for game in games:
        rungs = game.ladder.rungs()
        if bot is not None:
            rungs = [rung for rung in rungs if rung.version.name == bot]
        elif not all_versions:
            rungs = [rung for rung in rungs if rung.current]
        if rungs:
            ladders.append((game, rungs))
    if as_json:
        print_json({"ladders": [ladder_document(game, rungs, bot) for game, rungs in ladders]})
        return
    console = make_console()
    if not ladders:
        who = f" by {bot}" if bot else ""
        say(console, f"No rated match has been played yet{who}. Duels and the like are practice.")
        say(console, f"Play a tournament: {command_line('run', *['YOUR_BOT'] * bool(bot), db=db)}")
    for game, rungs in ladders:
        show_ladder(console, game, rungs)
        if bot is not None:
            show_history(console, game, bot)
    if ladders and bot is None and not (leader := ladders[-1][1][0].version.name).startswith("-"):
        say(console, f"See one bot's history: {command_line('ratings', leader, db=db)}")


def list_(
    matches: Annotated[
        int | None,
        typer.Option(metavar="[N]", min=1, help=f"List N matches instead. By default, {_LISTED}."),
    ] = None,
    bot: Annotated[str | None, typer.Option(metavar="NAME", help="This bot's matches.")] = None,
    faults: Annotated[
        bool, typer.Option("--faults", help="Matches with a fault, by --bot if it is given.")
    ] = False,
    close: Annotated[bool, typer.Option("--close", help="Close matches, closest first.")] = False,
    upsets: Annotated[
        bool, typer.Option("--upsets", help="Wins over a stronger bot, biggest first.")
    ] = False,
    tournament: TournamentId = None,
    db: Db = DEFAULT_DB,
    as_json: Json = False,
) -> None:
    """List the stored tournaments, or find matches in one.

    Any option about matches lists those, and filters combine.

    Example: ninehole list --bot greedy --upsets
    """
    from ninehole_server.export.found import found_document
    from ninehole_server.export.reports import tournament_document
    from ninehole_server.store.finding import Wanted, find_matches
    from ninehole_server.store.tournaments import all_tournaments
    from ninehole_server.terminal.found import show_found
    from ninehole_server.terminal.screen import make_console, say
    from ninehole_server.terminal.standings import heading, show_tournaments

    if not any((matches, faults, close, upsets, bot is not None, tournament is not None)):
        with reading(db) as session:
            tournaments = all_tournaments(session)
        if as_json:
            print_json({"tournaments": list(map(tournament_document, tournaments))})
        else:
            show_tournaments(console := make_console(), tournaments)
            for latest in tournaments[-1:]:
                table = command_line("standings", "--tournament", latest.id, db=db)
                say(console, f"\nSee one: {table}")
        return
    with reading(db) as session:
        stored, bot = find_entrant(session, tournament, bot)
        wanted = Wanted(bot, faults, close, upsets)
        found, total = find_matches(session, stored, wanted, matches or _LISTED)
    if as_json:
        print_json(found_document(stored, found, total))
        return
    console = make_console()
    say(console, heading(stored) + "\n", "bold")
    show_found(console, found, total)
    if found:
        command = match_command("replay", stored, found[0].pairing.match_id, db)
        say(console, f"\nReplay the first: {command}")


def logs(
    bot: Annotated[
        str | None,
        typer.Argument(metavar="[BOT]", help="A name in the standings. By default, all."),
    ] = None,
    tournament: TournamentId = None,
    db: Db = DEFAULT_DB,
    as_json: Json = False,
) -> None:
    """Show a bot's faults, and what it printed.

    Example: ninehole logs greedy
    """
    from ninehole_server.export.reports import log_document
    from ninehole_server.store.logs import Cause, log_of
    from ninehole_server.terminal.logs import show_log
    from ninehole_server.terminal.screen import make_console, say
    from ninehole_server.terminal.standings import heading

    with reading(db) as session:
        stored, bot = find_entrant(session, tournament, bot)
        found = [log_of(session, stored, name) for name in ([bot] if bot else stored.entries)]
    if as_json:
        print_json({"tournament": str(stored.id), "bots": list(map(log_document, found))})
        return

    def commands_for(cause: Cause) -> dict[str, str]:
        fault, pairing = cause.first, cause.record.pairing
        hole = "--hole", fault.hole + 1
        move = "--seat", fault.seat, *hole, "--move", fault.move
        debug = "Debug, adding --trust to leave the sandbox" if stored.limits.sandbox else "Debug"
        return {
            "Replay": match_command("replay", stored, pairing.match_id, db, *hole),
            debug: match_command("debug", stored, pairing.match_id, db, *move),
        }

    console = make_console()
    say(console, heading(stored), "dim")
    for problem in stored.skipped if bot is None else ():
        say(console, f"\nLeft out: {problem}", "yellow")
    for log in found:
        say(console)
        show_log(console, log, stored.rules, commands_for)
