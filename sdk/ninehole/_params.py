"""Compares a bot's params with the annotations and defaults of its class."""

import inspect
import json
import sys
import typing
from collections.abc import Iterator, Mapping
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, Union

_WORDS = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    list: "a list",
    dict: "a table",
}


class Misfit(NamedTuple):
    message: str
    serious: bool
    """It is nearly always a slip, as is text for a param that is annotated as a number."""


def misfits(kind: type, params: Mapping[str, Any]) -> Iterator[Misfit]:
    for name, parameter in inspect.signature(kind).parameters.items():
        if name not in params:
            continue
        value, annotated = params[name], parameter.annotation is not parameter.empty
        if annotated:
            allowed = _alternatives(_evaluated(parameter.annotation, kind))
        else:
            allowed = [float if type(parameter.default) is int else type(parameter.default)]
        allowed = [each for each in allowed if each is not NoneType]
        if allowed and not any(_may_hold(each, value) for each in allowed):
            expected = " or ".join(map(_described, allowed))
            shown = json.dumps(value, ensure_ascii=False)
            serious = annotated and isinstance(value, str) and {*allowed} <= {int, float}
            verb = "must" if serious else "should"
            yield Misfit(f'param "{name}" {verb} be {expected}, not {shown:.60}', serious)


def float_params(kind: type) -> Iterator[str]:
    for name, parameter in inspect.signature(kind).parameters.items():
        if parameter.annotation is parameter.empty:
            allowed = [type(parameter.default)]
        else:
            allowed = _alternatives(_evaluated(parameter.annotation, kind))
        if float in allowed:
            yield name


def _evaluated(annotation: object, kind: type) -> object:
    """An annotation is text under `from __future__ import annotations`."""
    own = vars(sys.modules.get(kind.__module__, typing))
    holder = type("Holder", (), {"__annotations__": {"value": annotation}})
    try:
        names = getattr(vars(kind).get("__init__"), "__globals__", own)
        return typing.get_type_hints(holder, {}, vars(typing) | names)["value"]
    except Exception:  # It names something that only a type checker imports.
        return object


def _alternatives(annotation: object) -> list[Any]:
    origin = typing.get_origin(annotation)
    if origin in (Union, UnionType):
        return [each for part in typing.get_args(annotation) for each in _alternatives(part)]
    return [origin if origin in (list, dict) else annotation]


def _may_hold(allowed: Any, value: object) -> bool:
    """True also for a type of which nothing is known here."""
    if typing.get_origin(allowed) is Literal:
        return value in typing.get_args(allowed)
    if not any(allowed is known for known in _WORDS):
        return True
    return type(value) is allowed or (allowed, type(value)) == (float, int)


def _described(allowed: Any) -> str:
    return _WORDS.get(allowed) or " or ".join(map(repr, typing.get_args(allowed)))
