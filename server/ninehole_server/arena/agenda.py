"""What an arena should do next. It follows from the store alone, so a restart loses nothing."""

import random
from typing import NamedTuple

from sqlmodel import Session, col, func, select

from ninehole_server.arena.accounts import recent_use
from ninehole_server.arena.ladder import is_frozen
from ninehole_server.arena.pairing import HEAVY_USE, Contender, choose_round
from ninehole_server.arena.plans import plan_round, plan_verdict
from ninehole_server.model.tournaments import Plan
from ninehole_server.plans.arenas import ArenaSpec
from ninehole_server.store.arena_tables import Account, Submission
from ninehole_server.store.arenas import playing_versions, require_arena
from ninehole_server.store.tables import Tournament

_FINAL_SHARE = 0.5  # The final goes on until the ratings are within this share of `elo_margin`.


class Job(NamedTuple):
    what: Plan | int
    """A new plan, or the id of an unfinished one."""
    may_wait: bool
    """Whether it may be stopped, to be resumed after a newcomer's first round."""
    submission: int | None = None


def contenders_in(session: Session) -> list[Contender]:
    return [
        Contender(
            r.version_id, r.elo, r.error, r.matches, r.seconds_a_match, recent_use(a), a.anchor
        )
        for a, _, r in playing_versions(session)
        if a.paused is None
    ]


def next_job(session: Session, spec: ArenaSpec) -> Job | None:
    """A newcomer's first round, then whatever is unfinished, then a verdict, then any round."""
    arena = require_arena(session)
    margin = arena.elo_margin * (_FINAL_SHARE if is_frozen(arena) else 1)
    round = choose_round(contenders_in(session), spec.seats, margin, random.Random())
    unfinished = _unfinished(session)
    # With several waiting, a newcomer's own first round may be among them.
    if not (round and round.for_newcomer and len(unfinished) < 2):
        if unfinished:
            return Job(unfinished[-1], may_wait=len(unfinished) < 2)
        for submission, account in _awaiting_a_verdict(session):
            if round is None or recent_use(account) < HEAVY_USE:
                return Job(plan_verdict(session, spec, submission), True, submission.id)
    if round is None:
        return None
    name = f"{'Final round' if is_frozen(arena) else 'Round'} {arena.rounds + 1}"
    return Job(plan_round(session, spec, round, name), may_wait=not round.for_newcomer)


def _unfinished(session: Session) -> list[int]:
    in_arena = (col(Tournament.format) == "arena") | (
        func.json_extract(Tournament.kind, "$.in_arena") == 1
    )
    is_open = col(Tournament.finished_at).is_(None), col(Tournament.void).is_(False)
    ids = select(Tournament.id).where(*is_open, in_arena).order_by(col(Tournament.id))
    return list(filter(None, session.exec(ids)))


def _awaiting_a_verdict(session: Session) -> list[tuple[Submission, Account]]:
    """A version that has already been replaced gets none."""
    waiting = col(Submission.previous_id).is_not(None), col(Submission.duel_id).is_(None)
    playing = (
        Account.version_id == Submission.version_id,
        col(Account.banned).is_(None),
        Account.admitted,
    )
    chosen = select(Submission, Account).join(Account).where(*waiting, *playing)
    return list(session.exec(chosen.order_by(col(Submission.id))))
