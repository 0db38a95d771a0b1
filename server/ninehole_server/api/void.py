"""Taking a tournament or a bot out of the ratings, and putting it back. Nothing is deleted."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from sqlmodel import Session, select

from ninehole.rules.spelling import unknown
from ninehole_server.arena.ladder import refit
from ninehole_server.model.bots import split_version
from ninehole_server.store import tournaments
from ninehole_server.store.arenas import arena_in, playing_the_same
from ninehole_server.store.authors import authors_in
from ninehole_server.store.damage import check_rows
from ninehole_server.store.database import open_database
from ninehole_server.store.tables import Entry, Tournament, Version
from ninehole_server.util.errors import InputError

_MOST_NAMED = 100


def void_tournament(db: Path, tournament: str, void: bool, reason: str | None) -> int:
    """Returns its id."""
    with open_database(db, "write") as store, store.writing() as session:
        stored = tournaments.find_tournament(session, tournament)
        tournaments.update_tournament(session, stored, void=void, void_reason=reason)
        _refit_any_arena(session)
    return stored.id


class Voided(NamedTuple):
    bot: str
    tournaments: int
    entrants: list[str]
    """The names that it played under."""
    in_arena: list[str]
    """Those who still play the same files there."""


def void_bot(db: Path, bot: str, tournament: str | None, void: bool, reason: str | None) -> Voided:
    """In one tournament, or in all."""
    with open_database(db, "write") as store, store.writing() as session:
        check_rows(session, "entry")
        name, number = split_version(bot)
        author = authors_in(session).find(name)
        chosen = select(Entry).join(Version).join(Tournament)
        if tournament is not None:
            stored = tournaments.find_tournament(session, tournament)
            chosen = chosen.where(Tournament.id == stored.id)
        if author:
            own = chosen.where(Version.author_id == author.id)
            bot = author.name
            if number is not None:
                bot, own = f"{bot}@{number}", own.where(Version.number == number)
            entries = session.exec(own).all()
        if not (author and entries):  # It may be one entrant of several, such as mine-2.
            entries = session.exec(chosen.where(Entry.name == bot)).all()
        if author and not entries:
            raise InputError(f"{bot} has no bot that played, so there is nothing to void")
        if not entries:
            hint = f"for a whole tournament, write --tournament {bot}: " if bot.isdecimal() else ""
            raise InputError(hint + unknown("bot", bot, authors_in(session).names.values()))
        for entry in entries:
            entry.void, entry.void_reason = void, reason
        _refit_any_arena(session)
        recent = cache(lambda id: tournaments.find_tournament(session, str(id)).names)
        entrants = [recent(e.tournament_id)[e.number] for e in entries[-_MOST_NAMED:]]
        in_arena = playing_the_same(session, {entry.version_id for entry in entries})
    played = len({entry.tournament_id for entry in entries})
    return Voided(bot, played, list(dict.fromkeys(entrants)), in_arena)


def _refit_any_arena(session: Session) -> None:
    if arena_in(session):
        session.flush()
        refit(session)
