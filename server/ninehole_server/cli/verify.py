"""`ninehole verify`"""

from pathlib import Path
from typing import Annotated

import typer

from ninehole_server.cli.common import print_json
from ninehole_server.cli.flags import Json
from ninehole_server.util.errors import RunError
from ninehole_server.util.text import one_line


def verify(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A JSON Lines export.")],
    as_json: Json = False,
) -> None:
    """Check an export's deals, moves and scores.

    It needs no database.

    Example: ninehole verify matches.jsonl
    """
    from ninehole_server.api.verify import verify_file
    from ninehole_server.terminal.console import make_console
    from ninehole_server.terminal.reports.verification import show_verified

    verifier, problem = verify_file(file)
    if as_json:
        figures = {"matches": verifier.matches, "commitments": list(verifier.commitments)}
        print_json(
            {"verified": problem is None, "problem": problem, **figures, "seeded": verifier.seeded}
        )
    if problem:
        raise RunError(one_line(problem))
    if not as_json:
        show_verified(make_console(), verifier)
