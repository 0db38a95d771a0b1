"""`ninehole export`"""

from typing import Annotated

import typer

from ninehole_server.cli.common import command_line
from ninehole_server.cli.flags import (
    DEFAULT_DB,
    Db,
    DisplayNames,
    Excel,
    Output,
    RealNames,
    Top,
    TournamentId,
)
from ninehole_server.model.people import Audience
from ninehole_server.util.text import count, escape_controls


def export(
    format: Annotated[
        str | None,
        typer.Option(
            metavar="jsonl|csv|html", help="By default, the ending of --output, or else jsonl."
        ),
    ] = None,
    output: Output = None,
    ladder: Annotated[
        bool, typer.Option("--ladder", help="Add the ratings across tournaments to the page.")
    ] = False,
    excel: Excel = False,
    display_names: DisplayNames = False,
    real_names: RealNames = False,
    top: Top = None,
    tournament: TournamentId = None,
    db: Db = DEFAULT_DB,
) -> None:
    """Write matches as JSON Lines or CSV, or a web page.

    Example: ninehole export --output report.html
    """
    from ninehole_server.api import export as api
    from ninehole_server.config.contest import shows_real_names

    real_names = shows_real_names(real_names, display_names)
    stored, format = api.export(
        db,
        tournament,
        output,
        format,
        ladder,
        excel,
        Audience.of(True, display_names, real_names, top),
    )
    if output:
        what = "a report on " * (format == "html") + count(stored.matches, "match")
        typer.echo(
            f"Wrote {what} of tournament {stored.id} to {escape_controls(str(output))}.", err=True
        )
        if format == "jsonl":
            check = f"Anyone can check it: {command_line('verify', output)}"
            unfinished = (
                "It cannot be verified, as the secret is kept until the tournament is over."
            )
            if not stored.is_verifiable:
                check = "It no longer verifies, as its deals derive from a name that was erased."
            typer.echo(escape_controls(check) if stored.finished else unfinished, err=True)
