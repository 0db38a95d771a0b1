"""Loads a bot that was a class in a notebook or a script. saved_bot.txt shows its code.

Its data is in a pickle, with the source of each function, so another Python can load it too.
A copy of this file is stored with each such bot. So it imports nothing from Ninehole.
"""

import __future__

import ast
import dataclasses
import pickle
import sys
from pathlib import Path
from types import CodeType
from typing import Any

SOURCE_FILE, PICKLE_FILE = "saved_bot.txt", "saved_bot.pickle"


def compile_function(
    source: str,
    first_line: int,
    headings: tuple[str, ...],
    lazy_annotations: bool,
    imports: tuple[str, ...] = (),
) -> CodeType:
    """The code of a function or a lambda. Nothing is run, not even its decorators.

    The source's first line is only there so that an indented function can be parsed. `headings`
    are those of the functions and classes around it, which decide what its names refer to.
    """
    block = ast.increment_lineno(ast.parse(source), first_line - 2).body[0]
    node = block.body[0] if isinstance(block, ast.If) else block
    for heading in reversed(headings):
        around = ast.parse(f"{heading}: pass").body[0]
        assert isinstance(around, ast.FunctionDef | ast.ClassDef)
        around.body, node = [node], around
    module = ast.parse("".join(f"import {name}\n" for name in imports))
    module.body.append(node)
    flags = __future__.annotations.compiler_flag if lazy_annotations else 0
    code: CodeType = compile(module, SOURCE_FILE, "exec", flags, dont_inherit=True)
    for _ in range(len(headings) + 1):
        code = _last_defined_in(code)
    return code


def _last_defined_in(code: CodeType) -> CodeType:
    inner = [each for each in code.co_consts if isinstance(each, CodeType)]
    last = [each for each in inner if each.co_name != "__annotate__"][-1]
    return _last_defined_in(last) if last.co_name.startswith("<generic parameters") else last


def fill_dataclass(kind: type, saved: tuple[Any, ...]) -> None:
    """The methods that Python writes for a dataclass have no source, so it writes them again."""
    fill, state, options, fields = saved
    fill(kind, state)
    members = set(vars(kind))
    # A type that is text would be looked up in the class's module, which is not here.
    kind.__annotations__ = {
        name: dataclasses.InitVar if only_for_init else object
        for name, _, only_for_init, _ in fields
    }
    for name, _, _, settings in fields:
        setattr(kind, name, dataclasses.field(**settings))
    dataclasses.dataclass(kind, **options)
    for name, annotation, _, _ in fields:
        vars(kind)["__dataclass_fields__"][name].type = annotation
        if name in vars(kind) and name not in members:
            delattr(kind, name)
    fill(kind, state)


def require_python(version: tuple[int, int], names: str) -> None:
    if sys.version_info[:2] != version:
        sys.exit(
            f"It was saved from a class, and needs Python {version[0]}.{version[1]}, but this is "
            f"{sys.version_info[0]}.{sys.version_info[1]}. Python had no source for {names}, so "
            "bytecode was stored, which no other version can run. Enter the class again"
        )


def load() -> Any:
    with Path(__file__).with_name(PICKLE_FILE).open("rb") as file:
        return _Unpickler(file).load()


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, saved: Any) -> Any:
        return saved

    def find_class(self, module: str, name: str) -> Any:
        """The pickle names this file by the place that it has in Ninehole."""
        if module == "ninehole_server.notebook.classes.loader":
            return globals()[name]
        return super().find_class(module, name)
