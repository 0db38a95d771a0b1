"""`ninehole feedback`"""

from pathlib import Path
from typing import Annotated

import typer

from ninehole_server.cli.flags import DEFAULT_DB, Db, DisplayNames, RealNames, Top, TournamentId
from ninehole_server.model.people import Audience
from ninehole_server.util.text import count, escape_controls


def feedback(
    output: Annotated[
        Path, typer.Option(metavar="FOLDER", help="Where to put them. By default, feedback.")
    ] = Path("feedback"),
    display_names: DisplayNames = False,
    real_names: RealNames = False,
    top: Top = None,
    tournament: TournamentId = None,
    db: Db = DEFAULT_DB,
) -> None:
    """Write a private web page for each entrant.

    It has their rank, results, faults, output, worst mistakes and replays, and nobody else's code
    or output. Their rivals have display names, unless you add --real-names.

    Example: ninehole feedback --output week-1
    """
    from ninehole_server.api.feedback import write_feedback
    from ninehole_server.config.contest import shows_real_names

    real_names = shows_real_names(real_names, display_names)
    audience = Audience.of(True, display_names, real_names, top)
    about, pages = write_feedback(db, tournament, output, audience)
    wrote = f"Wrote {count(len(pages), 'page')} about {about} to {output}."
    print(escape_controls(f"{wrote} Send each one to its own entrant only."))
