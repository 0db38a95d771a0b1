"""`ninehole resume`"""

from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from ninehole_server.cli.common import command_line, reading
from ninehole_server.cli.flags import (
    DEFAULT_DB,
    Db,
    Json,
    Listening,
    Pace,
    SkipBroken,
    TournamentId,
    Workers,
)
from ninehole_server.cli.hosting import _host_tournament, _number
from ninehole_server.util.errors import InputError
from ninehole_server.util.text import escape_controls

if TYPE_CHECKING:
    pass


def resume(
    bots: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE | BOT...]", help="For --update: the file, or bots to add."),
    ] = None,
    update: Annotated[
        bool, typer.Option("--update", help="Take late entries, new versions and more rounds.")
    ] = False,
    rounds: Annotated[str | None, typer.Option(metavar="N", help="For --update.")] = None,
    max_rounds: Annotated[int | None, typer.Option(metavar="N", help="For --update.")] = None,
    *,
    skip_broken: SkipBroken = False,
    staffing: Workers,
    pace: Pace = 0.0,
    listen: Listening,
    tournament: TournamentId = None,
    db: Db = DEFAULT_DB,
    as_json: Json = False,
) -> None:
    """Finish a tournament that was stopped, or add to one.

    The bots play from the copies that were taken when they were entered.

    Example: ninehole resume --tournament 3 --update --rounds 200
    """
    from ninehole_server.cli.standings import standings
    from ninehole_server.config import updating
    from ninehole_server.config.planning import Flags
    from ninehole_server.scheduler.session import NothingToPlay
    from ninehole_server.store.tournaments import all_tournaments, find_tournament

    flags = Flags(database=db, skip_broken=skip_broken)
    flags = flags.setting(rounds=_number(rounds), max_rounds=max_rounds)
    if (bots or flags.settings or skip_broken) and not update:
        raise InputError(
            "to change the bots or the rounds, add --update. To name a tournament, use --tournament"
        )
    with reading(db) as session:
        stored = find_tournament(session, tournament, or_practice=True)
        unfinished = [t.id for t in all_tournaments(session) if not (t.finished or t.practice)]
    if stored.practice:
        raise InputError(f"tournament {stored.id} is practice, which is not resumed: play it again")
    if update or not stored.finished:
        amend = partial(updating.update, bots or [], flags) if update else None
        try:
            _host_tournament(
                lambda host: host.resume(stored.id, amend),
                db,
                as_json,
                pace,
                listen,
                staffing,
            )
            return
        except NothingToPlay as left_out:
            typer.echo(escape_controls(str(left_out)), err=True, nl=False)
    standings(str(stored.id), db, as_json)
    typer.echo(f"Tournament {stored.id} is already finished.", err=True)
    if update:
        typer.echo("There is nothing new. Late entries can be named after --update.", err=True)
    if unfinished:
        other = command_line("resume", "--tournament", unfinished[-1], db=db)
        typer.echo(f"Tournament {unfinished[-1]} is not: {other}", err=True)
