"""Loads the compiled core in place of its source, if it was compiled from exactly that source.

The core is every module that has a `.pxd` file. `sdk/compile_core.py` compiles them into a folder
for each kind of interpreter, with an index that has a line for each file that went into them:

    the file's digest, its package's folder, its path in that folder, its extension file (if any)

The modules use each other's C types, so either all of them are loaded, or none.

A sample bot plays from a copy of its folder, and people edit such copies. A copy is given the
compiled modules too, for as long as their files are unchanged in it. So those modules must not use
any other module of their folder.
"""

import os
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec
from importlib.util import find_spec, source_hash, spec_from_file_location
from types import ModuleType

SOURCE_VARIABLE = "_NINEHOLE_SOURCE"
FOLDER = os.path.join("_compiled", EXTENSION_SUFFIXES[0].strip(".").replace(".", "-"))
INDEX = "index.tsv"

_SDK = os.path.dirname(__file__)
_SAMPLES = "sample_bots."


class _UnusableError(Exception):
    """Says why the source runs."""


class _Finder:
    def __init__(self) -> None:
        self.extensions: dict[str, str] = {}
        """The extension file of each module."""
        self.samples: dict[str, dict[str, str]] = {}
        """For each sample's package, the digests of its compiled modules, by the file's name."""

    def find_spec(self, name: str, folders: Sequence[str] | None, *_: object) -> ModuleSpec | None:
        if name in self.extensions and not name.startswith(_SAMPLES):
            return spec_from_file_location(name, self.extensions[name])
        stem = name.rpartition(".")[2]
        for package, digests in self.samples.items():
            if f"{stem}.py" in digests and _holds(folders, digests):
                if name == f"{package}.{stem}":
                    return spec_from_file_location(name, self.extensions[name])
                if _holds(_folders_of(package), digests):  # A bot's own files may hide it.
                    return ModuleSpec(name, _Alias(f"{package}.{stem}"))  # type: ignore[arg-type]
        return None


class _Alias:
    """A loader that gives a module a second name. An extension can be loaded only once."""

    def __init__(self, name: str) -> None:
        self._name = name

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(self._name)


def choose() -> str:
    """Call this before any module of the core is imported. Returns the choice, in words."""
    try:
        sys.meta_path.insert(0, _read_index())
    except _UnusableError as reason:
        return f"pure Python, since {reason}"
    return "compiled"


def digest(path: str | os.PathLike[str]) -> str:
    with open(path, "rb", buffering=0) as file:
        return source_hash(file.read()).hex()


def _folders_of(package: str) -> Sequence[str] | None:
    try:
        spec = find_spec(package)
    except ImportError:
        return None
    return spec.submodule_search_locations if spec else None


def _holds(folders: Sequence[str] | None, digests: dict[str, str]) -> bool:
    """Whether a package has these very files."""
    return any(
        all(_is_unchanged(os.path.join(folder, file), digests[file]) for file in digests)
        for folder in folders or ()
    )


def _is_unchanged(path: str, recorded: str) -> bool:
    return os.path.isfile(path) and digest(path) == recorded


def _read_index() -> _Finder:
    if os.environ.get(SOURCE_VARIABLE):
        raise _UnusableError(f"{SOURCE_VARIABLE} is set")
    try:
        with open(os.path.join(_SDK, FOLDER, INDEX), encoding="utf-8") as index:
            rows = [line.split("\t") for line in index.read().splitlines()]
    except OSError:
        raise _UnusableError("it was not compiled for this Python") from None
    finder = _Finder()
    for recorded, folder, path, extension in rows:
        package = os.path.join(_SDK, folder)
        if not os.path.isdir(package):
            continue  # A sandboxed bot cannot see the server's package.
        source, name = os.path.join(package, path), f"{os.path.basename(folder)}/{path}"
        if not _is_unchanged(source, recorded):
            raise _UnusableError(f"{name} has changed after it was compiled. Run: make build")
        if extension:
            module = name.removesuffix(".py").replace("/", ".")
            finder.extensions[module] = os.path.join(_SDK, FOLDER, extension)
            if module.startswith(_SAMPLES):
                digests = finder.samples.setdefault(module.rpartition(".")[0], {})
                digests[os.path.basename(path)] = recorded
    return finder
