"""`ninehole new`"""

from pathlib import Path
from typing import Annotated

import typer

from ninehole_server.cli.common import command_line
from ninehole_server.util.errors import InputError
from ninehole_server.util.text import escape_controls


def new(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A .py file to write, or a folder.")],
) -> None:
    """Write a first bot, ready to play and to improve.

    Example: ninehole new mine.py
    """
    from ninehole_server.intake.locating import is_sample
    from ninehole_server.workbench.files import write_starter

    if path.suffix.lower() not in ("", ".py"):
        raise InputError(f"{path}: the starter is in Python, so name a .py file or a folder")
    file = write_starter(path)
    if is_sample(path.stem):
        print(
            escape_controls(
                f'A sample bot is called "{path.stem}" too. Rename yours, to be rated apart.'
            )
        )
    typed = f"./{path}" if is_sample(str(path)) or str(path).startswith("-") else path
    print(escape_controls(f"Wrote {file}. It plays as it is, and lists things to try."))
    print(
        escape_controls(f"See how far it is behind greedy: {command_line('duel', typed, 'greedy')}")
    )
    print(escape_controls(f"See which of its moves cost points: {command_line('review', typed)}"))
