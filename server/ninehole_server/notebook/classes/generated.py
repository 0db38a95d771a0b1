"""Classes whose methods Python writes itself. Those have no source, so they are made again."""

import collections
import dataclasses
import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

_OPTIONS = "init", "repr", "eq", "order", "unsafe_hash", "frozen"
_SETTINGS = "default", "default_factory", "init", "repr", "hash", "compare", "kw_only"
_Members = dict[str, Any]


def is_dataclass(kind: type) -> bool:
    """A subclass that is not decorated itself is an ordinary class."""
    return "__dataclass_fields__" in vars(kind)


def dataclass_recipe(kind: Any, members: _Members) -> tuple[_Members, dict[str, bool], list[Any]]:
    """The members that its author wrote, and the options and fields that `fill_dataclass` takes."""
    own = {
        name: member
        for name, member in members.items()
        if name in ("__getstate__", "__setstate__")  # Its saved objects need these.
        or not (name.startswith("__dataclass_") or _is_from_dataclasses(member))
    }
    if hasattr(kind, "__post_init__"):  # Its base class may not be filled in yet.
        own["__post_init__"] = kind.__post_init__
    fields, real = [], dataclasses.fields(kind)
    for field in kind.__dataclass_fields__.values():
        only_for_init = field not in real and "InitVar" in str(field.type)
        if field in real or only_for_init:
            given = {name: getattr(field, name) for name in _SETTINGS}
            settings = {k: value for k, value in given.items() if value is not dataclasses.MISSING}
            settings["metadata"] = dict(field.metadata)
            fields.append((field.name, field.type, only_for_init, settings))
    return own, {name: getattr(kind.__dataclass_params__, name) for name in _OPTIONS}, fields


def _is_from_dataclasses(member: object) -> bool:
    if not inspect.isfunction(member):
        return False
    code = getattr(inspect.unwrap(member), "__code__", member.__code__)
    return code.co_qualname.startswith("__create_fn__") or code.co_filename == dataclasses.__file__


def is_named_tuple(kind: type) -> bool:
    return issubclass(kind, tuple) and "_fields" in vars(kind)


def named_tuple_recipe(kind: Any, members: _Members) -> tuple[Callable[[], Any], _Members]:
    """What makes the plain class, and the members that its author added."""
    options = {"defaults": kind.__new__.__defaults__, "module": kind.__module__, "rename": True}
    make = partial(collections.namedtuple, kind.__name__, kind._fields, **options)
    plain = make()  # It is kept, as a class that is collected loses its members.

    def is_own(name: str, member: object) -> bool:
        code = getattr(getattr(member, "__func__", member), "__code__", None)
        replaced = code and code.co_filename != collections.__file__ and name != "__new__"
        return bool(replaced) or name not in vars(plain)

    return make, {name: member for name, member in members.items() if is_own(name, member)}
