"""`ninehole versions`"""

from pathlib import Path
from typing import Annotated

import typer

from ninehole_server.cli.common import command_line, print_json
from ninehole_server.cli.flags import DEFAULT_DB, Db, Json
from ninehole_server.util.errors import InputError


def versions(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="A stored bot. By default, all.")
    ] = None,
    diff: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="N M", help="Show what changed from version N to version M."),
    ] = None,
    restore: Annotated[
        str | None, typer.Option(metavar="N", help="Write version N to a new folder.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="For --restore. By default, NAME-N.")
    ] = None,
    db: Db = DEFAULT_DB,
    as_json: Json = False,
) -> None:
    """List a bot's stored versions, compare two, or restore one.

    A version is stored whenever a bot plays with new files or params.

    Example: ninehole versions mine --diff 1 2
    """
    from ninehole_server.api import versions as api
    from ninehole_server.terminal.console import make_console, say
    from ninehole_server.terminal.reports.workbench import show_diff, show_versions
    from ninehole_server.views.workbench import version_document

    if diff and restore:
        raise InputError("give only one of --diff and --restore")
    if output and not restore:
        raise InputError("--output needs --restore")
    console = make_console()
    if diff:
        lines = api.diff(db, name, diff)
        if as_json:
            print_json({"diff": "\n".join(lines)})
        else:
            show_diff(console, lines or ["They are the same."])
    elif restore:
        version, folder = api.restore(db, name, restore, output)
        if as_json:
            print_json({"restored": str(folder)})
        else:
            say(console, f"Restored {version} to {folder}, which plays by that path.")
    elif as_json:
        print_json({"versions": list(map(version_document, api.histories(db, name)))})
    else:
        show_versions(console, shown := api.histories(db, name))
        for newest in [history for history in shown if history.number > 1][-1:]:
            pair = newest.name, "--diff", newest.number - 1, newest.number
            say(console, f"\nSee what changed: {command_line('versions', *pair, db=db)}")
