"""`ninehole versions`"""

import re
from pathlib import Path
from typing import Annotated

import typer

from ninehole_server.cli.common import command_line, find_bot, print_json, reading
from ninehole_server.cli.flags import (
    DEFAULT_DB,
    Db,
    Json,
)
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
    from ninehole_server.export.workbench import version_document
    from ninehole_server.store.histories import version_histories
    from ninehole_server.store.versions import load_version
    from ninehole_server.terminal.console import make_console, say
    from ninehole_server.terminal.reports.workbench import show_diff, show_versions
    from ninehole_server.workbench import files

    if diff and restore:
        raise InputError("give only one of --diff and --restore")
    if output and not restore:
        raise InputError("--output needs --restore")
    numbers = [_version_number(text) for text in diff or filter(None, [restore])]
    if numbers and name is None:
        raise InputError("name the bot, as in: versions mine --diff 1 2")
    with reading(db) as session:
        histories = version_histories(session)
        names = [history.name for history in histories]
        name = name and find_bot(name if name in names else re.sub(r"@\d+$", "", name), names)
        bots = [load_version(session, name or "", number) for number in numbers]
    console = make_console()
    if diff:
        lines = list(files.differences(bots[0], bots[1], [f"{name}@{n}" for n in numbers]))
        if as_json:
            print_json({"diff": "\n".join(lines)})
        else:
            show_diff(console, lines or ["They are the same."])
    elif bots:
        folder = output or Path(f"{files.safe_name(bots[0].name)}-{numbers[0]}")
        files.restore(bots[0], folder)
        if as_json:
            print_json({"restored": str(folder)})
        else:
            say(console, f"Restored {name}@{numbers[0]} to {folder}, which plays by that path.")
    else:
        shown = [history for history in histories if name in (None, history.name)]
        if as_json:
            print_json({"versions": list(map(version_document, shown))})
        else:
            show_versions(console, shown)
            for newest in [history for history in shown if history.number > 1][-1:]:
                pair = newest.name, "--diff", newest.number - 1, newest.number
                say(console, f"\nSee what changed: {command_line('versions', *pair, db=db)}")


def _version_number(text: str) -> int:
    digits = text.rpartition("@")[2]
    if not (digits.isascii() and digits.isdigit() and len(digits) < 10):
        raise InputError(f'"{text}" is not the number of a version, such as 3')
    return int(digits)
