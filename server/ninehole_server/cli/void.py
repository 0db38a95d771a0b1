"""`ninehole void`"""

from typing import Annotated

import typer

from ninehole_server.cli.common import command_line
from ninehole_server.cli.flags import DEFAULT_DB, Db
from ninehole_server.util.errors import InputError
from ninehole_server.util.text import count, escape_controls, listed, one_line

_LONGEST_REASON = 500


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
    reason: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Why. The standings and the exports show it.")
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Let it count again.")] = False,
    db: Db = DEFAULT_DB,
) -> None:
    """Take a tournament or a bot out of the ratings.

    Nothing is deleted.

    Example: ninehole void cheat --tournament 3 --reason "copied from a classmate"
    """
    from ninehole_server.api.void import void_bot, void_tournament

    if undo and reason:
        raise InputError("--undo takes no --reason")
    reason = one_line(reason or "").strip() or None
    if reason and len(reason) > _LONGEST_REASON:
        raise InputError(f"--reason: the limit is {_LONGEST_REASON} characters")
    in_arena: list[str] = []
    if bot is not None:
        bot, played, entrants, in_arena = void_bot(db, bot, tournament, not undo, reason)
        entered_as = f", entered as {listed(entrants, 'and')}" if entrants != [bot] else ""
        what = f"{bot}{entered_as}, in {count(played, 'tournament')},"
    elif tournament is not None:
        what = f"Tournament {void_tournament(db, tournament, not undo, reason)}"
    else:
        raise InputError("name a BOT, or a tournament with --tournament ID")
    print(escape_controls(f"{what} {'counts again' if undo else 'is out of the ratings'}."))
    if in_arena and not undo:
        ban = command_line("arena", "ban", "ENTRANT", db=db)
        still = f"The same bot is still in the arena, for {listed(in_arena)}"
        print(escape_controls(f"{still}. To take it off the ladder: {ban}"))
    if not undo:
        words = [*filter(None, [bot]), *(["--tournament", tournament] if tournament else [])]
        print(escape_controls(f"To undo that: {command_line('void', *words, '--undo', db=db)}"))
