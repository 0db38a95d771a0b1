"""Reads the params that are to be tuned, each with its range or its choices."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from ninehole.rules.assignments import read_value
from ninehole.rules.checks import shown
from ninehole_server.config.schema import BotEntry, validate
from ninehole_server.model.spaces import Choices, Range, Space
from ninehole_server.util.errors import InputError, prefix_errors

MOST_PARAMS = MOST_CHOICES = 20
_LARGEST = 1e15  # Beyond this, a float cannot hold every whole number.
_FORMS = "write NAME=LOW..HIGH or NAME=A,B,C, such as hurry=0..8"


def read_space(given: object) -> Space:
    """From the texts of `--param`, or a dict that has a tuple for each range."""
    if isinstance(given, Mapping):
        pairs = list(given.items())
    elif isinstance(given, Iterable):
        pairs = list(map(_split, [given] if isinstance(given, str) else given))
    else:
        raise InputError(f'--param: must be a dict such as {{"hurry": (0, 8)}}, not {shown(given)}')
    if not pairs:
        raise InputError(f"say what to tune, with --param: {_FORMS}")
    if len(pairs) > MOST_PARAMS:
        raise InputError(f"--param: there are {len(pairs)}, and the limit is {MOST_PARAMS}")
    space = {}
    for name, values in pairs:
        with prefix_errors(f"--param {name}"):
            if name in space:
                raise InputError("it is given twice")
            space[name] = allowed = _from_text(values) if isinstance(values, str) else _read(values)
            validate(BotEntry, {"params": {name: list(allowed.extremes)}}, lambda _: "a value")
    return space


def _split(text: object) -> tuple[str, str]:
    name, equals, values = str(text).partition("=")
    if not (isinstance(text, str) and equals and name.strip()):
        raise InputError(f"--param {text}: {_FORMS}")
    return name.strip(), values.strip()


def _from_text(text: str) -> Range | Choices:
    low, dots, high = text.partition("..")
    if text.startswith("(") or text.count("..") > 1 > text.count(","):
        raise InputError(_FORMS)
    if dots and "," not in text:
        return _read((_number(low), _number(high)))
    listed = read_value(f"[{text}]")
    if isinstance(listed, list):
        return _read(listed)
    if dots and not any(letter.isalpha() for letter in text):
        raise InputError(f'"{text}" is both a range and a list. Write a fraction with a point: 0.5')
    return _read([read_value(word.strip()) for word in text.split(",") if word.strip()])


def _number(text: str) -> float | str:
    """Text that is no number stays text."""
    if text.startswith("."):  # As in 0...5, which could be 0 to 5 or 0 to 0.5.
        raise InputError("write a range with two dots, and a fraction with a 0, such as 0..0.5")
    for kind in int, float:
        try:
            return kind(text)
        except ValueError:
            continue
    return text


def _read(values: Any) -> Range | Choices:
    if isinstance(values, range) and values.step == 1:
        values = values.start, values.stop - 1
    if isinstance(values, tuple) and len(values) == 2:
        low, high = ends = [end.item() if hasattr(end, "item") else end for end in values]
        if not all(type(end) in (int, float) and abs(end) <= _LARGEST for end in ends):
            raise InputError(
                f"a range runs between two numbers of at most {_LARGEST:g} in size, not from "
                f"{shown(low)} to {shown(high)}"
            )
        if not low < high or math.isclose(low, high, abs_tol=1 / _LARGEST):
            raise InputError(f"a range runs from low to high, not from {low} to {high}")
        return Range(low, high) if type(low) is type(high) else Range(float(low), float(high))
    values = values.tolist() if hasattr(values, "tolist") else values
    if not isinstance(values, list | tuple | range):
        raise InputError(f"must be a range (LOW, HIGH) or a list of choices, not {shown(values)}")
    if len(values) > MOST_CHOICES:
        raise InputError(f"it has {len(values)} choices, and the limit is {MOST_CHOICES}")
    choices = list({repr(value): value for value in values}.values())
    if len(choices) < 2:
        raise InputError(f"it needs a range, or at least two choices: {_FORMS}")
    return Choices(choices)
