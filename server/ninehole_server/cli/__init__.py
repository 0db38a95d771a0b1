"""The `ninehole` command. Each command imports what it needs late, so that `--help` is quick."""

import io
import os
import sys

import typer

from ninehole_server.cli import (
    authoring,
    debugging,
    dueling,
    events,
    explaining,
    exporting,
    hosting,
    matching,
    reporting,
    sitting,
    watching,
)
from ninehole_server.cli.common import INTERRUPTED
from ninehole_server.cli.flags import spread_groups
from ninehole_server.collecting import collect_seldom
from ninehole_server.errors import UserError, describe
from ninehole_server.text import harmless

app = typer.Typer(
    help="Bot tournaments for the card game Golf. Start with: ninehole run",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    *(hosting.run, hosting.resume, matching.match),
    *(watching.watch, watching.replay, sitting.play),
    *(authoring.new, authoring.check, dueling.duel, debugging.debug, authoring.versions),
    *(reporting.standings, reporting.ratings, reporting.list_, reporting.logs, exporting.export),
    *(events.join, events.void, events.verify),
    *(explaining.rules, explaining.score),
):
    kind = dueling.DuelCommand if command is dueling.duel else None
    app.command(command.__name__.rstrip("_"), cls=kind)(spread_groups(command))


def main() -> None:
    collect_seldom()
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads spin on the bots' cores.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="ninehole")
    except UserError as error:
        _fail(str(error), error.exit_code)
    except OSError as error:
        _fail(describe(error), 1)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


def _fail(message: str, exit_code: int) -> None:
    print(f"Error: {harmless(message)}", file=sys.stderr)
    sys.exit(exit_code)
