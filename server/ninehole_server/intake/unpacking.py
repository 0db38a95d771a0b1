"""Turns what people send into folders: zips, and whole downloads from Canvas or Moodle.

The folders are temporary. So in messages, and as a bot's origin, each is named for its source.
"""

import contextlib
import os
import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from ninehole._kit_files import is_kit
from ninehole._languages import BY_ENDING
from ninehole_server.config.toml_files import find_path
from ninehole_server.intake import downloads
from ninehole_server.intake.archives import Allowance, files_in, is_clutter, is_zip, unpack
from ninehole_server.intake.locating import read_entry
from ninehole_server.intake.searching import places_with_bots, walk
from ninehole_server.intake.starters import is_untouched_starter
from ninehole_server.util.errors import InputError
from ninehole_server.util.host_faults import host_fault

_DOWNLOAD_FILES, _DOWNLOAD_BYTES = 100_000, 4 << 30
_MOST_NESTED_ZIPS = 3
_CODE = (".py", ".ipynb", ".toml", *BY_ENDING)


@dataclass(frozen=True)
class Submission:
    """All the files of one sender, each with the name that it was sent under."""

    sender: downloads.Sender
    files: dict[Path, str]


class Unpacker:
    def __init__(
        self,
        stack: contextlib.ExitStack,
        people: downloads.People,
        allowance: Callable[[], Allowance] = Allowance,
    ) -> None:
        """`allowance` gives the limits for a bot."""
        self._stack, self._people, self._allowance = stack, people, allowance
        self.guesses: list[str] = []
        """How the zips were read whose names are not Unicode."""
        self._sources: dict[Path, str] = {}

    def is_temporary(self, path: Path) -> bool:
        return any(map(path.is_relative_to, self._sources))

    def in_own_paths(self, text: str) -> str:
        for folder, source in reversed(self._sources.items()):
            pattern = f"(?<=them all: ){re.escape(str(folder))}.*"  # It would not work if typed.
            text = re.sub(pattern, "unpack it, and give FOLDER/*", text)
            text = text.replace(str(folder), source)
        return text

    def split_download(self, path: Path) -> list[Submission | Path]:
        """If this zip or folder is a download: its submissions, and anything else in it."""
        if is_zip(path):
            paths = [file.parts for file in files_in(path)]
            depth = int(len({p[0] for p in paths}) == 1 and not self._names([paths[0][0]]))
            if not self._is_download({parts[depth] for parts in paths if parts[depth:]}):
                return []
            folder = self._new_folder(path, "files")
            self._unpack(path, folder, Allowance("a download", _DOWNLOAD_FILES, _DOWNLOAD_BYTES))
            path = folder.joinpath(*paths[0][:depth])
        elif not path.is_dir():
            return []
        elif not self._is_download({p.name for p in _contents(path)}):
            inside = _contents(path)
            is_wrapper = len(inside) == 1 and inside[0].is_dir() and not inside[0].is_symlink()
            return self.split_download(inside[0]) if is_wrapper else []
        submissions = self.group(files := _contents(path))
        taken = {file for submission in submissions for file in submission.files}
        return [*submissions, *(file for file in files if file not in taken)]

    def group(self, paths: Iterable[Path]) -> list[Submission]:
        """Those of these files and folders that come from a download, by sender."""
        paths = list(paths)
        names = self._names(path.name for path in paths)
        files: defaultdict[downloads.Sender, dict[Path, str]] = defaultdict(dict)
        for path in paths:
            if sent := names.get(path.name):
                files[sent.sender][path] = sent.name
        return [Submission(sender, own) for sender, own in files.items()]

    def folder_for(self, sent: Submission | Path) -> Path:
        """Where to look for its bot. A path that needs no unpacking is given back as it is."""
        allowance = self._allowance()
        if isinstance(sent, Submission):
            folder = self._gather(sent, allowance)
        elif is_zip(sent):
            self._unpack(sent, folder := self._new_folder(sent, sent.stem), allowance)
        elif sent.is_dir() and _zips_to_open(sent):
            _copy(sent, folder := self._new_folder(sent, sent.resolve().name), allowance)
        else:
            return sent
        for _ in range(_MOST_NESTED_ZIPS):
            for archive in _zips_to_open(folder):
                self._unpack(archive, archive.with_suffix(""), allowance)
                archive.unlink()
        for file in folder.rglob("bot.toml"):
            _require_own_paths(file)
        return folder

    def origin_of(self, root: str) -> str:
        """It ends in the folder's own name, as a bot may import itself by that."""
        origin, name = Path(self.in_own_paths(root)), Path(root).name
        return str(origin if origin.name == name else origin / name)

    def _unpack(self, archive: Path, folder: Path, allowance: Allowance) -> None:
        if encoding := unpack(archive, folder, allowance):
            self.guesses.append(
                f"The names in {self.in_own_paths(str(archive))} are not Unicode, so their "
                f"encoding was guessed. They were read as {encoding}. To be sure of them, unpack "
                "it on the computer that made it, and give the folder."
            )

    def _names(self, names: Iterable[str]) -> dict[str, downloads.SentFile]:
        return downloads.read_names(names, self._people)

    def _is_download(self, names: set[str]) -> bool:
        return names.isdisjoint(("bot.py", "bot.toml")) and 2 * len(self._names(names)) > len(names)

    def _new_folder(self, source: Path, name: str) -> Path:
        try:
            parent = self._stack.enter_context(tempfile.TemporaryDirectory(prefix="ninehole-"))
        except OSError as error:
            raise host_fault(source.name, error) from None
        folder = Path(parent).resolve() / (name.strip(". ") or "bot")
        self._sources[folder] = self.in_own_paths(os.path.abspath(source))
        return folder

    def _gather(self, submission: Submission, allowance: Allowance) -> Path:
        files, name = submission.files, submission.sender.name
        folder = self._new_folder(next(iter(files)).with_name(name), name)
        folder.mkdir()
        for path, sent_as in files.items():
            _copy(path, folder / sent_as.lstrip("."), allowance)
        if submission.sender.system == "Canvas":
            _undo_canvas_renaming(folder)
        return folder


def _undo_canvas_renaming(folder: Path) -> None:
    files = [path for path in _contents(folder) if path.is_file()]
    code = {file.name: file.read_bytes() for file in files if file.suffix in _CODE}
    originals = downloads.names_before_canvas([file.name for file in files], code)
    for file, original in zip(files, originals, strict=True):
        file.rename(folder / original)


def _require_own_paths(file: Path) -> None:
    """Even a message about a path outside would tell its author what the host has there."""
    entry = read_entry(file)
    if entry.sample:
        raise InputError(f"{file}: it names a sample, and not a bot of its own")
    program, *arguments = entry.command or [""]
    relative = (word for word in arguments if not os.path.isabs(word))
    for written in filter(None, (entry.path, entry.python, program, *relative, *entry.files)):
        if not find_path(file.parent, written).resolve().is_relative_to(file.parent):
            raise InputError(f'{file}: "{written}" is outside the bot\'s own folder')


def _contents(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not is_clutter(path.name))


def _zips_to_open(folder: Path) -> list[Path]:
    """A zip that lies beside a bot is its data, and stays as it is."""
    paths = [] if places_with_bots(folder) else list(walk(folder))
    has_unzipped_kit = any(map(is_untouched_starter, paths))
    return [path for path in paths if is_zip(path) and not (has_unzipped_kit and is_kit(path))]


def _copy(source: Path, target: Path, allowance: Allowance) -> None:
    """Links are left out, as they could lead to a rival's files."""
    paths = list(walk(source)) if source.is_dir() else [source]
    files = [path for path in paths if path.is_file() and not path.is_symlink()]
    allowance.use(target, len(files), sum(file.stat().st_size for file in files))
    for folder in filter(Path.is_dir, paths):  # Some may be empty.
        (target / folder.relative_to(source)).mkdir(parents=True, exist_ok=True)
    for file in files:
        copy = target / file.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, copy)
