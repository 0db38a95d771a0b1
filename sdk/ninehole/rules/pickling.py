"""Pickles the engine's objects by their `__slots__`, so either build can read the other's."""

from typing import Any


def by_slots(thing: Any) -> tuple[Any, ...]:
    return _restore, (type(thing), {name: getattr(thing, name) for name in thing.__slots__})


def _restore(kind: Any, values: dict[str, Any]) -> Any:
    thing = kind.__new__(kind)
    for name, value in values.items():
        setattr(thing, name, value)
    return thing
