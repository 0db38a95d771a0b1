"""`ninehole verify`"""

import io
from pathlib import Path
from typing import Annotated

import typer

from ninehole_server.cli.common import print_json
from ninehole_server.cli.flags import Json
from ninehole_server.util.errors import InputError, RunError, UserError, describe
from ninehole_server.util.text import one_line


def verify(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A JSON Lines export.")],
    as_json: Json = False,
) -> None:
    """Check an export's deals, moves and scores.

    It needs no database.

    Example: ninehole verify matches.jsonl
    """
    from ninehole_server.terminal.console import make_console
    from ninehole_server.terminal.reports.verification import show_verified
    from ninehole_server.util.encodings import encoding_of
    from ninehole_server.verify.verifier import Verifier

    verifier, problem = Verifier(), None
    try:
        with file.open("rb") as data:
            verifier.check(io.TextIOWrapper(data, encoding_of(data.peek())))
    except RunError as error:
        problem = f"{file}: {error}"
    except UnicodeError:
        raise InputError(f"{file}: it is not a JSON Lines export, or even text") from None
    except UserError as error:
        raise InputError(f"{file}: {error}") from None
    except OSError as error:
        raise InputError(describe(error)) from None
    if as_json:
        figures = {"matches": verifier.matches, "commitments": list(verifier.commitments)}
        print_json(
            {"verified": problem is None, "problem": problem, **figures, "seeded": verifier.seeded}
        )
    if problem:
        raise RunError(one_line(problem))
    if not as_json:
        show_verified(make_console(), verifier)
