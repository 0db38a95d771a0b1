"""Writing a tournament to a file, or to standard output."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from ninehole.rules.spelling import unknown
from ninehole_server.export.matches import WRITERS
from ninehole_server.store.copies import reading_at_length
from ninehole_server.store.matches import records_of
from ninehole_server.store.tournaments import StoredTournament, find_tournament
from ninehole_server.util.errors import InputError

_ENDINGS = {"": "jsonl", ".jsonl": "jsonl", ".csv": "csv", ".html": "html", ".htm": "html"}


def export(
    db: Path, tournament: str | None, output: Path | None, format: str | None, ladder: bool
) -> tuple[StoredTournament, str]:
    """Returns what was written, and in which format."""
    if output and os.path.realpath(output).removesuffix("-wal") == os.path.realpath(db):
        raise InputError(f"--output: {output} is the database")
    format = _choose_format(format, output)
    if ladder and format != "html":
        raise InputError("--ladder is a part of the web page: add --format html")
    with reading_at_length(db) as session:
        stored = find_tournament(session, tournament)
        with _writing(output) as out:
            if format == "html":
                from ninehole_server.web.page import write_page

                write_page(out, session, stored, ladder)
            else:
                WRITERS[format](out, stored, records_of(session, stored))
    return stored, format


def _choose_format(format: str | None, output: Path | None) -> str:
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
    return format.lower()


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
