"""Taking a tournament or a bot out of the ratings, and putting it back. Nothing is deleted."""

from pathlib import Path

from ninehole_server.api.names import bot_of, find_bot
from ninehole_server.store import tournaments
from ninehole_server.store.database import open_database
from ninehole_server.store.members import names_in


def void_tournament(db: Path, tournament: str, void: bool, reason: str | None) -> int:
    """Returns its id."""
    with open_database(db, "write") as store, store.writing() as session:
        stored = tournaments.find_tournament(session, tournament)
        tournaments.update_tournament(session, stored, void=void, void_reason=reason)
    return stored.id


def void_bot(
    db: Path, bot: str, tournament: str | None, void: bool, reason: str | None
) -> tuple[str, int, list[str]]:
    """In one tournament, or in all.

    Returns the bot's stored name, in how many it played, and the names of its entrants.
    """
    with open_database(db, "write") as store, store.writing() as session:
        if tournament is None:
            chosen = tournaments.all_tournaments(session)
        else:
            chosen = [tournaments.find_tournament(session, tournament)]
        entries = [
            (stored, entry, {entry.shown_as, entry.bot, f"{entry.bot}@{entry.version}"})
            for stored in chosen
            for entry in stored.entries.values()
        ]
        hint = f"for a whole tournament, write --tournament {bot}: " * bot.isdecimal()
        known, stored_names = {name for _, _, names in entries for name in names}, names_in(session)
        if bot not in known:
            bot = bot_of(bot, stored_names.members.values()) or stored_names.current(bot)
        bot = find_bot(bot, sorted(known), hint)
        named = [(stored, entry) for stored, entry, names in entries if bot in names]
        for stored, entry in named:
            tournaments.update_entry(session, stored, entry.name, void=void, void_reason=reason)
    entrants = list(dict.fromkeys(entry.shown_as for _, entry in named))
    return bot, len({stored.id for stored, _ in named}), entrants
