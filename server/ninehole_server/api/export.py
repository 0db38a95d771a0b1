"""Writing a tournament to a file, or to standard output."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from ninehole.rules.spelling import unknown
from ninehole_server.api.queries import refuse_a_tuning
from ninehole_server.model.intake import HOST_ONLY, Audience
from ninehole_server.store.audiences import shown_to
from ninehole_server.store.copies import reading_at_length
from ninehole_server.store.matches import records_of
from ninehole_server.store.reports import report_on
from ninehole_server.store.tournaments import StoredTournament, find_tournament
from ninehole_server.util.cleanup import clean_up_unless_finished
from ninehole_server.util.errors import InputError, RunError
from ninehole_server.views.matches import write_csv, write_jsonl

_FORMATS = ["jsonl", "csv", "html"]
_ENDINGS = {".jsonl": "jsonl", ".csv": "csv", ".html": "html", ".htm": "html"}


def export(
    db: Path,
    tournament: str | None,
    output: Path | None,
    format: str | None,
    ladder: bool,
    excel: bool,
    audience: Audience = HOST_ONLY,
) -> tuple[StoredTournament, str]:
    """Returns what was written, and in which format."""
    require_other_file(db, output)
    format = _choose_format(format, output, default="csv" if excel else "jsonl")
    if excel and format != "csv":
        raise InputError(
            f"--excel is only for CSV, and the format here is {format}. "
            "Leave it out, or write: --excel --output matches.csv"
        )
    if ladder and format != "html":
        raise InputError("--ladder is a part of the web page: add --format html")
    if any(audience) and format != "html":
        raise InputError("--display-names and --top are for the web page: add --format html")
    with reading_at_length(db) as session:
        stored = find_tournament(session, tournament)
        if format == "html":
            refuse_a_tuning(db, stored)
        with writing_to(output) as out:
            if format == "html":
                from ninehole_server.web.page import write_page

                write_page(out, session, stored, ladder, audience)
            elif format == "csv":
                write_csv(out, stored, records_of(session, stored), excel)
            else:
                write_jsonl(out, stored, records_of(session, stored))
    return stored, format


def gradebook(
    db: Path, tournament: str | None, output: Path | None, excel: bool, audience: Audience
) -> StoredTournament:
    from ninehole_server.views.gradebook import write_gradebook  # Not at the top: numpy is slow.

    require_other_file(db, output)
    with reading_at_length(db) as session:
        refuse_a_tuning(db, stored := find_tournament(session, tournament))
        report = report_on(session, shown_to(session, stored, audience))
        with writing_to(output) as out:
            write_gradebook(out, session, report, excel)
    return stored


def require_other_file(db: Path, output: Path | None) -> None:
    if output and os.path.realpath(output).removesuffix("-wal") == os.path.realpath(db):
        raise InputError(f"--output: {output} is the database")


def _choose_format(format: str | None, output: Path | None, default: str) -> str:
    if format is None:
        ending = output.suffix.lower() if output else ""
        if ending and ending not in _ENDINGS:
            raise InputError(
                f'--output: "{ending}" is not a format. End it in .jsonl, .csv or .html, '
                "or add --format"
            )
        format = _ENDINGS.get(ending, default)
    if format.lower() not in _FORMATS:
        raise InputError(f"--format: {unknown('format', format, _FORMATS)}")
    return format.lower()


@contextmanager
def writing_to(path: Path | None) -> Iterator[TextIO]:
    """An existing file is replaced only once the new one is whole."""
    if path is None or str(path) == "-":
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        yield sys.stdout
        return
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # Such as a pipe or /dev/null.
            with _open(path, path) as file:
                yield file
            return
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".ninehole-{os.getpid()}.part")
        with clean_up_unless_finished(draft.unlink):
            with _open(draft, path) as file:
                yield file
            draft.replace(target)
    except BrokenPipeError:  # Its reader has had enough.
        raise
    except OSError as error:
        raise RunError(f"--output: {path} could not be written: {error.strerror}") from None


def _open(file: Path, output: Path) -> TextIO:
    try:
        return file.open("w", encoding="utf-8", newline="")
    except OSError as error:
        raise InputError(f"--output: {output} cannot be written: {error.strerror}") from None
