"""What a bot's Python files import, read without running them."""

import ast
import importlib.machinery
import threading
import warnings
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

# The SDK needs these, so no file of the bot's replaces them. A bot may well be called random.py.
NEVER_REPLACED = {"ninehole", "random"}
_PARSING = threading.Lock()  # In Python 3.11, two threads that parse at once can raise SystemError.


def parse(source: bytes) -> ast.Module | None:
    try:
        with _PARSING, warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None  # Importing the file will say what is wrong.


def imports_in(source: bytes) -> Iterator[tuple[int, list[str]]]:
    """The leading dots and the names of each import. `from .a import b` is `(1, ["a", "b"])`."""
    for node in ast.walk(parse(source) or ast.Pass()):
        if isinstance(node, ast.Import):
            yield from ((0, alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = node.module.split(".") if node.module else []
            yield from ((node.level, [*start, alias.name]) for alias in node.names)


def module_files(folder: Path, name: str) -> list[Path]:
    """The file or the folder that would be imported under this name, if there is one."""
    files = (folder / f"{name}{suffix}" for suffix in importlib.machinery.all_suffixes())
    package = folder / name
    return [*filter(Path.is_file, files), *([package] if any(package.rglob("*.py")) else [])]


def is_package(folder: Path) -> bool:
    return (folder / "__init__.py").is_file()


def is_test_file(name: str) -> bool:
    return any(fnmatch(name, pattern) for pattern in ("test_*.py", "*_test.py", "conftest.py"))


def names_package(folder: Path, names: list[str]) -> bool:
    """Whether this absolute import is of something in the folder, as `team.helper` is in team/.

    It is not if team/team/ or team/team.py has that name too, as `python bot.py` finds those.
    """
    if names[0] != folder.name or names[0] in (*NEVER_REPLACED, "sample_bots") or len(names) < 2:
        return False
    inner, name = folder / folder.name, names[1]
    return _package_has(folder, name) and not (
        _package_has(inner, name) or _defines(folder / f"{folder.name}.py", name)
    )


def _package_has(folder: Path, name: str) -> bool:
    return bool(module_files(folder, name)) or name in _defined_by_package(folder)


def _defines(file: Path, name: str) -> bool:
    """As a function or a class. A name that it imports may well come from the package."""
    tree = parse(file.read_bytes()) if file.is_file() else None
    nodes = tree.body if tree else []
    return any(isinstance(n, ast.FunctionDef | ast.ClassDef) and n.name == name for n in nodes)


def _defined_by_package(folder: Path) -> Iterator[str]:
    tree = parse((folder / "__init__.py").read_bytes()) if is_package(folder) else None
    for node in ast.walk(tree or ast.Pass()):
        match node:
            case ast.Name(name, ast.Store()) | ast.FunctionDef(name) | ast.ClassDef(name):
                yield name
            case ast.ImportFrom(_, aliases):
                yield from (alias.asname or alias.name for alias in aliases)
