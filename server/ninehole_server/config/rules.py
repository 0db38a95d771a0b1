"""Turns a `[rules]` table, and the flags that change it, into rules."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ninehole.rules.checks import READERS, RulesError, shown, unknown_option
from ninehole.rules.options import Rules, for_seats, merge_options
from ninehole_server.config.schema import ContestSettings, in_file, validate
from ninehole_server.config.toml_files import read_toml
from ninehole_server.util.errors import InputError, prefix_errors


def is_a_rules_file(typed: str) -> bool:
    """`--rules` takes a preset or a file."""
    return typed.lower().endswith(".toml")


def rules_table_in(file: Path) -> dict[str, Any]:
    """The `[rules]` of a `ninehole.toml`, a tournament file or an arena's file."""
    table = validate(ContestSettings, read_toml(file), in_file(file)).rules
    with prefix_errors(f"{file}: rules"):
        read_rules(table, None)
    return table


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
