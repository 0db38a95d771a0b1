"""Finds the bot in a folder that has none at its top: in a notebook, or some folders down."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from ninehole._languages import LANGUAGES, language_of
from ninehole_server.intake.archives import is_clutter
from ninehole_server.intake.bot_files import has_own_bot
from ninehole_server.intake.notebooks import files_of_notebook, is_notebook
from ninehole_server.intake.starters import is_untouched_starter
from ninehole_server.util.errors import InputError

ABOUT_OTHER_PROGRAMS = (
    "A bot is a .py file, a notebook, or one .cpp, .java, .rs or .js file. Any other program needs "
    'a bot.toml in its folder, with protocol = "text", its "command", and any "build"'
)

_MOST_FOLDERS = 2000
_MOST_NAMED = 10
_CLASS = re.compile(rb"^[ \t]*class \w", re.MULTILINE)


def find_bot_below(folder: Path) -> Path:
    """A folder, or a file that is not Python. With no better place, it is the folder itself."""
    if not (found := places_with_bots(folder) or _beside_a_starter(folder)):
        found = [path for path in walk(folder) if _may_be_code(path)]
        found = [folder] if folder in found else found
        if not found or (_has_a_starter(folder) and not (folder / "main.py").exists()):
            found = _sources_in(folder)
    if len(found) > 1:
        raise InputError(
            f"{folder}: cannot tell which is the bot: {listing(found, folder)}. Name one. "
            f"If they are different people's, enter them all: {folder / '*'}"
        )
    if not found:
        files = [path for path in walk(folder) if path.is_file()]
        held = f"It holds only {listing(files, folder)}. {ABOUT_OTHER_PROGRAMS}"
        held = held if files else "It is empty"
        raise InputError(f"{folder} holds no bot. {held}")
    return found[0]


def places_with_bots(folder: Path) -> list[Path]:
    """Nothing inside a folder that has its own bot is counted again, nor is a kit's starter."""
    found: list[Path] = []
    for path in walk(folder):
        if not any(map(path.is_relative_to, found)) and _has_a_bot(path):
            if path == folder:
                return [folder]
            found.append(path)
    return found


def entry_of_notebook(files: Mapping[str, bytes]) -> str | None:
    """Of the files that a notebook gives, the one with the bot."""
    with_classes = [name for name, code in files.items() if _CLASS.search(code)]
    own, *written = files
    if own in with_classes:
        return own
    bots = (name for name in written if name in with_classes and b"def act" in files[name])
    return next(bots, None) or next(iter(with_classes), None)


def walk(folder: Path) -> Iterator[Path]:
    """Each folder, and then its files. Links to folders are not followed."""
    for _, (parent, folders, files) in zip(range(_MOST_FOLDERS), os.walk(folder), strict=False):
        if "pyvenv.cfg" in files:
            folders.clear()
            continue
        folders[:] = sorted(n for n in folders if not is_clutter(n) and n != "node_modules")
        yield Path(parent)
        yield from (Path(parent, name) for name in sorted(files) if not is_clutter(name))


def listing(paths: list[Path], folder: Path) -> str:
    names = [path.relative_to(folder).as_posix() for path in paths[:_MOST_NAMED]]
    return ", ".join(names) + f", and {len(paths) - len(names)} more" * (len(paths) > len(names))


def _beside_a_starter(folder: Path) -> list[Path]:
    """A kit's untouched starter plays only if there is no other bot, in any language."""
    starters = list(filter(is_untouched_starter, walk(folder)))
    if not starters:
        return []
    places = [file.parent for file in starters if not is_notebook(file)] or starters
    return _sources_in(folder) or places[:1]


def _has_a_starter(folder: Path) -> bool:
    """Then Python that defines no bot is taken to be a tool, such as one that plots results."""
    return any((folder / language.starter).is_file() for language in LANGUAGES.values())


def _sources_in(folder: Path) -> list[Path]:
    """The one file of source that is not Python, or the one that is named as a starter's is."""
    sources = [path for path in walk(folder) if path.is_file() and language_of(path)]
    usual = [path for path in sources if path.stem.lower() in ("bot", "main")]
    if len(sources) > 1 and len(usual) != 1:
        raise InputError(
            f"{folder}: cannot tell how to run {listing(sources, folder)}. {ABOUT_OTHER_PROGRAMS}"
        )
    return usual or sources


def _has_a_bot(path: Path) -> bool:
    if path.is_dir():
        return has_own_bot(path)
    if is_untouched_starter(path):
        return False
    try:
        return is_notebook(path) and entry_of_notebook(files_of_notebook(path)) is not None
    except InputError:  # If it is all that there is, it is tried again, and the error is shown.
        return False


def _may_be_code(path: Path) -> bool:
    return any(path.glob("[!.]*.py")) if path.is_dir() else is_notebook(path)
