"""`ninehole delete`"""

import sys
from typing import Annotated

import typer

from ninehole_server.cli.flags import DEFAULT_DB, Db, EntrantName
from ninehole_server.util.errors import InputError
from ninehole_server.util.text import listed, one_line

_MOST_LISTED = 10


def delete(
    entrant: EntrantName,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    db: Db = DEFAULT_DB,
) -> None:
    """Erase a person's name, ids, token, code and output.

    Their matches stay, under a name that says nothing, so their rivals' results stand. This cannot
    be undone. To take a bot out of the ratings instead, use: ninehole void

    Example: ninehole delete 104
    """
    from ninehole_server.api import entrants

    who = one_line(entrants.description_of(db, entrant))
    if not (yes or sys.stdin.isatty()):
        raise InputError(f"this would erase {who} for good. To go on, add --yes")
    if not (yes or typer.confirm(f"Erase {who} for good?")):
        print("Nothing was erased.")
        raise typer.Exit(1)
    erased = entrants.delete(db, entrant)
    lines = [f"Erased {who}. Their matches stay, under the name {erased.name}."]
    if erased.unverifiable:
        which = listed(list(map(str, erased.unverifiable[:_MOST_LISTED])))
        more = len(erased.unverifiable) - _MOST_LISTED
        lines.append(
            f"The deals of tournament {which}{f', and {more:,} more,' if more > 0 else ''} derive "
            "from their name. Those matches still replay, but no longer verify."
        )
    for roster in erased.rosters:
        lines.append(f"Warning: they are still on the roster {roster}. Remove them from it.")
    for team in erased.teams:
        lines.append(f"The code of their team, {team}, is kept. To erase it, delete the team too.")
    if erased.members:
        lines.append(
            f"In the arena, {listed(erased.members)} got its code as their own, and that is kept. "
            "To erase it, delete them too."
        )
    if erased.copies:
        lines.append("These copies of the database may still hold them:")
        lines += (f"  {copy}" for copy in erased.copies)
    lines.append("Files that they sent you, and exports or pages that you wrote, are not changed.")
    print("\n".join(map(one_line, lines)))
