"""Taking a tournament or a bot out of the ratings, and putting it back. Nothing is deleted."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlmodel import Session, col

from ninehole_server.arena.ladder import refit
from ninehole_server.store import tournaments
from ninehole_server.store.arenas import arena_in
from ninehole_server.store.damage import check_rows
from ninehole_server.store.database import open_database
from ninehole_server.store.members import names_in
from ninehole_server.store.names import bot_of, find_bot
from ninehole_server.store.tables import Entry, Version
from ninehole_server.util.errors import InputError


def void_tournament(db: Path, tournament: str, void: bool, reason: str | None) -> int:
    """Returns its id."""
    with open_database(db, "write") as store, store.writing() as session:
        stored = tournaments.find_tournament(session, tournament)
        tournaments.update_tournament(session, stored, void=void, void_reason=reason)
        _refit_any_arena(session)
    return stored.id


def void_bot(
    db: Path, bot: str, tournament: str | None, void: bool, reason: str | None
) -> tuple[str, int, list[str]]:
    """In one tournament, or in all.

    Returns the bot's stored name, in how many it played, and the names of its entrants.
    """
    with open_database(db, "write") as store, store.writing() as session:
        check_rows(session, "entry")
        ids = col(Entry.tournament_id), col(Entry.number)
        names = Entry.name, Entry.shown_as, Version.name, Version.number
        chosen = sa.select(*ids, *map(col, names)).join(Version)
        if tournament is not None:
            chosen = chosen.where(ids[0] == tournaments.find_tournament(session, tournament).id)
        rows: Iterable[Any] = session.connection().execute(chosen.order_by(*ids))
        entries = {
            (id, number): (shown or seat, name, f"{name}@{version}")
            for id, number, seat, shown, name, version in rows
        }
        known, stored = {name for names in entries.values() for name in names}, names_in(session)
        hint = f"for a whole tournament, write --tournament {bot}: " * bot.isdecimal()
        if bot not in known:
            if (own := bot_of(bot, stored.members.values())) and own not in known:
                raise InputError(f"{own} has no bot that played, so there is nothing to void")
            bot = own or stored.current(bot)
        bot = find_bot(bot, sorted(known), hint)
        named = {key: names[0] for key, names in entries.items() if bot in names}
        for key in named:
            session.get_one(Entry, key).sqlmodel_update({"void": void, "void_reason": reason})
        _refit_any_arena(session)
    return bot, len({id for id, _ in named}), list(dict.fromkeys(named.values()))


def _refit_any_arena(session: Session) -> None:
    if arena_in(session):
        session.flush()
        refit(session)
