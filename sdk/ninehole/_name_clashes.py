"""For a module of the bot's, such as statistics.py, that has the name of an installed one.

The bot's code gets its own module, as it would under `python bot.py`. Libraries still get the
installed one, so a bot's queue.py does not break the SDK.
"""

import builtins
import inspect
import os
import sys
import threading
from collections.abc import Mapping, Sequence
from importlib.machinery import BuiltinImporter, FrozenImporter, ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from ninehole._sources import NEVER_REPLACED, is_package


def is_installed(name: str, except_in: Path) -> bool:
    """Whether Python could import a module of this name from somewhere else."""
    if name in sys.stdlib_module_names or name in sys.modules:
        return True
    elsewhere = [folder for folder in sys.path if folder != str(except_in)]
    return any(f.find_spec(name, elsewhere if f is PathFinder else None) for f in sys.meta_path)


def is_part_of_python(name: str) -> bool:
    """Whether it is built in, as `os` and `time` are. No file can replace such a module."""
    built_in = BuiltinImporter.find_spec(name) or FrozenImporter.find_spec(name)
    return bool(built_in) or name in ("__main__", "encodings")


def clashing_names(folder: Path) -> set[str]:
    """The modules of this folder that have the name of an installed one."""
    own = (p.name if is_package(p) else inspect.getmodulename(p) or "" for p in folder.iterdir())
    return {name for name in own if name.isidentifier() and is_installed(name, folder)}


def prefer_own_modules(folder: Path, names: set[str]) -> None:
    if names := {name for name in names - NEVER_REPLACED if not is_part_of_python(name)}:
        modules = _OwnModules(folder, names)
        sys.meta_path.insert(0, modules)
        builtins.__import__ = modules.import_for_caller


class _OwnModules:
    """`sys.modules` holds the bot's modules, except while a library imports one of the names."""

    def __init__(self, folder: Path, names: set[str]) -> None:
        self._folder, self._names = str(folder), names
        self._import, self._lock = builtins.__import__, threading.RLock()
        self._put_aside: dict[str, ModuleType] = {}
        self._own_in_place = False
        self._swap()

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        wanted = self._own_in_place and name in self._names
        return PathFinder.find_spec(name, [self._folder]) if wanted else None

    def import_for_caller(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        spec = globals.get("__spec__") if globals else None
        first_name = (spec.name if level and spec else name).partition(".")[0]
        if first_name not in self._names:
            return self._import(name, globals, locals, fromlist or (), level)
        with self._lock:
            own = not spec or (spec.origin or "").startswith(self._folder + os.sep)
            if must_swap := own != self._own_in_place:
                self._swap()
            try:
                return self._import(name, globals, locals, fromlist or (), level)
            finally:
                if must_swap:
                    self._swap()

    def _swap(self) -> None:
        names = [name for name in list(sys.modules) if name.partition(".")[0] in self._names]
        taken = {name: sys.modules.pop(name) for name in names}
        sys.modules.update(self._put_aside)
        self._put_aside, self._own_in_place = taken, not self._own_in_place
