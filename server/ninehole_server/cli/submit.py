"""`ninehole submit`"""

from typing import Annotated

import typer

from ninehole_server.cli.flags import DEFAULT_DB, Db, Json


def submit(
    bot: Annotated[
        str,
        typer.Argument(
            metavar="BOT",
            help="A Python file, a folder, a zip, a notebook, or a stored version such as mine@3. "
            "Params follow a colon. To send data files, name the folder that holds them all.",
        ),
    ],
    to: Annotated[
        str,
        typer.Option(
            metavar="URL", help="The arena's address. If it has no HTTPS, start it with http://"
        ),
    ],
    name: Annotated[
        str | None,
        typer.Option(
            "--name", metavar="NAME", help="Your name on the ladder. By default, the bot's."
        ),
    ] = None,
    key: Annotated[
        str | None,
        typer.Option(
            metavar="JOIN_KEY", help="The join key, or your token. It is needed only once."
        ),
    ] = None,
    wait: Annotated[
        bool, typer.Option("--wait", help="Wait for its verdict and its dearest mistakes.")
    ] = False,
    db: Db = DEFAULT_DB,
    as_json: Json = False,
) -> None:
    """Send a bot to an arena.

    The arena checks it at once. If it fails, your old version plays on.

    Example: ninehole submit mine.py --to http://club:8009 --name ada --key acorn
    """
    from ninehole_server.api import submit as api

    raise typer.Exit(api.submit(bot, to, name, key, db, as_json, wait))
