"""What an arena should do next. It follows from the store alone, so a restart loses nothing."""

import random
import time
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from sqlmodel import Session, col, func, select

from ninehole_server.arena.accounts import recent_use
from ninehole_server.arena.ladder import is_frozen
from ninehole_server.arena.pairing import HEAVY_USE, Contender, choose_round, is_slow
from ninehole_server.arena.plans import plan_duel, plan_round
from ninehole_server.model.tournaments import Plan
from ninehole_server.plans.arenas import ArenaSpec
from ninehole_server.store.arena_tables import Account, Submission
from ninehole_server.store.arenas import UNPLAYED_DUEL, playing_versions, require_arena
from ninehole_server.store.challenges import IS_CHALLENGE
from ninehole_server.store.tables import Entry, Tournament, Version

_FINAL_SHARE = 0.5  # The final goes on until the ratings are within this share of `elo_margin`.
FIRST_RETRY = 60  # Seconds until a verdict that could not be played is tried again.
_IS_OPEN = col(Tournament.finished_at).is_(None), col(Tournament.void).is_(False)


class Job(NamedTuple):
    what: Plan | int
    """A new plan, or the id of an unfinished one."""
    submission: int | None = None


def next_job(session: Session, spec: ArenaSpec, began_at: float = 0) -> Job | None:
    """A newcomer's first round, then whatever is unfinished, a verdict, a challenge, any round.

    A verdict that could not be played before the arena `began_at` is tried again at once.
    """
    arena, bots = require_arena(session), _contenders_in(session)
    if arena.is_settled:
        return None
    margin = arena.elo_margin * (_FINAL_SHARE if is_frozen(arena) else 1)
    unfinished = _unfinished(session, bots)
    most_urgent = min(unfinished, key=lambda id: _urgency(unfinished[id]), default=None)
    newcomer = _waiting_newcomer(bots, unfinished, spec.seats)
    if most_urgent and not (newcomer and _goes_first(newcomer, unfinished[most_urgent], spec)):
        return Job(most_urgent)
    round = choose_round(bots, spec.seats, margin, random.Random(), newcomer)
    if newcomer is None:
        for submission, account in _awaiting_a_verdict(session, began_at):
            if round is None or recent_use(account) < HEAVY_USE:
                ids = submission.version_id, submission.previous_id
                return Job(plan_duel(session, spec, ids), submission.id)
        for challenge, challenger in _waiting_challenges(session):
            must_wait = round and challenger and recent_use(challenger) >= HEAVY_USE
            if challenge and not must_wait:
                return Job(challenge)
    if round is None:
        return None
    name = f"{'Final round' if is_frozen(arena) else 'Round'} {arena.rounds + 1}"
    return Job(plan_round(session, spec, round, name))


def should_make_way(session: Session, spec: ArenaSpec, job: int, seconds_a_match: float) -> bool:
    """Whether to stop a running job for a newcomer. Its slowest bot has so far needed that time."""
    bots = _contenders_in(session)
    unfinished = _unfinished(session, bots)
    newcomer = _waiting_newcomer(bots, unfinished, spec.seats)
    return bool(newcomer and _goes_first(newcomer, unfinished.get(job, []), spec, seconds_a_match))


def _goes_first(
    newcomer: Contender, job: list[Contender], spec: ArenaSpec, seconds_a_match: float = 0
) -> bool:
    """Another newcomer's round makes way only if it is slow, and this one is much quicker."""
    if not any(bot.is_newcomer for bot in job):
        return True
    slowest = max(seconds_a_match, *(bot.seconds_a_match for bot in job))
    return is_slow(slowest, spec.seats) and 2 * newcomer.seconds_a_match < slowest


def _urgency(job: list[Contender]) -> tuple[bool, float]:
    """Lowest for a newcomer's round, and then for the quickest bots."""
    slowest = max((bot.seconds_a_match for bot in job), default=0)
    return not any(bot.is_newcomer for bot in job), slowest


def _waiting_newcomer(
    bots: list[Contender], unfinished: dict[int, list[Contender]], seats: int
) -> Contender | None:
    """The quickest of those whose first round has not begun."""
    begun = {bot for job in unfinished.values() for bot in job}
    waiting = [bot for bot in bots if bot.is_newcomer and bot not in begun]
    if not waiting or len(bots) < seats:
        return None
    return min(waiting, key=lambda bot: bot.seconds_a_match)


def _contenders_in(session: Session) -> list[Contender]:
    return [
        Contender(
            r.version_id, r.elo, r.error, r.matches, r.seconds_a_match, recent_use(a), a.anchor
        )
        for a, _, r in playing_versions(session)
        if a.paused is None
    ]


def _unfinished(session: Session, bots: list[Contender]) -> dict[int, list[Contender]]:
    """The arena's unfinished rounds and verdicts by id, each with those of the `bots` in it."""
    in_arena = (col(Tournament.format) == "arena") | (
        func.json_extract(Tournament.kind, "$.in_arena") == 1
    )
    ids = select(Tournament.id).where(*_IS_OPEN, in_arena, ~IS_CHALLENGE)
    entries = select(Entry.tournament_id, Entry.version_id)
    versions = defaultdict(set)
    for id, version in session.exec(entries.where(col(Entry.tournament_id).in_(ids))):
        versions[id].add(version)
    return {id: [bot for bot in bots if bot.id in own] for id, own in versions.items()}


def _waiting_challenges(session: Session) -> list[tuple[int | None, Account | None]]:
    """Their ids, oldest first, each with the challenger unless they have been erased."""
    made = (
        select(Tournament.id, Account)
        .select_from(Tournament)
        .join(Entry)
        .join(Version)
        .outerjoin(Account, col(Account.author_id) == Version.author_id)
        .where(*_IS_OPEN, IS_CHALLENGE, Entry.number == 0)
    )
    return list(session.exec(made.order_by(col(Tournament.id))))


def _awaiting_a_verdict(session: Session, began_at: float) -> Iterator[tuple[Submission, Account]]:
    """A version that has been replaced gets none. The waits between tries grow longer."""
    playing = (
        Account.version_id == Submission.version_id,
        col(Account.banned).is_(None),
        col(Account.paused).is_(None),
        Account.admitted,
    )
    chosen = (
        select(Submission, Account, Tournament.started_at)
        .join(Account)
        .outerjoin(Tournament, col(Tournament.id) == Submission.duel_id)
        .where(col(Submission.previous_id).is_not(None), *playing)
        .where(col(Submission.duel_id).is_(None) | UNPLAYED_DUEL)
    )
    for submission, account, tried_at in session.exec(chosen.order_by(col(Submission.id))).all():
        wait = max(FIRST_RETRY, tried_at - submission.created_at) if tried_at else 0
        if tried_at is None or tried_at < int(began_at) or time.time() > tried_at + wait:
            yield submission, account
