"""`ninehole merge`"""

from typing import Annotated

import typer

from ninehole_server.cli.flags import DEFAULT_DB, Db
from ninehole_server.util.text import escape_controls


def merge(
    entrant: Annotated[str, typer.Argument(metavar="ENTRANT", help="A name, or an id.")],
    into: Annotated[str, typer.Argument(metavar="INTO", help="The entrant that stays.")],
    db: Db = DEFAULT_DB,
) -> None:
    """Make one entrant of two.

    The versions of ENTRANT become the latest versions of INTO. Stored matches do not change.
    A merge cannot be undone, so take a backup first.

    Example: ninehole merge jane_late "Jane Doe"
    """
    from ninehole_server.api import renaming

    old, new, numbers = renaming.merge(db, entrant, into)
    print(escape_controls(f"{old} is now part of {new}."))
    for before, after in numbers.items():
        print(escape_controls(f"  {old}@{before} is now {new}@{after}"))
