"""`ninehole resume`"""

from functools import partial
from typing import Annotated

import typer

from ninehole_server.cli.common import resume_command
from ninehole_server.cli.flags import (
    DEFAULT_DB,
    Db,
    Json,
    Listening,
    Pace,
    SkipBroken,
    TournamentId,
    Trust,
    Workers,
)
from ninehole_server.cli.standings import show_table


def resume(
    bots: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE | BOT...]", help="For --update: the file, or bots to add."),
    ] = None,
    update: Annotated[
        bool, typer.Option("--update", help="Take late entries, new versions and more rounds.")
    ] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="For --update: any new version replaces the old.")
    ] = False,
    keep_both: Annotated[
        bool, typer.Option("--keep-both", help="For --update: a person's old version plays on too.")
    ] = False,
    rounds: Annotated[str | None, typer.Option(metavar="N", help="For --update.")] = None,
    max_rounds: Annotated[int | None, typer.Option(metavar="N", help="For --update.")] = None,
    *,
    skip_broken: SkipBroken = False,
    trust: Trust = False,
    workers: Workers,
    pace: Pace = 0.0,
    listening: Listening,
    tournament: TournamentId = None,
    db: Db = DEFAULT_DB,
    as_json: Json = False,
) -> None:
    """Finish a stopped tournament, duel or tuning, or add to a tournament.

    The bots play from the copies that were taken when they were entered.

    Example: ninehole resume --tournament 3 --update --rounds 200
    """
    from ninehole_server.api import functions as api
    from ninehole_server.api import queries
    from ninehole_server.cli.hosting import number_or_text, play_duel, play_tournament, play_tuning

    stored = queries.to_resume(db, tournament)
    play = partial(
        api.resume,
        bots or [],
        tournament=stored.id,
        update=update,
        replace=replace,
        keep_both=keep_both,
        trust=trust,
        rounds=number_or_text(rounds),
        max_rounds=max_rounds,
        skip_broken=skip_broken,
        pace=pace,
        db=db,
        **workers | listening,
    )
    if stored.format == "duel":
        played = play_duel(play, db, workers["cluster"], as_json)
    elif stored.format == "tuning":
        played = play_tuning(play, db, workers["cluster"], as_json)
    elif not (played := play_tournament(play, db, workers["cluster"], as_json, bool(pace))):
        show_table(str(stored.id), db, as_json)
    if not played:
        typer.echo(f"Tournament {stored.id} is already finished.", err=True)
        if update:
            typer.echo("There is nothing new. Late entries can be named after --update.", err=True)
        for other in queries.unfinished(db)[-1:]:
            typer.echo(f"Tournament {other.id} is not: {resume_command(other.id, db)}", err=True)
