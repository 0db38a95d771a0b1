"""Plays an arena's jobs, one after another. It runs in a process of its own."""

import os
import time
import traceback
from collections import Counter
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sqlmodel import Session

from ninehole_server.arena import ladder
from ninehole_server.arena.accounts import charge
from ninehole_server.arena.agenda import Job, contenders_in, next_job
from ninehole_server.arena.pairing import SECONDS_A_SEAT
from ninehole_server.model.tournaments import Plan
from ninehole_server.plans.arenas import ArenaSpec
from ninehole_server.scheduler.endpoints import Endpoints
from ninehole_server.scheduler.listener import Listener
from ninehole_server.scheduler.sequencer import Unsaved
from ninehole_server.scheduler.session import HostOptions, HostSession
from ninehole_server.spectate.live_state import LiveState
from ninehole_server.store.arena_tables import Rating, Submission
from ninehole_server.store.arenas import accounts_in, require_arena
from ninehole_server.store.database import Database, open_database
from ninehole_server.store.stored import StoredTournament
from ninehole_server.store.tournaments import update_tournament
from ninehole_server.util.children import Parent
from ninehole_server.util.errors import UserError, describe
from ninehole_server.util.text import count
from ninehole_server.workers.jobs import Jobs

_LOOK_EVERY = 0.25  # Seconds.
_NEWCOMERS_WAIT = 10.0  # Seconds. A job that has run for longer makes way for one.
# In one job, a bot may think for so many seconds, or as long as it usually needs for so many deals.
_LEAST_ALLOWANCE, _DEALS_ALLOWED = 40.0, 4
_MOST_ATTEMPTS, _LONGEST_REST = 4, 300


class News(NamedTuple):
    """For the host's terminal."""

    text: str
    fatal: bool = False


def play_on(parent: Parent, spec: ArenaSpec, db: Path, jobs: Jobs) -> None:
    """Until the parent has gone. After an error it rests, for longer each time, and tries again."""
    with open_database(db, "write", check=False) as store, closing(store.connect()) as watcher:
        loop, file, failures, seen = _Loop(parent, spec, store, jobs), os.stat(db), 0, None
        while not parent.gone.is_set():
            if loop.rescued_to or not (os.path.exists(db) and os.path.samestat(file, os.stat(db))):
                safe = f" Its matches are in {loop.rescued_to}." * bool(loop.rescued_to)
                parent.send(News(f"{db} was moved, replaced or deleted.{safe}", fatal=True))
                return
            is_late = time.time() >= (spec.settings.deadline or float("inf"))
            if seen == (now := (watcher.execute("PRAGMA data_version").fetchone(), is_late)):
                parent.gone.wait(_LOOK_EVERY)
                continue
            try:
                seen, failures = None if loop.step(failures) else now, 0
            except Exception as error:
                rest, failures = min(_LONGEST_REST, 2**failures), failures + 1
                if not isinstance(error, UserError | OSError):
                    traceback.print_exception(error)
                parent.send(News(f"Play failed, and goes on in {rest} s: {describe(error)}"))
                parent.gone.wait(0 if loop.rescued_to else rest)


class _Loop:
    rescued_to: Path | None = None

    def __init__(self, parent: Parent, spec: ArenaSpec, store: Database, jobs: Jobs) -> None:
        self._parent, self._spec, self._store = parent, spec, store
        self._options = HostOptions(jobs, database=store)

    def step(self, failures: int) -> bool:
        """Returns whether there was anything to do."""
        with self._store.reading() as session:
            result, paused = ladder.uncounted_round(session), require_arena(session).paused
            job = None if result or paused else next_job(session, self._spec)
        if result:
            self._count(result)
        elif not paused:
            self._note_state(playing=job is not None)
        if job:
            self._play(job, last_attempt=failures + 1 >= _MOST_ATTEMPTS)
        return bool(result or job)

    def _with_present_trust(self, store: Database, stored: StoredTournament, plan: Plan) -> Plan:
        """The arena may have been trusted when the job began, and not be now."""
        now = self._spec.limits
        return replace(plan, limits=replace(plan.limits, sandbox=now.sandbox, trusted=now.trusted))

    def _count(self, result: ladder.RoundResult) -> None:
        with self._store.writing() as session:
            ladder.count_round(session, result)
        round = result.round
        what = f"{count(round.matches, 'match')} between {count(len(round.names), 'bot')}"
        self._parent.send(News(f"{round.name} (tournament {round.id}): {what}."))
        for name, why in result.failing.items():
            self._parent.send(News(f"{name} is paused: {why}"))

    def _note_state(self, playing: bool) -> None:
        with self._store.writing() as session:
            arena = require_arena(session)
            states = ("settled", "final") if ladder.is_frozen(arena) else ("resting", "playing")
            before, arena.state = arena.state, states[playing]
        if before != arena.state and not playing:
            news = {
                "resting": "No rating is in doubt, so it rests.",
                "settled": "The final is over.",
            }
            self._parent.send(News(news[arena.state]))

    def _play(self, job: Job, last_attempt: bool) -> None:
        listener = _JobListener(self._parent, self._store, job)
        session = HostSession(self._store.path, self._options, listener)
        try:
            if isinstance(job.what, int):
                session.resume(job.what, self._with_present_trust)
            else:
                session.start(job.what)
        except Exception:
            self.rescued_to = listener.rescued_to
            if last_attempt and listener.tournament and not self.rescued_to:
                with self._store.writing() as writing:  # Or it would hold up all other play.
                    reason = "it could not be played"
                    update_tournament(writing, listener.tournament, void=True, void_reason=reason)
            raise
        if listener.tournament:
            with self._store.writing() as writing:
                _note_times(writing, listener.tournament, listener.seconds, listener.matches)
            if listener.finished and listener.tournament.format == "duel":
                new, old, *_ = listener.tournament.names
                self._parent.send(News(f"{new} has been compared with {old}."))


class _JobListener(Listener):
    """Times the bots, and stops play when the host or a newcomer needs that."""

    def __init__(self, parent: Parent, store: Database, job: Job) -> None:
        self._parent, self._store, self._job = parent, store, job
        self.seconds: dict[str, float] = {}
        self.matches: Counter[str] = Counter()
        self._allowed: dict[str, float] = {}
        self._taken_out: set[str] = set()
        self._began = self._looked_at = time.monotonic()

    def started(self, live: LiveState, endpoints: Endpoints) -> None:
        tournament = live.tournament
        with self._store.writing() as session:
            if self._job.submission:
                session.get_one(Submission, self._job.submission).duel_id = tournament.id
            elif tournament.sessions == 1:
                require_arena(session).rounds += 1
            for name, entry in tournament.entries.items():
                rating = session.get(Rating, entry.version_id)
                usual = rating.seconds_a_match if rating else 0
                self._allowed[name] = max(
                    _LEAST_ALLOWANCE, _DEALS_ALLOWED * usual * tournament.seats
                )

    def worked(self, bot: str, seconds: float) -> str | None:
        self.seconds[bot] = self.seconds.get(bot, 0) + seconds
        if bot in self._taken_out:
            return ladder.TAKEN_OUT
        return ladder.OUT_OF_TIME if self.seconds[bot] > self._allowed[bot] else None

    def saved(self, live: LiveState, batch: Unsaved) -> None:
        self.matches.update(name for record in batch.records for name in record.key.seats)
        self.wants_stop |= self._parent.gone.is_set()
        if (now := time.monotonic()) > self._looked_at + 1:
            self._looked_at, may_wait = (
                now,
                self._job.may_wait and now > self._began + _NEWCOMERS_WAIT,
            )
            with self._store.reading() as session:
                out = {a.author_id for a in accounts_in(session) if not a.may_play}
                self._taken_out = {n for n, e in live.tournament.entries.items() if e.author in out}
                self.wants_stop |= require_arena(session).paused
                self.wants_stop |= may_wait and any(b.is_newcomer for b in contenders_in(session))


def _note_times(
    session: Session, tournament: StoredTournament, seconds: dict[str, float], matches: Counter[str]
) -> None:
    accounts = {account.author_id: account for account in accounts_in(session)}
    for name, entry in tournament.entries.items():
        used = seconds.get(name, 0)
        if entry.author in accounts:
            charge(accounts[entry.author], used + SECONDS_A_SEAT * matches[name])
        if rating := session.get(Rating, entry.version_id):
            least = 0 if matches[name] else rating.seconds_a_match
            rating.seconds_a_match = max(least, used / max(1, matches[name]))
