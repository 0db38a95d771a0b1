"""`ninehole run`"""

from functools import partial
from typing import Annotated

import typer

from ninehole_server.cli.flags import (
    BOT_HELP,
    Game,
    Json,
    Listening,
    Pace,
    Seats,
    SkipBroken,
    Workers,
)

Rounds = Annotated[
    str | None,
    typer.Option(
        metavar="N|auto",
        help="Deals for each table of bots, or until the order is known. By default, 50.",
    ),
]
MaxRounds = Annotated[int | None, typer.Option(metavar="N", help="For auto. By default, 1000.")]


def run(
    bots: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[FILE | BOT...]",
            help=f"A tournament file, a download from Canvas or Moodle, or bots. {BOT_HELP}",
        ),
    ] = None,
    name: Annotated[str | None, typer.Option(metavar="TITLE", help="What to call it.")] = None,
    roster: Annotated[
        str | None, typer.Option(metavar="FILE", help="A CSV file of ids, names and display names.")
    ] = None,
    from_tournament: Annotated[
        str | None,
        typer.Option(
            metavar="ID", help="Play a final between the bots of this one, or of `arena`."
        ),
    ] = None,
    top: Annotated[
        int | None, typer.Option(metavar="N", help="For a final: take only the best N.")
    ] = None,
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
    game: Game,
    skip_broken: SkipBroken = False,
    workers: Workers,
    pace: Pace = 0.0,
    listening: Listening,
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
             ninehole run submissions.zip --roster class.csv --skip-broken
    """
    from ninehole_server.api import functions as api
    from ninehole_server.cli.hosting import number_or_text, play_tournament

    play = partial(
        api.run,
        bots or None,
        name=name,
        roster=roster,
        from_tournament=from_tournament,
        top=top,
        format=format,
        rounds=number_or_text(rounds),
        max_rounds=max_rounds,
        seats=seats,
        skip_broken=skip_broken,
        unrated=unrated,
        pace=pace,
        **game | workers | listening,
    )
    samples = not bots and from_tournament is None
    play_tournament(play, game["db"], workers["cluster"], as_json, bool(pace), samples)
