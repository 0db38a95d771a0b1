"""`ninehole duel`"""

from functools import partial
from typing import Annotated, Any

import typer

from ninehole_server.cli.flags import BOT_HELP, Game, Json, Workers


def duel(
    first: Annotated[str, typer.Argument(metavar="BOT", help=BOT_HELP)],
    second: Annotated[str, typer.Argument(metavar="OTHER", help="The bot to compare it with.")],
    against: Annotated[
        list[str] | None,
        typer.Option(
            metavar="BOT...", help="After the two bots: up to 7 rivals to seat each among."
        ),
    ] = None,
    matches: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Play this many, in whole deals.")
    ] = None,
    max_matches: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Give up after this many. By default, 20,000."),
    ] = None,
    margin: Annotated[
        float | None,
        typer.Option(
            "--margin", metavar="POINTS", help="Points a hole that count as equal. By default, 0.1."
        ),
    ] = None,
    *,
    game: Game,
    workers: Workers,
    as_json: Json = False,
) -> None:
    """Find out which of two bots is better.

    They play mirrored deals with the luck taken out, until there is a verdict. A duel is
    stored as practice, so it is not rated. Each version of a bot that plays is
    kept, so `duel mine.py mine@1` shows whether an edit helped.

    Example: ninehole duel mine.py greedy
    """
    from ninehole_server.api import functions as api
    from ninehole_server.cli.hosting import play_duel

    terms: dict[str, Any] = {"matches": matches, "max_matches": max_matches, "margin": margin}
    play = partial(api.duel, first, second, against=against or [], **game | workers | terms)
    play_duel(play, game["db"], workers["cluster"], as_json, typed=(first, second))
