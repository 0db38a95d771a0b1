"""`ninehole merge`"""

from typing import Annotated

import typer

from ninehole_server.cli.common import command_line
from ninehole_server.cli.flags import DEFAULT_DB, Db, EntrantName
from ninehole_server.util.text import escape_controls


def merge(
    entrant: EntrantName,
    into: Annotated[str, typer.Argument(metavar="INTO", help="The entrant that stays.")],
    undo: Annotated[bool, typer.Option("--undo", help="Part ENTRANT from INTO again.")] = False,
    db: Db = DEFAULT_DB,
) -> None:
    """Make one entrant of two.

    The versions of ENTRANT become the latest versions of INTO. Stored matches do not change.

    Example: ninehole merge jane_late "Jane Doe"
    """
    from ninehole_server.api import entrants

    if undo:
        old, new = entrants.undo_merge(db, entrant, into)
        print(escape_controls(f"{old} is no longer part of {new}."))
        return
    old, new, numbers = entrants.merge(db, entrant, into)
    print(escape_controls(f"{old} is now part of {new}."))
    for before, after in numbers.items():
        print(escape_controls(f"  {old}@{before} is now {new}@{after}"))
    print(escape_controls(f"To undo that: {command_line('merge', old, new, '--undo', db=db)}"))
