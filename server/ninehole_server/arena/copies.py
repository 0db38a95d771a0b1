"""Marks or refuses the copies of samples that came into the arena with no check of an upload."""

import time

import anyio
from sqlmodel import Session

from ninehole_server.arena.ladder import make_current
from ninehole_server.arena.moving_in import allowed_versions, refusal_of, waiting_to_move_in
from ninehole_server.arena.plans import plan_of
from ninehole_server.config.schema import ArenaSettings
from ninehole_server.model.bots import Entrant
from ninehole_server.model.likeness import game_key
from ninehole_server.plans.arenas import ArenaSpec
from ninehole_server.runner.likeness import with_likenesses
from ninehole_server.store.arena_tables import Submission
from ninehole_server.store.arenas import accounts_in, require_arena, submissions_of
from ninehole_server.store.authors import authors_in
from ninehole_server.store.database import Database
from ninehole_server.store.locks import private_paths
from ninehole_server.store.tables import Version
from ninehole_server.store.versions import likenesses_of, load_version, save_likenesses
from ninehole_server.util.errors import ungroup_errors


def ask_the_unasked(store: Database, spec: ArenaSpec) -> list[str]:
    """Some bots have played only other rules, or were stored by a release that asked none.

    Returns notes for the host.
    """
    game = game_key(spec.rules, spec.seats)
    with store.reading() as session:
        playing = (a.version_id for a in accounts_in(session) if a.may_play and not a.anchor)
        ids = [
            id for id in playing if id and game not in likenesses_of(session.get_one(Version, id))
        ]
        if not ids or require_arena(session).is_settled:
            return []
        entrants = [Entrant(str(id), load_version(session, id)) for id in ids]
    plan = plan_of(spec, "Copies", entrants)
    with ungroup_errors():
        asked = anyio.run(with_likenesses, plan, plan.names, private_paths(store.path))
    with store.writing() as session:
        for id, entrant in zip(ids, asked.entrants, strict=True):
            save_likenesses(session.get_one(Version, id), entrant.bot)
        return take_out_copies(session, spec.settings)


def take_out_copies(session: Session, settings: ArenaSettings) -> list[str]:
    """With `refuse_copies`, as if each had just been uploaded: its author is told why, and an
    earlier version plays on. Returns notes for the host."""
    if not settings.refuse_copies:
        return []
    waiting = {a.id: bot.version_id for a, bot in waiting_to_move_in(session, settings)}
    notes = []
    for account in accounts_in(session):
        id = account.version_id or waiting.get(account.id)
        if account.anchor or not (account.id and id):
            continue
        if not (refusal := refusal_of(session, session.get_one(Version, id), settings)):
            continue
        account.version_id, outcome = None, ""
        if earlier := allowed_versions(session, account.author_id, settings):
            make_current(session, account, earlier[-1].id)
            outcome = f" Their version {earlier[-1].number} plays instead."
        was_told = any(each.problem == refusal for each in submissions_of(session, account, 1))
        if not was_told:
            session.add(
                Submission(account_id=account.id, created_at=int(time.time()), problem=refusal)
            )
            name = authors_in(session).name_of(account.author_id)
            notes.append(f"Left out the bot of {name}: {refusal}.{outcome}")
    return notes
