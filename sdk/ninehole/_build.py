"""Loads the compiled core in place of its source, if it was compiled from exactly that source.

The core is every module that has a `.pxd` file. `sdk/compile_core.py` compiles them into a folder
for each kind of interpreter, with an index that has a line for each file that went into them:

    the file's digest, its package's folder, its path in that folder, its extension file (if any)

The modules use each other's C types, so either all of them are loaded, or none.
"""

import os
import sys
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec
from importlib.util import source_hash, spec_from_file_location

SOURCE_VARIABLE = "_NINEHOLE_SOURCE"
FOLDER = os.path.join("_compiled", EXTENSION_SUFFIXES[0].strip(".").replace(".", "-"))
INDEX = "index.tsv"

_SDK = os.path.dirname(__file__)


class _UnusableError(Exception):
    """Says why the source runs."""


class _Finder:
    def __init__(self, extensions: dict[str, str]) -> None:
        self._extensions = extensions

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        file = self._extensions.get(name)
        return spec_from_file_location(name, file) if file else None


def choose() -> str:
    """Call this before any module of the core is imported. Returns the choice, in words."""
    try:
        sys.meta_path.insert(0, _Finder(_extensions()))
    except _UnusableError as reason:
        return f"pure Python, since {reason}"
    return "compiled"


def digest(path: str | os.PathLike[str]) -> str:
    with open(path, "rb", buffering=0) as file:
        return source_hash(file.read()).hex()


def _extensions() -> dict[str, str]:
    """The extension file of each module."""
    if os.environ.get(SOURCE_VARIABLE):
        raise _UnusableError(f"{SOURCE_VARIABLE} is set")
    try:
        with open(os.path.join(_SDK, FOLDER, INDEX), encoding="utf-8") as index:
            rows = [line.split("\t") for line in index.read().splitlines()]
    except OSError:
        raise _UnusableError("it was not compiled for this Python") from None
    extensions = {}
    for recorded, folder, path, extension in rows:
        package = os.path.join(_SDK, folder)
        if not os.path.isdir(package):
            continue  # A sandboxed bot cannot see the server's package.
        source, name = os.path.join(package, path), f"{os.path.basename(folder)}/{path}"
        if not os.path.isfile(source) or digest(source) != recorded:
            raise _UnusableError(f"{name} has changed after it was compiled. Run: make build")
        if extension:
            module = name.removesuffix(".py").replace("/", ".")
            extensions[module] = os.path.join(_SDK, FOLDER, extension)
    return extensions
