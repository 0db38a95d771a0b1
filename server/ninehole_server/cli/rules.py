"""`ninehole rules`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ninehole_server.cli.common import command_line, print_json
from ninehole_server.cli.flags import Json, Options

if TYPE_CHECKING:
    from ninehole import Rules


def rules(
    preset: Annotated[
        str | None,
        typer.Argument(metavar="[PRESET | FILE]", help="By default, those of ninehole.toml."),
    ] = None,
    options: Options = None,
    as_json: Json = False,
) -> None:
    """List the variants, or explain one.

    Example: ninehole rules four --set knock_penalty=double
    """
    from ninehole.rules.options import Rules, options_of
    from ninehole.rules.presets import PRESETS
    from ninehole_server.config.contest import read_contest
    from ninehole_server.terminal.console import make_console, say
    from ninehole_server.terminal.reports.rule_book import show_presets, show_rules
    from ninehole_server.util.text import listed

    console = make_console()
    if preset is None and not (options or read_contest().settings.rules):
        if as_json:
            print_json({"presets": {name: options_of(Rules.preset(name)) for name in PRESETS}})
        else:
            show_presets(console)
            say(console, f"\nRead one in full: {command_line('rules', 'four')}")
        return
    name, chosen = chosen_rules(preset, options)
    if as_json:
        print_json({"preset": name, "rules": options_of(chosen)})
        return
    show_rules(console, name, chosen)
    if preset is None and not options:
        say(console, f"\nTo read another variant, name it: {listed(list(PRESETS), 'or')}.")


def chosen_rules(typed: str | None, options: list[str] | None) -> tuple[str, "Rules"]:
    """From a preset, a file or the contest. The name is that of the preset that they start from."""
    from ninehole.rules.checks import MIN_SEATS
    from ninehole.rules.spelling import plain_choice
    from ninehole_server.config.contest import read_contest
    from ninehole_server.config.flags import read_options
    from ninehole_server.config.rules import is_a_rules_file, read_rules, rules_table_in

    if typed is None:
        table = read_contest().settings.rules
    else:
        table = rules_table_in(Path(typed)) if is_a_rules_file(typed) else {"preset": typed}
    changes = read_options(options or ())
    chosen = read_rules(table, None, changes=changes)
    if chosen.decks is not None:
        read_rules(table, MIN_SEATS, changes=changes)  # There may be too few cards for any table.
    return plain_choice(table.get("preset", "six")), chosen
