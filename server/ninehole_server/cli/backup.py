"""`ninehole backup`"""

from pathlib import Path
from typing import Annotated

import typer

from ninehole_server.cli.common import command_line
from ninehole_server.cli.flags import DEFAULT_DB, Db
from ninehole_server.util.text import escape_controls


def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Where to write the copy.")],
    replace: Annotated[bool, typer.Option("--replace", help="Replace FILE if it exists.")] = False,
    db: Db = DEFAULT_DB,
) -> None:
    """Copy the whole database to one file, even during play.

    The copy holds the secrets of the deals, so only you can read it. To use it, give it as --db.

    Example: ninehole backup friday.db
    """
    from ninehole_server.api import backup as api

    api.backup(db, file, replace)
    see = command_line("list", db=file)
    typer.echo(escape_controls(f"Copied {db} to {file}. See what it holds: {see}"))
