"""Which of an author's files make up a bot. A host copies these, and `submit` sends them."""

import glob
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path, PurePath
from typing import Generic, Protocol, TypeVar

from ninehole._databases import is_database_file
from ninehole._kit_files import CONTEST_FILE, is_no_part_of_a_bot
from ninehole._name_clashes import is_part_of_python
from ninehole._sources import NEVER_REPLACED, imports_in, is_package, module_files, names_package

MAX_FILES = 10_000
MAX_BYTES = 512 << 20

_NODE_MODULES = "node_modules"
_COMPILED_ENDINGS = (".o", ".class")
# Control codes, line separators, overrides of text direction and lone surrogates.
_NOT_PLAIN_TEXT = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class FilesError(OSError):
    """The files cannot be taken. It is shown to the user as any failure to read them is."""


class TooLarge(FilesError):
    pass


class _File(Protocol):
    @property
    def content(self) -> bytes: ...


F = TypeVar("F", bound=_File)


@dataclass(frozen=True, kw_only=True)
class BotPaths:
    """Where a bot's files are."""

    root: Path
    listed: tuple[Path, ...] = ()
    entry: Path | None = None
    whole_folder: bool = False
    command: tuple[str, ...] | None = None
    build: tuple[str, ...] | None = None
    from_notebook: Mapping[str, bytes] = field(default_factory=dict)
    """The files that a notebook gives. They include the `entry`, and are not on disk."""
    alone: bool = False
    """It is a person's one file, so the modules beside it are not theirs."""


class Snapshot(Generic[F]):
    """The files under `root`, except any database, a kit's files and the `excluded` ones."""

    make_file: Callable[[bytes, bool], F]
    """Set by a subclass. It is given a file's content, and whether that is executable."""

    def __init__(self, root: Path, excluded: Set[Path], confined_to: Path | None = None) -> None:
        self.root, self._confined_to = root, confined_to
        self.files: dict[str, F] = {}
        self._excluded = {
            *excluded,
            Path(os.path.realpath(root / CONTEST_FILE)),
        }  # It may be a link.
        self._imported: set[Path] = set()
        self._size = 0

    @classmethod
    def of(
        cls, bot: BotPaths, excluded: Set[Path] = frozenset(), confined_to: Path | None = None
    ) -> "Snapshot[F]":
        """Its root is above the bot's own if the bot imports from a package there."""
        snapshot = cls(bot.root, excluded, confined_to)
        snapshot._add_bot(bot)
        is_python = not bot.command
        if (
            is_python
            and not bot.alone
            and (package := _enclosing_package(bot.root, snapshot.files))
        ):
            snapshot = cls(package, excluded, confined_to)
            snapshot._add_bot(bot)
        return snapshot

    def _add_bot(self, bot: BotPaths) -> None:
        for name, content in bot.from_notebook.items():
            name = (bot.root / name).relative_to(self.root).as_posix()
            self.add_content(name, self.make_file(content, False))
        if bot.whole_folder:
            self.add(bot.root)
        if bot.entry:
            self.add(bot.entry)
        if not (bot.command or bot.alone):
            self.follow_imports(bot.entry)
        for pattern in bot.listed:
            self.add_listed(pattern)
        if bot.build:
            self._drop_earlier_build(bot)
        for word in (*(bot.command or ()), *(bot.build or ())):  # The files that these name.
            path = Path(os.path.abspath(bot.root / word))
            is_own = os.path.isfile(path) and path.is_relative_to(bot.root)
            if is_own and not os.path.isabs(word) and not _is_built_program(path, bot):
                self.add(path)
        if bot.command:
            self.add_node_modules()

    def _drop_earlier_build(self, bot: BotPaths) -> None:
        """They may be older than the source. An object or class that is listed by name stays."""
        listed = set(map(os.path.abspath, bot.listed))
        for name in list(self.files):
            path = self.root / name
            is_compiled = name.endswith(_COMPILED_ENDINGS) and str(path) not in listed
            if is_compiled or _is_built_program(path, bot):
                self._size -= len(self.files.pop(name).content)

    def add(self, path: Path) -> bool:
        """Add a file or a folder. Returns whether that was allowed."""
        if self._is_private(path):
            return False
        for each in self._walk(path, set()) if path.is_dir() else [path]:
            self._read(each)
        return True

    def add_node_modules(self) -> None:
        """Add the packages of each Node.js project in the snapshot, unless they do not fit.

        A bundled program needs none, and the tools that built it can be very large.
        """
        for name in [name for name in self.files if PurePath(name).name == "package.json"]:
            before = self.files.copy(), self._size
            packages = self.root / PurePath(name).with_name(_NODE_MODULES)
            try:
                if _NODE_MODULES not in name and packages.is_dir():
                    self.add(packages)
            except FilesError:
                self.files, self._size = before

    def follow_imports(self, entry: Path | None = None) -> None:
        """Add what the Python files import from the root folder, then what those import."""
        scanned: set[str] = set()
        beside = entry.parent if entry else self.root
        while unscanned := sorted(self.files.keys() - scanned):
            scanned.update(unscanned)
            for name in (n for n in unscanned if n.endswith(".py") or self.root / n == entry):
                for dots, names in imports_in(self.files[name].content):
                    self._add_imported((self.root / name).parent, beside, dots, names)

    def _add_imported(self, folder: Path, beside: Path, dots: int, names: list[str]) -> None:
        """For an import by a file in `folder`. The bot's own file is in `beside`."""
        if dots:
            package = Path(os.path.normpath(folder.joinpath(*[".."] * (dots - 1))))
        elif names_package(self.root, names):
            package, names = self.root, names[1:]
        else:
            if names[0] != "sample_bots":
                for place in {beside, self.root}:
                    self.add_module(names[0], place)
            return
        if package.is_relative_to(self.root):
            self._add_once(module_files(package, names[0]))
            for place in (p for p in (folder, *folder.parents) if p.is_relative_to(package)):
                self._add_once(module_files(place, "__init__"))

    def _add_once(self, paths: Iterable[Path]) -> None:
        """A large package is imported many times, and is slow to list."""
        for path in paths:
            if path not in self._imported:
                self._imported.add(path)
                self.add(path)

    def add_listed(self, pattern: Path) -> None:
        pattern = Path(os.path.abspath(pattern))
        if not pattern.is_relative_to(self.root):
            raise FilesError(f"{pattern} is outside the bot's folder, {self.root}")
        relative = str(pattern.relative_to(self.root))
        found = glob.glob(relative, root_dir=self.root, recursive=True)
        if os.path.exists(pattern):
            found = [relative]
        if not found:
            raise FilesError(f"no such file: {pattern}")
        allowed = [self.add(self.root / name) for name in sorted(found)]
        if not any(allowed):
            kinds = "another entrant, one of the contest's own files or a database"
            raise FilesError(f"{pattern} is {kinds}, and is never copied")

    def add_content(self, name: str, file: F) -> None:
        self._make_room(len(file.content))
        self.files[name] = file

    def add_module(self, name: str, folder: Path | None = None) -> None:
        """Add what `import name` would find in that folder, which is the root by default."""
        if name in NEVER_REPLACED or is_part_of_python(name):
            return
        paths = module_files(folder or self.root, name)
        if (
            name in sys.stdlib_module_names
        ):  # A folder with no __init__.py never hides one of these.
            paths = [path for path in paths if path.is_file() or is_package(path)]
        self._add_once(paths)

    def _is_private(self, path: Path) -> bool:
        # The database in use is excluded by its path, as to open it would drop SQLite's locks.
        real = path.resolve()
        if real in self._excluded or is_database_file(str(real)):
            return True
        return is_no_part_of_a_bot(path) or is_no_part_of_a_bot(real)

    def _walk(self, folder: Path, ancestors: set[Path]) -> Iterator[Path]:
        """The files, and the folders that would otherwise be missing as they have none."""
        ancestors, found = ancestors | {folder.resolve()}, False
        within_node_modules = _NODE_MODULES in folder.relative_to(self.root).parts
        skipped = ["__pycache__", *([] if within_node_modules else [_NODE_MODULES])]
        for path in sorted(folder.iterdir()):
            if path.name.startswith(".") or path.name in skipped or not os.path.exists(path):
                continue
            if self._is_private(path) or path.resolve() in ancestors:
                continue
            if path.is_file() or (path.is_dir() and not _is_made_by_a_tool(path)):
                found = True
                yield from [path] if path.is_file() else self._walk(path, ancestors)
        if not found and folder != self.root:
            yield folder

    def _read(self, path: Path) -> None:
        name = path.relative_to(self.root).as_posix() + "/" * path.is_dir()
        if name in self.files:
            return
        if _NOT_PLAIN_TEXT.search(str(path)):
            raise FilesError(f"{path} has a name that is not plain text: rename it")
        if self._confined_to and not path.resolve().is_relative_to(self._confined_to):
            raise FilesError(f"{path} leads out of {self._confined_to}, which the sandbox forbids")
        if path.is_dir():
            self.add_content(name, self.make_file(b"", False))
            return
        status = path.stat()
        self._make_room(status.st_size)
        self.files[name] = self.make_file(path.read_bytes(), bool(status.st_mode & 0o100))

    def _make_room(self, size: int) -> None:
        self._size += size
        if self._size > MAX_BYTES or len(self.files) == MAX_FILES:
            limit = f"{MAX_FILES:,} files and {MAX_BYTES >> 20} MiB"
            raise TooLarge(f"{self.root} is too large for a bot: the limit is {limit}")


def _is_made_by_a_tool(folder: Path) -> bool:
    """A virtual environment, or Cargo's `target`."""
    return (folder / "pyvenv.cfg").exists() or (folder / ".rustc_info.json").exists()


def _is_built_program(path: Path, bot: BotPaths) -> bool:
    """Whether it is the bot's program, left from a build by its author. A script is source."""
    if not (bot.build and bot.command):
        return False
    program = os.path.abspath(bot.root / bot.command[0])
    if str(path) not in (program, f"{program}.exe") or path.is_dir():
        return False
    with path.open("rb") as file:
        return file.read(2) != b"#!"


def _enclosing_package(root: Path, files: Mapping[str, _File]) -> Path | None:
    """The outermost package above `root` that these files import from, if there is one."""
    packages = list(takewhile(is_package, root.parents)) if is_package(root) else []
    sources = {name: file.content for name, file in files.items() if name.endswith(".py")}
    for height, package in reversed(list(enumerate(packages, start=1))):
        for name, source in sources.items():
            to_reach = len(PurePath(name).parts) + height
            if any(
                dots == to_reach if dots else names_package(package, names)
                for dots, names in imports_in(source)
            ):
                return package
    return None
