"""Values as they are typed on a command line: TOML, but a bare word needs no quotes."""

import re
from collections.abc import Iterable
from typing import Any

from ninehole.rules.checks import RulesError
from ninehole.rules.options import merge_options

_BARE_WORD = r"""("[^"]*"|'[^']*')|(?<![\w.-])(?!true\b|false\b)([A-Za-z][\w-]*)"""


def parse_options(assignments: Iterable[str]) -> dict[str, Any]:
    """Rule options as `--set` takes them: `jokers=2`, `values.K=-2` or `lines=[rows]`.

    The result holds keywords for `Rules.preset`. A wrong option or value raises `ValueError`.
    """
    options: dict[str, Any] = {}
    for text in assignments:
        given = merge_options(_read_assignment(text))
        if text.lstrip().startswith("set_bonus."):  # One entry, to go with any earlier ones.
            given["set_bonus"] = {**options.get("set_bonus", {}), **given["set_bonus"]}
        options = merge_options(options, given)
    return options


def read_value(text: str) -> Any:
    import tomllib  # Not at the top, where every bot would wait for it.

    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        return {"true": True, "false": False}.get(text.strip().lower(), text.strip())


def _read_assignment(text: str) -> dict[str, Any]:
    key, equals, written = text.partition("=")
    if not equals:
        raise RulesError(f'"{text}" is not OPTION=VALUE, such as jokers=2')
    value = read_value(written)
    if isinstance(value, str) and value.startswith(("[", "{")):
        quoted = read_value(re.sub(_BARE_WORD, lambda found: found[1] or f'"{found[2]}"', value))
        if isinstance(quoted, str):
            raise RulesError(f"{key}: {written} is not valid TOML")
        value = quoted
    option, _, card = key.strip().partition(".")
    return {option: {card: value} if card else value}
