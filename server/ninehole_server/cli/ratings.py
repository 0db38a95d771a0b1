"""`ninehole ratings`"""

from typing import Annotated

import typer

from ninehole_server.cli.common import command_line, print_json
from ninehole_server.cli.flags import DEFAULT_DB, Db, DisplayNames, Json, Top
from ninehole_server.model.intake import Audience


def ratings(
    bot: Annotated[
        str | None, typer.Argument(metavar="[BOT]", help="Show this bot's versions and history.")
    ] = None,
    all_versions: Annotated[
        bool, typer.Option("--all-versions", help="A row for every version, not only the current.")
    ] = False,
    history: Annotated[
        bool,
        typer.Option("--history", help="Each bot's Elo after each tournament, and its change."),
    ] = False,
    display_names: DisplayNames = False,
    top: Top = None,
    db: Db = DEFAULT_DB,
    as_json: Json = False,
) -> None:
    """Show Elo across tournaments.

    There is a ladder for each set of rules and size of table.

    Example: ninehole ratings greedy
    """
    from ninehole_server.api import arena as api_arena
    from ninehole_server.api import queries
    from ninehole_server.terminal.console import make_console, say
    from ninehole_server.terminal.reports.arenas import show_arena
    from ninehole_server.terminal.reports.ladders import show_history, show_ladder, show_progress
    from ninehole_server.views.reports import ladder_document

    bot, ladders = queries.ladders(db, bot, all_versions, Audience(display_names, top), history)
    if arena := None if display_names else api_arena.ladder(db):
        arena["ladder"] = [row for row in arena["ladder"][:top] if bot in (None, row["name"])]
    if as_json:
        documents = [ladder_document(game, rows, bot) for game, rows in ladders]
        print_json({"ladders": documents, **(arena or {})})
        return
    console = make_console()
    if arena:
        show_arena(console, arena)
        say(console)
    elif not ladders:
        who = f" by {bot}" if bot else ""
        say(console, f"No rated match has been played yet{who}. Duels and the like are practice.")
        say(console, f"Play a tournament: {command_line('run', *['YOUR_BOT'] * bool(bot), db=db)}")
    for game, rows in ladders:
        (show_progress if history else show_ladder)(console, game, rows)
        if bot is not None:
            show_history(console, game, bot)
    plain_ladder = ladders and bot is None and not (history or display_names)
    if plain_ladder and not (leader := ladders[-1][1][0].version.name).startswith("-"):
        say(console, f"See one bot's history: {command_line('ratings', leader, db=db)}")
