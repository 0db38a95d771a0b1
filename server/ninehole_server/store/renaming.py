"""Gives a bot's versions to another name. No match or seat name changes."""

from sqlmodel import Session, col, delete, select, update

from ninehole_server.store.arena_tables import Account
from ninehole_server.store.damage import check_rows
from ninehole_server.store.members import forget_names
from ninehole_server.store.tables import Entry, FormerName, Member, Version, VersionFile
from ninehole_server.util.text import first_free


def move_versions(session: Session, old: str, new: str) -> dict[int, int]:
    """They follow any that `new` has. Returns the number that each had, and the one that it has."""
    check_rows(session, "version", "name IN (:old, :new)", old=old, new=new)
    in_order = select(Version).order_by(col(Version.number))
    kept = {row.hash: row for row in session.exec(in_order.where(Version.name == new))}
    last, numbers = max((row.number for row in kept.values()), default=0), {}
    for version in session.exec(in_order.where(Version.name == old)).all():
        entries = session.exec(select(Entry).where(Entry.version_id == version.id)).all()
        number = version.number
        if same := kept.get(version.hash):
            assert same.id
            for entry in entries:
                entry.version_id = same.id
            session.exec(delete(VersionFile).where(col(VersionFile.version_id) == version.id))
            session.delete(version)
        else:
            last = last + 1 if kept else number
            version.name, version.number = new, last
        numbers[number] = (same or version).number
        for entry in entries:
            shown = renamed(entry.shown_as or entry.name, old, new, numbers[number])
            show_as(session, entry, shown, numbers[number])
    for table in (Member, FormerName):
        session.exec(update(table).where(col(table.bot) == old).values(bot=new))
    session.exec(update(Account).where(col(Account.name) == old).values(name=new))
    session.exec(delete(FormerName).where(col(FormerName.name) == new))
    session.merge(FormerName(name=old, bot=new))
    forget_names(session)
    return numbers


def renamed(entrant: str, old: str, new: str, version: int) -> str:
    """An entrant's name may have a version or params after its bot's name, and keeps those."""
    if entrant.startswith(f"{old}@"):
        return f"{new}@{version}"
    return new + entrant.removeprefix(old) if entrant.startswith(f"{old}:") else new


def show_as(session: Session, entry: Entry, wanted: str, version: int) -> None:
    """If another entry of its tournament is shown by that name, this one gets its version too."""
    others = Entry.tournament_id == entry.tournament_id, Entry.number != entry.number
    rows = session.exec(select(Entry.shown_as, Entry.name).where(*others))
    taken = {shown or name for shown, name in rows}
    with_version = wanted if wanted.endswith(f"@{version}") else f"{wanted}@{version}"
    shown = first_free(with_version, "-{}", taken.__contains__) if wanted in taken else wanted
    entry.shown_as = None if shown == entry.name else shown
