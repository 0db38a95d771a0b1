"""Finds the bot or the seat that a user means."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ninehole.rules.spelling import unknown
from ninehole_server.model.intake import LeftOut, Member, id_key
from ninehole_server.util.errors import InputError
from ninehole_server.util.text import listed

if TYPE_CHECKING:
    from ninehole_server.store.tournaments import StoredTournament


def find_bot(typed: str, names: Iterable[str], where: str = "") -> str:
    known = list(dict.fromkeys(names))
    for name in spellings(typed):
        if name in known:
            return name
    raise InputError(where + unknown("bot", typed, known))


def bot_of(typed: str, members: Iterable[Member]) -> str | None:
    """The bot of the member that has this id, name or display name."""
    members = list(members)
    by_id = [member.bot for member in members if id_key(member.id) == id_key(typed)]
    named = {
        m.bot for m in members if typed.casefold() in (m.name.casefold(), m.display_name.casefold())
    }
    if len(named) > 1 and not by_id:
        raise InputError(f'"{typed}" could be {listed(sorted(named), "or")}')
    return next(iter(by_id or named), None)


def entrant_named(stored: "StoredTournament", typed: str) -> str | None:
    """The name of its seat. For a member with several versions, that of the latest."""
    names = {name: name for name in stored.entries}
    names |= {entry.shown_as: name for name, entry in stored.entries.items() if not stored.practice}
    if found := next((names[each] for each in spellings(typed) if each in names), None):
        return found
    bot = bot_of(typed, stored.intake.members)
    return next((name for name in reversed(stored.names) if stored.entries[name].bot == bot), None)


def shown_name(stored: "StoredTournament", name: str) -> str:
    return stored.entries[name].shown_as if name in stored.entries and not stored.practice else name


def left_out_named(stored: "StoredTournament", typed: str) -> LeftOut | None:
    names = {*spellings(typed), bot_of(typed, stored.intake.members)}
    for each in stored.intake.left_out:
        # Release 0.1.0 stored only a message, which starts with the file.
        if each.name in names if each.name else Path(typed).stem in each.cause.partition(": ")[0]:
            return each
    return None


def spellings(typed: str) -> list[str]:
    """A bot may be named by its file, as it was when it was entered."""
    return [typed, typed.removesuffix(".py"), Path(typed).name, Path(typed).stem]


def find_seat(typed: str, names: Sequence[str]) -> int:
    numbers = list(map(str, range(len(names))))
    if typed.isdecimal() and typed not in (*numbers, *names):
        raise InputError(f"--seat: the seats are 0 to {len(names) - 1}")
    return int(typed) if typed in numbers else names.index(find_bot(typed, names, "--seat: "))
