"""Times the bots of an arena's job, and stops play when the host or a newcomer needs that."""

import threading
import time
from collections import Counter, defaultdict

from sqlmodel import Session, col, update

from ninehole_server.arena.accounts import charge
from ninehole_server.arena.agenda import Job, should_make_way
from ninehole_server.arena.pairing import SECONDS_A_SEAT, is_slow
from ninehole_server.arena.pausing import MADE_WAY, OUT_OF_TIME, TAKEN_OUT
from ninehole_server.model.kinds import DuelTerms
from ninehole_server.plans.arenas import ArenaSpec
from ninehole_server.scheduler.endpoints import Endpoints
from ninehole_server.scheduler.listener import Listener
from ninehole_server.scheduler.sequencer import Unsaved
from ninehole_server.spectate.live_state import LiveState
from ninehole_server.store.arena_tables import Rating, Submission
from ninehole_server.store.arenas import accounts_in, require_arena
from ninehole_server.store.database import Database

_NEWCOMERS_WAIT = 10.0  # Seconds. A job that has run for longer may make way for one.
# In one job, a bot may think for so many seconds, or as long as it usually needs for so many deals.
_LEAST_ALLOWANCE, _DEALS_ALLOWED = 40.0, 4
# Matches in play are lost at each stop, so in a busy arena a slow bot's job might never end.
_MOST_SESSIONS = 4


class Timekeeper(Listener):
    def __init__(self, spec: ArenaSpec, store: Database, job: Job, stop: threading.Event) -> None:
        self._spec, self._store, self._job, self._stop = spec, store, job, stop
        self._seconds: defaultdict[str, float] = defaultdict(float)
        self._matches: Counter[str] = Counter()
        self._allowed: dict[str, float] = {}
        self._to_withdraw: dict[str, str] = {}
        self._was_cut_short_by_host = False
        self._began = self._looked_at = time.monotonic()

    def started(self, live: LiveState, endpoints: Endpoints) -> None:
        tournament, seats = live.tournament, live.tournament.seats
        with self._store.writing() as session:
            if self._job.submission:
                session.get_one(Submission, self._job.submission).duel_id = tournament.id
            elif tournament.sessions == 1:
                require_arena(session).rounds += 1
            for name, entry in tournament.entries.items():
                rating = session.get(Rating, entry.version_id)
                usual = rating.seconds_a_match if rating else 0
                self._allowed[name] = max(_LEAST_ALLOWANCE, _DEALS_ALLOWED * usual * seats)
                if tournament.sessions > _MOST_SESSIONS and is_slow(usual, seats):
                    self._to_withdraw[name] = MADE_WAY

    def worked(self, bot: str, seconds: float) -> str | None:
        self._seconds[bot] += seconds
        if reason := self._to_withdraw.get(bot):
            self._was_cut_short_by_host |= reason == TAKEN_OUT
            return reason
        return OUT_OF_TIME if self._seconds[bot] > self._allowed[bot] else None

    def saved(self, live: LiveState, batch: Unsaved) -> None:
        self._matches.update(name for record in batch.records for name in record.key.seats)
        self.wants_stop |= self._stop.is_set()
        if (now := time.monotonic()) < self._looked_at + 1:
            return
        self._looked_at, tournament = now, live.tournament
        with self._store.reading() as session:
            out = {account.author_id for account in accounts_in(session) if not account.may_play}
            for name, entry in tournament.entries.items():
                if entry.author in out:
                    self._to_withdraw[name] = TAKEN_OUT
            self.wants_stop |= require_arena(session).paused
            if now > self._began + _NEWCOMERS_WAIT:
                # A bot also has a match in play from each seat.
                slowest = max(
                    self._seconds[name] / (self._matches[name] + tournament.seats)
                    for name in tournament.names
                )
                self.wants_stop |= should_make_way(session, self._spec, tournament.id, slowest)

    def save_times(self, session: Session) -> None:
        """Call this when the job has ended or stopped. A challenger pays for every bot's time."""
        assert self.tournament
        accounts = {account.author_id: account for account in accounts_in(session)}
        kind, entries = self.tournament.kind, self.tournament.entries
        is_challenge = isinstance(kind, DuelTerms) and kind.challenge
        for name, entry in entries.items():
            used, matches = self._seconds[name], self._matches[name]
            payer = entries[self.tournament.names[0]] if is_challenge else entry
            if payer.author in accounts:
                charge(accounts[payer.author], used + SECONDS_A_SEAT * matches)
            if rating := session.get(Rating, entry.version_id):
                least = 0 if matches else rating.seconds_a_match
                rating.seconds_a_match = max(least, used / max(1, matches))
        if self.finished and self._was_cut_short_by_host:
            # If it was a verdict, it is played again when the bot is back.
            its_upload = col(Submission.duel_id) == self.tournament.id
            session.exec(update(Submission).where(its_upload).values(duel_id=None))
