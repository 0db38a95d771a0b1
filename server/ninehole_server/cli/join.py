"""`ninehole join`"""

from typing import Annotated

import typer

from ninehole_server.cli.flags import BOT_HELP, DEFAULT_DB, Db, Trust


def join(
    bot: Annotated[str, typer.Argument(metavar="BOT", help=BOT_HELP)],
    server: Annotated[str, typer.Option(metavar="INVITATION", help="What the host sent you.")],
    wait: Annotated[
        float,
        typer.Option(metavar="SECONDS", min=0, help="For a host that has gone. By default, 600."),
    ] = 600.0,
    trust: Trust = False,
    db: Db = DEFAULT_DB,
) -> None:
    """Play in someone else's tournament.

    Example: ninehole join mine.py --server ninehole://TOKEN@HOST:PORT/PIN
    """
    from ninehole_server.api import join as api

    api.join(bot, server, wait, db, trust)
