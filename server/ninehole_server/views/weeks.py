"""The tournaments of a class that one author has played in."""

from sqlmodel import Session

from ninehole_server.store.arenas import class_entries
from ninehole_server.views.reports import Document, timestamp


def weeks_document(session: Session, author: int) -> list[Document]:
    """Newest first. It is public, so it leaves out those of their teams."""
    return [
        {
            "tournament": str(week.id),
            "name": week.name,
            "started": timestamp(week.started_at),
            "version": number,
            "void": week.void or entry.void,
        }
        for entry, week, number in class_entries(session, author)
    ]
