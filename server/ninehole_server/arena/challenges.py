"""An entrant asks for an unrated duel. It is stored at once, and the arena plays it later."""

import time

from sqlmodel import Session

from ninehole_server.arena.ladder import is_frozen
from ninehole_server.arena.plans import plan_duel
from ninehole_server.arena.refusals import Conflict, Forbidden, NotFound, TooMany
from ninehole_server.formats import format_of
from ninehole_server.model.people import HOST
from ninehole_server.plans.arenas import ArenaSpec
from ninehole_server.store.arena_tables import Account, Rating
from ninehole_server.store.arenas import account_of, rated_versions, require_arena
from ninehole_server.store.authors import authors_in, seen_by
from ninehole_server.store.challenges import challenges_by
from ninehole_server.store.tables import Tournament, Version
from ninehole_server.store.tournaments import begin_session
from ninehole_server.util.text import count

MOST_A_DAY = 5
_HOUR, _DAY = 3600, 86_400


def challenge(
    session: Session, spec: ArenaSpec, account: Account, name: str, number: str
) -> Tournament:
    """With no `number`, it is of the version that plays."""
    rival = _require_may_challenge(session, account, name, number)
    with seen_by(session, HOST):
        plan = plan_duel(session, spec, (account.version_id, rival), is_challenge=True)
        stored = begin_session(session, None, plan, format_of(plan).most_matches())
    return session.get_one(Tournament, stored.id)


def can_be_challenged(session: Session, version: Version) -> bool:
    account = account_of(session, version.author_id)
    is_open = account and account.may_play and not is_frozen(require_arena(session))
    return bool(is_open and session.get(Rating, version.id))


def _require_may_challenge(session: Session, account: Account, name: str, number: str) -> int:
    """Returns the id of the rival's version."""
    rival = _rival(session, name, number)
    if is_frozen(require_arena(session)):
        raise Forbidden("the deadline has passed, so there are no more challenges")
    if account.version_id is None:
        raise Conflict("upload a bot first")
    if not account.may_play:
        raise Conflict("your bot is not playing. My bot says why")
    if rival == account.version_id:
        raise Conflict("a version cannot challenge itself")
    made = challenges_by(session, account.author_id, MOST_A_DAY)
    if len(made) == MOST_A_DAY and (wait := made[-1].started_at + _DAY - time.time()) > 0:
        hours = count(int(wait // _HOUR) + 1, "hour")
        raise TooMany(f"the limit is {MOST_A_DAY} challenges in 24 hours. Try again in {hours}")
    return rival


def _rival(session: Session, name: str, number: str) -> int:
    author = authors_in(session).find(name)
    if not (author and (account := account_of(session, author.id))):
        raise NotFound(f'no bot in the arena is called "{name:.100}"')
    versions = {str(each.number): each.id for each, _ in rated_versions(session, author.id)}
    if not (id := versions.get(number) if number else account.version_id):
        raise NotFound("that version has not played in the arena")
    if not account.may_play:
        raise Conflict("that bot is paused, or is off the ladder")
    return id
