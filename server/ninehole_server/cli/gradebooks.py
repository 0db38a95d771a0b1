"""Writing a gradebook, for `standings` and `arena gradebook`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ninehole_server.cli.common import command_line, resume_command
from ninehole_server.model.people import HOST, Audience
from ninehole_server.util.errors import InputError
from ninehole_server.util.text import count

if TYPE_CHECKING:
    from ninehole_server.views.gradebook import Gradebook

FORMATS = "csv", "canvas", "moodle"
_COLUMNS = {
    "canvas": '"Canvas ID", "SIS User ID" or "SIS Login ID"',
    "moodle": '"ID number", "Email address" or "Username"',
}


def write_gradebook(
    format: str,
    tournament: str | None,
    output: Path | None,
    excel: bool,
    db: Path,
    audience: Audience = HOST,
) -> None:
    if format not in FORMATS:
        raise InputError(f'--format: must be csv, canvas or moodle, not "{format}"')
    if format != "csv" and (excel or audience != HOST):
        raise InputError(f"--excel, --display-names and --top are not for --format {format}")
    from ninehole_server.api.export import require_other_file, writing_to
    from ninehole_server.api.gradebooks import gradebook
    from ninehole_server.terminal.reports.marks import notes_on_marks

    require_other_file(db, output)
    book = gradebook(db, tournament, audience, for_import=format != "csv")
    for note in notes_on_marks(book, partial(command_line, db=db)):
        _say(note)
    if book.tournament and not book.finished:
        _say(f"{book.title.capitalize()} is unfinished, so these results may change.")
        if book.marks:
            _say(f"Carry on with: {resume_command(book.tournament.id, db)}")
    elif book.arena and not book.finished:
        state = "has not finished its final" if book.arena["frozen"] else "is still open"
        _say(f"The arena {state}, so these results may change.")
    if format != "csv":
        _write_import(format, book, output)
        return
    with writing_to(output) as out:
        book.write(out, excel)
    if book.final_of:
        _say("A final has no marks. For those, name what it came from with --tournament.")
    if output:
        _say(f"Wrote the gradebook of {book.title} to {output}.")


def _write_import(format: str, book: "Gradebook", output: Path | None) -> None:
    from ninehole_server.api.export import writing_to
    from ninehole_server.api.gradebooks import to_import
    from ninehole_server.terminal.reports.marks import names_of
    from ninehole_server.views.marks import can_have_marks

    if not can_have_marks(book):
        raise InputError(
            f"{book.title} is practice or a part of the arena, so it has no marks. "
            "Name another, or add --tournament arena"
        )
    if not book.marks:
        raise InputError(
            "no marks are set. In ninehole.toml, write a line [marks], then greedy = 70"
        )
    if all(grade.mark is None for grade in book.grades):
        raise InputError(f"nobody has a mark in {book.title}, so there is nothing to import")
    system, file = format.capitalize(), to_import(format, book)
    advice = (
        f"The roster needs a row for each person, with a column {_COLUMNS[format]}, as {system}'s "
        "export of the gradebook has. The key `roster` in ninehole.toml names the file"
    )
    if not file.rows:
        raise InputError(f"{system} could not tell who anyone is. {advice}")
    with writing_to(output) as out:
        file.write(out)
    if file.unknown:
        _say(f"No row, as {system} could not tell who they are: {names_of(file.unknown)}.")
    if file.is_a_guess:
        _say(f"The ids may not be those that {system} has, so check whom it finds.")
    if file.unknown or file.is_a_guess:
        _say(f"  {advice}.")
    where = f" to {output}" if output else ""
    _say(f"Wrote {count(len(file.rows), 'mark')} of {book.title}{where}.")
    _say(f"Anyone who has no row keeps the grade that they have in {system}.")
    person, mark = file.headings[1], file.headings[-1]
    if format == "canvas":
        _say(f'The assignment is "{mark}". If that is new, Canvas lets you pick another for it.')
    else:
        field = "whatever those ids are" if file.is_a_guess else "the field of that name"
        _say(f'In Moodle, map "{person}" to {field}, and "{mark}" to a grade item, new or old.')


def _say(text: str) -> None:
    from ninehole_server.terminal.console import make_console, say

    say(make_console(stderr=True), text)
