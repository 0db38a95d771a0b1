"""Compares a bot's requirements.txt with the host's packages. Nothing is ever installed.

No bot is refused for a difference alone, since such a file often lists more than play needs.
"""

import posixpath
import re
import sys
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from ninehole._sources import imports_in
from ninehole_server.model.bots import BotVersion
from ninehole_server.util.encodings import encoding_of
from ninehole_server.util.text import listed_at_most

_MOST_BYTES, _MOST_LINES = 1 << 20, 2000  # In all. Comments and hashes do not count as lines.
_MOST_NAMED, _LONGEST_NAMED = 5, 80
_COMMENT = re.compile(r"(^|\s)#.*")
_OTHER_FILE = re.compile(r"(?:-r|--requirement)[\s=]*(.+)")
_ADDRESS = re.compile(r"-e|--editable|[\w+]+://|[./]|[A-Za-z]:[/\\]|[^@]*\.(whl|zip|tar\.gz)$")
_NAME_IN_ADDRESS = re.compile(r"[#&]egg=([\w.-]+)|(?<![\w.])([\w.]+)-\d[^/\\]{,200}\.whl")
_ALWAYS_THERE = {"ninehole", "ninehole-sdk", *sys.stdlib_module_names}
# The well-known packages that are imported by another name, in lower case.
_MODULES = {"opencv-python": "cv2", "pillow": "pil", "pyyaml": "yaml", "scikit-learn": "sklearn"}


class _Comparison(NamedTuple):
    imported: list[str]
    """Each package that the bot's code imports, and that is missing or of another version."""
    others: list[str]
    """The same for the packages that it does not import."""
    unread: list[str]
    """Each part of the file that could not be compared."""


def requirement_warnings(bot: BotVersion, sandboxed: bool) -> Iterator[str]:
    """For a bot that has started. What it does not import cannot matter."""
    if imported := _compare(bot, sandboxed).imported:
        yield f"It starts, but its requirements.txt asks for {_first_few(imported)}."


def differences_in(bot: BotVersion, sandboxed: bool, with_advice: bool) -> Iterator[str]:
    """For a bot that could not start."""
    imported, others, unread = _compare(bot, sandboxed)
    if imported:
        yield f"Its requirements.txt asks for {_first_few(imported)}, which the bot imports"
    if others:
        start = "It also" if imported else "Its requirements.txt"
        yield f"{start} asks for {_first_few(others)}, which the bot may not need"
    if with_advice and (imported or others):
        yield (
            "If that is the cause, the author can use what the host has, "
            "or the host can install what is asked for"
        )
    if unread:
        yield f"Not all of its requirements were checked: {_first_few(unread)}"


def _compare(bot: BotVersion, sandboxed: bool) -> _Comparison:
    found = _Comparison([], [], [])
    files = _files_of(bot)
    if not files:
        return found
    # Not at the top: they are slow to import, and most bots have no such file.
    from packaging.requirements import Requirement
    from packaging.utils import canonicalize_name

    from ninehole_server.runner.inventory import packages

    installed, modules = packages(sandboxed), set(map(canonicalize_name, _imports_of(bot)))
    for where, line in _requirements_in(bot, files, found.unread):
        try:
            wanted = Requirement(line)
            name = canonicalize_name(wanted.name)
            package = installed.get(name)
            is_met = package and wanted.specifier.contains(package.version, prereleases=True)
            applies = wanted.marker is None or wanted.marker.evaluate()
        except (ValueError, LookupError, RecursionError):
            found.unread.append(f"{where} is not understood")
            continue
        if is_met or not applies or name in _ALWAYS_THERE:
            continue
        state = f"the host has {package.version}" if package else "not on the host"
        text = f"{wanted.name}{wanted.specifier}"[:_LONGEST_NAMED] + f" ({state})"
        is_imported = _MODULES.get(name, name) in modules
        unmet = found.imported if is_imported else found.others
        if text not in unmet:
            unmet.append(text)
    return found


def _first_few(items: list[str]) -> str:
    return listed_at_most(_MOST_NAMED, items)


def _files_of(bot: BotVersion) -> list[str]:
    """At its top, or beside its own file. A bot that names its own Python has other packages."""
    if bot.python or not bot.entry:
        return []
    folders = {"", posixpath.dirname(bot.entry)}
    paths = (posixpath.split(name) for name in sorted(bot.files))
    return [
        posixpath.join(folder, name)
        for folder, name in paths
        if folder in folders and name.lower() == "requirements.txt"
    ]


def _requirements_in(
    bot: BotVersion, files: list[str], unread: list[str]
) -> Iterator[tuple[str, str]]:
    """Each with its place. `files` grows by those that they name with -r."""
    size = lines = 0
    for file in files:
        if file not in bot.files:
            unread.append(f"{file[:_LONGEST_NAMED]} is not among the bot's files")
            continue
        content = bot.files[file].content
        size += len(content)
        if size > _MOST_BYTES:
            unread.append(f"{file} is over the limit of {_MOST_BYTES >> 20} MiB")
            return
        try:
            text = content.decode(encoding_of(content), "replace")
        except UnicodeError:
            unread.append(f"{file} is not text")
            continue
        for number, line in _whole_lines(text):
            lines += 1
            if lines > _MOST_LINES:
                unread.append(f"{file} is over the limit of {_MOST_LINES:,} lines")
                return
            where = f"line {number} of {file}"
            if other := _OTHER_FILE.match(line):
                path = other[1].strip("\"'").replace("\\", "/")
                path = posixpath.normpath(posixpath.join(posixpath.dirname(file), path))
                if path not in files:
                    files.append(path)
            elif _ADDRESS.match(line):
                if named := _NAME_IN_ADDRESS.search(line):
                    yield where, named[1] or named[2]
            elif not line.startswith("-"):  # That is an option for pip, as --hash is.
                yield where, re.split(r"\s--", line)[0]


def _whole_lines(text: str) -> Iterator[tuple[int, str]]:
    """Without comments. A line that ends in a backslash goes on in the next."""
    parts = []
    for number, line in enumerate([*text.removeprefix("\ufeff").splitlines(), ""], start=1):
        line = _COMMENT.sub("", line).rstrip()
        parts.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            if whole := "".join(parts).strip():
                yield number - len(parts) + 1, whole
            parts = []


def _imports_of(bot: BotVersion) -> set[str]:
    """By its own file, and by those that this leads to. So a script for training does not count."""
    unread = {name: PurePosixPath(name) for name in bot.files if name.endswith(".py")}
    modules: set[str] = set()
    reached = [name for name in bot.files if name == bot.entry]
    while reached:
        words = set()
        for file in reached:
            unread.pop(file, None)
            for dots, names in imports_in(bot.files[file].content):
                words.update(names)
                if not dots:
                    modules.add(names[0])
        reached = [
            name
            for name, path in unread.items()
            if (path.parent.name if path.stem == "__init__" else path.stem) in words
        ]
    return modules
