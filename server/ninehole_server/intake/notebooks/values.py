"""The objects that a notebook would make, as far as its source shows them.

A `Value` stands for all the objects that one expression makes in one statement. A variable has a
set of the values that it may have. Numbers cannot change, so they have no `Value`.
"""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import PureWindowsPath

from ninehole_server.intake.notebooks import libraries
from ninehole_server.intake.notebooks.names import Function

_MOST_STEPS = 5_000_000
_LONGEST_PATH = 200


class TooMuchCode(Exception):
    pass


class TooHardToFollow(Exception):
    """One statement has used up its steps."""


class Kind(Enum):
    DATA = auto()
    """A list, a dictionary, an array or the like, whose methods are known."""
    UNKNOWN = auto()
    """An object from a library, such as a model. Any use of it may change all that it holds."""
    RANDOM = auto()
    TEXT = auto()
    FILE = auto()
    LIBRARY = auto()
    """A module, or something in one, by its dotted name."""
    # These are defined in the notebook.
    FUNCTION = auto()
    METHOD = auto()
    CLASS = auto()
    INSTANCE = auto()
    SCOPE = auto()


@dataclass(eq=False, repr=False)
class Value:
    kind: Kind
    name: str = ""
    parts: set["Value"] = field(default_factory=set)
    """What it holds, other than by a known attribute."""
    attributes: dict[str, set["Value"]] = field(default_factory=dict)
    """A scope's variables and a function's defaults are here too."""
    parents: set["Value"] = field(default_factory=set)
    """An object's class, a class's bases, a method's function, or the scope around some code."""
    code: Function | None = None
    reads: set[str] = field(default_factory=set)
    """The notebook's names that its code reads."""
    has_known_items: bool = False
    """All its items are among its `parts`. An array's are not: a row shares the array's data."""
    delayed_changes: set["Value"] = field(default_factory=set)
    """What a generator or a coroutine changes when it is used."""
    changed_by: set[int] = field(default_factory=set)

    def held(self) -> set["Value"]:
        return self.parts.union(*self.attributes.values())

    def ancestors(self) -> list["Value"]:
        """Itself, its parents, and theirs."""
        found = [self]
        for value in found:
            found += [parent for parent in value.parents if parent not in found]
        return found

    def has_unknown_methods(self) -> bool:
        """For a class of the notebook's, or an object of one."""
        bases = (base for base in self.ancestors() if base.kind not in (Kind.INSTANCE, Kind.CLASS))
        return not all(libraries.is_from(base.name, libraries.SIMPLE_BASES) for base in bases)


Values = set[Value]


def of_kind(values: Iterable[Value], *kinds: Kind) -> Values:
    return {value for value in values if value.kind in kinds}


class World:
    """What exists after the statements so far."""

    def __init__(self, sent_files: Set[str]) -> None:
        self.variables: defaultdict[str, Values] = defaultdict(set)
        self.star_imports: Values = set()
        self.process = Value(Kind.DATA)
        """What all code depends on, such as the working folder."""
        self._named: dict[tuple[Kind, str], Value] = {}
        self._sent_files = sent_files
        self._steps = 0

    def spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > _MOST_STEPS:
            raise TooMuchCode

    def named(self, kind: Kind, name: str) -> Value:
        if (kind, name) not in self._named:
            self._named[kind, name] = Value(kind, name)
        return self._named[kind, name]

    def look_up(self, name: str) -> Values:
        if values := self.variables.get(name):
            return set(values)
        if hasattr(builtins, name):
            return {self.library(f"builtins.{name}")}
        return {self.library(f"{module.name}.{name}") for module in self.star_imports}

    def library(self, name: str) -> Value:
        value = self.named(Kind.LIBRARY, name)
        value.parts.add(self.package_of(value))
        return value

    def package_of(self, value: Value) -> Value:
        """A change to any part of a library counts as a change to all of it."""
        name = value.name.partition(".")[0]
        return self.process if name in ("os", "sys") else self.named(Kind.LIBRARY, name)

    def text(self, constant: object) -> Values:
        """Text is followed only because it may name a file."""
        if isinstance(constant, str) and 0 < len(constant) <= _LONGEST_PATH:
            return {self.named(Kind.TEXT, constant)}
        return set()

    def files_written_as(self, text: str) -> Values:
        path = PureWindowsPath(text)  # It takes both kinds of slash.
        if path.name in self._sent_files:
            return set()
        return set(self._files([path.name, path.suffix]))

    def named_in(self, node: ast.AST) -> Values:
        """The files that it may read, and the libraries that it imports."""
        found: Values = set()
        for inner in ast.walk(node):
            if isinstance(inner, ast.Constant) and self.text(inner.value):
                found.update(self.files_read_as(str(inner.value)))
            elif isinstance(inner, ast.Import):
                found.update(self.library(alias.name) for alias in inner.names)
            elif isinstance(inner, ast.ImportFrom) and inner.module:
                found.add(self.library(inner.module))
        return found

    def files_read_as(self, text: str) -> Iterator[Value]:
        """A file may be read by a longer name than it was saved by, as numpy adds an ending."""
        parts = re.split(r"[/\\]", text)
        return self._files([*parts, parts[-1].rpartition(".")[0]])

    def _files(self, names: list[str]) -> Iterator[Value]:
        """Numbers are dropped, as a name such as `step_9.pt` is often put together."""
        for name in names:
            if plain := re.sub(r"[\d*]|\{.*?\}|%\d*[ds]", "", name):
                yield self.named(Kind.FILE, plain)
