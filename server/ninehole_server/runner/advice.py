"""What to do about an error that comes from how a bot is run, and not from its code."""

import os
import re
import sys
from pathlib import Path

from ninehole._sources import imports_in, names_package
from ninehole_server.model.bots import CLASS_ORIGIN, BotVersion
from ninehole_server.model.matches import KILLED
from ninehole_server.runner.compiled_code import for_compiled_code, for_compiled_module
from ninehole_server.runner.requirements import differences_in

_MISSING_FILE = re.compile(r"FileNotFoundError|No such file or directory|ENOENT|find module '\.")
_MISSING_PROGRAM = re.compile(r"(?:failed to execute|env:) \W?([\w.+-]+)\W?: No such file")
_MISSING_MODULE = re.compile(r"No module named '([\w.]+)'(?!; )")
_MISSING_NAME = re.compile(r"cannot import name '\w+' from '(\w+)[\w.]*' \(.*-packages[/\\]")
_MISSING_PACKAGE = re.compile(r"Cannot find (?:module|package) '[^./]")
_OTHER_PYTHON = "It was saved from a class, and needs Python"
_NO_INPUT = "EOFError: EOF when reading a line"
_NOT_LOADED = " failed to load:\n"
_ABOUT_SOFTWARE = re.compile(
    r"ImportError|ModuleNotFoundError|requirements\.txt|shared library|was compiled for|"
    r"no such program|a program that the host has"
)


def advice_for(error: str, bot: BotVersion, sandboxed: bool) -> str:
    advice = _for_error(error, bot, sandboxed)
    if _NOT_LOADED in error:
        differences = differences_in(bot, sandboxed, with_advice=not advice)
        return "\n".join([advice, *differences]).strip()
    return advice


def is_about_software(problem: str) -> bool:
    """Whether a list of what the host has would help the bot's author."""
    return bool(_ABOUT_SOFTWARE.search(problem))


def _for_error(error: str, bot: BotVersion, sandboxed: bool) -> str:
    if _NO_INPUT in error:
        return "A bot has no keyboard, so input() fails. To choose moves, try: ninehole play"
    if _OTHER_PYTHON in error:
        return "This version holds bytecode. Use the Python that saved it, or enter the class again"
    if bot.protocol == "text" and KILLED in error:
        return "If it did write an answer, it forgot to flush standard output, or to end the line"
    if bot.protocol == "text" and error.startswith("the program exited with code 0"):
        return "It must go on reading and answering until its input ends"
    if advice := for_compiled_code(error, bot):
        return advice
    if program := _MISSING_PROGRAM.search(error):
        return f'The host has no such program: "{program[1]}". Use another, or ask the host for it'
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
    if modules := _MISSING_MODULE.findall(error):
        return _for_module(modules[-1], bot, sandboxed)  # The bot may have caught the others.
    missing = _MISSING_NAME.search(error)
    return _for_other_version(missing[1], bot) if missing else ""


def _for_module(module: str, bot: BotVersion, sandboxed: bool) -> str:
    if _is_old_folder_name(module, bot):
        return (
            f'The bot\'s folder is called "{Path(bot.origin).name}", so it cannot be imported as '
            f'"{module}". Rename the folder to "{module}", or use a relative import, as '
            'in "from .helper import X"'
        )
    package, _, name = module.rpartition(".")
    if advice := for_compiled_module(name, bot) or _for_uncopied(name, Path(bot.origin)):
        return advice
    if package:
        return _for_other_version(package.partition(".")[0], bot)
    if name in sys.stdlib_module_names:
        return f'"{name}" is a part of Python that the host does not have. Do without it'
    if bot.python or bot.command:
        return f'"{name}" is not installed in the Python that this bot names. Install it there'
    advice = (
        f'"{name}" is not installed on the host, and Ninehole installs nothing. The author can '
        "do without it or, if it is plain Python, put it in the bot's folder and send the folder. "
        "The host can install its package with pip, in the Python that runs Ninehole"
    )
    return f"{advice}, but not as an editable install" if sandboxed else advice


def _for_other_version(package: str, bot: BotVersion) -> str:
    own = {part.removesuffix(".py") for path in bot.files for part in path.split("/")}
    not_installed = {*own, bot.folder_name, "ninehole", "sample_bots", *sys.stdlib_module_names}
    if package in not_installed or package.startswith("_") or bot.python or bot.command:
        return ""
    return (
        f'The host\'s version of "{package}" does not have that. If the name is right, the author '
        "can change the bot to suit that version, or the host can install another"
    )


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


def _for_uncopied(name: str, origin: Path) -> str:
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
