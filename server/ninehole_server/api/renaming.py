"""Giving an entrant a new name, or making one entrant of two. Stored matches do not change."""

from pathlib import Path

from sqlmodel import Session, col, update

from ninehole_server.api.queries import find_stored_bot
from ninehole_server.config.schema import BotEntry, validate
from ninehole_server.intake.locating import is_sample
from ninehole_server.store.arenas import accounts_in
from ninehole_server.store.database import open_database
from ninehole_server.store.histories import version_histories
from ninehole_server.store.members import names_in
from ninehole_server.store.renaming import move_versions
from ninehole_server.store.tables import Member
from ninehole_server.util.errors import InputError
from ninehole_server.util.text import shell_line


def rename(db: Path, typed: str, new: str) -> tuple[str, str]:
    """Returns its old name and its new one."""
    new = str(validate(BotEntry, {"name": new}, lambda _: "the new name").name)
    with open_database(db, "write") as store, store.writing() as session:
        old, names = _own_bot(session, typed), names_in(session)
        taken = {version.name for version in version_histories(session, with_external=True)}
        taken |= {member.bot for member in names.members.values()}
        taken |= {account.name for account in accounts_in(session)}
        if new == old:
            raise InputError(f"{old} already has that name")
        if is_sample(new):
            raise InputError(f"{new} is the name of a sample. Choose another")
        if (owner := names.current(new)) in taken - {old}:
            merge = shell_line(["ninehole", "merge", old, owner])
            raise InputError(f"the name {new} is taken. If they are one entrant: {merge}")
        if len(names.members_of(old)) == 1:
            session.exec(update(Member).where(col(Member.bot) == old).values(name=new))
        move_versions(session, old, new)
    return old, new


def merge(db: Path, typed: str, into: str) -> tuple[str, str, dict[int, int]]:
    """Returns the two names, and the new number of each version that has moved."""
    with open_database(db, "write") as store, store.writing() as session:
        old, new = _own_bot(session, typed), _own_bot(session, into)
        if old == new:
            raise InputError(f"{typed} and {into} are already one entrant")
        if any(account.name == old for account in accounts_in(session)):
            raise InputError(f"{old} has an account in the arena. To remove it, ban it")
        return old, new, move_versions(session, old, new)


def _own_bot(session: Session, typed: str) -> str:
    if is_sample(bot := find_stored_bot(session, typed)):
        raise InputError(f"{bot} is a sample, and keeps its name")
    return bot
