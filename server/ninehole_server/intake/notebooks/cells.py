"""Reads a notebook's cells as Python statements, and as the files that they write."""

import ast
import json
import os
import posixpath
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath, PureWindowsPath

from ninehole_server.intake.notebooks.magics import (
    Magic,
    MagicRemover,
    magic_in,
    parse_cell,
    python_for,
)
from ninehole_server.util.errors import InputError
from ninehole_server.util.text import one_line

MAX_NOTEBOOK = 32 << 20
CODE_FILE = "from_notebook.py"  # Not named after the notebook, as a new name is no new version.
_LONGEST_FILE_NAME = 200
_BOT_CLASS = re.compile(r"^[ \t]*class +\w+ *\(.*Bot\b", re.MULTILINE)  # For code with no tree.


@dataclass(eq=False)
class Statement:
    cell: int
    node: ast.stmt
    first_line: str
    typed: str | None = None
    """Its lines, if they are its own and the node has not been changed."""
    removed: list[str] = field(default_factory=list)
    """The first line of each statement that was taken out of it."""
    writes_files: bool = False

    @property
    def code(self) -> str:
        return self.typed or ast.unparse(self.node)

    @property
    def is_future_import(self) -> bool:
        return isinstance(self.node, ast.ImportFrom) and self.node.module == "__future__"


@dataclass
class Notebook:
    statements: list[Statement] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    broken_bots: dict[int, str] = field(default_factory=dict)
    """The cells that define a bot, and have a syntax error."""
    problems: list[tuple[int, str, str]] = field(default_factory=list)
    """Each other cell that cannot be used: its number, its first line and the reason."""


def read_notebook(path: Path) -> Notebook:
    notebook = Notebook()
    for number, source in _code_cells(path):
        _CellReader(notebook, number, path.parent).read(source)
    return notebook


def _code_cells(notebook: Path) -> list[tuple[int, str]]:
    if notebook.stat().st_size > MAX_NOTEBOOK:
        limit = f"the limit of {MAX_NOTEBOOK >> 20} MiB"
        raise InputError(f"{notebook} is larger than {limit}. Clear its outputs")
    try:
        return [
            (number, re.sub(r"\r\n?", "\n", "".join(cell["source"])))
            for number, cell in enumerate(json.loads(notebook.read_bytes())["cells"], start=1)
            if cell["cell_type"] == "code"
        ]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise InputError(f"{notebook} is damaged, or is not a Jupyter notebook") from None


class _CellReader:
    def __init__(self, notebook: Notebook, cell: int, folder: Path) -> None:
        self._notebook, self._cell, self._folder = notebook, cell, folder

    def read(self, source: str, shown_as: str | None = None) -> None:
        """`shown_as` is the magic that this code stands for."""
        tree, code = parse_cell(source)
        if tree:
            lines = code.split("\n")
            for node in tree.body:
                self._read_statement(node, lines, shown_as)
        elif _BOT_CLASS.search(code):
            self._notebook.broken_bots[self._cell] = code
        else:
            first_line = shown_as or source.strip().partition("\n")[0]
            self._note_problem(first_line, "the cell has a syntax error")

    def _read_statement(self, node: ast.stmt, lines: list[str], shown_as: str | None) -> None:
        first_line = shown_as or lines[node.lineno - 1]
        match node:
            case ast.Expr(ast.Constant()):  # Text that serves as a comment.
                pass
            case ast.Expr(value) if magic := magic_in(value):
                self._read_magic(magic)
            case ast.If(test, body) if ast.unparse(test) == "__name__ == '__main__'":
                for inner in body:  # That is true in a notebook, and false in a bot's file.
                    self._read_statement(inner, lines, shown_as)
            case ast.Import([_, _, *_] as aliases):
                for alias in aliases:
                    self._add(single := ast.Import([alias]), ast.unparse(single))
            case _:
                if isinstance(node, ast.Assign) and (magic := magic_in(node.value)):
                    first_line = f"{ast.unparse(node.targets[0])} = {magic.first_line}"
                typed, remover = _own_lines(node, lines), MagicRemover()
                remover.visit(module := ast.Module([node], []))
                for each in module.body:
                    statement = self._add(each, first_line)
                    statement.typed = None if remover.changed else typed
                    statement.removed += remover.removed

    def _read_magic(self, magic: Magic) -> None:
        if magic.name in ("writefile", "file") and magic.body is not None:
            self._write_file(magic.first_line, magic.arguments, magic.body)
        elif (code := python_for(magic)) is None:
            self._add(ast.Pass(), magic.first_line)
        else:
            self.read(code, None if code == magic.body else magic.first_line)

    def _write_file(self, first_line: str, arguments: str, body: str) -> None:
        try:
            words = shlex.split(arguments.replace("\\", "/"))
        except ValueError:
            words = []
        names = [word for word in words if word not in ("-a", "--append")]
        name, appends = posixpath.normpath(names[0] if len(names) == 1 else "."), names != words
        if problem := self._problem_with(name, appends):
            self._note_problem(first_line, problem)
        else:
            files = self._notebook.files
            files[name] = files.get(name, "") + body if appends else body

    def _problem_with(self, name: str, appends: bool) -> str | None:
        path, written = PurePosixPath(name), self._notebook.files
        if PureWindowsPath(name).anchor or name.startswith("~") or ".." in path.parts:
            return "the file is outside the bot's folder"
        if {"$", "{"} & set(name):
            return "the file's name comes from a variable"
        is_plain = one_line(name) == name and len(name.encode()) <= _LONGEST_FILE_NAME
        if name == "." or not is_plain:
            return "that is not the name of one file"
        if os.path.isdir(self._folder / name) or any(n.startswith(f"{name}/") for n in written):
            return "a folder has that name"
        folders = list(map(str, path.parents))
        if any(each in written or os.path.isfile(self._folder / each) for each in folders):
            return "a file has the name of its folder"
        if CODE_FILE in path.parts:
            return "the notebook's own code is saved under that name"
        if appends and name not in written and os.path.isfile(self._folder / name):
            return "the file beside the notebook is used as it is"
        return None

    def _add(self, node: ast.stmt, first_line: str) -> Statement:
        self._notebook.statements.append(statement := Statement(self._cell, node, first_line))
        return statement

    def _note_problem(self, first_line: str, reason: str) -> None:
        self._notebook.problems.append((self._cell, first_line, reason))


def _own_lines(node: ast.stmt, lines: list[str]) -> str | None:
    """It is `None` if the statement is indented, or shares a line with another."""
    first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
    own = lines[first - 1 : node.end_lineno]
    after = own[-1].encode(errors="replace")[node.end_col_offset :].strip()
    return None if node.col_offset or after[:1] not in (b"", b"#") else "\n".join(own)
