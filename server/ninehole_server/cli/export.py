"""`ninehole export`"""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, TextIO

import typer

from ninehole_server.cli.common import command_line, reading
from ninehole_server.cli.flags import DEFAULT_DB, Db, TournamentId
from ninehole_server.util.errors import InputError
from ninehole_server.util.text import count, escape_controls

_ENDINGS = {"": "jsonl", ".jsonl": "jsonl", ".csv": "csv", ".html": "html", ".htm": "html"}


def export(
    format: Annotated[
        str | None,
        typer.Option(
            metavar="jsonl|csv|html", help="By default, the ending of --output, or else jsonl."
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="By default, standard output.")
    ] = None,
    ladder: Annotated[
        bool, typer.Option("--ladder", help="Add the ratings across tournaments to the page.")
    ] = False,
    tournament: TournamentId = None,
    db: Db = DEFAULT_DB,
) -> None:
    """Write matches as JSON Lines or CSV, or a web page.

    Example: ninehole export --output report.html
    """
    from ninehole.rules.spelling import unknown
    from ninehole_server.export.matches import WRITERS
    from ninehole_server.store.matches import records_of
    from ninehole_server.store.tournaments import find_tournament

    if output and os.path.realpath(output).removesuffix("-wal") == os.path.realpath(db):
        raise InputError(f"--output: {output} is the database")
    if format is None:
        ending = output.suffix.lower() if output else ""
        if ending not in _ENDINGS:
            raise InputError(
                f'--output: "{ending}" is not a format. End it in .jsonl, .csv or .html, '
                "or add --format"
            )
        format = _ENDINGS[ending]
    if format.lower() not in (formats := [*WRITERS, "html"]):
        raise InputError(f"--format: {unknown('format', format, formats)}")
    as_page = format.lower() == "html"
    if ladder and not as_page:
        raise InputError("--ladder is a part of the web page: add --format html")
    with reading(db) as session:
        stored = find_tournament(session, tournament)
        with _writing(output) as out:
            if as_page:
                from ninehole_server.web.page import write_page

                write_page(out, session, stored, ladder)
            else:
                WRITERS[format.lower()](out, stored, records_of(session, stored))
    if output:
        what = "a report on " * as_page + count(stored.matches, "match")
        typer.echo(
            f"Wrote {what} of tournament {stored.id} to {escape_controls(str(output))}.", err=True
        )
        if format.lower() == "jsonl":
            check = f"Anyone can check it: {command_line('verify', output)}"
            unfinished = (
                "It cannot be verified, as the secret is kept until the tournament is over."
            )
            typer.echo(escape_controls(check) if stored.finished else unfinished, err=True)


@contextmanager
def _writing(path: Path | None) -> Iterator[TextIO]:
    """An existing file is replaced only once the new one is whole."""
    if path is None or str(path) == "-":
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        yield sys.stdout
        return
    special = os.path.exists(path) and not os.path.isfile(path)  # Such as a pipe or /dev/null.
    target = Path(os.path.realpath(path))
    draft = path if special else target.with_name(f".ninehole-{os.getpid()}.part")
    try:
        file = draft.open("w", encoding="utf-8", newline="")
    except OSError as error:
        raise InputError(f"--output: {path} cannot be written: {error.strerror}") from None
    try:
        with file:
            yield file
        if not special:
            draft.replace(target)
    finally:
        if not special:
            draft.unlink(missing_ok=True)
