"""From what a user wrote about a bot to a version that can play."""

import os
import shutil
from collections.abc import Set
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import sample_bots
from ninehole._languages import language_of
from ninehole._packing import LABEL_FILE
from ninehole._snapshots import BotPaths, TooLarge
from ninehole._wire import PARAMS_VARIABLE
from ninehole.rules.spelling import plain_choice, unknown
from ninehole_server.config.schema import MAX_NAME, BotEntry, validate
from ninehole_server.config.toml_files import find_path, read_toml
from ninehole_server.intake.archives import OTHER_ARCHIVES
from ninehole_server.intake.bot_files import find_entry
from ninehole_server.intake.commands import read_command, with_executable_programs
from ninehole_server.intake.notebooks import files_of_notebook, is_notebook
from ninehole_server.intake.searching import ABOUT_OTHER_PROGRAMS, entry_of_notebook, find_bot_below
from ninehole_server.intake.snapshots import Snapshot
from ninehole_server.model.bots import SAMPLES, BotVersion, Protocol, params_as_json
from ninehole_server.util.errors import InputError, prefix_errors
from ninehole_server.util.text import one_line

DEFAULT_RIVALS = SAMPLES[:4]
_DOCUMENTS = (".csv", ".docx", ".html", ".jsonl", ".ods", ".pdf", ".tsv", ".xlsx", ".zip")
# Params travel in an environment variable, whose size Windows and Linux limit.
MAX_PARAMS = (32_767 if os.name == "nt" else 128 << 10) - len(f"{PARAMS_VARIABLE}=\0")


@dataclass(frozen=True, kw_only=True)
class Located(BotPaths):
    """A bot that has been found on disk, and not yet copied."""

    name: str
    params: dict[str, Any]
    protocol: Protocol = "grpc"
    python: str | None = None
    remote: bool = False
    author_folder: Path | None = None
    """The folder that its author controls, if the bot is below it or has a bot.toml there."""
    notebook: Path | None = None
    source: Path | None = None
    """Its one file, in another language than Python, if it has no bot.toml."""
    shares_its_folder: bool = False
    """It is a command in a tournament file, so other bots may be in its folder."""

    @property
    def own_path(self) -> Path | None:
        """The file or folder that no other entrant may copy."""
        path = self.root if self.whole_folder else self.notebook or self.entry or self.source
        return path.resolve() if path and not self.shares_its_folder else None


def is_sample(name: str) -> bool:
    return plain_choice(name) in SAMPLES


def locate(entry: BotEntry, folder: Path, in_bot_toml: bool = False) -> Located:
    """Paths in the entry are relative to `folder`."""
    kinds = [key for key in ("path", "sample", "command") if getattr(entry, key) is not None]
    kinds += ["remote"] * entry.remote
    if len(kinds) > 1:
        raise InputError(f'give only one of "{kinds[0]}" and "{kinds[1]}"')
    if entry.remote:
        if in_bot_toml or entry.name is None or entry.model_fields_set - {"name", "remote", "path"}:
            raise InputError('a remote bot has a "name" and nothing else, in a tournament file')
        return Located(name=entry.name, root=folder, params={}, remote=True)
    if entry.command is not None:
        found = _locate_command(entry, folder)
        if not entry.files:
            found = replace(found, whole_folder=True, shares_its_folder=not in_bot_toml)
    elif entry.protocol == "text" and in_bot_toml:
        raise InputError('a text bot needs a "command", such as command = ["./bot"]')
    elif "protocol" in entry.model_fields_set:
        raise InputError('"protocol" is for a bot with a "command"')
    elif entry.sample is not None:
        found = _locate_sample(entry.sample)
    elif entry.path is not None or in_bot_toml:
        found = _locate_path(find_path(folder, entry.path or "."), folder, not in_bot_toml)
    else:
        raise InputError('a bot needs a "path", a "sample" or a "command"')
    if entry.python is not None:
        found = replace(found, python=_locate_python(entry.python, folder, found))
    return replace(
        found,
        name=entry.name or found.name,
        build=tuple(entry.build) if entry.build else found.build,
        params=found.params | entry.params,
        listed=(*found.listed, *(find_path(folder, name) for name in entry.files)),
    )


def take_snapshot(bot: Located, excluded: Set[Path], confined: bool = False) -> BotVersion:
    """A `confined` bot may not reach out of its own folder, by a link or by its bot.toml."""
    if bot.remote:
        return BotVersion.external(bot.name)
    confined_to = (bot.author_folder or bot.root).resolve() if confined else None
    own = {bot.own_path, bot.entry and bot.entry.resolve()}
    hidden = {*excluded} - own | ({bot.notebook.resolve()} if bot.notebook else set())
    if bot.shares_its_folder:
        hidden = _hidden_in_shared_folder(bot, hidden)
    try:
        snapshot = Snapshot.of(bot, hidden, confined_to)
    except TooLarge as error:
        hint = '. List only what it needs under "files"' if bot.command else ""
        raise TooLarge(f"{error}{hint}") from None
    version = BotVersion(
        name=bot.name,
        params=bot.params,
        files=snapshot.files,
        origin=str(snapshot.root),
        entry=bot.entry.relative_to(snapshot.root).as_posix() if bot.entry else None,
        command=bot.command,
        protocol=bot.protocol,
        build=bot.build,
        python=bot.python,
    )
    return require_launchable(with_executable_programs(version))


def _hidden_in_shared_folder(bot: Located, hidden: set[Path]) -> set[Path]:
    """The host's own documents are left out too. But its command may name any file, even one in
    the folder of another entrant."""
    named = {Path(os.path.realpath(bot.root / word)) for word in bot.command or ()}
    documents = {path.resolve() for path in bot.root.glob("*") if path.suffix.lower() in _DOCUMENTS}
    needed = {folder for path in named if os.path.isfile(path) for folder in path.parents}
    return (hidden | (documents - named)) - needed


def require_launchable(bot: BotVersion) -> BotVersion:
    if (size := len(params_as_json(bot.params))) > MAX_PARAMS:
        longest = max(bot.params, key=lambda name: len(str(bot.params[name])))
        raise InputError(
            f'{bot.name}: param "{longest:.60}" is too long: params take {size:,} characters as '
            f"JSON, and the limit is {MAX_PARAMS:,}. Put the data in a file beside the bot"
        )
    return bot


def _locate_python(written: str, folder: Path, bot: Located) -> str:
    """Links are not followed, as Python finds its virtual environment from the link's place."""
    if bot.entry is None:
        raise InputError('"python" is for a bot with a "path", and not for a "command"')
    path = _absolute(find_path(folder, written))
    found = shutil.which(str(path)) or (None if os.path.dirname(written) else shutil.which(written))
    if found is None:
        raise InputError(f'python: no such program: "{path}"')
    return os.path.abspath(found)


def _locate_sample(written: str) -> Located:
    name = plain_choice(written)
    if name not in SAMPLES:
        raise InputError(unknown("sample", written, SAMPLES))
    root = Path(sample_bots.__file__).parent
    if (folder := root / name).is_dir():
        return Located(name=name, root=root, params={}, entry=folder / "bot.py", listed=(folder,))
    return Located(name=name, root=root, params={}, entry=root / f"{name}.py")


def _locate_command(entry: BotEntry, folder: Path) -> Located:
    assert entry.command
    root, build = _absolute(folder), tuple(entry.build) if entry.build else None
    command = read_command(entry.command, root, is_built=bool(build))
    name = default_name(Path(command[0]).stem)
    return Located(
        name=name, root=root, params={}, command=command, protocol=entry.protocol, build=build
    )


def _locate_path(path: Path, folder: Path, read_bot_toml: bool) -> Located:
    if not os.path.exists(path):
        raise InputError(f'no such file or folder: "{path}"{suggest_path(path)}')
    if read_bot_toml and path.name == "bot.toml":
        path = path.parent
    if read_bot_toml and (path / LABEL_FILE).is_file():
        return _locate_by_label(path)
    if read_bot_toml and (path / "bot.toml").is_file():
        return _locate_by_toml(path)
    path = _absolute(path)
    if path.is_dir():
        return replace(_locate_in_folder(path, read_bot_toml), name=default_name(path.name))
    if is_notebook(path):
        return _locate_notebook(path, whole_folder=not read_bot_toml)
    if path.suffix.lower() in OTHER_ARCHIVES:
        raise InputError(f"{path} is an archive that cannot be read: unpack it, or make it a zip")
    if language_of(path):
        return _locate_source(path, whole_folder=not read_bot_toml)
    if path.suffix.lower() != ".py" or not path.is_file():
        raise InputError(f"{path} is not a bot's source. {ABOUT_OTHER_PROGRAMS}")
    if not read_bot_toml and path.is_relative_to(root := _absolute(folder)):
        return Located(name=root.name, root=root, params={}, entry=path, whole_folder=True)
    return Located(name=default_name(path.stem), root=path.parent, params={}, entry=path)


def _locate_in_folder(folder: Path, read_bot_toml: bool) -> Located:
    place = find_bot_below(folder)
    if is_notebook(place) and not place.is_dir():
        found = _locate_notebook(place, whole_folder=True)
    elif place.is_file():
        found = _locate_source(place, whole_folder=True)
    elif place != folder and read_bot_toml and (place / "bot.toml").is_file():
        found = _locate_by_toml(place)
    elif not (read_bot_toml or any(place.glob("*.py"))):
        raise InputError('it needs a "path" that names the bot\'s source, or a "command"')
    else:
        found = Located(name="", root=place, params={}, entry=find_entry(place), whole_folder=True)
    return found if place == folder else replace(found, author_folder=folder)


def _locate_source(file: Path, whole_folder: bool) -> Located:
    language = language_of(file)
    assert language
    entry = BotEntry.model_validate(language.keys_for(file.name))
    found = _locate_command(entry, file.parent)
    return replace(
        found, name=default_name(file.stem), source=file, listed=(file,), whole_folder=whole_folder
    )


def _locate_notebook(notebook: Path, whole_folder: bool) -> Located:
    files, folder = files_of_notebook(notebook, whole_folder), notebook.parent
    if (entry := entry_of_notebook(files)) is None:
        raise InputError(f'{notebook} has no cell that defines a bot, as "class Mine(Bot):" does')
    found = Located(name=default_name(notebook.stem), root=folder, params={}, entry=folder / entry)
    return replace(found, notebook=notebook, from_notebook=files, whole_folder=whole_folder)


def read_entry(file: Path) -> BotEntry:
    """A bot.toml, or an upload's label."""
    return validate(BotEntry, read_toml(file), lambda at: f"{file}: {at}" if at else str(file))


def _locate_by_toml(folder: Path) -> Located:
    file = folder / "bot.toml"
    entry = read_entry(file)
    with prefix_errors(str(file)):
        found = locate(entry, folder, in_bot_toml=True)
    name = entry.name or default_name(_absolute(folder).name)
    return replace(found, name=name, author_folder=None if entry.sample else folder)


def _locate_by_label(folder: Path) -> Located:
    """In an upload from `submit`, the bot is found from the same path that its author typed."""
    file = folder / LABEL_FILE
    label = read_entry(file)
    path = _absolute(find_path(folder, label.path or "."))
    named = path.parent if path.name == "bot.toml" else path
    if folder.resolve() not in Path(os.path.realpath(named)).parents:
        raise InputError(f'{file}: "path" must be that of a file or a folder beside it')
    found = _locate_path(named, folder, read_bot_toml=True)
    return replace(found, params=found.params | label.params, author_folder=folder)


def suggest_path(path: Path, also: tuple[str, ...] = ()) -> str:
    names = [*(os.listdir(path.parent) if os.path.isdir(path.parent) else []), *also]
    close = get_close_matches(path.name, names, n=1)
    return f'. Did you mean "{path.parent / close[0]}"?' if close else ""


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))


def default_name(stem: str) -> str:
    return one_line(stem).strip()[:MAX_NAME] or "bot"
