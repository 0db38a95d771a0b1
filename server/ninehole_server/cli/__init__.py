"""The `ninehole` command. Each command imports what it needs late, so that `--help` is quick."""

import io
import os
import shutil
import sys
from collections.abc import Callable, Sequence
from typing import Annotated

import typer

from ninehole_server.cli import (
    arena,
    backup,
    check,
    debug,
    delete,
    duel,
    export,
    feedback,
    join,
    logs,
    match,
    merge,
    new,
    play,
    ratings,
    rename,
    replay,
    resume,
    review,
    rules,
    run,
    score,
    serve,
    standings,
    submit,
    tune,
    verify,
    versions,
    void,
    watch,
)
from ninehole_server.cli.common import INTERRUPTED
from ninehole_server.cli.flags import spread_groups
from ninehole_server.cli.help import AgainstCommand, Command, Commands
from ninehole_server.cli.list import ListCommand, list_
from ninehole_server.util.errors import UserError, describe
from ninehole_server.util.garbage import delay_garbage_collection
from ninehole_server.util.text import escape_controls, folded

_SECTIONS: dict[str, Sequence[Callable[..., None]]] = {
    "Write a bot": [
        new.new,
        check.check,
        duel.duel,
        review.review,
        tune.tune,
        debug.debug,
        versions.versions,
        submit.submit,
    ],
    "Host": [
        run.run,
        resume.resume,
        serve.serve,
        arena.arena,
        export.export,
        feedback.feedback,
        backup.backup,
        void.void,
        rename.rename,
        merge.merge,
        delete.delete,
    ],
    "Watch and play": [watch.watch, replay.replay, match.match, play.play, join.join],
    "See results": [standings.standings, ratings.ratings, list_, logs.logs, verify.verify],
    "Learn the game": [rules.rules, score.score],
}
_PARSERS = {
    "duel": duel.DuelCommand,
    "list": ListCommand,
    "review": AgainstCommand,
    "tune": AgainstCommand,
}

app = typer.Typer(
    cls=Commands,
    help="Bot tournaments for the card game Golf. Start with: ninehole run",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for title, commands in _SECTIONS.items():
    for command in commands:
        name = command.__name__.rstrip("_")
        kind = _PARSERS.get(name, Command)
        app.command(name, cls=kind, rich_help_panel=title)(spread_groups(command))


@app.callback(invoke_without_command=True)
def _before_any_command(
    version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
) -> None:
    if version:
        from importlib import metadata

        from ninehole import _CORE

        print(f"ninehole {metadata.version('ninehole')}\ncore: {_CORE}")
        raise typer.Exit


def main() -> None:
    delay_garbage_collection()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads spin on the bots' cores.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        # Windows's shells expand neither ~ nor patterns. `config` expands patterns itself.
        words = [os.path.expanduser(word) if os.name == "nt" else word for word in sys.argv[1:]]
        # Typer would take 15 ms to build all the commands, so give it only the one that is named.
        named = [each for each in app.registered_commands if [each.name] == words[:1]]
        app.registered_commands = named or app.registered_commands
        app(words, prog_name="ninehole")
    except UserError as error:
        _fail(str(error), error.exit_code)
    except OSError as error:
        _fail(describe(error), 1)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


def _fail(message: str, exit_code: int) -> None:
    text = f"Error: {escape_controls(message)}"
    print(
        folded(text, shutil.get_terminal_size().columns) if sys.stderr.isatty() else text,
        file=sys.stderr,
    )
    sys.exit(exit_code)
