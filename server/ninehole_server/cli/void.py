"""`ninehole void`"""

from typing import Annotated

import typer

from ninehole_server.cli.common import command_line, find_bot
from ninehole_server.cli.flags import DEFAULT_DB, Db
from ninehole_server.util.errors import InputError
from ninehole_server.util.text import count, escape_controls


def void(
    bot: Annotated[
        str | None, typer.Argument(metavar="[BOT]", help="A name, or one version: mine@3.")
    ] = None,
    tournament: Annotated[
        str | None,
        typer.Option(
            metavar="ID", help="Void all of this one; or with a BOT, only its part in it."
        ),
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Let it count again.")] = False,
    db: Db = DEFAULT_DB,
) -> None:
    """Take a tournament or a bot out of the ratings.

    Nothing is deleted.

    Example: ninehole void cheat --tournament 3
    """
    from ninehole_server.store import tournaments
    from ninehole_server.store.database import open_database

    if bot is None and tournament is None:
        raise InputError("name a BOT, or a tournament with --tournament ID")
    with open_database(db, "write") as store, store.writing() as session:
        chosen = (
            tournaments.all_tournaments(session)
            if tournament is None
            else [tournaments.find_tournament(session, tournament)]
        )
        if bot is None:
            tournaments.update_tournament(session, chosen[0], void=not undo)
            what = f"Tournament {chosen[0].id}"
        else:
            entries = [
                (t, e, {e.name, e.bot, f"{e.bot}@{e.version}"})
                for t in chosen
                for e in t.entries.values()
            ]
            hint = ""
            if bot.isdecimal():
                hint = f"for a whole tournament, write --tournament {bot}: "
            bot = find_bot(bot, sorted(name for _, _, names in entries for name in names), hint)
            named = [(stored, entry) for stored, entry, names in entries if bot in names]
            for stored, entry in named:
                tournaments.update_entry(session, stored, entry.name, void=not undo)
            what = f"{bot}, in {count(len({stored.id for stored, _ in named}), 'tournament')},"
    print(escape_controls(f"{what} {'counts again' if undo else 'is out of the ratings'}."))
    if not undo:
        words = [*filter(None, [bot]), *(["--tournament", tournament] if tournament else [])]
        print(escape_controls(f"To undo that: {command_line('void', *words, '--undo', db=db)}"))
