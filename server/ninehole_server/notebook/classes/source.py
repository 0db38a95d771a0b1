"""The source of a saved class. It is also listed, with plain values, for tracebacks and diffs."""

import __future__

import ast
import contextlib
import inspect
import json
import linecache
import warnings
from collections.abc import Iterator, Mapping
from types import CodeType

from ninehole._sources import parse
from ninehole_server.notebook.classes.loader import compile_function

_LONGEST_VALUE = 200
_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_Recipe = tuple[str, int, tuple[str, ...], bool]
"""The arguments of `compile_function`."""


class SourceListing:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.without_source: list[str] = []
        """The names of the functions that must be stored as bytecode."""
        self._noted: set[str] = set()
        self._files: dict[str, _SourceFile] = {}

    def add_values(self, values: Mapping[str, object], prefix: str = "") -> None:
        """Only plain data is shown, as other objects may print differently each time."""
        for name, value in values.items():
            if not name.startswith("__") and prefix + name not in self._noted:
                self._noted.add(prefix + name)
                with contextlib.suppress(TypeError, ValueError, RecursionError):
                    self.lines.append(f"{prefix}{name} = {json.dumps(value)[:_LONGEST_VALUE]}\n")

    def add_code(self, code: CodeType) -> _Recipe | None:
        """How to compile it again, with this listing as its file, if its source can be had."""
        if code.co_filename not in self._files:
            self._files[code.co_filename] = _SourceFile(_lines_around(code))
        file = self._files[code.co_filename]
        if recipe := file.recipe_for(code):
            source, _, headings, lazy_annotations = recipe
            self.lines.append(f"# {code.co_qualname}\n")
            first_line = len(self.lines) + 1
            self.lines += [f"{line}\n" for line in (*source.split("\n")[1:-1], "")]
            return source, first_line, headings, lazy_annotations
        problem = "differs from its file. Is it reloaded?" if file.lines else "has no source"
        self.lines.append(f"# {code.co_qualname} {problem}\n")
        self.without_source.append(code.co_qualname)
        return None


class _SourceFile:
    """A script, a module or a cell."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = [line.rstrip("\n") for line in lines]
        # The text is decoded already. A coding comment counts only in the first two lines.
        tree = parse("\n".join(["", "", *self.lines]).encode(errors="replace"))
        tree = ast.increment_lineno(tree or ast.Module([], []), -2)
        self._functions = list(_functions_in(tree, ()))
        self._imports = tuple(_imported_in(tree))

    def recipe_for(self, code: CodeType) -> _Recipe | None:
        """The text must give this very code, as a module may have been edited and not reloaded."""
        lazy_annotations = bool(code.co_flags & __future__.annotations.compiler_flag)
        for node, around in self._functions:
            if _first_line(node) != code.co_firstlineno:
                continue
            recipe = self._text_of(node), code.co_firstlineno, _headings(around, code)
            # Python compiles a call in another way if it sees that the name is a module's.
            for imports in ((), self._imports):
                with contextlib.suppress(SyntaxError), warnings.catch_warnings(action="ignore"):
                    again = compile_function(*recipe, lazy_annotations, imports)
                    if _behaviour_of(again) == _behaviour_of(code):
                        return *recipe, lazy_annotations
        return None

    def _text_of(self, node: _Function) -> str:
        """With a line before it and a line after it, so that it can be parsed alone."""
        lines = self.lines[_first_line(node) - 1 : node.end_lineno]
        if not isinstance(node, ast.Lambda):
            return "\n".join(["if True:" if node.col_offset else "", *lines, ""])
        lines[-1] = lines[-1].encode()[: node.end_col_offset].decode()
        lines[0] = lines[0].encode()[node.col_offset :].decode()
        return "\n".join(["(", *lines, ")"])


def code_within(code: CodeType) -> Iterator[CodeType]:
    """The code itself, and that of every function, lambda and comprehension inside it."""
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from code_within(inner)


def _lines_around(code: CodeType) -> list[str]:
    """Python keeps no text for `exec`, and before 3.13 none for its own prompt."""
    try:
        return inspect.findsource(code)[0]
    except OSError:
        return linecache.getlines(code.co_filename)  # The file may have become shorter.


def _functions_in(
    node: ast.AST, around: tuple[ast.AST, ...]
) -> Iterator[tuple[_Function, tuple[ast.AST, ...]]]:
    """Each with the functions and classes that it is in."""
    if isinstance(node, _Function):
        yield node, around
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        around = *around, node
    for child in ast.iter_child_nodes(node):
        yield from _functions_in(child, around)


def _imported_in(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.alias) and node.name != "*":
        yield node.asname or node.name
    elif not isinstance(node, _Function | ast.ClassDef):
        for child in ast.iter_child_nodes(node):
            yield from _imported_in(child)


def _headings(around: tuple[ast.AST, ...], code: CodeType) -> tuple[str, ...]:
    """The variables that the code shares become parameters of the nearest function around it."""
    shared = ", ".join(name for name in code.co_freevars if name != "__class__")
    headings = []
    for node in reversed(around):
        if isinstance(node, ast.ClassDef):
            headings.append(f"class {node.name}")
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            headings.append(f"def {node.name}({shared})")
            shared = ""
    if shared:  # They belong to a lambda or a comprehension.
        headings.append(f"def _around({shared})")
    return tuple(reversed(headings))


def _first_line(node: _Function) -> int:
    return min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))


def _behaviour_of(code: object) -> object:
    """All of it but its place in its file."""
    if isinstance(code, frozenset):
        return sorted(map(repr, code))
    if not isinstance(code, CodeType):
        return repr(code)  # 1 equals 1.0, and is not the same constant.
    names = code.co_name, code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars
    counts = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount
    rest = code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS), code.co_exceptiontable
    return code.co_code, names, counts, rest, list(map(_behaviour_of, code.co_consts))
