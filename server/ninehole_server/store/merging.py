"""Giving an author a new name, and making one author of two. No match or seat name changes."""

from sqlmodel import Session, col, select, update

from ninehole_server.store.arena_tables import Account
from ninehole_server.store.authors import authors_in
from ninehole_server.store.tables import Author, Entry, Version
from ninehole_server.store.versions import versions_of


def rename(session: Session, author: Author, new: str) -> None:
    former = {*author.former_names, author.name, author.real_name or author.name}
    if author.real_name:
        author.real_name = new
    elif author.display_name:  # They chose it when they joined an arena, so it is no secret.
        author.display_name = new
    author.name, author.former_names = new, sorted(former - {new})
    _show_by_author(session, author)


def merge(session: Session, author: Author, into: Author) -> dict[int, int]:
    """Its versions follow those of the other. Returns the number that each had, and has."""
    last = max((version.number for version in versions_of(session, into.id)), default=0)
    versions = versions_of(session, author.id)
    author.merged_into = into.id
    author.merged_versions = {str(version.id): version.number for version in versions}
    _show_by_author(session, author)
    numbers = {version.number: last + n for n, version in enumerate(versions, start=1)}
    for version in versions:
        version.sqlmodel_update({"author_id": into.id, "number": numbers[version.number]})
    return numbers


def undo_merge(session: Session, author: Author) -> None:
    """A version that was stored after the merge stays where it is."""
    for id, number in (author.merged_versions or {}).items():
        version = session.get_one(Version, int(id))
        version.sqlmodel_update({"author_id": author.id, "number": number})
        plays_it = col(Account.version_id) == version.id, col(Account.author_id) != author.id
        session.exec(update(Account).where(*plays_it).values(version_id=None, paused=None))
    author.merged_into = author.merged_versions = None
    authors_in(session).note_changes()


def _show_by_author(session: Session, author: Author) -> None:
    """Some entrants were named for their path, which no longer says whose they are."""
    own = col(Entry.version_id).in_(select(Version.id).where(Version.author_id == author.id))
    session.exec(update(Entry).where(own, col(Entry.ending).is_(None)).values(ending=""))
    authors_in(session).note_changes()
