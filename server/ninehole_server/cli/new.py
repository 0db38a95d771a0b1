"""`ninehole new`"""

from pathlib import Path
from typing import Annotated

import typer

from ninehole._languages import LANGUAGES, Language, language_of
from ninehole.rules.spelling import plain_choice, unknown
from ninehole_server.cli.common import command_line
from ninehole_server.util.errors import InputError
from ninehole_server.util.text import escape_controls

_OTHER_NAMES = {
    "c++": "cpp",
    "js": "javascript",
    "node": "javascript",
    "rs": "rust",
    "py": "python",
}


def new(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A file to write, or a folder.")],
    language: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="python (the default), cpp, java, rust or javascript."),
    ] = None,
) -> None:
    """Write a first bot, ready to play and to improve.

    Example: ninehole new mine.py
    """
    from ninehole_server.intake.locating import is_sample
    from ninehole_server.workbench.files import write_starter

    file = write_starter(path, _language_for(path, language))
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


def _language_for(path: Path, typed: str | None) -> Language | None:
    """`None` stands for Python."""
    of_file = language_of(path)
    if not of_file and path.suffix.lower() not in ("", ".py"):
        raise InputError(f"{path}: name a folder, or a .py, .cpp, .java, .rs or .js file")
    if of_file is LANGUAGES["java"] and not (path.stem.isidentifier() and path.stem[0].isupper()):
        raise InputError(f"{path}: a Java file has the name of its class, such as Mine.java")
    if typed is None:
        return of_file
    name = _OTHER_NAMES.get(plain_choice(typed), plain_choice(typed))
    if name not in ("python", *LANGUAGES):
        raise InputError(f"--language: {unknown('language', typed, ['python', *LANGUAGES])}")
    if path.suffix and LANGUAGES.get(name) is not of_file:
        raise InputError(f"{path} is not a name for a file in {name}. Name a folder instead")
    return LANGUAGES.get(name)
