"""Reading a gradebook with its marks, and what Canvas or Moodle would import of it."""

import logging
from pathlib import Path

from sqlmodel import Session

from ninehole_server.api.queries import ARENA, means_the_arena, refuse_a_tuning
from ninehole_server.config.contest import read_contest
from ninehole_server.intake.rosters import read_roster
from ninehole_server.model.people import HOST, Audience
from ninehole_server.store.authors import seen_by
from ninehole_server.store.copies import reading_at_length
from ninehole_server.store.reports import report_on
from ninehole_server.store.tournaments import find_tournament
from ninehole_server.util.errors import InputError
from ninehole_server.util.text import one_line
from ninehole_server.views.audiences import leaders_only
from ninehole_server.views.gradebook import Gradebook, arena_gradebook, tournament_gradebook
from ninehole_server.views.imports import ImportFile, import_file
from ninehole_server.views.marks import with_marks

_log = logging.getLogger("ninehole")


def gradebook(
    db: Path, tournament: str | None, audience: Audience = HOST, for_import: bool = False
) -> Gradebook:
    """Only the host's has marks. A final has none, so `for_import` takes what it came from."""
    with reading_at_length(db) as session, seen_by(session, audience):
        book = _read(db, session, tournament)
        while for_import and (source := book.final_of):
            in_arena = find_tournament(session, str(source)).in_arena
            final, book = book, _read(db, session, ARENA if in_arena else str(source))
            _log.warning(f"The marks are from {book.title}, as {final.title} is its final.")
    return with_marks(book, read_contest().marks) if audience == HOST else book


def _read(db: Path, session: Session, tournament: str | None) -> Gradebook:
    if means_the_arena(session, tournament):
        return arena_gradebook(session)
    refuse_a_tuning(db, stored := find_tournament(session, tournament))
    return tournament_gradebook(session, report_on(session, leaders_only(session, stored)))


def to_import(system: str, book: Gradebook) -> ImportFile:
    """The ids come from the roster that was used, or from that of `ninehole.toml` if it is better.
    If neither can be read, there are only the stored ids."""
    files = []
    for path in dict.fromkeys(filter(None, [book.roster, read_contest().settings.roster])):
        try:
            files.append(import_file(system, book, read_roster(Path(path)).rows))
        except InputError as error:
            _log.warning(one_line(f"A roster could not be read: {error}."))
    files = [file for file in files if file.rows] or [import_file(system, book, ())]
    return min(files, key=lambda file: (len(file.unknown), file.is_a_guess))
