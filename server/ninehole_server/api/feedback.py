"""Writing a feedback page for each entrant of a tournament or an arena."""

from pathlib import Path

from tqdm import tqdm

from ninehole_server.api.export import writing_to
from ninehole_server.api.queries import means_the_arena
from ninehole_server.config.contest import read_contest
from ninehole_server.model.people import Audience
from ninehole_server.store.authors import seen_by
from ninehole_server.store.copies import reading_at_length
from ninehole_server.store.tournaments import find_tournament
from ninehole_server.util.errors import InputError, prefix_errors
from ninehole_server.util.names import first_free
from ninehole_server.views.gradebook import Grade
from ninehole_server.views.marks import with_marks
from ninehole_server.web.feedback import ArenaFeedback, TournamentFeedback
from ninehole_server.workbench.files import safe_name

_LONGEST_NAME = 60  # A file's name may have 255 bytes, and a character may take four.


def write_feedback(
    db: Path, tournament: str | None, folder: Path, audience: Audience
) -> tuple[str, list[Path]]:
    """Returns what the pages are about, and the files."""
    with reading_at_length(db) as session, seen_by(session, audience):
        pages: ArenaFeedback | TournamentFeedback
        if means_the_arena(session, tournament):
            about, pages = "the arena", ArenaFeedback(session)
        else:
            stored = find_tournament(session, tournament)
            about = f"tournament {stored.id}"
            if stored.practice:
                raise InputError(f"{about} is practice")
            if not stored.finished:
                raise InputError(f"{about} is unfinished, and its deals are secret")
            pages = TournamentFeedback(session, stored.id)
        book = with_marks(pages.gradebook, read_contest().marks)
        if not (grades := [grade for grade in book.grades if not grade.is_sample]):
            raise InputError(f"only samples played in {about}")
        files: dict[str, Path] = {}
        with prefix_errors("--output"):
            folder.mkdir(parents=True, exist_ok=True)
        for grade in tqdm(grades, "Writing", leave=False, unit=" pages", disable=None):
            name = first_free(_file_stem(grade), "-{}", lambda each: each.casefold() in files)
            files[name.casefold()] = file = folder / f"{name}.html"
            with writing_to(file) as out:
                out.write(pages.page_for(grade))
    return about, list(files.values())


def _file_stem(grade: Grade) -> str:
    words = dict.fromkeys(filter(None, [grade.member.id if grade.member else "", grade.name]))
    return safe_name("-".join(words))[:_LONGEST_NAME].strip("_") or "entrant"
