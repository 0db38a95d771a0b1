"""Imports a bot's file as plain Python would, in a process that has already imported the SDK.

A file that imports from its own package is loaded as by `import team.bot`. Any other is loaded as
by `python bot.py`, but under the name `bot`, so that its `__main__` block does not run. Those are
real names, so pickles and process pools can find what the file defines.
"""

import importlib
import importlib.machinery
import importlib.util
import os
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import ModuleType

from ninehole._name_clashes import clashing_names, is_installed, prefer_own_modules
from ninehole._sources import imports_in, is_package, module_files, names_package

FILE_VARIABLE = "_NINEHOLE_BOT_FILE"
# For a file or a folder whose own name is taken, as that of random.py is, or has a dot in it.
SPARE_MODULE_NAME, SPARE_PACKAGE_NAME = "_ninehole_bot", "_ninehole_entry"


def import_bot(path: Path) -> ModuleType:
    name = make_importable(path)
    # A pickle that was saved by `python bot.py` looks for its classes in `__main__`. And this
    # module's spec tells multiprocessing what to run first in each process that it starts.
    main = ModuleType("__main__")
    main.__spec__ = ModuleSpec("ninehole._child_process", None)
    vars(main).update(__file__=str(path), __getattr__=attributes_of(name))
    sys.modules["__main__"] = sys.modules["__mp_main__"] = main
    os.environ[FILE_VARIABLE] = str(path)
    __import__(name)  # Unlike `import_module`, it leaves its own frames out of a traceback.
    return sys.modules[name]


def attributes_of(module_name: str) -> Callable[[str], object]:
    """A `__getattr__` for a module that stands in for this one."""

    def look_up(name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(importlib.import_module(module_name), name)

    return look_up


def make_importable(path: Path) -> str:
    """Returns the name under which the file can then be imported."""
    top, in_package = _outermost_package(path)
    package = _package_name(top, in_package)
    inner = ".".join((package, *path.parent.relative_to(top).parts))
    usable = "." not in path.stem and (in_package or not is_installed(path.stem, path.parent))
    name = path.stem if usable else SPARE_MODULE_NAME
    if in_package:
        name = inner if name == "__init__" else f"{inner}.{name}"
    clashes = clashing_names(path.parent)
    sys.meta_path.insert(0, _Finder(package, top, name, path, inner))
    if not in_package:
        prefer_own_modules(path.parent, clashes - {path.stem})
    if not (in_package or clashes):  # Some scripts look for their files in `sys.path[0]`.
        sys.path.insert(0, str(path.parent))
    # Otherwise these go last, or a pool's process would take the bot's random.py for the real one.
    folders = [path.parent, *([top.parent] if package == top.name else [])]
    sys.path += [str(folder) for folder in folders if str(folder) not in sys.path]
    return name


def _outermost_package(path: Path) -> tuple[Path, bool]:
    """The package's folder, and whether the file imports anything through a package."""
    imports, working_folder = list(imports_in(path.read_bytes())), Path.cwd()
    top, used = path.parent, path.stem == "__init__"
    for depth, folder in enumerate(path.parents, start=1):
        if depth > 1 and not (is_package(folder) or folder.is_relative_to(working_folder)):
            break
        if any(dots == depth if dots else _imports_from(folder, names) for dots, names in imports):
            top, used = folder, True
        elif is_package(folder) and folder == top.parent:
            top = folder
    return top, used


def _package_name(folder: Path, in_package: bool) -> str:
    """Its own name, unless that would hide another module that the bot may mean."""
    name = folder.name
    if not (name.isidentifier() and (in_package or is_package(folder))) or name in sys.modules:
        return SPARE_PACKAGE_NAME
    if not (is_installed(name, folder.parent) or module_files(folder, name)):
        return name
    imports = (each for file in folder.glob("*.py") for each in imports_in(file.read_bytes()))
    named = any(not dots and _imports_from(folder, names) for dots, names in imports)
    return name if in_package and named else SPARE_PACKAGE_NAME


def _imports_from(folder: Path, names: list[str]) -> bool:
    """As in plain Python, a folder with no __init__.py gives way to an installed package."""
    return names_package(folder, names) and (
        is_package(folder) or not is_installed(folder.name, folder.parent)
    )


class _Finder:
    """Finds the bot's package and its file, ahead of any installed copy of them."""

    def __init__(self, package: str, folder: Path, module: str, file: Path, parent: str) -> None:
        self._package, self._folder = package, folder
        self._module, self._file, self._parent = module, file, parent

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name == self._module:
            loader = _Loader(name, str(self._file), self._parent)
            return importlib.util.spec_from_file_location(name, self._file, loader=loader)
        if name != self._package:
            return None
        if is_package(self._folder):
            return importlib.util.spec_from_file_location(name, self._folder / "__init__.py")
        spec = ModuleSpec(name, None, is_package=True)
        spec.submodule_search_locations = [str(self._folder)]
        return spec


class _Loader(SourceFileLoader):
    """Even a script has a `__package__`, so `import_module(".helper", __package__)` works in it."""

    def __init__(self, name: str, path: str, package: str) -> None:
        super().__init__(name, path)
        self._package = package

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        module = ModuleType(spec.name)
        module.__package__ = self._package
        return module

    def is_package(self, fullname: str) -> bool:
        return Path(self.path).stem == "__init__"
