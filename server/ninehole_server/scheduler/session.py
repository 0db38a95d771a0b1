"""One session of a tournament, from starting its bots to its last save.

Whatever ends a session early, the matches that were saved stay, and it can be resumed.
The store is slow to import, so that is done while the bots start, and not at the top of this file.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, ExitStack
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import anyio
import anyio.to_thread

from ninehole_server.formats import format_of
from ninehole_server.judge.use import when_to_judge
from ninehole_server.model.people import LeftOut
from ninehole_server.model.tournaments import Plan
from ninehole_server.plans.planning import require_playable
from ninehole_server.runner.interface import HOST, CannotStart, EventReceiver, Setup, event_queue
from ninehole_server.runner.runner import LocalRunner, open_runner
from ninehole_server.runner.supervisor import StartFailure, refusals_of
from ninehole_server.scheduler.endpoints import Endpoints, Listen
from ninehole_server.scheduler.listener import MANY_BOTS, Listener
from ninehole_server.store import locks
from ninehole_server.util.errors import InputError, RunError, ungroup_errors
from ninehole_server.workers.jobs import ONE_JOB, Jobs
from ninehole_server.workers.pool import open_pool

if TYPE_CHECKING:
    from ninehole_server.scheduler.scheduler import Scheduler
    from ninehole_server.store.database import Database
    from ninehole_server.store.hosted import HostedStore
    from ninehole_server.store.stored import StoredTournament

_CHECK_STOP_EVERY = 0.05  # Seconds.
_WARN_BEHIND = 5.0  # Seconds.

Update = Callable[["Database", "StoredTournament", Plan], Plan]


@dataclass(frozen=True)
class HostOptions:
    """How to host. None of it changes a result, so each session may have its own."""

    jobs: Jobs = ONE_JOB
    pace: float = 0.0
    listen: Listen = field(default_factory=Listen)
    trust: bool = False
    """From this resume on, no bot runs in the sandbox."""
    database: Database | None = None
    """An arena keeps one open for all its sessions, and rescues it itself if it is lost. Each new
    one would compile its statements again, and SQLAlchemy would keep those after it was closed."""


class HostSession:
    """`start` and `resume` block. They give the tournament's id, or `None` after a stop."""

    _plan: Plan
    _store: HostedStore | None = None

    def __init__(
        self, db: Path, options: HostOptions, listener: Listener, preload: Sequence[str] = ()
    ) -> None:
        """`preload` names more modules to import while the bots start, for the caller."""
        self._preload = preload
        self._db, self._options, self._listener = db, options, listener
        self._stack = ExitStack()
        self._stack.callback(listener.close)

    def start(self, plan: Plan) -> int | None:
        self._plan = plan
        with self._stack:
            return self._host()

    def resume(self, tournament: int, update: Update | None) -> int | None:
        from ninehole_server.store import matches, tournaments

        with self._stack:
            store = self._open("write")
            self._lock(tournament)
            with store.reading() as session:
                stored = tournaments.find_tournament(session, str(tournament))
                plan = tournaments.plan_of(session, stored)
                matches.check_matches(session, stored)
            self._listener.tournament = stored
            if self._options.trust:
                plan = replace(plan, limits=replace(plan.limits, sandbox=False, trusted=True))
            self._plan = update(store.database, stored, plan) if update else plan
            self._listener.tournament = stored.relabelled(self._plan.names)
            return self._host()

    @property
    def _stored(self) -> StoredTournament | None:
        return self._listener.tournament

    def _host(self) -> int | None:
        if self._has_work():
            try:
                with ungroup_errors():
                    anyio.run(self._run)
            finally:
                self._fail_if_store_lost()
        if not self._has_work():
            self._keep_intake()
            for warning in self._plan.warnings:
                self._listener.warn(warning)
            self._listener.nothing_to_play(self._newly_broken)
        return self._stored.id if self._stored and self._listener.finished else None

    @property
    def _newly_broken(self) -> list[LeftOut]:
        plan = self._plan
        return plan.intake.broken if plan.skip_broken or plan.refuse_copies else []

    def _keep_intake(self) -> None:
        """An update with nothing to play may still have found a broken entry, or a new member."""
        from ninehole_server.store.tournaments import update_intake

        if self._store and (stored := self._stored) and stored.intake != self._plan.intake:
            with self._store.database.writing() as session:
                update_intake(session, stored, self._plan)

    def _open(self, purpose: Literal["write", "create"]) -> HostedStore:
        from ninehole_server.store.database import open_database
        from ninehole_server.store.hosted import HostedStore

        database = self._options.database or self._stack.enter_context(
            open_database(self._db, purpose)
        )
        self._store = HostedStore(self._stack, database, rescues=self._options.database is None)
        return self._store

    def _fail_if_store_lost(self) -> None:
        """This takes the place of any other error, as the loss may well have caused that."""
        if store := self._store:
            store.rescue_if_lost()
            if loss := store.loss:
                self._listener.rescued_to = file = store.rescued_to
                what = "Only this tournament" if loss.overwritten else "Every match"
                raise RunError(f"{loss}. {what} is safe in {file}: give that as --db")

    def _has_work(self) -> bool:
        plan, stored = self._plan, self._stored
        return not (
            stored
            and stored.finished
            and (plan.names, plan.rounds) == (stored.names, stored.rounds)
        )

    def _lock(self, tournament: int) -> None:
        def needed_no_more() -> bool:
            return self._listener.finished or bool(self._stored and not self._stored.resumable)

        self._stack.enter_context(locks.hold(self._db, tournament, needed_no_more))

    async def _run(self) -> None:
        plan, options, scheduler, ending = self._plan, self._options, None, "stopped"
        hidden = locks.private_paths(self._db)
        setup = Setup(
            plan.entrants, plan.rules, plan.limits, hidden, when_to_judge(plan), plan.in_arena
        )
        jobs = options.jobs.suited_to(plan, options.pace)
        async with AsyncExitStack() as stack:
            sender, events = stack.enter_context(event_queue())
            lobby = self._stored.lobby if self._stored else None
            endpoints = Endpoints(stack, plan, options.listen, lobby)
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(self._cancel_when_stopped, tasks.cancel_scope)
                tasks.start_soon(self._warn_when_behind)
                async with (
                    open_runner(setup, sender, pace=options.pace) as runner,
                    open_pool(setup, jobs, sender, runner.referee.clock) as pool,
                ):
                    if scheduler := await self._begin(runner, events, endpoints):
                        await endpoints.open(scheduler.live, runner, self._db)
                        self._listener.started(scheduler.live, endpoints)
                        await scheduler.run(pool)
                if scheduler:
                    if not plan.refuse_copies:
                        await self._mark_copies(scheduler)
                    ending = "finished"
                tasks.cancel_scope.cancel()
            if scheduler:
                await scheduler.finish(ending)

    async def _cancel_when_stopped(self, scope: anyio.CancelScope) -> None:
        """A clean shutdown would tell remote bots that the tournament has ended, so cancel."""
        while not (self._listener.wants_stop or (self._store and self._store.rescued_to)):
            await anyio.sleep(_CHECK_STOP_EVERY)
        scope.cancel()

    async def _warn_when_behind(self) -> None:
        while not (self._store and self._store.seconds_behind > _WARN_BEHIND):
            await anyio.sleep(1)
        self._listener.notice(
            f"Warning: another program is in a long read of {self._db}. Until that ends, new "
            "matches are only in the -wal file beside it. To copy them, use `ninehole backup`."
        )

    async def _begin(
        self, runner: LocalRunner, events: EventReceiver, endpoints: Endpoints
    ) -> Scheduler | None:
        """Start each bot once, and only then store the tournament."""
        known = self._stored.entries if self._stored else {}
        names = [n for n in self._plan.names if not (n in known and known[n].withdrawal)]
        rotation = format_of(self._plan).first_rotation()
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(anyio.to_thread.run_sync, self._import_slow_modules)
            failures = await runner.try_bots(names, rotation, known, self._listener.loading)
        from ninehole_server.scheduler.scheduler import Scheduler

        failures = self._refuse_broken_entries(failures)
        if self._plan.refuse_copies:
            await self._refuse_copies(but={*known, *failures})
        if not self._has_work():
            return None
        store = self._store or self._open("create")
        self._listener.tournament = stored = self._store_session(store.database, endpoints)
        store.begin(stored)
        scheduler = Scheduler(self._plan, store, stored, runner, events, self._listener)
        self._listener.live = scheduler.live
        for warning in self._plan.warnings:
            self._listener.warn(warning)
        for name, failure in failures.items():
            if name not in known:  # A bot from an earlier session may have nothing left to play.
                scheduler.handle(CannotStart(HOST, name, failure.reason))
        return scheduler

    def _import_slow_modules(self) -> None:
        """Before play, as an import would hold up the referee. A single match needs no ratings."""
        ratings = [] if self._plan.format == "match" else ["ninehole_server.ratings.strengths"]
        for module in ("ninehole_server.scheduler.scheduler", *ratings, *self._preload):
            import_module(module)

    def _refuse_broken_entries(self, failures: dict[str, StartFailure]) -> dict[str, StartFailure]:
        """Refuse or leave out the new entries that do not load, and return the other failures."""
        plan, stored = self._plan, self._stored
        if plan.in_arena:  # Its bots have been accepted, so one that fails now is withdrawn.
            return failures
        known = stored.entries if stored else {}
        broken = refusals_of((e for e in plan.entrants if e.name not in known), failures)
        if broken and not plan.skip_broken:
            raise InputError("\n".join(map(str, broken.values())) + plan.skipping_hint)
        self._leave_out(broken)
        failures = {name: failure for name, failure in failures.items() if name not in broken}
        if stored and failures and not self._plan.can_go_on(len(failures) + len(stored.withdrawn)):
            reasons = "".join(f"\n{name}: {failure.reason}" for name, failure in failures.items())
            raise RunError(f"too few bots could start, so nothing was changed:{reasons}")
        return failures

    async def _refuse_copies(self, but: set[str]) -> None:
        from ninehole_server.scheduler import copies

        if names := copies.names_to_ask(self._plan, but):
            store = self._store or (self._open("create") if self._db.exists() else None)
            self._plan = await copies.asked(self._plan, names, self._db, store)
            self._leave_out(copies.refusals_of_copies(self._plan, names))

    async def _mark_copies(self, scheduler: Scheduler) -> None:
        """This comes after play, so that it delays no match, and is not what a bot sees first."""
        from ninehole_server.scheduler import copies

        assert self._store and self._stored
        if names := copies.names_to_ask(self._plan, but=scheduler.withdrawn):
            await scheduler.save()
            if len(names) >= MANY_BOTS:
                self._listener.notice("Comparing the bots' moves with those of the samples.")
            await copies.mark_copies(self._plan, names, self._store, self._stored)

    def _leave_out(self, refused: dict[str, LeftOut]) -> None:
        if refused:
            entrants = tuple(each for each in self._plan.entrants if each.name not in refused)
            intake = self._plan.intake.also_leaving_out(list(refused.values()))
            self._plan = require_playable(replace(self._plan, entrants=entrants, intake=intake))

    def _store_session(self, database: Database, endpoints: Endpoints) -> StoredTournament:
        from ninehole_server.store.tournaments import begin_session

        plan, before = self._plan, self._stored
        with database.writing() as session:
            scheduled = format_of(plan).most_matches()
            stored = begin_session(session, before, plan, scheduled, endpoints.lobby)
            if before is None:
                try:
                    self._lock(stored.id)
                except InputError:
                    raise InputError(f"{self._db} was replaced while a host used it") from None
        return stored
