"""What a bot can use, read from the SDK's docstrings. A kit's owner has no manual."""

import inspect
from collections.abc import Callable, Iterator
from typing import Any

import ninehole
from ninehole import Action, Bot, Rules, View, events


def sdk_reference() -> dict[str, list[tuple[str, str]]]:
    """For each part of the SDK, its names as they are typed, and their docstrings."""
    actions = [kind for kind in vars(ninehole).values() if kind in Action.__subclasses__()]
    kinds_of_event = [getattr(events, name) for name in events.__all__ if name != "Event"]
    return {
        "actions": list(map(_described_call, actions)),
        "events": list(map(_described_call, kinds_of_event)),
        **{kind.__name__: list(_members(kind)) for kind in (View, Rules, Bot)},
    }


def _members(kind: type) -> Iterator[tuple[str, str]]:
    """Its methods and properties."""
    for name, member in inspect.getmembers(kind, lambda member: hasattr(member, "__get__")):
        if not name.startswith("_"):
            yield _described_call(member) if callable(member) else (name, member.__doc__ or "")


def _described_call(call: Callable[..., Any]) -> tuple[str, str]:
    parameters = [name for name in inspect.signature(call).parameters if name != "self"]
    return f"{call.__name__}({', '.join(parameters)})", call.__doc__ or ""
