"""Finds the file of a folder that holds its bot, without running any of them."""

import ast
from collections.abc import Iterator
from pathlib import Path

from ninehole._sources import imports_in, is_test_file, parse
from ninehole_server.intake.starters import is_untouched_starter
from ninehole_server.util.errors import InputError


def find_entry(folder: Path) -> Path:
    files = sorted(p for p in folder.glob("*.py") if p.is_file() and not p.name.startswith("."))
    if not files:
        raise InputError(f"{folder} holds no Python file and no bot.toml")
    names = "bot.py", f"{folder.name}.py", "main.py", "__main__.py", "__init__.py"
    usual = [folder / name for name in names if folder / name in files]
    code = _Code(folder, files)
    if (first := folder / names[0]) in files and code.may_hold_the_bot(first):
        return first
    own = [file for file in files if not is_untouched_starter(file)]
    if any(code.defines_a_bot(f) or not code.trees[f] for f in own if not is_test_file(f.name)):
        files = own
    with_bots = [file for file in files if code.defines_a_bot(file)]
    with_bots = [file for file in with_bots if not is_test_file(file.name)] or with_bots
    for candidates in (
        [file for file in usual if file in with_bots or not code.trees[file]][:1],
        with_bots,
        [file for file in usual if code.imports_one_bot(file) or not with_bots][:1],
        files,
    ):
        if len(candidates) == 1:
            return candidates[0]
    raise InputError(
        f"{folder}: cannot tell which file is the bot: "
        f"{', '.join(file.name for file in with_bots or files)}. Call it bot.py, or name the file"
        f". To enter them all: {folder / '*'}"
    )


def has_own_bot(folder: Path) -> bool:
    """Whether its own files say what to play, so that its subfolders need not be searched."""
    files = sorted(p for p in folder.glob("*.py") if p.is_file() and not p.name.startswith("."))
    if (folder / "bot.toml").is_file() or folder / "bot.py" in files:
        return True
    code, subfolders = _Code(folder, files), {p.name for p in folder.iterdir() if p.is_dir()}
    return any(
        code.may_hold_the_bot(file)
        or any(names[0] in subfolders for _, names in imports_in(file.read_bytes()))
        for file in files
        if not (is_test_file(file.name) or is_untouched_starter(file))
    )


def class_name_in(file: Path) -> str | None:
    """That of the bot that the file would play, as far as its source shows."""
    files = sorted({file, *(p for p in file.parent.glob("*.py") if p.is_file())})
    return _Code(file.parent, files).bot_in(file)


class _Code:
    """The classes of a folder. They are told apart by their names alone."""

    def __init__(self, folder: Path, files: list[Path]) -> None:
        in_packages = [f for init in folder.glob("*/__init__.py") for f in init.parent.glob("*.py")]
        self.trees = {
            file: parse(file.read_bytes()) for file in (*files, *in_packages) if file.is_file()
        }
        self._classes = {
            file: [node for node in self._nodes(file) if isinstance(node, ast.ClassDef)]
            for file in self.trees
        }
        self._extended = {b for kinds in self._classes.values() for k in kinds for b in _bases(k)}
        self._bot_names = {"Bot"}
        sources = [pair for file in self.trees for pair in self._sources_of_names(file)]
        while new := {
            name
            for name, source in sources
            if source in self._bot_names and name not in self._bot_names
        }:
            self._bot_names |= new

    def defines_a_bot(self, file: Path) -> bool:
        """A base class whose `act` does nothing, or only raises, is no bot."""
        bots = (kind for kind in self._classes[file] if self._bot_names & set(_bases(kind)))
        return any(map(self._can_play, bots))

    def bot_in(self, file: Path) -> str | None:
        """Its own classes come before any that it imports, and public ones before private."""
        own = [kind for kind in self._classes[file] if kind.name in self._bot_names]
        bases = {base for kind in own for base in _bases(kind)}
        leaves = sorted((kind.name for kind in own if kind.name not in bases), key=_is_private)
        imported = (name for name, _ in self._sources_of_names(file) if name in self._bot_names)
        return next((name for name in (*leaves, *imported) if name != "Bot"), None)

    def imports_one_bot(self, file: Path) -> bool:
        """It must be the folder's own. A sample is more often imported as a rival."""
        imports = (node for node in self._nodes(file) if isinstance(node, ast.ImportFrom))
        imported = {alias.name for node in imports for alias in node.names}
        bots = imported & self._bot_names - {"Bot"}
        own = {kind.name for kinds in self._classes.values() for kind in kinds}
        return len(bots) == 1 and bots <= own

    def may_hold_the_bot(self, file: Path) -> bool:
        """Also if it has a syntax error, or a class with an `act` whose base is unknown.

        If a bot imports that file, then such a class is its helper, as a neural network is.
        """
        if self.trees[file] is None or self.defines_a_bot(file) or self.imports_one_bot(file):
            return True
        acts = any(kind.bases and _returns_something(_act_of(kind)) for kind in self._classes[file])
        return acts and not self._is_imported_by_a_bot(file)

    def _is_imported_by_a_bot(self, file: Path) -> bool:
        bots = (f for f in self.trees if self.defines_a_bot(f) and not is_test_file(f.name))
        return any(names[0] == file.stem for f in bots for _, names in imports_in(f.read_bytes()))

    def _can_play(self, kind: ast.ClassDef) -> bool:
        if kind.name not in self._extended:
            return True
        act = _act_of(kind)
        return _returns_something(act) if act else not set(_bases(kind)) <= {"Bot", "ABC"}

    def _sources_of_names(self, file: Path) -> Iterator[tuple[str, str]]:
        """Each class with each of its bases, and each imported name with what it stands for."""
        for node in self._nodes(file):
            if isinstance(node, ast.ClassDef):
                yield from ((node.name, base) for base in _bases(node))
            elif isinstance(node, ast.ImportFrom):
                of_samples = (node.module or "").startswith("sample_bots.")
                for alias in node.names:
                    is_sample = of_samples and alias.name[0].isupper()
                    yield alias.asname or alias.name, "Bot" if is_sample else alias.name

    def _nodes(self, file: Path) -> Iterator[ast.AST]:
        return ast.walk(self.trees[file] or ast.Pass())


def _is_private(name: str) -> bool:
    return name.startswith("_")


def _bases(kind: ast.ClassDef) -> list[str]:
    return [ast.unparse(base).partition("[")[0].rpartition(".")[2] for base in kind.bases]


def _act_of(kind: ast.ClassDef) -> ast.FunctionDef | None:
    methods = (node for node in kind.body if isinstance(node, ast.FunctionDef))
    return next((method for method in methods if method.name == "act"), None)


def _returns_something(method: ast.FunctionDef | None) -> bool:
    return method is not None and any(isinstance(node, ast.Return) for node in ast.walk(method))
