"""Which stored versions may play in the arena, such as those sent to a class's tournaments."""

from collections.abc import Iterator
from dataclasses import replace

from sqlmodel import Session

from ninehole.rules.options import Rules
from ninehole_server.arena.ladder import is_frozen, make_current
from ninehole_server.arena.pausing import PAUSED_BY_HOST
from ninehole_server.config.schema import ArenaSettings
from ninehole_server.model.likeness import likeness_in
from ninehole_server.store.arena_tables import Account
from ninehole_server.store.arenas import (
    accounts_in,
    class_entries,
    has_a_copy,
    rated_versions,
    require_arena,
)
from ninehole_server.store.latest_bots import LatestBot, latest_bots
from ninehole_server.store.tables import Version
from ninehole_server.store.versions import likenesses_of, load_version, save_version, versions_of


def allowed_versions(session: Session, author: int, settings: ArenaSettings) -> list[Version]:
    """Those that may move in or be chosen: the arena's own, and the class's that are not void."""
    ids = {version.id for version, _ in rated_versions(session, author)}
    if settings.carry_over:
        entries = class_entries(session, author)
        voided = {entry.version_id for entry, _, _ in entries if entry.void}
        ids |= {entry.version_id for entry, week, _ in entries if not week.void} - voided
    own = (each for each in versions_of(session, author) if each.id in ids and has_a_copy(each))
    return [each for each in own if not refusal_of(session, each, settings)]


def refusal_of(session: Session, version: Version, settings: ArenaSettings) -> str | None:
    if not settings.refuse_copies:
        return None
    arena = require_arena(session)
    found = likeness_in(likenesses_of(version), Rules(**arena.rules), arena.seats)
    return found.refusal if found else None


def waiting_to_move_in(
    session: Session, settings: ArenaSettings
) -> Iterator[tuple[Account, LatestBot]]:
    """The accounts that may still take a bot from the class, each with its author's latest."""
    arena, latest = require_arena(session), latest_bots(session) if settings.carry_over else {}
    for account in accounts_in(session):
        bot = latest.get(account.author_id)
        is_shut_out = account.anchor or account.banned is not None or not account.admitted
        if bot and not (bot.void or is_shut_out or is_frozen(arena, account)):
            yield account, bot


def move_in(session: Session, settings: ArenaSettings) -> int:
    """Returns how many bots moved in. Each member of a team gets a copy of the team's bot."""
    moved = 0
    for account, bot in waiting_to_move_in(session, settings):
        version = session.get_one(Version, bot.version_id)
        if account.version_id and version.created_at <= account.chosen_at:
            continue
        if version not in allowed_versions(session, bot.author_id, settings):
            continue
        if bot.author_id != account.author_id:
            copy = replace(load_version(session, version.id), author=account.author_id)
            version = save_version(session, copy)
        if version.id != account.version_id:
            make_current(session, account, version.id)
            if account.paused != PAUSED_BY_HOST:  # Any other reason is about the old version.
                account.paused = None
            moved += 1
    return moved
