"""`ninehole score`"""

from typing import Annotated

import typer

from ninehole_server.cli.common import print_json
from ninehole_server.cli.flags import Json, Options, Preset
from ninehole_server.cli.rules import chosen_rules
from ninehole_server.util.errors import InputError


def score(
    grid: Annotated[
        list[str], typer.Argument(metavar="GRID", help="The cards, row by row. Suits are optional.")
    ],
    rules: Preset = None,
    options: Options = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Draw the grid, and the lines that cancelled.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Print the score of a grid.

    Example: ninehole score "5 Q 3 / A K 3" --explain
    """
    from ninehole.rules.cards import read_name
    from ninehole.rules.typed_grids import grid_words

    _, chosen = chosen_rules(rules, options)
    try:
        names = list(map(read_name, grid_words(" ".join(grid), chosen.rows, chosen.columns)))
        codes = chosen._codes(names)
    except ValueError as error:
        raise InputError(str(error)) from None
    points = chosen._scorer.score(codes)
    if as_json:
        from ninehole_server.replay.board import cancelled_slots, set_bonuses_of

        lines = chosen._scorer.cancelled(codes)
        kept = {slot for line in lines for slot in line} - cancelled_slots(chosen, codes)
        bonus = sum(added for _, added in set_bonuses_of(chosen, codes))
        print_json({"score": points, "cancelled": lines, "kept": sorted(kept), "set_bonus": bonus})
    elif explain:
        from ninehole_server.terminal.console import make_console
        from ninehole_server.terminal.reports.rule_book import show_score

        show_score(make_console(), names, chosen)
    else:
        print(points)
