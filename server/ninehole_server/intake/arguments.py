"""Bots and options as they are typed on a command line."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ninehole.rules.assignments import read_value
from ninehole_server.config.schema import BotEntry, validate
from ninehole_server.config.toml_files import find_path
from ninehole_server.intake.locating import is_sample, suggest_path
from ninehole_server.model.bots import SAMPLES, BotVersion, split_version
from ninehole_server.util.errors import InputError
from ninehole_server.util.names import first_free
from ninehole_server.util.text import one_line

_PARAMS_START = re.compile(r":(?=[^\W\d][\w-]*=)")
_NEXT_PARAM = re.compile(r"[,:]\s*(?=[^\W\d][\w-]*=)")


class BotWithKeys(NamedTuple):
    """A bot from Python code, with keys that a tournament file could give it."""

    bot: str | BotVersion
    keys: Mapping[str, Any]


GivenBot = str | BotWithKeys


@dataclass(frozen=True)
class BotArgument:
    """`mine.py:threshold=4`, `greedy` or `mine@3`; or a `snapshot` that is already made."""

    target: str
    entry: BotEntry
    stored: tuple[str, int] | None = None
    snapshot: BotVersion | None = None


def read_bot(given: GivenBot) -> BotArgument:
    text, keys = (given, {}) if isinstance(given, str) else given
    if isinstance(text, BotVersion):
        name = text.name
        return BotArgument(name, validate(BotEntry, keys, lambda at: f"{name}: {at}"), None, text)
    target, params = split_params(text)
    path, source, (name, number) = find_path(Path(), target), {}, split_version(target)
    stored = None if number is None else (name, number)
    # A sample's name wins over a folder of that name. The folder can be typed as ./name.
    if is_sample(target):
        source, stored = {"sample": target}, None
    elif target and os.path.exists(path):
        source, stored = {"path": target}, None
    elif not stored:
        if ":" in target and os.path.exists(target.rpartition(":")[0]):
            raise InputError(f'"{text}": write params as NAME=VALUE, such as mine.py:threshold=4')
        hint = suggest_path(path, SAMPLES) or f". The samples are {', '.join(SAMPLES)}"
        raise InputError(f'no such file, folder or sample bot: "{target}"{hint}')
    written = {**source, **keys, "params": params | keys.get("params", {})}
    entry = validate(BotEntry, written, lambda at: f"{text}: {at}")
    return BotArgument(target, entry, stored)


def split_params(text: str) -> tuple[str, dict[str, Any]]:
    if not os.path.exists(text) and (start := _PARAMS_START.search(text)):
        return text[: start.start()], _read_params(text[start.end() :])
    return text, {}


def distinct_names(arguments: Sequence[BotArgument], bots: Sequence[BotVersion]) -> list[str]:
    """Bots that share a name are told apart by where they came from, their params, or a number."""
    names: list[str] = []
    for argument, bot in zip(arguments, bots, strict=True):
        same_name = [(a, b) for a, b in zip(arguments, bots, strict=True) if b.name == bot.name]
        same_named = [] if argument.entry.name else same_name
        name = bot.name
        if any(other.target != argument.target for other, _ in same_named):
            stored = argument.stored
            name = f"{name}@{stored[1]}" if stored else _short_path(argument, same_named)
        params = argument.entry.params
        if params and any(other.entry.params != params for other, _ in same_named):
            name += ":" + ",".join(f"{key}={_typed(value)}" for key, value in params.items())
        names.append(first_free(one_line(name), "-{}", names.__contains__))
    return names


def _short_path(argument: BotArgument, same_named: list[tuple[BotArgument, BotVersion]]) -> str:
    """The shortest end of its path that differs from those of the other bots with its name."""
    own = Path(argument.target).parts or (".",)
    others = [Path(each.target).parts for each, _ in same_named if each.target != argument.target]
    length = 1
    while length < len(own) and any(other[-length:] == own[-length:] for other in others):
        length += 1
    short = Path(*own[-length:]).as_posix()
    return short.removesuffix(".py") if length > 1 else short


def _typed(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))


def _read_params(text: str) -> dict[str, Any]:
    whole = read_value(f"{{{text}}}")
    if isinstance(whole, dict):
        return whole
    pairs = (pair.partition("=") for pair in _NEXT_PARAM.split(text))
    return {key: read_value(value) for key, _, value in pairs}
