"""Plays an arena's jobs, one after another. It runs in a process of its own."""

import gc
import time
import traceback
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sqlmodel import Session

from ninehole_server.arena import ladder
from ninehole_server.arena.agenda import FIRST_RETRY, Job, next_job
from ninehole_server.arena.copies import ask_the_unasked
from ninehole_server.arena.timekeeping import Timekeeper
from ninehole_server.model.people import LeftOut
from ninehole_server.model.tournaments import Plan
from ninehole_server.plans.arenas import ArenaSpec
from ninehole_server.scheduler.session import HostOptions, HostSession
from ninehole_server.store.arenas import extended_accounts, playing_versions, require_arena
from ninehole_server.store.database import Database, open_database
from ninehole_server.store.stored import StoredTournament
from ninehole_server.store.tournaments import update_tournament
from ninehole_server.util.children import Parent
from ninehole_server.util.errors import UserError, describe
from ninehole_server.util.text import count
from ninehole_server.workers.jobs import Jobs

_LOOK_EVERY = 0.25  # Seconds.
_MOST_ATTEMPTS, _LONGEST_REST = 4, 300


class News(NamedTuple):
    """For the host's terminal."""

    text: str
    fatal: bool = False


def play_on(parent: Parent, spec: ArenaSpec, db: Path, jobs: Jobs) -> None:
    """Until the parent has gone. After an error it rests, for longer each time, and tries again."""
    with open_database(db, "write", check=False) as store, closing(store.connect()) as watcher:
        loop, failures, seen = _Loop(parent, spec, store, jobs), 0, None
        while not parent.gone.is_set():
            if loss := store.watch.loss():
                parent.send(News(str(loss), fatal=True))
                return
            # There can be work only after a write, a deadline, or a verdict's wait.
            writes = watcher.execute("PRAGMA data_version").fetchone()
            if seen == (now := (writes, time.time() // (FIRST_RETRY / 4))):
                parent.gone.wait(_LOOK_EVERY)
                continue
            try:
                seen, failures = None if loop.step(failures) else now, 0
            except Exception as error:
                if store.watch.loss():
                    continue
                rest, failures = min(_LONGEST_REST, 2**failures), failures + 1
                if not isinstance(error, UserError | OSError):
                    traceback.print_exception(error)
                parent.send(News(f"Play failed, and goes on in {rest} s: {describe(error)}"))
                parent.gone.wait(rest)


class _Loop:
    def __init__(self, parent: Parent, spec: ArenaSpec, store: Database, jobs: Jobs) -> None:
        self._parent, self._spec, self._store = parent, spec, store
        self._options = HostOptions(jobs, database=store)
        self._began_at, self._has_asked = time.time(), False

    def step(self, failures: int) -> bool:
        """Returns whether there was anything to do."""
        if not self._has_asked:
            self._has_asked = True  # If it fails, play goes on without it.
            for note in ask_the_unasked(self._store, self._spec):
                self._parent.send(News(note))
        with self._store.reading() as session:
            result, paused = ladder.uncounted_round(session), require_arena(session).paused
            job = None if result or paused else next_job(session, self._spec, self._began_at)
        if result:
            self._count(result)
        elif not paused:
            self._note_state(playing=job is not None)
        if job:
            self._play(job, last_attempt=failures + 1 >= _MOST_ATTEMPTS)
            gc.collect()  # gRPC keeps every event loop, until a moment when it has no server left.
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
            self._parent.send(News(f"{name} is paused: {LeftOut(name, why).summary}"))

    def _note_state(self, playing: bool) -> None:
        with self._store.writing() as session:
            arena = require_arena(session)
            before, arena.state = arena.state, self._state(session, playing)
            if arena.state in (before, "playing", "final"):
                return
            able = sum(account.may_play for account, _, _ in playing_versions(session))
        if able < arena.seats:
            news = f"Play has stopped: a match needs {arena.seats} bots, and only {able} can play."
        elif arena.is_settled:
            news = "The final is over."
        else:
            news = "No more matches are needed for now, so the arena rests."
        self._parent.send(News(news))

    def _state(self, session: Session, playing: bool) -> str:
        arena = require_arena(session)
        if playing:
            return "final" if ladder.is_frozen(arena) else "playing"
        if not all(ladder.is_frozen(arena, each) for each in (None, *extended_accounts(session))):
            return "resting"
        # The end is for good, so look again: an upload or the deadline may only just have come.
        return "final" if next_job(session, self._spec, self._began_at) else "settled"

    def _play(self, job: Job, last_attempt: bool) -> None:
        listener = Timekeeper(self._spec, self._store, job, self._parent.gone)
        session = HostSession(self._store.path, self._options, listener)
        try:
            if isinstance(job.what, int):
                session.resume(job.what, self._with_present_trust)
            else:
                session.start(job.what)
        except Exception:
            if last_attempt and listener.tournament:
                with self._store.writing() as writing:  # Or it would hold up all other play.
                    reason = "it could not be played"
                    update_tournament(writing, listener.tournament, void=True, void_reason=reason)
            raise
        if listener.live:
            with self._store.writing() as writing:
                listener.save_times(writing)
            if listener.finished and (duel := listener.live.outcome):
                new, old, *_ = listener.live.tournament.names
                news = "has been" if duel["matches"] else "could not be"
                self._parent.send(News(f"{new} {news} compared with {old}."))
