"""Which of an author's files make up a bot."""

import ast
import glob
import os
import sys
import warnings
from collections.abc import Iterable, Iterator, Set
from pathlib import Path

from ninehole_server.model.bots import File
from ninehole_server.util.errors import InputError
from ninehole_server.util.text import one_line

MAX_FILES = 10_000
MAX_BYTES = 512 << 20

_NEVER_COPIED = {"node_modules", "__pycache__"}
_ENTRY_NAMES = ("bot.py", "main.py", "__main__.py", "__init__.py")


class Snapshot:
    """The files under `root`, except the `excluded` ones: other entrants, and the database."""

    def __init__(self, root: Path, excluded: Set[Path], confined_to: Path | None = None) -> None:
        self.root, self._confined_to = root, confined_to
        self.files: dict[str, File] = {}
        self._excluded = excluded
        self._size = 0

    def add(self, path: Path) -> bool:
        """Add a file or a folder. Returns whether that was allowed."""
        if path.resolve() in self._excluded:
            return False
        for file in self._walk(path, set()) if path.is_dir() else [path]:
            self._read(file)
        return True

    def follow_imports(self, entry: Path | None = None) -> None:
        """Add what the Python files import from the root folder, then what those import."""
        scanned: set[str] = set()
        while unscanned := sorted(self.files.keys() - scanned):
            scanned.update(unscanned)
            for name in (n for n in unscanned if n.endswith(".py") or self.root / n == entry):
                for module in _imports(self.files[name].content, top_level="/" not in name):
                    self.add_module(module)

    def add_listed(self, pattern: Path) -> None:
        pattern = Path(os.path.abspath(pattern))
        if not pattern.is_relative_to(self.root):
            raise InputError(f"{pattern} is outside the bot's folder, {self.root}")
        relative = str(pattern.relative_to(self.root))
        found = glob.glob(relative, root_dir=self.root, recursive=True)
        if os.path.exists(pattern):
            found = [relative]
        if not found:
            raise InputError(f"no such file: {pattern}")
        allowed = [self.add(self.root / name) for name in sorted(found)]
        if not any(allowed):
            raise InputError(f"{pattern} is another entrant or the database, and is never copied")

    def add_content(self, name: str, file: File) -> None:
        self._make_room(len(file.content))
        self.files[name] = file

    def add_module(self, module: str) -> None:
        file, package = self.root / f"{module}.py", self.root / module
        if file.is_file():
            self.add(file)
        if package.is_dir() and any(package.rglob("*.py")):
            self.add(package)

    def _walk(self, folder: Path, ancestors: set[Path]) -> Iterator[Path]:
        ancestors = ancestors | {folder.resolve()}
        for path in sorted(folder.iterdir()):
            if path.name.startswith(".") or path.name in _NEVER_COPIED or not os.path.exists(path):
                continue
            if path.resolve() in self._excluded or path.resolve() in ancestors:
                continue
            if path.is_file():
                yield path
            elif path.is_dir() and not (path / "pyvenv.cfg").exists():
                yield from self._walk(path, ancestors)

    def _read(self, path: Path) -> None:
        name = path.relative_to(self.root).as_posix()
        if name in self.files:
            return
        if one_line(str(path)) != str(path):
            raise InputError(f"{path} has a name that is not plain text: rename it")
        if self._confined_to and not path.resolve().is_relative_to(self._confined_to):
            raise InputError(f"{path} leads out of {self._confined_to}, which the sandbox forbids")
        status = path.stat()
        self._make_room(status.st_size)
        self.files[name] = File(path.read_bytes(), bool(status.st_mode & 0o100))

    def _make_room(self, size: int) -> None:
        self._size += size
        if self._size > MAX_BYTES or len(self.files) == MAX_FILES:
            limit = f"{MAX_FILES:,} files and {MAX_BYTES >> 20} MiB"
            raise InputError(f"{self.root} is too large for a bot: the limit is {limit}")


def find_entry(folder: Path) -> Path:
    """The file of a folder that holds its bot."""
    files = sorted(p for p in folder.glob("*.py") if p.is_file() and not p.name.startswith("."))
    with_bots = [file for file in files if _defines_a_bot(file.read_bytes())]
    usual = [folder / name for name in (_ENTRY_NAMES[0], f"{folder.name}.py", *_ENTRY_NAMES[1:])]
    for candidates in (with_bots, files):
        if named := [file for file in usual if file in candidates]:
            return named[0]
        if len(candidates) == 1:
            return candidates[0]
    if not files:
        raise InputError(f"{folder} holds no Python file and no bot.toml")
    names = ", ".join(file.name for file in with_bots or files)
    raise InputError(
        f"{folder}: cannot tell which file is the bot: {names}. Call it bot.py, or name the file"
        f". To enter them all: {folder / '*'}"
    )


def _nodes(source: bytes) -> Iterable[ast.AST]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.walk(ast.parse(source))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ()  # The bot's own process will say what is wrong.


def _defines_a_bot(source: bytes) -> bool:
    classes = (node for node in _nodes(source) if isinstance(node, ast.ClassDef))
    return any(ast.unparse(base).split(".")[-1] == "Bot" for c in classes for base in c.bases)


def _imports(source: bytes, top_level: bool) -> Iterator[str]:
    """The first part of each imported name that could be a sibling of the bot."""
    for node in _nodes(source):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        names = [getattr(node, "module", None) or alias.name for alias in node.names]
        modules = {name.partition(".")[0] for name in names}
        if not getattr(node, "level", 0):
            yield from modules - sys.stdlib_module_names - {"ninehole", "sample_bots"}
        elif top_level:
            yield from modules
