"""Makes the zip that `submit` sends.

It holds the bot's folder, with the files of its snapshot, and beside that a label with the path
that was typed. The arena finds the bot from that path as `check` does, so it makes the same
version. The SDK cannot tell which file of a folder is the bot, or which cells of a notebook are
needed. So it may send more than the arena keeps, but never less.
"""

import glob
import io
import json
import os
import re
import stat
import tomllib
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from ninehole._databases import HEADER_SIZE, is_database_file
from ninehole._join import JoinError
from ninehole._languages import language_of
from ninehole._snapshots import BotPaths, Snapshot, TooLarge
from ninehole._sources import parse

MAX_UPLOAD = 10 << 20
MAX_FILES, MAX_UNPACKED = 1000, 50 << 20
LABEL_FILE = "ninehole-upload.toml"

NAME_IS_UTF8 = 0x800  # A flag of an item in a zip.
# One import statement, which may go on in brackets or after a backslash.
_IMPORT = re.compile(r"\b(?:from +[\w.]+ +)?import\b *(?:\([^()]*\)|(?:\\\n|[^\n;])*)")
_RUN_MAGIC = re.compile(r"""%run +(?:-\w+ +)*["']?(?:\./)?(\w+)""")


class _File(NamedTuple):
    content: bytes
    executable: bool


class _Snapshot(Snapshot[_File]):
    make_file = _File


def pack(bot: Path, params: str = "{}") -> tuple[str, bytes]:
    """The upload's name and content. `params` is a table in TOML. A zip is sent as it is."""
    bot = Path(os.path.abspath(bot))
    if not bot.exists():
        hint = ". With the SDK alone, put params in the bot's bot.toml" if "=" in bot.name else ""
        raise JoinError(f"no such file or folder: {bot}{hint}", 2)
    if is_database_file(str(bot.resolve())):
        raise JoinError(f"{bot} is a Ninehole database, or part of one, and is never sent", 2)
    if bot.name == "bot.toml":
        bot = bot.parent
    if bot.is_file() and bot.suffix.lower() == ".zip":
        name, content = bot.name, _without_unwanted_files(bot)
    else:
        name, content = f"{bot.name if bot.is_dir() else bot.stem}.zip", _zipped(bot, params)
    if len(content) > MAX_UPLOAD:
        raise _too_large(bot, f"{MAX_UPLOAD >> 20} MiB, zipped")
    return name, content


def _zipped(bot: Path, params: str) -> bytes:
    limit = f"{MAX_FILES:,} files and {MAX_UNPACKED >> 20} MiB"
    try:
        root, files = _files_to_send(bot)
    except TooLarge:
        raise _too_large(bot, limit) from None
    if len(files) > MAX_FILES or sum(len(file.content) for file in files.values()) > MAX_UNPACKED:
        if any("node_modules/" in name for name in files):
            limit += ', with node_modules. Bundle the program, and list only that under "files"'
        raise _too_large(bot, limit)
    folder = root.name.lstrip(".") or "bot"  # A bot may import its folder by name.
    path = json.dumps((folder / bot.relative_to(root)).as_posix(), ensure_ascii=False)
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(LABEL_FILE, f"path = {path}\nparams = {params}\n")
        for name, file in files.items():
            item = zipfile.ZipInfo(f"{folder}/{name}")
            kind = stat.S_IFDIR if item.is_dir() else stat.S_IFREG
            item.external_attr = (
                kind | (0o755 if item.is_dir() or file.executable else 0o644)
            ) << 16
            archive.writestr(item, file.content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _too_large(bot: Path, limit: str) -> JoinError:
    return JoinError(f"{bot} is too large to submit: the limit is {limit}", 2)


def _files_to_send(bot: Path) -> tuple[Path, Mapping[str, _File]]:
    """The folder that they are in, and the files by their names there."""
    if bot.is_dir():
        snapshot = _snapshot_of_folder(bot)
    elif bot.suffix.lower() == ".py":
        snapshot = _Snapshot.of(BotPaths(root=bot.parent, entry=bot))
    elif language_of(bot):
        snapshot = _Snapshot.of(BotPaths(root=bot.parent, listed=(bot,), alone=True))
    elif bot.suffix.lower() == ".ipynb":
        stand_in = bot.with_name(f"{bot.name}.py")  # It brings the modules, and is not sent.
        code = {stand_in.name: b"\n".join(_code_with_imports(bot))}
        paths = BotPaths(root=bot.parent, entry=stand_in, from_notebook=code, listed=(bot,))
        snapshot = _Snapshot.of(paths)
        del snapshot.files[stand_in.relative_to(snapshot.root).as_posix()]
    else:
        raise JoinError(f"{bot} is not a file of source, a notebook, a zip or a folder", 2)
    if not snapshot.files:
        raise JoinError(f"{bot} is empty", 2)
    return snapshot.root, snapshot.files


def _snapshot_of_folder(folder: Path) -> Snapshot[_File]:
    if (file := folder / "bot.toml").is_file():
        return _snapshot_by_toml(file, folder)
    snapshot = _Snapshot.of(BotPaths(root=folder, whole_folder=True))
    below = [snapshot.root / name for name in snapshot.files if name.endswith("/bot.toml")]
    if len(below) == 1 and not any(folder.glob("*.py")):
        return _snapshot_by_toml(below[0], folder)
    return snapshot


def _snapshot_by_toml(file: Path, folder: Path) -> Snapshot[_File]:
    """The arena accepts more forms of the file and its paths, and says what is wrong with them.
    So if anything is not understood here, the whole folder is sent."""
    try:
        keys = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        command = tuple(map(os.fspath, keys.get("command", ())))
        build = tuple(map(os.fspath, keys.get("build", ())))
        patterns = list(map(os.fspath, keys.get("files", ())))
    except (ValueError, TypeError, RecursionError):
        snapshot = _Snapshot.of(BotPaths(root=folder, whole_folder=True))
        snapshot.add_node_modules()
        return snapshot
    found = [file.parent / pattern for pattern in patterns if _matches(pattern, file.parent)]
    only_listed = command and found and len(found) == len(patterns) and file.parent == folder
    paths = BotPaths(
        root=folder,
        whole_folder=not only_listed,
        command=command or None,
        build=build if build and file.parent == folder else None,
        listed=(file, *found),
    )
    return _Snapshot.of(paths)


def _matches(pattern: str, folder: Path) -> bool:
    return os.path.exists(folder / pattern) or any(
        glob.iglob(pattern, root_dir=folder, recursive=True)
    )


def _code_with_imports(notebook: Path) -> Iterator[bytes]:
    """Each cell that is plain Python, and the imports of any other. `%run` counts as one."""
    try:
        cells = json.loads(notebook.read_bytes())["cells"]
        sources = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise JoinError(f"{notebook} is damaged, or is not a Jupyter notebook", 2) from None
    for source in sources:
        parts = [source]
        if not parse(source.encode(errors="replace")):
            parts = _IMPORT.findall(source.replace("\r\n", "\n"))
            parts += [f"import {name}" for name in _RUN_MAGIC.findall(source)]
        yield from filter(parse, (part.encode(errors="replace") for part in parts))


def _without_unwanted_files(file: Path) -> bytes:
    """The zip as it is, or a new one if it holds a Ninehole database or a virtual environment."""

    def header_of(name: str) -> bytes:
        if name not in items:
            return b""
        with archive.open(name) as opened:
            return opened.read(HEADER_SIZE)

    try:
        with zipfile.ZipFile(file) as archive:
            items = {item.filename: item for item in archive.infolist()}
            environments = tuple(
                name.removesuffix("pyvenv.cfg") for name in items if name.endswith("/pyvenv.cfg")
            )
            wanted = [
                name
                for name in items
                if not (name.startswith(environments) or is_database_file(name, header_of))
            ]
            if wanted == archive.namelist():
                return file.read_bytes()
            if not all(name.isascii() or items[name].flag_bits & NAME_IS_UTF8 for name in wanted):
                # The zip does not say how its names are encoded, so a new one could garble them.
                unwanted = "a Ninehole database or a virtual environment"
                raise JoinError(f"{file} holds {unwanted}. Zip it again without that", 2)
            with zipfile.ZipFile(buffer := io.BytesIO(), "w") as copy:
                for name in wanted:
                    copy.writestr(items[name], archive.read(name))
            return buffer.getvalue()
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        raise JoinError(f"{file} is damaged, or needs a password. Zip it again", 2) from None
