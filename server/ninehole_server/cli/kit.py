"""`ninehole kit`"""

from pathlib import Path
from typing import Annotated

import typer

from ninehole._kit_files import KIT, PAGES
from ninehole_server.cli.flags import Options, Preset, Seats
from ninehole_server.util.text import escape_controls

_USUAL_OUTPUT = Path(KIT)


def kit(
    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="[FILE]", help="A tournament's or an arena's. By default, ninehole.toml."
        ),
    ] = None,
    output: Annotated[
        Path, typer.Option(metavar="FILE.zip", help=f"By default, {KIT}.")
    ] = _USUAL_OUTPUT,
    address: Annotated[
        str | None, typer.Option(metavar="URL", help="That of the arena which takes the bots.")
    ] = None,
    rules: Preset = None,
    set: Options = None,
    holes: Annotated[int | None, typer.Option(metavar="N", help="Holes in a match.")] = None,
    seats: Seats = None,
) -> None:
    """Write a zip with all that a student needs.

    It holds Ninehole for any system, a starter bot, the rules and instructions. It holds no
    roster, key or seed.

    Example: ninehole kit --output golf.zip
    """
    from ninehole_server.api import kit as api
    from ninehole_server.model.titles import rules_title

    game = {"rules": rules, "set": set, "holes": holes, "seats": seats}
    terms = api.kit(file, output, address, game)
    contest = "an arena" if terms.is_arena else "a tournament"
    played = rules_title(terms.rules, terms.settings["seats"])
    print(escape_controls(f"Wrote {output}, for {contest}: {played}."))
    print(f"Students unzip it, and open {PAGES['instructions']}.")
    if terms.is_arena and not address:
        print("To put the arena's address in it, add --address URL.")
