"""`ninehole rules`"""

from typing import TYPE_CHECKING, Annotated

import typer

from ninehole_server.cli.common import command_line, print_json
from ninehole_server.cli.flags import Json, Options
from ninehole_server.util.errors import InputError

if TYPE_CHECKING:
    from ninehole import Rules


def rules(
    preset: Annotated[
        str | None, typer.Argument(metavar="[PRESET]", help="The variant to explain.")
    ] = None,
    options: Options = None,
    as_json: Json = False,
) -> None:
    """List the variants, or explain one.

    Example: ninehole rules four --set knock_penalty=double
    """
    from ninehole.rules.options import options_of
    from ninehole.rules.presets import PRESETS
    from ninehole.rules.spelling import plain_choice
    from ninehole_server.terminal.console import make_console, say
    from ninehole_server.terminal.reports.rule_book import show_presets, show_rules

    console = make_console()
    if preset is None and not options:
        if as_json:
            print_json(
                {"presets": {name: options_of(chosen_rules(name, None)) for name in PRESETS}}
            )
        else:
            show_presets(console)
            say(console, f"\nRead one in full: {command_line('rules', 'four')}")
        return
    chosen, name = chosen_rules(preset, options), plain_choice(preset or "six")
    if as_json:
        print_json({"preset": name, "rules": options_of(chosen)})
    else:
        show_rules(console, name, chosen)


def chosen_rules(preset: str | None, options: list[str] | None) -> "Rules":
    from ninehole.rules.checks import MIN_SEATS, RulesError
    from ninehole.rules.options import Rules, for_seats
    from ninehole_server.config.flags import read_options

    try:
        chosen = Rules.preset(preset or "six", **read_options(options or ()))
        if chosen.decks is not None:
            for_seats(chosen, MIN_SEATS)
    except RulesError as error:
        raise InputError(str(error)) from None
    return chosen
