"""The people and teams that have ids, and the names that bots used to have."""

import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from sqlmodel import Session, select

from ninehole_server.model.intake import Intake, LeftOut, Member, id_key
from ninehole_server.store import tables
from ninehole_server.store.damage import check_rows


@dataclass(frozen=True)
class Names:
    members: dict[str, Member]
    """By `id_key`."""
    former: dict[str, str]
    """Each name that a bot used to have, and its name now."""

    def current(self, bot: str) -> str:
        return self.former.get(bot, bot)

    def members_of(self, bot: str) -> list[Member]:
        return [member for member in self.members.values() if member.bot == bot]


def names_in(session: Session) -> Names:
    """It is read once in a transaction. Whatever changes these tables calls `forget_names`."""
    if "names" not in session.info:
        for table in ("member", "former_name"):
            check_rows(session, table)
        members = (Member(**row.model_dump()) for row in session.exec(select(tables.Member)))
        former = {row.name: row.bot for row in session.exec(select(tables.FormerName))}
        session.info["names"] = Names({id_key(member.id): member for member in members}, former)
    names: Names = session.info["names"]
    return names


def forget_names(session: Session) -> None:
    session.info.pop("names", None)


def random_display_name() -> str:
    return f"Entrant {10_000 + secrets.randbelow(90_000)}"


def save_members(session: Session, members: Iterable[Member]) -> None:
    """One that has no display name gets a random one, which says nothing of its id or name."""
    known = names_in(session).members
    taken = {member.display_name for member in known.values()}
    for member in members:
        old = known.get(id_key(member.id))
        if old and not member.on_roster:
            continue
        display_name = member.display_name or (old.display_name if old else "")
        while not display_name or (display_name in taken and not (old or member.display_name)):
            display_name = random_display_name()
        taken.add(display_name)
        id, bot = (old or member).id, (old or member).bot
        session.merge(tables.Member(id=id, name=member.name, display_name=display_name, bot=bot))
    forget_names(session)


def intake_document(intake: Intake) -> dict[str, Any]:
    return {
        "members": [{"id": m.id, "on_roster": m.on_roster, "late": m.late} for m in intake.members],
        "left_out": list(map(list, intake.left_out)),
        "identical": list(map(list, intake.identical)),
    }


def read_intake(session: Session, source: Mapping[str, Any] | None) -> Intake:
    """From a tournament's `source`, with the names that its members and bots have now."""
    names, source = names_in(session), source or {}
    if not (stored := source.get("intake")):
        return Intake(left_out=tuple(LeftOut("", text) for text in source.get("skipped", ())))
    members = (
        replace(names.members.get(id_key(m["id"])) or Member(m["id"], m["id"], bot=m["id"]), **m)
        for m in stored["members"]
    )
    left_out = (LeftOut(names.current(name), *rest) for name, *rest in stored["left_out"])
    return Intake(tuple(members), tuple(left_out), tuple(map(tuple, stored["identical"])))
