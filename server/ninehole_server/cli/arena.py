"""`ninehole arena`"""

from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from ninehole.rules.spelling import unknown
from ninehole_server.cli.flags import DEFAULT_DB, Db, Excel, Json, Output
from ninehole_server.cli.gradebooks import write_gradebook
from ninehole_server.cli.help import Command
from ninehole_server.cli.ratings import print_ladder
from ninehole_server.util.errors import InputError
from ninehole_server.util.text import count, one_line

_FLAGS_WITH_VALUES = "--db", "--format", "--output", "--reason"

Entrant = Annotated[str, typer.Argument(metavar="ENTRANT", help="A name or an id.")]
EntrantOrAll = Annotated[
    str | None, typer.Argument(metavar="[ENTRANT]", help="A name or an id. By default, everyone.")
]
Reopen = Annotated[bool, typer.Option("--reopen", help="Do it even if the final is over.")]


class _Actions(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Let flags come before the action, and let `ladder` be left out."""
        for at, word in enumerate(args):
            if word.startswith("-") or (at and args[at - 1] in _FLAGS_WITH_VALUES):
                continue
            if word not in self.commands:
                hint = ". To void matches: ninehole void" if word == "void" else ""
                raise InputError(unknown("action", word, self.commands) + hint)
            return super().parse_args(ctx, [word, *args[:at], *args[at + 1 :]])
        wants_help = any(word in ctx.help_option_names for word in args)
        return super().parse_args(ctx, ["--help"] if wants_help else ["ladder", *args])


arena = typer.Typer(
    cls=_Actions,
    subcommand_metavar="[COMMAND]",
    help="""Look after an arena, whether or not it is running.

    To take matches out of the ratings, use: ninehole void

    Example: ninehole arena notice "Entries close on Friday"
    """,
)


@arena.command(cls=Command)
def ladder(db: Db = DEFAULT_DB, as_json: Json = False) -> None:
    """Show the ladder, and who has a later deadline. This is the default."""
    from ninehole_server.api import arena as api

    print_ladder(api.ladder(db), as_json)
    if not as_json:
        for line in api.own_deadlines(db):
            print(one_line(line))


@arena.command(cls=Command)
def pause(entrant: EntrantOrAll = None, db: Db = DEFAULT_DB) -> None:
    """Stop all play, or one bot's."""
    from ninehole_server.api import arena as api

    api.pause(db, entrant, True)
    print(one_line(f"{entrant or 'The arena'} is paused."))


@arena.command(cls=Command)
def resume(entrant: EntrantOrAll = None, reopen: Reopen = False, db: Db = DEFAULT_DB) -> None:
    """Undo a pause."""
    from ninehole_server.api import arena as api

    api.pause(db, entrant, False, reopen)
    print(one_line(f"{entrant or 'The arena'} plays on."))


@arena.command(cls=Command)
def ban(
    entrant: Entrant,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Only that entrant is told.")] = "",
    db: Db = DEFAULT_DB,
) -> None:
    """Take an entrant off the ladder."""
    from ninehole_server.api import arena as api

    print(one_line(f"{api.ban(db, entrant, reason)} is banned."))


@arena.command(cls=Command)
def unban(entrant: Entrant, reopen: Reopen = False, db: Db = DEFAULT_DB) -> None:
    """Undo a ban."""
    from ninehole_server.api import arena as api

    print(one_line(f"{api.ban(db, entrant, None, reopen)} is no longer banned."))


@arena.command(cls=Command)
def extend(
    entrant: Entrant,
    time: Annotated[
        str | None, typer.Argument(metavar="[TIME]", help="Such as 2027-03-08T18:00:00Z.")
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take their later deadline back.")] = False,
    reopen: Reopen = False,
    db: Db = DEFAULT_DB,
) -> None:
    """Give one entrant a later deadline."""
    from ninehole_server.api import arena as api

    if undo == (time is not None):
        raise InputError("give either a TIME, such as 2027-03-08T18:00:00Z, or --undo")
    print(one_line(api.extend(db, entrant, time, reopen)))


@arena.command(cls=Command)
def revoke(entrant: Entrant, db: Db = DEFAULT_DB) -> None:
    """Cancel an entrant's token, and print a new one."""
    from ninehole_server.api import arena as api

    name, token = api.revoke(db, entrant)
    print(one_line(f"The old token of {name} is cancelled. Give them this one: {token}"))


@arena.command(cls=Command)
def notice(
    text: Annotated[str, typer.Argument(metavar="TEXT", help='"" takes the notice down.')],
    db: Db = DEFAULT_DB,
) -> None:
    """Post a notice above the ladder."""
    from ninehole_server.api import arena as api

    api.post_notice(db, text)
    print("The notice is posted." if text else "The notice is taken down.")


@arena.command(cls=Command)
def tokens(output: Output = None, db: Db = DEFAULT_DB) -> None:
    """Make tokens for those on the roster who have none."""
    from ninehole_server.api import arena as api

    made = api.issue_tokens(db, output)
    advice = "They cannot be shown again." if made else "To replace one: ninehole arena revoke ID"
    typer.echo(f"Made {count(made, 'token')}. {advice}", err=True)


@arena.command(cls=Command)
def gradebook(
    format: Annotated[
        str,
        typer.Option(metavar="csv|canvas|moodle", help="The last two are marks, to be imported."),
    ] = "csv",
    output: Output = None,
    excel: Excel = False,
    db: Db = DEFAULT_DB,
) -> None:
    """Write a CSV file, with a row for each entrant."""
    write_gradebook(format.lower(), "arena", output, excel, db)
