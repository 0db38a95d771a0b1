"""Writing a feedback page for each entrant of a tournament."""

from pathlib import Path

from tqdm import tqdm

from ninehole_server.api.export import writing_to
from ninehole_server.model.intake import Audience
from ninehole_server.store.copies import reading_at_length
from ninehole_server.store.entrants import EntrantResult
from ninehole_server.store.tournaments import find_tournament
from ninehole_server.util.errors import InputError, prefix_errors
from ninehole_server.util.text import first_free
from ninehole_server.web.feedback import FeedbackPages
from ninehole_server.workbench.files import safe_name

_LONGEST_NAME = 60  # A file's name may have 255 bytes, and a character may take four.


def write_feedback(
    db: Path, tournament: str | None, folder: Path, audience: Audience
) -> tuple[int, list[Path]]:
    """Returns the tournament's id, and the files."""
    with reading_at_length(db) as session:
        stored = find_tournament(session, tournament)
        if stored.practice or not stored.finished:
            why = "is practice" if stored.practice else "is unfinished, and its deals are secret"
            raise InputError(f"tournament {stored.id} {why}")
        pages, files = FeedbackPages(session, stored, audience), dict[str, Path]()
        if not pages.entrants:
            raise InputError(f"only samples played in tournament {stored.id}")
        with prefix_errors("--output"):
            folder.mkdir(parents=True, exist_ok=True)
        for entrant in tqdm(pages.entrants, "Writing", leave=False, unit=" pages", disable=None):
            name = first_free(_file_stem(entrant), "-{}", lambda each: each.casefold() in files)
            files[name.casefold()] = file = folder / f"{name}.html"
            with writing_to(file) as out:
                out.write(pages.page_for(entrant))
    return stored.id, list(files.values())


def _file_stem(entrant: EntrantResult) -> str:
    member = entrant.member
    words = dict.fromkeys([member.id, member.name] if member else [entrant.name])
    return safe_name("-".join(words))[:_LONGEST_NAME].strip("_") or "entrant"
