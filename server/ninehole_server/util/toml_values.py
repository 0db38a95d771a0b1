"""Values as they are typed on a command line: TOML, but a bare word needs no quotes."""

import json
import re
import tomllib
from collections.abc import Mapping
from typing import Any

from ninehole_server.util.errors import InputError

_BARE_WORD = re.compile(r"""("[^"]*"|'[^']*')|(?<![\w.-])(?!true\b|false\b)([A-Za-z][\w-]*)""")


def read_value(text: str) -> Any:
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        return {"true": True, "false": False}.get(text.strip().lower(), text.strip())


def toml_value(value: Any) -> str:
    if isinstance(value, Mapping):
        keys = (key if re.fullmatch(r"[\w-]+", key, re.ASCII) else toml_value(key) for key in value)
        pairs = zip(keys, map(toml_value, value.values()), strict=True)
        return "{" + ", ".join(f"{key} = {item}" for key, item in pairs) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else str(value).lower()


def read_assignment(text: str) -> dict[str, Any]:
    """A rule option: `jokers=2`, `values.K=-2`, or `lines=[rows]` with no quotes."""
    key, equals, written = text.partition("=")
    if not equals:
        raise InputError(f'"{text}" is not OPTION=VALUE, such as jokers=2')
    value = read_value(written)
    if isinstance(value, str) and value.startswith(("[", "{")):
        quoted = read_value(_BARE_WORD.sub(lambda found: found[1] or f'"{found[2]}"', value))
        if isinstance(quoted, str):
            raise InputError(f"{key}: {written} is not valid TOML")
        value = quoted
    option, _, card = key.strip().partition(".")
    return {option: {card: value} if card else value}
