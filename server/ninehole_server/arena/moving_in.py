"""Which stored versions may play in the arena, such as those sent to a class's tournaments."""

import time
from dataclasses import replace

from sqlmodel import Session

from ninehole.rules.options import Rules
from ninehole_server.arena.ladder import is_frozen, make_current
from ninehole_server.arena.pausing import PAUSED_BY_HOST
from ninehole_server.config.schema import ArenaSettings
from ninehole_server.model.likeness import likeness_in
from ninehole_server.store.arena_tables import Submission
from ninehole_server.store.arenas import (
    accounts_in,
    class_entries,
    has_a_copy,
    rated_versions,
    require_arena,
    submissions_of,
)
from ninehole_server.store.authors import authors_in
from ninehole_server.store.latest_bots import latest_bots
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
    return [each for each in own if not _refusal_of(session, each, settings)]


def _refusal_of(session: Session, version: Version, settings: ArenaSettings) -> str | None:
    if not settings.refuse_copies:
        return None
    arena = require_arena(session)
    found = likeness_in(likenesses_of(version), Rules(**arena.rules), arena.seats)
    return found.refusal if found else None


def take_out_copies(session: Session, settings: ArenaSettings) -> list[str]:
    """For bots that were accepted before `refuse_copies` was set. Returns notes for the host.

    As after a refused upload, its author is told why, and an earlier version plays on.
    """
    latest, notes = latest_bots(session) if settings.carry_over else {}, []
    for account in accounts_in(session):
        sent = latest.get(account.author_id)
        id = account.version_id or (sent and sent.version_id)
        if account.anchor or not (account.admitted and id):
            continue
        if refusal := _refusal_of(session, session.get_one(Version, id), settings):
            account.version_id = None
            for earlier in allowed_versions(session, account.author_id, settings)[-1:]:
                make_current(session, account, earlier.id)
            if [each.problem for each in submissions_of(session, account, 1)] != [refusal]:
                assert account.id
                now = int(time.time())
                session.add(Submission(account_id=account.id, created_at=now, problem=refusal))
                notes.append(
                    f"Left out {authors_in(session).name_of(account.author_id)}: {refusal}."
                )
    return notes


def move_in(session: Session, settings: ArenaSettings) -> int:
    """Returns how many bots moved in. Each member of a team gets a copy of the team's bot."""
    arena, latest, moved = require_arena(session), latest_bots(session), 0
    for account in accounts_in(session):
        bot = latest.get(account.author_id)
        is_shut_out = account.anchor or account.banned is not None or not account.admitted
        if bot is None or bot.void or is_shut_out or is_frozen(arena, account):
            continue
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
