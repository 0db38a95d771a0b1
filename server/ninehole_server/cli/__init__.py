"""The `ninehole` command. Each command imports what it needs late, so that `--help` is quick."""

import io
import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from ninehole_server.cli.common import INTERRUPTED
from ninehole_server.cli.flags import spread_groups
from ninehole_server.cli.help import Command
from ninehole_server.util.errors import UserError, describe
from ninehole_server.util.garbage import delay_garbage_collection
from ninehole_server.util.text import escape_controls, folded

# Each command is the function of that name, in the module of that name.
_SECTIONS = {
    "Write a bot": "new check duel review tune debug versions submit",
    "Host": "kit run resume serve arena export feedback backup void rename merge delete",
    "Watch and play": "watch replay match play join",
    "See results": "standings ratings list logs verify",
    "Learn the game": "rules score",
}
_NAMES = " ".join(_SECTIONS.values()).split()


@cache
def _load(name: str) -> Any:
    command = getattr(import_module(f"{__name__}.{name}"), "list_" if name == "list" else name)
    holder = typer.Typer(rich_markup_mode=None)
    if isinstance(command, typer.Typer):
        holder.add_typer(command, name=name)
    else:
        holder.command(name, cls=Command)(spread_groups(command))
    return typer.main.get_group(holder).commands[name]


class _CommandsByName(Mapping[str, Any]):
    """A command is imported and built only when it is looked up."""

    def __getitem__(self, name: str) -> Any:
        if name not in _NAMES:
            raise KeyError(name)
        return _load(name)

    def __iter__(self) -> Iterator[str]:
        return iter(_NAMES)

    def __len__(self) -> int:
        return len(_NAMES)


class _Commands(TyperGroup):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.commands = _CommandsByName()  # type: ignore[assignment]  # Nothing adds to it.

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, names in _SECTIONS.items():
            rows = [(n.ljust(9), self.commands[n].get_short_help_str(65)) for n in names.split()]
            with formatter.section(title):
                formatter.write_dl(rows)


app = typer.Typer(
    cls=_Commands,
    help="Bot tournaments for the card game Golf. Start with: ninehole run",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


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
