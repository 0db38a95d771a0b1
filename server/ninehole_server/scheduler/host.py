"""One session of a tournament, from starting its bots to its last save."""

from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack, ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Protocol

import anyio

from ninehole_server import running
from ninehole_server.crew.hiring import Foreman, open_crew
from ninehole_server.crew.staffing import ALONE, Staffing
from ninehole_server.errors import InputError, RunError, plain_errors
from ninehole_server.plan import Plan
from ninehole_server.runner.runner import Runner, Setup, open_runner
from ninehole_server.runner.supervisor import StartFailure, refusals_of
from ninehole_server.scheduler.dealer import Dealer
from ninehole_server.scheduler.doors import Doors, Listen
from ninehole_server.scheduler.judge import News, StopRule
from ninehole_server.scheduler.planning import require_playable
from ninehole_server.scheduler.saver import Saver
from ninehole_server.scheduler.schedule import count_matches, practice_fixtures
from ninehole_server.scheduler.spectacle import Spectacle
from ninehole_server.store import tournaments
from ninehole_server.store.database import Database, open_database
from ninehole_server.store.reports import Report, report_on
from ninehole_server.store.scoreboards import scoreboard_of
from ninehole_server.store.tournaments import StoredTournament

_SAVE_EVERY = 0.2  # Seconds.
_HEED_EVERY = 0.05


class Audience(Protocol):
    def started(self, spectacle: Spectacle, doors: Doors) -> None: ...

    def saved(self, news: News) -> None:
        """Called a few times a second, even with no news."""


class Stopped(Exception):
    """Play ended early, as was asked."""


class NothingToPlay(InputError):
    """The tournament is over, and an update has added nothing but perhaps broken entries."""


class Host:
    """Whatever ends it early, what was saved can be resumed."""

    plan: Plan
    _store: Database
    _saver: Saver
    _spectacle: Spectacle

    def __init__(
        self,
        path: Path,
        audience: Audience,
        pace: float = 0.0,
        listen: Listen | None = None,
        staffing: Staffing = ALONE,
    ) -> None:
        self.stopping = self.finished = False
        self.tournament: StoredTournament | None = None
        self.saved = 0
        self._path, self._audience, self._pace, self._listen = path, audience, pace, listen
        self.staffing, self._stack = staffing, ExitStack()
        self._dealer: Dealer | None = None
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
            self._stack.enter_context(running.hold(self._path, tournament))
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
                running.discard_lock(self._path, self.tournament.id)

    def _host(self) -> Report:
        with plain_errors():
            anyio.run(self._run)
        if not (self.tournament and self.finished and self._dealer):
            raise Stopped
        with self._store.reading() as session:
            return report_on(session, tournaments.find_tournament(session, str(self.tournament.id)))

    async def _run(self) -> None:
        plan, complete = self.plan, False
        private = [self._path.parent, Path(), *running.files_of(self._path)]
        setup = Setup(plan.entrants, plan.rules, plan.limits, [p.absolute() for p in private])
        staffing = self.staffing.suited_to(plan, self._pace)
        async with AsyncExitStack() as open_doors:
            doors = Doors(
                open_doors, plan, self._listen, self.tournament.lobby if self.tournament else None
            )
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(self._heed_stop, tasks.cancel_scope)
                async with (
                    open_runner(setup, pace=self._pace) as runner,
                    open_crew(runner, setup, staffing) as foreman,
                ):
                    dealer = await self._begin(runner, foreman, doors)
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

    async def _begin(self, runner: Runner, foreman: Foreman, doors: Doors) -> Dealer:
        """Each bot is started once, before anything is stored."""
        resumed = self.tournament
        if resumed:
            with self._store.reading() as session:
                for name in resumed.entries:
                    runner.add_output(name, tournaments.output_of(session, resumed, name))
            for name in resumed.withdrawn:
                runner.withdraw(name)
        rotation = next(practice_fixtures(self.plan)).pairing.rotation if self.plan.practice else 0
        failures = self._sift(await runner.try_bots(rotation))
        self.tournament = stored = self._record_session(doors)
        self.finished = False

        dealer = Dealer(self.plan, stored, foreman.crew, self._stop_rule, lambda: self.stopping)
        with self._store.reading() as session:
            dealer.catch_up(session)
            board = scoreboard_of(session, stored)
        self._saver = Saver(self._store, stored, runner)
        self._spectacle = Spectacle(stored, board, dealer.format, runner.referee, self.plan.skipped)
        self._dealer = dealer
        runner.on_start_failure = dealer.cannot_start
        for name, failure in failures.items():
            if not (resumed and name in resumed.entries):  # It may have nothing left to play.
                dealer.cannot_start(name, failure)
        await doors.open(self._spectacle, runner, self._path)
        self._audience.started(self._spectacle, doors)
        foreman.hire(
            stored.scheduled - stored.matches, stored.seats, self._spectacle.remarks.append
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

    def _record_session(self, doors: Doors) -> StoredTournament:
        if self.tournament is None:
            self._store = self._stack.enter_context(open_database(self._path, "create"))
        with self._store.writing() as session:
            scheduled = count_matches(self.plan)
            stored = tournaments.begin_session(
                session, self.tournament, self.plan, scheduled, doors.lobby
            )
            if self.tournament is None:
                try:
                    self._stack.enter_context(running.hold(self._path, stored.id))
                except InputError:
                    raise InputError(f"{self._path} was replaced while a host used it") from None
        return stored

    async def _keep_saving(self, dealer: Dealer) -> None:
        while True:
            await anyio.sleep(_SAVE_EVERY)
            with anyio.CancelScope(shield=True):
                await self._save(dealer)

    async def _save(self, dealer: Dealer, ending: str = "") -> None:
        news = dealer.judge.take_news()
        await self._saver.save(news, last=bool(ending), finished=ending == "finished")
        self._spectacle.add(news, ending)
        self.saved, self.finished = self._spectacle.saved, ending == "finished"
        self._audience.saved(news)
