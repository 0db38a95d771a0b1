"""The loop that hands out batches and saves what comes back."""

from collections.abc import Iterator
from contextlib import AsyncExitStack, ExitStack
from itertools import islice
from pathlib import Path
from typing import Protocol

import anyio

from ninehole_server import running
from ninehole_server.errors import InputError, RunError, plain_errors
from ninehole_server.plan import Plan
from ninehole_server.ratings.standings import Scoreboard
from ninehole_server.records import Fixture, MatchRecord
from ninehole_server.referee.referee import new_token
from ninehole_server.referee.sockets import serve_locally
from ninehole_server.runner.guest import Invitee
from ninehole_server.runner.runner import Runner, open_runner
from ninehole_server.runner.supervisor import StartFailure, refuse_broken
from ninehole_server.scheduler.gallery import Gallery
from ninehole_server.scheduler.judge import Judge, News, StopRule
from ninehole_server.scheduler.resuming import catch_up
from ninehole_server.scheduler.saver import Saver
from ninehole_server.scheduler.schedule import count_matches, fixtures_of
from ninehole_server.scheduler.spectacle import Spectacle
from ninehole_server.store import tournaments
from ninehole_server.store.database import Database, open_database
from ninehole_server.store.reports import Report, report_on
from ninehole_server.store.tournaments import StoredTournament

_BATCH_SIZE = 256
_BATCHES_AT_ONCE = 4
_SAVE_EVERY = 0.2  # Seconds.
_HEED_EVERY = 0.05


class Audience(Protocol):
    def started(self, spectacle: Spectacle) -> None: ...

    def saved(self, news: News) -> None:
        """Called a few times a second, even with no news."""


class Stopped(Exception):
    """Play ended early, as was asked."""


class Host:
    """Plays one tournament. Whatever ends it early, what was saved can be resumed."""

    _store: Database
    _plan: Plan
    _judge: Judge
    _saver: Saver
    _spectacle: Spectacle
    seat_for_person: tuple[str, str]

    def __init__(self, path: Path, audience: Audience, pace: float = 0.0) -> None:
        self.stopping = False
        """A signal handler may set this."""
        self.tournament: StoredTournament | None = None
        self.saved = 0
        self.finished = False
        self._path, self._audience, self._pace = path, audience, pace
        self._stack = ExitStack()
        self._so_far: Report | None = None
        self._output: dict[str, str] = {}
        self._complete = False

    def start(self, plan: Plan, stop_rule: StopRule | None = None) -> Report:
        self._plan, self._judge = plan, Judge(stop_rule=stop_rule)
        with self._stack:
            return self._host(fixtures_of(plan))

    def resume(self, tournament: int) -> Report:
        with self._stack:
            self._store = self._stack.enter_context(open_database(self._path, "write"))
            self._stack.enter_context(running.hold(self._path, tournament))
            with self._store.reading() as session:
                self.tournament = stored = tournaments.find_tournament(session, str(tournament))
                self.saved = stored.matches
                self._plan = tournaments.plan_of(session, stored)
                self._judge = Judge(stored.withdrawn)
                fixtures = catch_up(session, stored, fixtures_of(self._plan), self._judge)
                self._so_far = report_on(session, stored)
                self._output = {
                    n: tournaments.output_of(session, stored, n) for n in stored.entries
                }
            return self._host(fixtures)

    def _host(self, fixtures: Iterator[Fixture]) -> Report:
        try:
            with plain_errors():
                anyio.run(self._run, fixtures)
        finally:
            if self.tournament and (self.finished or self.tournament.practice):
                self._stack.pop_all().close()
                running.discard_lock(self._path, self.tournament.id)
        if not (self.tournament and self.finished):
            raise Stopped
        with open_database(self._path) as store, store.reading() as session:
            return report_on(session, tournaments.find_tournament(session, str(self.tournament.id)))

    async def _run(self, fixtures: Iterator[Fixture]) -> None:
        plan, begun = self._plan, False
        async with AsyncExitStack() as self._doors:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(self._heed_stop, tasks.cancel_scope)
                async with open_runner(
                    plan.entrants, plan.rules, plan.limits, pace=self._pace
                ) as runner:
                    await self._begin(runner)
                    begun = True
                    await runner.await_guests(self._invitees)
                    await self._play(runner, fixtures)
                tasks.cancel_scope.cancel()
            if begun:  # Once the bots have gone, so that their last words are kept.
                await self._save(last=True)

    async def _heed_stop(self, scope: anyio.CancelScope) -> None:
        while not self.stopping:
            await anyio.sleep(_HEED_EVERY)
        scope.cancel()

    async def _begin(self, runner: Runner) -> None:
        """Start each bot once, before anything is stored."""
        for name, text in self._output.items():
            runner.restore_output(name, text)
        self._dismiss_withdrawn(runner)
        failures = await runner.try_bots(next(fixtures_of(self._plan)).pairing.rotation)
        if self.tournament is None:
            refuse_broken(self._plan.entrants, failures)
            self.tournament = self._create()
        elif failures and not self._can_go_on(without=len(failures)):
            reasons = "".join(f"\n{name}: {failure.reason}" for name, failure in failures.items())
            raise RunError(f"too few bots could start, so nothing was changed:{reasons}")
        self._saver = Saver(self._store, self.tournament, runner)
        self._invitees = {
            e.name: Invitee(new_token(), timed=False) for e in self._plan.entrants if e.bot.is_guest
        }
        self.seat_for_person = runner.server, next((i.token for i in self._invitees.values()), "")
        board = (
            self._so_far.board
            if self._so_far
            else Scoreboard(self.tournament.entries, self._plan.rules.holes)
        )
        self._spectacle = Spectacle(
            self.tournament, self._plan, board, runner.referee.tables, self._pace
        )
        self._spectacle.resumed = self._so_far is not None
        gallery = Gallery(self._spectacle, token := new_token(), private=True)
        target = await self._doors.enter_async_context(
            serve_locally([gallery.handler], runner.folder / "gallery", 0.3)
        )
        self._doors.enter_context(
            running.advertise(self._path, self.tournament.id, running.Address(target, token))
        )
        self._doors.callback(gallery.close)
        self._audience.started(self._spectacle)

        def cannot_start(name: str, failure: StartFailure) -> None:
            if not self.stopping:
                self._judge.cannot_start(name, failure.reason)
                self._dismiss_withdrawn(runner)

        runner.on_start_failure = cannot_start
        for name, failure in failures.items():
            cannot_start(name, failure)

    def _create(self) -> StoredTournament:
        self._store = self._stack.enter_context(open_database(self._path, "create"))
        with self._store.writing() as session:
            stored = tournaments.create_tournament(session, self._plan, count_matches(self._plan))
            try:
                self._stack.enter_context(running.hold(self._path, stored.id))
            except InputError:
                raise InputError(f"{self._path} was replaced while a host was using it") from None
        return stored

    async def _play(self, runner: Runner, fixtures: Iterator[Fixture]) -> None:
        def on_record(record: MatchRecord) -> None:
            if (
                not self.stopping
            ):  # The signal may have hit the bots too, through no fault of theirs.
                self._judge.finished(record)
                self._dismiss_withdrawn(runner)
            if self._judge.enough or not self._can_go_on():
                dealers.cancel_scope.cancel()

        async def hand_out() -> None:
            while self._can_go_on() and (batch := list(islice(fixtures, self._batch_size()))):
                await runner.play([f for f in batch if self._judge.admit(f.pairing)], on_record)
                async with self._saver.idle:  # Play must not run far ahead of a blocked store.
                    pass

        async with anyio.create_task_group() as savers:
            savers.start_soon(self._keep_saving)
            async with anyio.create_task_group() as dealers:
                for _ in range(_BATCHES_AT_ONCE):
                    dealers.start_soon(hand_out)
            self._complete = not self.stopping
            savers.cancel_scope.cancel()

    def _batch_size(self) -> int:
        """It grows with the matches played, so that results begin to come at once. Those in play
        when a stop rule fires are wasted, so then it grows slowly."""
        played = self.saved - (self.tournament.matches if self.tournament else 0)
        share = 4 * _BATCHES_AT_ONCE if self._judge.stop_rule else _BATCHES_AT_ONCE // 2
        return min(_BATCH_SIZE, 3 * self._plan.seats + played // share)

    def _can_go_on(self, without: int = 0) -> bool:
        """Practice needs all its bots, and a tournament enough for a table."""
        plan = self._plan
        needed = len(plan.entrants) if plan.practice else plan.seats
        return len(plan.entrants) - len(self._judge.withdrawn) - without >= needed

    def _dismiss_withdrawn(self, runner: Runner) -> None:
        for name in self._judge.withdrawn.keys() - runner.withdrawn:
            runner.withdraw(name, self._judge.withdrawn[name])

    async def _keep_saving(self) -> None:
        while True:
            await anyio.sleep(_SAVE_EVERY)
            with anyio.CancelScope(shield=True):
                await self._save()

    async def _save(self, last: bool = False) -> None:
        news = self._judge.take_news()
        await self._saver.save(news, last, finished=last and self._complete)
        self.saved += len(news.records) - len(news.struck_out)
        self.finished = last and self._complete
        self._spectacle.ending = ("finished" if self.finished else "stopped") if last else ""
        self._spectacle.add(news)
        self._audience.saved(news)
