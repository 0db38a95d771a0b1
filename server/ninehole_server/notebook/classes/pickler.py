"""Pickles a class with all that it uses, so that the same code always gives the same bytes."""

import contextlib
import dis
import functools
import io
import marshal
import operator
import os
import pkgutil
import re
import site
import sys
import sysconfig
from collections.abc import Callable, Collection, Iterator
from pathlib import Path, PurePath
from types import CodeType, FunctionType, ModuleType
from typing import Any, ForwardRef, TypeVar

import cloudpickle

import ninehole
from ninehole_server.notebook.classes import generated
from ninehole_server.notebook.classes.loader import compile_function, fill_dataclass
from ninehole_server.notebook.classes.source import SourceListing, code_within
from ninehole_server.util.errors import InputError

PROJECT = {"ninehole", "ninehole_server", "sample_bots"}
_NAMES = [
    # A stored bot must use the SDK's public names, because the private ones may change.
    *(
        f"{module.__name__}:{name}"
        for module in (ninehole, ninehole.events)
        for name in module.__all__
    ),
    # `from random import choice` must not bring along the state of this process's generator.
    *("random:choice.__self__", "numpy.random:choice.__self__"),
]
_SAVED_BY_NAME = {id(pkgutil.resolve_name(name)): name for name in _NAMES}
_CACHED_FUNCTION = type(functools.cache(len))
_CLASS_ID = re.compile("[0-9a-f]{32}")


class _Call:
    """Is unpickled as the result of this call."""

    def __init__(self, function: Callable[..., Any], *arguments: object) -> None:
        self._call = function, arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return self._call


class ClassPickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO, data_files: Collection[str] = ()) -> None:
        """`data_files` are copied with the bot, from the working folder."""
        super().__init__(file, protocol=5)
        self.source = SourceListing()
        self.imported_later: set[str] = set()
        """Modules that a function imports when it is called. No global leads to those."""
        self._globals: dict[str, object] = {}
        self._sets: dict[int, tuple[object, _Call]] = {}
        self._folder = os.getcwd()
        paths = list(map(PurePath, data_files))
        self._copied = {*paths, *(folder for path in paths for folder in path.parents)}

    def save_class(self, kind: type) -> None:
        try:
            with _own_modules_by_value():
                self.dump(kind)
        except Exception as error:  # An object's own `__reduce__` may raise anything.
            culprits = [name for name, value in self._globals.items() if not _can_pickle(value)]
            what = f'the global "{culprits[-1]}"' if culprits else "something"
            raise InputError(
                f"it uses {what}, which cannot be copied to the bot's own process ({error}). "
                "Create that in __init__, or put the bot in a file"
            ) from None

    def persistent_id(self, thing: Any) -> object:
        """What to save in place of a set or a path. Pickle has no other hook for built-in types."""
        if type(thing) in (set, frozenset) and all(isinstance(x, str | tuple) for x in thing):
            in_order = _Call(type(thing), sorted(thing, key=repr))  # The order varies otherwise.
            return self._sets.setdefault(id(thing), (thing, in_order))[1]
        if self._copied and isinstance(thing, str | Path) and str(thing).startswith(self._folder):
            # The bot must read its own copy of a data file, even if it finds it by `__file__`.
            path = Path(os.path.relpath(thing, self._folder))
            if (path.parent if path.suffix == ".py" else path) in self._copied:
                return str(path) if isinstance(thing, str) else _Call(Path, str(path))
        return None

    def reducer_override(self, thing: Any) -> Any:
        """Covers what cloudpickle cannot save, and what it would save differently each time."""
        if id(thing) in _SAVED_BY_NAME:
            return pkgutil.resolve_name, (_SAVED_BY_NAME[id(thing)],)
        if isinstance(thing, CodeType):
            if source := self.source.add_code(thing):
                return compile_function, source
            return marshal.loads, (marshal.dumps(thing, 2),)
        if isinstance(thing, ModuleType) and _is_own(thing):  # This way, two may import each other.
            own = {name: value for name, value in vars(thing).items() if not name.startswith("__")}
            self.source.add_values(own, f"{thing.__name__}.")
            return ModuleType, (thing.__name__,), own
        if isinstance(thing, functools.cached_property):
            return type(thing), (thing.func,), {"attrname": thing.attrname}
        if isinstance(thing, _CACHED_FUNCTION):
            decorator = _Call(functools.lru_cache, *thing.cache_parameters().values())
            return operator.call, (decorator, thing.__wrapped__)
        if isinstance(thing, TypeVar):  # Only a type checker has a use for its bounds.
            return operator.call, (TypeVar, thing.__name__)
        if isinstance(thing, ForwardRef):  # It keeps its text as bytecode too.
            return ForwardRef, (thing.__forward_arg__,)
        recipe = super().reducer_override(thing)
        if recipe is not NotImplemented and isinstance(thing, FunctionType):
            self._note_function(thing)
        elif recipe is not NotImplemented and isinstance(thing, type) and len(recipe) > 2:
            return self._repeatable_class(thing, *recipe)
        return recipe

    def _repeatable_class(
        self, kind: type, make: object, arguments: tuple[Any, ...], state: Any, *rest: object
    ) -> tuple[Any, ...]:
        """Leave out cloudpickle's random id, the line number, and what Python adds on demand."""
        arguments = tuple(
            None if isinstance(a, str) and _CLASS_ID.fullmatch(a) else a for a in arguments
        )
        members = {
            k: v for k, v in state[0].items() if k not in ("__firstlineno__", "__slotnames__")
        }
        if not members.get("__annotations__"):
            members.pop("__annotations__", None)
        self.source.add_values(members, f"{kind.__name__}.")
        if generated.is_named_tuple(kind):
            make, members = generated.named_tuple_recipe(kind, members)
            return make, (), (members, state[1]), *rest
        if generated.is_dataclass(kind):
            members, options, fields = generated.dataclass_recipe(kind, members)
            saved = rest[-1], (members, state[1]), options, fields
            return make, arguments, saved, None, None, fill_dataclass
        return make, arguments, (members, state[1]), *rest

    def _note_function(self, function: FunctionType) -> None:
        for code in code_within(function.__code__):
            for step in dis.get_instructions(code):
                name = step.argval
                if step.opname == "IMPORT_NAME" and name:
                    self.imported_later.add(name.partition(".")[0])
                elif step.opname == "LOAD_GLOBAL" and name in function.__globals__:
                    self._globals[name] = function.__globals__[name]
                    self.source.add_values({name: self._globals[name]})


def _can_pickle(value: object) -> bool:
    try:
        ClassPickler(io.BytesIO()).dump(value)
    except Exception:
        return False
    return True


def _is_own(module: ModuleType) -> bool:
    """Whether it is the user's own code, which the bot's process could not import."""
    attributes = vars(module)
    where = attributes.get("__file__") or next(iter(attributes.get("__path__") or ()), None)
    if module.__name__.partition(".")[0] in PROJECT or not isinstance(where, str):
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
