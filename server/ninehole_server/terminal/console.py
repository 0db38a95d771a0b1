"""The console, and the pieces that every view is made of."""

import errno
import io
import os
import sys
from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ninehole_server.util.text import escape_controls, folded, one_line

_PIPED_WIDTH = 1000  # Nothing is cut or folded for a program that reads it.


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """rich would exit at once, but a host still has messages to print."""
        self.quiet = True
        raise BrokenPipeError(errno.EPIPE, "Broken pipe")


def make_console(stderr: bool = False) -> Console:
    console = _Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if sys.stdout.isatty() and ascii_only() and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="ascii", errors="backslashreplace")
    if not console.is_terminal:
        console.width = _PIPED_WIDTH
    return console


def ascii_only() -> bool:
    """Python writes UTF-8 even under the C locale, which a terminal may not show."""
    locale = os.environ.get("LC_ALL") or os.environ.get("LANG")
    return locale in ("C", "POSIX") or not (sys.stdout.encoding or "utf").lower().startswith("utf")


def plain(text: str, style: str = "") -> Text:
    """Escapes control codes, which rich would otherwise pass to the terminal."""
    return Text(escape_controls(text), style=style)


def as_shown(console: Console, text: str) -> str:
    """One line, with the escapes that printing would add, so that its width can be measured."""
    return one_line(text).encode(console.encoding, "backslashreplace").decode(console.encoding)


def say(console: Console, text: str = "", style: str = "") -> None:
    """Print a message. rich's own wrapping would break a long path or command that users copy."""
    text = folded(escape_controls(text), console.width) if console.is_terminal else text
    console.print(plain(text, style), soft_wrap=True)


def make_table(headings: Iterable[str], rows: Iterable[Iterable[object]]) -> Table:
    """A heading that starts with `>` is for a column of numbers, which is aligned to the right."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in headings:
        if heading.startswith(">"):
            table.add_column(heading[1:], justify="right", no_wrap=True)
        else:
            table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else plain(str(cell)) for cell in row))
    return table


def keys_lines(keys: dict[str, str], width: int) -> list[Text]:
    lines = [Text()]
    for key, label in keys.items():
        if lines[-1].cell_len + len(f"{key} {label}") > width:
            lines.append(Text())
        lines[-1] += Text.assemble((key, "reverse"), f" {label}  ")
    return lines
