"""What to do about an error that comes from how a bot is run, and not from its code."""

import os
import re
from pathlib import Path

from ninehole._sources import imports_in, names_package
from ninehole_server.model.bots import CLASS_ORIGIN, BotVersion
from ninehole_server.model.matches import KILLED

_MISSING_FILE = re.compile(r"FileNotFoundError|No such file or directory|ENOENT")
_MISSING_MODULE = re.compile(r"No module named '([\w.]+)")
_MISSING_PACKAGE = re.compile(r"Cannot find (?:module|package) '[^./]")
_OTHER_PYTHON = "It was saved from a class, and needs Python"
_NO_INPUT = "EOFError: EOF when reading a line"


def advice_for(error: str, bot: BotVersion, sandboxed: bool) -> str:
    if _NO_INPUT in error:
        return "A bot has no keyboard, so input() fails. To choose moves, try: ninehole play"
    if _OTHER_PYTHON in error:
        return "This version holds bytecode. Use the Python that saved it, or enter the class again"
    if bot.protocol == "text" and KILLED in error:
        return "If it did write an answer, it forgot to flush standard output, or to end the line"
    if bot.in_place:
        return ""
    if sandboxed and "Read-only file system" in error:
        return "In the sandbox, a bot can write only in /tmp"
    if _MISSING_FILE.search(error) and bot.origin.startswith(CLASS_ORIGIN):
        return 'A class plays from a copy. List its data, as in Entry(Mine, files=["data.txt"])'
    if _MISSING_FILE.search(error):
        return (
            "A bot plays from a copy of its files, with that copy as its working folder. Put "
            "the bot and its data in one folder and enter the folder, or list the data under "
            '"files" in the tournament file or the bot.toml'
        )
    if _MISSING_PACKAGE.search(error):
        return 'Run npm install. If that is done, list "node_modules" under "files"'
    missing = _MISSING_MODULE.search(error)
    if missing and _is_old_folder_name(missing[1], bot):
        return (
            f'The bot\'s folder is called "{Path(bot.origin).name}", so it cannot be imported as '
            f'"{missing[1]}". Rename the folder to "{missing[1]}", or use a relative import, as '
            'in "from .helper import X"'
        )
    return _for_module(missing[1].rpartition(".")[2], Path(bot.origin)) if missing else ""


def _is_old_folder_name(name: str, bot: BotVersion) -> bool:
    """Whether what the bot imports from this package is in its own folder, which has another name.

    Unless such a package is beside the folder, every import must fit. A bot with a utils.py may
    well import `torch.utils`.
    """
    folder = Path(bot.origin)
    if not folder.is_absolute() or folder.name == name:
        return False
    sources = (file.content for path, file in bot.files.items() if path.endswith(".py"))
    fits = [
        names_package(folder, [folder.name, *names[1:]])
        for source in sources
        for dots, names in imports_in(source)
        if not dots and names[0] == name
    ]
    return any(fits) and (all(fits) or os.path.isdir(folder.with_name(name)))


def _for_module(name: str, origin: Path) -> str:
    def is_in(folder: Path) -> bool:
        return any(os.path.exists(folder / f"{name}{ending}") for ending in ("", ".py"))

    if is_in(origin):
        return (
            f'"{name}" was not copied with the bot. Another entrant never is: put a bot '
            'and its modules in a folder. List a module that is imported by name under "files"'
        )
    if origin.is_absolute() and is_in(origin.parent):
        return f'"{name}" is outside the bot\'s folder, so it was not copied. Move it inside'
    return ""
