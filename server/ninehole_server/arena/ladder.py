"""The ladder. A round is added to it once, when it is over."""

import time
from collections import Counter
from dataclasses import dataclass

from sqlmodel import Session, col, select

from ninehole_server.arena.pausing import bots_to_pause
from ninehole_server.ratings.fit import Estimate
from ninehole_server.ratings.pair_sums import Pair, PairSums, sums_of
from ninehole_server.store.arena_tables import Account, Arena, Rating, RoundPart
from ninehole_server.store.arenas import (
    accounts_in,
    require_arena,
    save_meetings,
    sums_by_pair,
)
from ninehole_server.store.matches import records_of
from ninehole_server.store.stored import StoredTournament
from ninehole_server.store.tables import Tournament
from ninehole_server.store.tournaments import latest_tournaments

_MOST_RETIRED = 400  # Versions. Older ones keep their last rating, so that the fit stays quick.
_FIRST_GUESS = 0.02  # Seconds that a bot needs for a match, until it has been timed.


def estimate_of(rating: Rating) -> Estimate | None:
    if rating.elo is None or rating.error is None:
        return None
    return Estimate(rating.elo, rating.elo - rating.error, rating.elo + rating.error)


def deadline_of(arena: Arena, account: Account | None) -> int | None:
    if arena.deadline and account and account.deadline:
        return max(arena.deadline, account.deadline)
    return arena.deadline


def is_frozen(arena: Arena, account: Account | None = None, at: float | None = None) -> bool:
    """Whether the arena's deadline has passed, or with an `account`, that entrant's."""
    deadline = deadline_of(arena, account)
    return deadline is not None and (at or time.time()) >= deadline


def make_current(session: Session, account: Account, version: int | None) -> None:
    """If the version has played here before, it keeps its rating."""
    assert version
    if session.get(Rating, version) is None:
        session.add(Rating(version_id=version, seconds_a_match=_FIRST_GUESS))
    account.version_id = version


@dataclass(frozen=True)
class RoundResult:
    round: StoredTournament
    versions: dict[str, int]
    sums: dict[Pair, PairSums]
    failing: dict[str, str]
    """The bots that are to be paused, and why."""


def uncounted_round(session: Session) -> RoundResult | None:
    """This takes a moment, so it needs only a reading session. `count_round` then saves it."""
    is_over = Tournament.format == "arena", col(Tournament.finished_at).is_not(None)
    is_new = col(Tournament.id).not_in(select(RoundPart.tournament_id))
    if not (found := latest_tournaments(session, 1, *is_over, is_new)):
        return None
    round, records = found[0], list(records_of(session, found[0]))
    versions = {name: entry.version_id for name, entry in round.entries.items()}
    failing = bots_to_pause(session, round, records)
    return RoundResult(round, versions, sums_of(records, round.rules, versions), failing)


def count_round(session: Session, result: RoundResult) -> None:
    round, versions = result.round, result.versions
    if session.exec(select(RoundPart).where(RoundPart.tournament_id == round.id)).first():
        return
    save_meetings(session, round.id, result.sums)
    refit(session)
    for id in versions.values():
        elo = session.get_one(Rating, id).elo
        session.add(RoundPart(version_id=id, tournament_id=round.id, elo=elo))
    reasons = {versions[name]: why for name, why in result.failing.items()}
    for account in accounts_in(session):
        if account.version_id in reasons:
            account.paused = f"in {round.name}, {reasons[account.version_id]}"


def too_old_to_fit(session: Session) -> set[int]:
    active = {account.version_id for account in accounts_in(session)}
    retired = set(session.exec(select(Rating.version_id))) - active
    return set(sorted(retired)[:-_MOST_RETIRED])


def refit(session: Session) -> None:
    from ninehole_server.ratings.anchored_fit import anchored_fit  # Not at the top: numpy is slow.

    arena, accounts, sums = require_arena(session), accounts_in(session), sums_by_pair(session)
    ratings = {rating.version_id: rating for rating in session.exec(select(Rating))}
    too_old = too_old_to_fit(session)
    anchors = [account.version_id for account in accounts if account.anchor and account.version_id]
    recent = {pair: own for pair, own in sums.items() if too_old.isdisjoint(pair)}
    fitted, pairs_met = anchored_fit(recent, anchors, arena.seats), Counter[int]()
    for pair, own in sums.items():
        pairs_met.update(dict.fromkeys(pair, own.matches))
    for id in ratings.keys() - too_old:
        rating, found = ratings[id], fitted.get(id)
        rating.matches = pairs_met[id] // (arena.seats - 1)
        rating.elo, rating.error = (found.elo, found.high - found.elo) if found else (None, None)
