"""One session of a tournament, from starting its bots to its last save."""

from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack, ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Protocol

import anyio

from ninehole_server.config.planning import require_playable
from ninehole_server.model.tournaments import Plan
from ninehole_server.runner.runner import Runner, Setup, open_runner
from ninehole_server.runner.supervisor import StartFailure, refusals_of
from ninehole_server.scheduler.endpoints import Endpoints, Listen
from ninehole_server.scheduler.schedule import count_matches, practice_fixtures
from ninehole_server.scheduler.scheduler import Scheduler
from ninehole_server.scheduler.sequencer import StopRule, Unsaved
from ninehole_server.scheduler.writer import ResultWriter
from ninehole_server.spectate.live_state import LiveState
from ninehole_server.store import locks, tournaments
from ninehole_server.store.database import Database, open_database
from ninehole_server.store.reports import Report, report_on
from ninehole_server.store.scoreboards import scoreboard_of
from ninehole_server.store.tournaments import StoredTournament
from ninehole_server.util.errors import InputError, RunError, ungroup_errors
from ninehole_server.workers.jobs import ALONE, Jobs
from ninehole_server.workers.pool import WorkerPool, open_crew

_SAVE_EVERY = 0.2  # Seconds.
_HEED_EVERY = 0.05


class Listener(Protocol):
    def started(self, live: LiveState, endpoints: Endpoints) -> None: ...

    def saved(self, news: Unsaved) -> None:
        """Called a few times a second, even with no news."""


class Stopped(Exception):
    """Play ended early, as was asked."""


class NothingToPlay(InputError):
    """The tournament is over, and an update has added nothing but perhaps broken entries."""


class Host:
    """Whatever ends it early, what was saved can be resumed."""

    plan: Plan
    _store: Database
    _saver: ResultWriter
    _live_state: LiveState

    def __init__(
        self,
        path: Path,
        audience: Listener,
        pace: float = 0.0,
        listen: Listen | None = None,
        staffing: Jobs = ALONE,
    ) -> None:
        self.stopping = self.finished = False
        self.tournament: StoredTournament | None = None
        self.saved = 0
        self._path, self._audience, self._pace, self._listen = path, audience, pace, listen
        self.staffing, self._stack = staffing, ExitStack()
        self._dealer: Scheduler | None = None
        self._stop_rule: StopRule | None = None

    def stop(self) -> None:
        """It may be called from a signal handler, or from another thread."""
        self.stopping = True

    def start(self, plan: Plan, stop_rule: StopRule | None = None) -> Report:
        self.plan, self._stop_rule = plan, stop_rule
        with self._session():
            return self._host()

    def resume(
        self, tournament: int, update: Callable[[Database, StoredTournament, Plan], Plan] | None
    ) -> Report:
        with self._session():
            self._store = self._stack.enter_context(open_database(self._path, "write"))
            self._stack.enter_context(locks.hold(self._path, tournament))
            with self._store.reading() as session:
                stored = tournaments.find_tournament(session, str(tournament))
                self.plan = tournaments.plan_of(session, stored)
            self.tournament, self.saved, self.finished = stored, stored.matches, stored.finished
            self.plan = update(self._store, stored, self.plan) if update else self.plan
            self._require_work()
            return self._host()

    @contextmanager
    def _session(self) -> Iterator[None]:
        try:
            with self._stack:
                yield
        finally:
            if self.tournament and (self.finished or self.tournament.practice):
                locks.discard_lock(self._path, self.tournament.id)

    def _host(self) -> Report:
        with ungroup_errors():
            anyio.run(self._run)
        if not (self.tournament and self.finished and self._dealer):
            raise Stopped
        with self._store.reading() as session:
            return report_on(session, tournaments.find_tournament(session, str(self.tournament.id)))

    async def _run(self) -> None:
        plan, complete = self.plan, False
        private = [self._path.parent, Path(), *locks.files_of(self._path)]
        setup = Setup(plan.entrants, plan.rules, plan.limits, [p.absolute() for p in private])
        staffing = self.staffing.suited_to(plan, self._pace)
        async with AsyncExitStack() as open_doors:
            endpoints = Endpoints(
                open_doors, plan, self._listen, self.tournament.lobby if self.tournament else None
            )
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(self._heed_stop, tasks.cancel_scope)
                async with (
                    open_runner(setup, pace=self._pace) as runner,
                    open_crew(runner, setup, staffing) as foreman,
                ):
                    dealer = await self._begin(runner, foreman, endpoints)
                    async with anyio.create_task_group() as savers:
                        savers.start_soon(self._keep_saving, dealer)
                        await dealer.play(self._saver.idle)
                        if self.stopping:  # To leave in order would tell guests that it is over.
                            await anyio.sleep_forever()
                        complete = True
                        savers.cancel_scope.cancel()
                tasks.cancel_scope.cancel()
            if self._dealer:  # Once the bots have gone, so that their last words are kept.
                await self._save(self._dealer, ending="finished" if complete else "stopped")

    async def _heed_stop(self, scope: anyio.CancelScope) -> None:
        while not self.stopping:
            await anyio.sleep(_HEED_EVERY)
        scope.cancel()

    async def _begin(self, runner: Runner, foreman: WorkerPool, endpoints: Endpoints) -> Scheduler:
        """Each bot is started once, before anything is stored."""
        resumed = self.tournament
        if resumed:
            with self._store.reading() as session:
                for name in resumed.entries:
                    runner.add_output(name, tournaments.output_of(session, resumed, name))
            for name in resumed.withdrawn:
                runner.withdraw(name)
        rotation = next(practice_fixtures(self.plan)).key.rotation if self.plan.practice else 0
        failures = self._sift(await runner.try_bots(rotation))
        self.tournament = stored = self._record_session(endpoints)
        self.finished = False

        dealer = Scheduler(self.plan, stored, foreman.crew, self._stop_rule, lambda: self.stopping)
        with self._store.reading() as session:
            dealer.catch_up(session)
            board = scoreboard_of(session, stored)
        self._saver = ResultWriter(self._store, stored, runner)
        self._live_state = LiveState(
            stored, board, dealer.format, runner.referee, self.plan.skipped
        )
        self._dealer = dealer
        runner.on_start_failure = dealer.cannot_start
        for name, failure in failures.items():
            if not (resumed and name in resumed.entries):  # It may have nothing left to play.
                dealer.cannot_start(name, failure)
        await endpoints.open(self._live_state, runner, self._path)
        self._audience.started(self._live_state, endpoints)
        foreman.hire(
            stored.scheduled - stored.matches, stored.seats, self._live_state.remarks.append
        )
        return dealer

    def _sift(self, failures: dict[str, StartFailure]) -> dict[str, StartFailure]:
        """Refuse or leave out the new entries that do not load, and return the other failures."""
        plan, stored = self.plan, self.tournament
        known = stored.entries if stored else {}
        broken = refusals_of((e for e in plan.entrants if e.name not in known), failures)
        if broken and plan.skipped is None:
            raise InputError("\n".join(broken.values()) + plan.skipping_hint)
        if broken:
            entrants = tuple(entrant for entrant in plan.entrants if entrant.name not in broken)
            skipped = (*(plan.skipped or ()), *broken.values())
            self.plan = require_playable(replace(plan, entrants=entrants, skipped=skipped))
            self._require_work()
        failures = {name: failure for name, failure in failures.items() if name not in broken}
        if stored and failures and not self.plan.can_go_on(len(failures) + len(stored.withdrawn)):
            reasons = "".join(f"\n{name}: {failure.reason}" for name, failure in failures.items())
            raise RunError(f"too few bots could start, so nothing was changed:{reasons}")
        return failures

    def _require_work(self) -> None:
        plan, stored = self.plan, self.tournament
        if (
            stored
            and stored.finished
            and (plan.names, plan.rounds) == (stored.names, stored.rounds)
        ):
            raise NothingToPlay("".join(f"Left out: {problem}\n" for problem in plan.skipped or ()))

    def _record_session(self, endpoints: Endpoints) -> StoredTournament:
        if self.tournament is None:
            self._store = self._stack.enter_context(open_database(self._path, "create"))
        with self._store.writing() as session:
            scheduled = count_matches(self.plan)
            stored = tournaments.begin_session(
                session, self.tournament, self.plan, scheduled, endpoints.lobby
            )
            if self.tournament is None:
                try:
                    self._stack.enter_context(locks.hold(self._path, stored.id))
                except InputError:
                    raise InputError(f"{self._path} was replaced while a host used it") from None
        return stored

    async def _keep_saving(self, dealer: Scheduler) -> None:
        while True:
            await anyio.sleep(_SAVE_EVERY)
            with anyio.CancelScope(shield=True):
                await self._save(dealer)

    async def _save(self, dealer: Scheduler, ending: str = "") -> None:
        news = dealer.judge.take_news()
        await self._saver.save(news, last=bool(ending), finished=ending == "finished")
        self._live_state.add(news, ending)
        self.saved, self.finished = self._live_state.saved, ending == "finished"
        self._audience.saved(news)
