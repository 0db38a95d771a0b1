"""`ninehole ratings`"""

from typing import TYPE_CHECKING, Annotated

import typer

from ninehole_server.cli.common import command_line, print_json
from ninehole_server.cli.flags import DEFAULT_DB, Db, DisplayNames, Json, Top
from ninehole_server.model.people import Audience

if TYPE_CHECKING:
    from ninehole_server.views.ladders import LadderView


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
    from ninehole_server.api import queries
    from ninehole_server.terminal.console import make_console, say
    from ninehole_server.terminal.reports.ladders import show_history, show_ladder, show_progress
    from ninehole_server.views.ladders import front_document, ladder_document

    audience = Audience.of(False, display_names, top=top)
    bot, ladders = queries.ladders(db, bot, all_versions, audience, history)
    across = [ladder for ladder in ladders if not ladder.arena]
    if as_json:
        arena = front_document(ladders[0]) if len(across) < len(ladders) else {}
        print_json({"ladders": [ladder_document(ladder, bot) for ladder in across], **arena})
        return
    console = make_console()
    if not ladders:
        who = f" by {bot}" if bot else ""
        say(console, f"No rated match has been played yet{who}. Duels and the like are practice.")
        say(console, f"Play a tournament: {command_line('run', *['YOUR_BOT'] * bool(bot), db=db)}")
    for ladder in ladders:
        (show_progress if history and not ladder.arena else show_ladder)(console, ladder)
        if bot is not None and not ladder.arena:
            show_history(console, ladder, bot)
    plain_ladder = across and bot is None and not (history or display_names)
    if plain_ladder and not (leader := across[-1].rows[0].version.name).startswith("-"):
        say(console, f"See one bot's history: {command_line('ratings', leader, db=db)}")


def print_ladder(ladder: "LadderView", as_json: bool) -> None:
    from ninehole_server.terminal.console import make_console
    from ninehole_server.terminal.reports.ladders import show_ladder
    from ninehole_server.views.ladders import front_document

    if as_json:
        document = front_document(ladder)
        print_json(document | {"standings": document["ladder"]})
    else:
        show_ladder(make_console(), ladder)
