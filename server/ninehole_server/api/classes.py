"""Turns a `Bot` class from a notebook or a script into files, so that it plays like any other bot.

The class is pickled with the helpers and globals that it uses, so the bot's process never runs the
notebook or the script. The same code gives the same bytes, and so the same stored version.
"""

import contextlib
import dis
import functools
import inspect
import io
import marshal
import operator
import pkgutil
import random
import re
import site
import sys
import sysconfig
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

import ninehole
from ninehole import Bot
from ninehole_server.config.snapshots import Snapshot
from ninehole_server.config.toml_files import find_path
from ninehole_server.model.bots import BotVersion, File
from ninehole_server.store.locks import files_of
from ninehole_server.util.errors import InputError, prefix_errors

_ENTRY, _PICKLE, _SOURCE = "saved_bot.py", "saved_bot.pickle", "saved_bot.txt"
_LOADER = f'''\
"""Loads a bot that was a class in a notebook or a script. {_SOURCE} shows its code."""

import pickle
import sys
from pathlib import Path

if sys.version_info[:2] != {sys.version_info[:2]}:
    sys.exit("It was saved from a class, and needs Python {sysconfig.get_python_version()}.")


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, saved):
        return saved


with Path(__file__).with_name("{_PICKLE}").open("rb") as _file:
    SavedBot = _Unpickler(_file).load()
'''
# Stored bots must name the SDK's classes by their public names, as the private ones may change.
_SAVED_BY_NAME = {
    id(getattr(module, name)): f"{module.__name__}:{name}"
    for module in (ninehole, ninehole.events)
    for name in module.__all__
}
# `from random import choice` must not bring along the state of the host's generator.
_SAVED_BY_NAME[id(random.choice.__self__)] = "random:choice.__self__"  # type: ignore[attr-defined]
_CACHED_FUNCTION = type(functools.cache(len))
_PROJECT = ("ninehole", "ninehole_server", "sample_bots")
_CLASS_ID = re.compile("[0-9a-f]{32}")


def snapshot_class(kind: type[Bot], data_files: Sequence[str], database: Path) -> BotVersion:
    with prefix_errors(kind.__name__):
        pickler = _Pickler(pickled := io.BytesIO())
        with _own_modules_by_value():
            pickler.save_class(kind)
        private = {path.resolve() for path in files_of(database)}
        script = getattr(sys.modules.get(kind.__module__), "__file__", None)
        modules = Snapshot(Path(script).absolute().parent if script else Path.cwd(), private)
        for name in sorted(pickler.imported_later - sys.stdlib_module_names - {*_PROJECT}):
            modules.add_module(name)
        modules.follow_imports()
        snapshot = Snapshot(Path.cwd(), private)
        for name in data_files:
            snapshot.add_listed(find_path(snapshot.root, name))
        contents = {
            _ENTRY: _LOADER.encode(),
            _PICKLE: pickled.getvalue(),
            _SOURCE: "".join(pickler.source).encode(errors="backslashreplace"),
        }
        for name, content in contents.items():
            snapshot.add_content(name, File(content))
    files, origin = modules.files | snapshot.files, f"<class {kind.__name__}>"
    return BotVersion(name=kind.__name__, params={}, files=files, origin=origin, entry=_ENTRY)


class _Call:
    """Is unpickled as the result of this call."""

    def __init__(self, function: Callable[..., Any], *arguments: object) -> None:
        self._call = function, arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return self._call


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Leaves out what differs between two runs of the same code, and collects that code's text."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, protocol=5)
        self.source: list[str] = []
        self.imported_later: set[str] = set()
        """Modules that a function imports when it is called. No global leads to those."""
        self._globals: dict[str, object] = {}
        self._sets: dict[int, tuple[object, _Call]] = {}

    def save_class(self, kind: type[Bot]) -> None:
        try:
            self.dump(kind)
        except Exception as error:  # An object's own `__reduce__` may raise anything.
            culprits = [name for name, value in self._globals.items() if not _can_pickle(value)]
            what = f'the global "{culprits[-1]}"' if culprits else "something"
            raise InputError(
                f"it uses {what}, which cannot be copied to the bot's own process ({error}). "
                "Create that in __init__, or put the bot in a file"
            ) from None

    def persistent_id(self, thing: Any) -> _Call | None:
        """Sorts a set, whose order differs from run to run. Pickle has no other hook for sets."""
        if type(thing) in (set, frozenset) and all(isinstance(x, str | tuple) for x in thing):
            in_order = _Call(type(thing), sorted(thing, key=repr))
            return self._sets.setdefault(id(thing), (thing, in_order))[1]
        return None

    def reducer_override(self, thing: Any) -> Any:
        if id(thing) in _SAVED_BY_NAME:
            return pkgutil.resolve_name, (_SAVED_BY_NAME[id(thing)],)
        if isinstance(thing, CodeType):
            return marshal.loads, (marshal.dumps(self._moved_to_source_file(thing), 2),)
        if isinstance(thing, ModuleType) and _is_own(thing):  # This way, two may import each other.
            own = {name: value for name, value in vars(thing).items() if not name.startswith("__")}
            return ModuleType, (thing.__name__,), own
        if isinstance(thing, functools.cached_property):
            return type(thing), (thing.func,), {"attrname": thing.attrname}
        if isinstance(thing, _CACHED_FUNCTION):
            decorator = _Call(functools.lru_cache, *thing.cache_parameters().values())
            return operator.call, (decorator, thing.__wrapped__)
        recipe = super().reducer_override(thing)
        if recipe is NotImplemented:
            return recipe
        if isinstance(thing, FunctionType):
            self._note_names_used_by(thing)
        elif isinstance(thing, type) and len(recipe) > 2:
            make, arguments, (members, slots), *rest = recipe
            # cloudpickle gives each class a random id, and Python notes its line in the file.
            arguments = [
                None if isinstance(a, str) and _CLASS_ID.fullmatch(a) else a for a in arguments
            ]
            members = {
                k: v for k, v in members.items() if k not in ("__firstlineno__", "__slotnames__")
            }
            return make, tuple(arguments), (members, slots), *rest
        return recipe

    def _note_names_used_by(self, function: FunctionType) -> None:
        for step in _instructions(function.__code__):
            name = step.argval
            if step.opname == "IMPORT_NAME" and name:
                self.imported_later.add(name.partition(".")[0])
            elif step.opname == "LOAD_GLOBAL" and name in function.__globals__:
                value = function.__globals__[name]
                if name not in self._globals and isinstance(value, int | float | str):
                    self.source.append(f"{name} = {value!r:.200}\n")
                self._globals[name] = value

    def _moved_to_source_file(self, code: CodeType) -> CodeType:
        """Then a traceback shows the right lines, wherever the code stood in a cell or a file."""
        try:
            lines, first = inspect.getsourcelines(code)
        except (OSError, SyntaxError):  # Python keeps no text for `exec`, or for its own prompt.
            return code
        self.source.append(f"# {code.co_qualname}\n")
        shift = len(self.source) + 1 - first
        self.source += [line.rstrip("\n") + "\n" for line in (*lines, "")]

        def moved(code: CodeType) -> CodeType:
            inner = tuple(moved(c) if isinstance(c, CodeType) else c for c in code.co_consts)
            line = code.co_firstlineno + shift
            return code.replace(co_filename=_SOURCE, co_firstlineno=line, co_consts=inner)

        return moved(code)


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _instructions(inner)


def _can_pickle(value: object) -> bool:
    try:
        _Pickler(io.BytesIO()).dump(value)
    except Exception:
        return False
    return True


def _is_own(module: ModuleType) -> bool:
    """Whether it is the user's own code, which the bot's process could not import."""
    attributes = vars(module)
    where = attributes.get("__file__") or next(iter(attributes.get("__path__") or ()), None)
    if module.__name__.partition(".")[0] in _PROJECT or not isinstance(where, str):
        return False
    installed = sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages()
    is_python = where.endswith(".py") or not attributes.get("__file__")
    return is_python and not where.startswith(installed)


@contextlib.contextmanager
def _own_modules_by_value() -> Iterator[None]:
    """Otherwise cloudpickle would save only the names of what they define."""
    registered = cloudpickle.list_registry_pickle_by_value()
    with contextlib.ExitStack() as stack:
        for name, module in list(sys.modules.items()):
            known = isinstance(module, ModuleType) and vars(module).get("__name__") == name
            if known and name not in registered and _is_own(module):
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        yield
