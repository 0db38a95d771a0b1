"""Pickles the engine's objects by their `__slots__`, so either build can read the other's."""

from inspect import ismemberdescriptor
from typing import Any


def by_slots(thing: Any, kind: Any) -> tuple[Any, ...]:
    """`kind` is the engine's class, of which `thing` may be a bot's subclass."""
    values = {name: getattr(thing, name) for name in kind.__slots__}
    return _restore, (type(thing), values), _subclass_state(thing, kind)


def _subclass_state(thing: Any, kind: Any) -> tuple[Any, dict[str, Any]] | None:
    """What a subclass has added, in the form that `pickle` and `copy` put back."""
    if type(thing) is kind:
        return None
    added = set(dir(type(thing))) - set(dir(kind))
    slots = [name for name in added if ismemberdescriptor(getattr(type(thing), name))]
    values = {name: getattr(thing, name) for name in slots if hasattr(thing, name)}
    return getattr(thing, "__dict__", None), values


def _restore(kind: Any, values: dict[str, Any]) -> Any:
    thing = kind.__new__(kind)
    for name, value in values.items():
        setattr(thing, name, value)
    return thing
