"""`ninehole ratings`"""

from typing import Annotated

import typer

from ninehole_server.cli.common import (
    command_line,
    find_bot,
    print_json,
    reading,
)
from ninehole_server.cli.flags import DEFAULT_DB, Db, Json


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
    from ninehole_server.terminal.console import make_console, say
    from ninehole_server.terminal.reports.ladders import show_history, show_ladder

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
