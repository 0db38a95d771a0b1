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
app.command()(hosting.run)
app.command()(hosting.resume)
app.command()(matching.match)
app.command()(watching.watch)
app.command()(watching.replay)
app.command()(sitting.play)
app.command()(authoring.new)
app.command()(authoring.check)
app.command(cls=dueling.DuelCommand)(dueling.duel)
app.command()(debugging.debug)
app.command()(authoring.versions)
app.command()(reporting.standings)
app.command()(reporting.ratings)
app.command("list")(reporting.list_tournaments)
app.command()(reporting.logs)
app.command()(exporting.export)
app.command()(events.join)
app.command()(events.void)
app.command()(events.verify)
app.command()(explaining.rules)
app.command()(explaining.score)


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
