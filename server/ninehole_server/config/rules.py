"""Turns a `[rules]` table, and the flags that change it, into rules."""

from collections.abc import Mapping
from typing import Any

from ninehole.rules.checks import READERS, RulesError, shown, unknown_option
from ninehole.rules.options import Rules, for_seats, merge_options
from ninehole_server.config.schema import ContestSettings
from ninehole_server.util.errors import InputError


def read_rules(
    table: Mapping[str, Any],
    seats: int | None,
    preset: str | None = None,
    changes: Mapping[str, Any] = {},
) -> Rules:
    """The `preset` and the `changes` win over the table's. With no `seats`, decks stay unset."""
    options = dict(table)
    written = options.pop("preset", "six")
    if not isinstance(written, str):
        raise InputError(f'preset: must be a name such as "six", not {shown(written)}')
    for key in options:
        if key in ContestSettings.model_fields:
            raise InputError(f'"{key}" belongs at the top of the file, above [rules]')
        if key not in READERS:
            raise InputError(unknown_option(key, also=["preset"]))
    try:
        rules = Rules.preset(preset or written, **merge_options(options, changes))
        return rules if seats is None else for_seats(rules, seats)
    except RulesError as error:
        raise InputError(str(error)) from None
