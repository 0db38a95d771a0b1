"""Writes bots to an author's disk, never overwriting a file, and compares their versions."""

import difflib
import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePath

from ninehole._languages import Language
from ninehole._sources import imports_in
from ninehole_server.intake.starters import starter_code
from ninehole_server.model.bots import BotVersion, File
from ninehole_server.runner.launching import unpack
from ninehole_server.util.cleanup import clean_up_unless_finished
from ninehole_server.util.errors import InputError, prefix_errors
from ninehole_server.util.text import toml_value


def write_starter(path: Path, language: Language | None = None) -> Path:
    """It is in Python by default. A path with an ending is a file, and any other a folder.

    Returns the file to edit.
    """
    name = language.starter if language else "bot.py"
    file = path if path.suffix else path / name
    code = starter_code(name)
    if file != path:
        _require_room(path)
    with prefix_errors(""):
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.touch(exist_ok=False)
        except FileExistsError as error:
            raise InputError(f"{error.filename} already exists: choose another name") from None
        with clean_up_unless_finished(file.unlink):
            file.write_text(code.replace("public class Bot", f"public class {file.stem}"), "utf-8")
            if language and file != path:
                _write_bot_toml(path, language.keys_for(name))
    return file


def _write_bot_toml(folder: Path, keys: Mapping[str, object]) -> None:
    lines = (f"{key} = {toml_value(value)}\n" for key, value in keys.items())
    (folder / "bot.toml").write_text("".join(lines), encoding="utf-8")


def restore(bot: BotVersion, folder: Path) -> Path:
    """Write the bot's files and a bot.toml. Returns the folder that plays as that version did."""
    bot.require_copy()
    # A failure empties the folder, and "missing/.." names one that exists once "missing" is made.
    _require_room(Path(os.path.realpath(folder)) if ".." in folder.parts else folder)
    if folder.name != bot.folder_name and _imports_its_folder_by_name(bot):
        folder /= bot.folder_name
    launch: dict[str, object]
    launch = {"path": bot.entry} if bot.entry else {"command": bot.command, "files": [*bot.files]}
    if bot.protocol != "grpc":
        launch["protocol"] = bot.protocol
    optional = {"build": bot.build, "python": bot.python, "params": bot.params}
    keys = {"name": bot.name, **launch, **{key: value for key, value in optional.items() if value}}
    with prefix_errors(""), clean_up_unless_finished(lambda: _empty(folder)):
        unpack(bot, folder)
        if "bot.toml" not in bot.files or bot.params:
            _write_bot_toml(folder, keys)
    return folder


def _imports_its_folder_by_name(bot: BotVersion) -> bool:
    name = bot.folder_name
    own_names = {PurePath(path).parts[0].removesuffix(".py") for path in bot.files}
    sources = (file.content for path, file in bot.files.items() if path.endswith(".py"))
    imported = (names for source in sources for dots, names in imports_in(source) if not dots)
    return name not in {*own_names, "sample_bots"} and any(
        names[0] == name and not own_names.isdisjoint([*names[1:2], "__init__"])
        for names in imported
    )


def differences(old: BotVersion, new: BotVersion, labels: Sequence[str]) -> Iterator[str]:
    """The lines of a unified diff."""
    before, after = _with_settings(old), _with_settings(new)
    for name in sorted(before.keys() | after.keys()):
        files = before.get(name), after.get(name)
        paths = [f"{label}/{name}" for label in labels]
        if files[0] == files[1]:
            continue
        try:
            a, b = ((file.content if file else b"").decode().splitlines() for file in files)
        except UnicodeDecodeError:
            a = b = []
        lines = list(difflib.unified_diff(a, b, paths[0], paths[1], lineterm=""))
        yield from lines or [f"{paths[0]} and {paths[1]} differ, but not in lines of text"]


def safe_name(name: str) -> str:
    """A bot's name, changed so that it can name a folder."""
    return re.sub(r"[^\w-]+", "_", name).lstrip("-")


def _with_settings(bot: BotVersion) -> dict[str, File]:
    settings = {"params": bot.params, "entry": bot.entry, "command": bot.command}
    settings |= {"protocol": bot.protocol, "build": bot.build}
    return {**bot.files} | {
        f"({name})": File(json.dumps(value, sort_keys=True, ensure_ascii=False).encode())
        for name, value in settings.items()
    }


def _empty(folder: Path) -> None:
    for path in folder.iterdir():
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()


def _require_room(folder: Path) -> None:
    if folder.is_symlink() or (folder.exists() and (not folder.is_dir() or any(folder.iterdir()))):
        raise InputError(f"{folder} already exists: choose another name")
