"""`ninehole rename`"""

from typing import Annotated

import typer

from ninehole_server.cli.flags import DEFAULT_DB, Db, EntrantName
from ninehole_server.util.text import escape_controls


def rename(
    entrant: EntrantName,
    name: Annotated[str, typer.Argument(metavar="NAME", help="What to call it from now on.")],
    db: Db = DEFAULT_DB,
) -> None:
    """Give an entrant a new name, in every report.

    A bot that is entered under the old name counts as this one. Stored matches do not change.

    Example: ninehole rename bot_final2 "Jane Doe"
    """
    from ninehole_server.api import entrants

    old, new = entrants.rename(db, entrant, name)
    print(escape_controls(f"{old} is now called {new}."))
