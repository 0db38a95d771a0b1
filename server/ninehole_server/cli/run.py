"""`ninehole run`"""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from ninehole_server.cli.flags import (
    BOT_HELP,
    Game,
    Json,
    Listening,
    MaxRounds,
    Pace,
    Rounds,
    Seats,
    SkipBroken,
    Workers,
)
from ninehole_server.cli.hosting import _host_tournament, _number

if TYPE_CHECKING:
    pass


def run(
    bots: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE | BOT...]", help=f"A tournament file, or bots. {BOT_HELP}"),
    ] = None,
    name: Annotated[str | None, typer.Option(metavar="TITLE", help="What to call it.")] = None,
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
    flags: Game,
    skip_broken: SkipBroken = False,
    staffing: Workers,
    pace: Pace = 0.0,
    listen: Listening,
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
             ninehole run entries/* --skip-broken --sandbox --name "Club open"
    """
    from ninehole_server.config.planning import plan_tournament

    flags = replace(flags, rated=not unrated, skip_broken=skip_broken).setting(name=name)
    flags = flags.setting(format=format, rounds=_number(rounds), max_rounds=max_rounds, seats=seats)
    plan, db = plan_tournament(bots or [], flags), flags.database
    _host_tournament(lambda host: host.start(plan), db, as_json, pace, listen, staffing, not bots)
