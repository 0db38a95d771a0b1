"""Writing a tournament to a file, or to standard output."""

import io
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TextIO

from ninehole.rules.spelling import unknown
from ninehole_server.api.queries import refuse_a_tuning
from ninehole_server.model.people import HOST, Audience
from ninehole_server.store.authors import seen_by
from ninehole_server.store.copies import reading_at_length
from ninehole_server.store.matches import records_of
from ninehole_server.store.stored import StoredTournament
from ninehole_server.store.tournaments import find_tournament
from ninehole_server.util.cleanup import clean_up_unless_finished
from ninehole_server.util.errors import InputError, RunError
from ninehole_server.views.audiences import leaders_only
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
    audience: Audience,
) -> tuple[StoredTournament, str]:
    """Returns what was written, and in which format. `audience` is that of a web page."""
    require_other_file(db, output)
    format = _choose_format(format, output, default="csv" if excel else "jsonl")
    if excel and format != "csv":
        raise InputError(
            f"--excel is only for CSV, and the format here is {format}. "
            "Leave it out, or write: --excel --output matches.csv"
        )
    if ladder and format != "html":
        raise InputError("--ladder is a part of the web page: add --format html")
    if format != "html":
        if audience.numbered_bots or audience.top:
            raise InputError("--display-names and --top are for the web page: add --format html")
        audience = HOST
    with reading_at_length(db) as session, seen_by(session, audience):
        stored = find_tournament(session, tournament)
        if format == "html":
            refuse_a_tuning(db, stored)
        with writing_to(output) as out:
            if format == "html":
                from ninehole_server.web.page import tournament_html

                shown = leaders_only(session, stored)
                out.write(tournament_html(session, shown, ladder, audience.top))
            elif format == "csv":
                write_csv(out, stored, records_of(session, stored), excel)
            else:
                write_jsonl(out, stored, records_of(session, stored))
    return stored, format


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
def writing_to(path: Path | None, private: bool = False) -> Iterator[TextIO]:
    """An existing file is replaced only once the new one is whole.

    A `private` file can be read only by its owner, from the moment that it is made.
    """
    if path is None or str(path) == "-":
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        if private and os.name == "posix" and stat.S_ISREG(os.fstat(1).st_mode):
            os.fchmod(1, 0o600)  # The shell has made this file.
        yield sys.stdout
        return
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # Such as a pipe or /dev/null.
            with _open(path, path) as file:
                yield file
            return
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".ninehole-{os.urandom(4).hex()}.part")
        with clean_up_unless_finished(draft.unlink):
            with _open(draft, path, 0o600 if private else 0o666) as file:
                yield file
            draft.replace(target)
    except BrokenPipeError:  # Its reader has had enough.
        raise
    except OSError as error:
        raise RunError(f"--output: {path} could not be written: {error.strerror}") from None


def _open(file: Path, output: Path, mode: int = 0o666) -> TextIO:
    try:
        return open(file, "w", encoding="utf-8", newline="", opener=partial(os.open, mode=mode))
    except OSError as error:
        raise InputError(f"--output: {output} cannot be written: {error.strerror}") from None
