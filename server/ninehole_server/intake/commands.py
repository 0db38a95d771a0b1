"""Makes a bot's `command` one that runs in a copy of its folder."""

import os
import posixpath
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ninehole_server.config.toml_files import find_path
from ninehole_server.model.bots import BotVersion, File
from ninehole_server.util.errors import InputError


def read_command(words: Sequence[str], root: Path, is_built: bool) -> tuple[str, ...]:
    """If the bot `is_built`, its program need not exist yet."""
    program, *arguments = words
    on_path = shutil.which(program)  # On Windows, that looks in the host's working folder too.
    if os.path.dirname(program) or not on_path or os.path.dirname(on_path) == os.curdir:
        program = _own_program(program, root, is_built)
    return program, *(_in_the_copy(word, root) for word in arguments)


def with_executable_programs(bot: BotVersion) -> BotVersion:
    """A file loses that permission in Canvas and Moodle, and in a zip from Windows."""
    named = (words[0] for words in (bot.command, bot.build) if words and "/" in words[0])
    own = bot.files.keys() & map(posixpath.normpath, named)
    programs = {name: File(bot.files[name].content, executable=True) for name in own}
    return replace(bot, files={**bot.files, **programs})


def _own_program(written: str, root: Path, is_built: bool) -> str:
    path = find_path(root, written)
    if not is_built:
        endings = ["", *os.environ.get("PATHEXT", "").lower().split(os.pathsep)]  # Such as .exe.
        paths = [find_path(root, written + ending) for ending in endings]
        path = next(filter(os.path.isfile, paths), path)
        if not os.path.isfile(path):
            raise InputError(f'no such program: "{written}"')
    path = Path(os.path.abspath(path))
    if (path.parent.parent / "pyvenv.cfg").exists():  # A virtual environment cannot be copied.
        return str(path)
    if not path.is_relative_to(root):
        return _in_the_copy(written, root)
    return f"./{path.relative_to(root).as_posix()}"


def _in_the_copy(word: str, root: Path) -> str:
    """A full path into the bot's folder would run whatever is there later."""
    path = Path(os.path.abspath(root / word))
    if not os.path.exists(path):
        return word
    if os.path.isabs(word):
        return path.relative_to(root).as_posix() if path.is_relative_to(root) else word
    if not path.is_relative_to(root):
        raise InputError(
            f'"{word}" is outside the bot\'s folder, and a bot plays from a copy of that folder. '
            "Move it inside"
        )
    return word
