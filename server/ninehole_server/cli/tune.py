"""`ninehole tune`"""

from functools import partial
from typing import Annotated, Any

import typer

from ninehole_server.cli.flags import BOT_HELP, Game, Json, Workers


def tune(
    bot: Annotated[str, typer.Argument(metavar="BOT", help=BOT_HELP)],
    params: Annotated[
        list[str] | None,
        typer.Option(
            "--param",
            metavar="NAME=VALUES",
            help="A range such as hurry=0..8, or choices such as mode=bold,shy. May be repeated.",
        ),
    ] = None,
    against: Annotated[
        list[str] | None,
        typer.Option(metavar="BOT...", help="Its rivals. By default, its own best params so far."),
    ] = None,
    matches: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="For the search. By default, 2,000.")
    ] = None,
    *,
    game: Game,
    workers: Workers,
    as_json: Json = False,
) -> None:
    """Search for a bot's best params.

    Candidates play the same deals, with the luck taken out. The best estimate then plays the bot
    as it was given, on fresh deals, and only that margin is reported.

    Example: ninehole tune mine.py --param threshold=0..9 --against counter
    """
    from ninehole_server.api import tuning
    from ninehole_server.cli.hosting import play_tuning

    terms: dict[str, Any] = {"against": against or [], "matches": matches}
    play = partial(tuning.tune, bot, params or [], **game | workers | terms)
    play_tuning(play, game["db"], workers["cluster"], as_json)
