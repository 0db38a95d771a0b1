"""The loop that hands out batches and saves what comes back."""

import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import Protocol

import anyio
import anyio.to_thread

from ninehole.rules.dealing import Deal
from ninehole_server.errors import InputError, UserError
from ninehole_server.plan import Plan
from ninehole_server.records import Fixture, MatchRecord
from ninehole_server.runner.runner import MAX_PROCESSES, Runner, open_runner
from ninehole_server.runner.supervisor import StartFailure
from ninehole_server.scheduler import round_robin
from ninehole_server.scheduler.withdrawals import Withdrawal, Withdrawals
from ninehole_server.store import matches, tournaments
from ninehole_server.store.database import Database, open_database
from ninehole_server.store.reports import Report, report_on
from ninehole_server.store.tournaments import StoredTournament

_BATCH_SIZE = 256
_BATCHES_AT_ONCE = 4
_SAVE_EVERY = 0.2  # Seconds.


class Audience(Protocol):
    def started(self, tournament: StoredTournament) -> None: ...

    def saved(self, records: list[MatchRecord], withdrawals: list[Withdrawal]) -> None:
        """Called a few times a second, even with no news."""


def host(plan: Plan, path: Path, audience: Audience) -> Report | None:
    """Play until the end, or until a signal. There is no report if that came before the start."""
    with ExitStack() as stack:
        session = _Session(plan, path, audience, stack)
        try:
            anyio.run(session.run)
        except BaseExceptionGroup as group:
            raise _user_error_in(group) or group from None
        if session.store is None:
            return None
        with session.store.reading() as reading:
            stored = tournaments.find_tournament(reading, str(session.tournament.id))
            return report_on(reading, stored)


class _Session:
    tournament: StoredTournament

    def __init__(self, plan: Plan, path: Path, audience: Audience, stack: ExitStack) -> None:
        self.store: Database | None = None
        self._plan, self._path, self._audience, self._stack = plan, path, audience, stack
        self._withdrawals = Withdrawals()
        self._unsaved: list[MatchRecord] = []
        self._unsaved_withdrawals: list[Withdrawal] = []
        self._saved_output: dict[str, int] = {}
        self._complete = False

    async def run(self) -> None:
        plan = self._plan
        runner = None
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(_cancel_on_signal, tasks.cancel_scope)
            async with open_runner(plan.entrants, plan.rules, plan.limits) as runner:
                await self._play(runner)
            tasks.cancel_scope.cancel()
        if runner and self.store:  # Once the bots have gone, so that their last words are kept.
            await self._save(runner, last=True)

    async def _play(self, runner: Runner) -> None:
        fixtures, scheduled = _schedule(self._plan)
        failures = await runner.try_bots(_first_rotation(self._plan))
        self._refuse(failures)
        store = self._stack.enter_context(open_database(self._path, create=True))
        with store.writing() as session:
            self.tournament = tournaments.create_tournament(session, self._plan, scheduled)
        self.store = store
        self._audience.started(self.tournament)

        def cannot_start(name: str, failure: StartFailure) -> None:
            self._withdraw(runner, self._withdrawals.cannot_start(name, failure.reason))

        runner.on_start_failure = cannot_start
        for name, failure in failures.items():
            cannot_start(name, failure)
        async with anyio.create_task_group() as saver:
            saver.start_soon(self._keep_saving, runner)
            async with anyio.create_task_group() as dealers:
                for _ in range(_BATCHES_AT_ONCE):
                    dealers.start_soon(self._hand_out, runner, fixtures)
            self._complete = True
            saver.cancel_scope.cancel()

    def _refuse(self, failures: dict[str, StartFailure]) -> None:
        refusals = [
            f"{entrant.source or entrant.name}: {failure.reason}"
            for entrant in self._plan.entrants
            if (failure := failures.get(entrant.name)) and failure.refused
        ]
        if refusals:
            raise InputError("\n".join(refusals))

    async def _hand_out(self, runner: Runner, fixtures: Iterator[Fixture]) -> None:
        def on_record(record: MatchRecord) -> None:
            self._unsaved.append(record)
            self._withdraw(runner, self._withdrawals.finished(record))

        gone = self._withdrawals.names
        while batch := list(islice(fixtures, _BATCH_SIZE)):
            if len(self._plan.entrants) - len(gone) < self._plan.seats:
                return
            batch = [fixture for fixture in batch if gone.isdisjoint(fixture.pairing.seats)]
            for fixture in batch:
                self._withdrawals.expect(fixture.pairing)
            await runner.play(batch, on_record)

    def _withdraw(self, runner: Runner, withdrawals: list[Withdrawal]) -> None:
        self._unsaved_withdrawals += withdrawals
        for withdrawal in withdrawals:
            runner.withdraw(withdrawal.name)

    async def _keep_saving(self, runner: Runner) -> None:
        while True:
            await anyio.sleep(_SAVE_EVERY)
            with anyio.CancelScope(shield=True):
                await self._save(runner)

    async def _save(self, runner: Runner, last: bool = False) -> None:
        records, self._unsaved = self._unsaved, []
        withdrawals, self._unsaved_withdrawals = self._unsaved_withdrawals, []
        sizes = runner.output_sizes()
        changed = [name for name, size in sizes.items() if size != self._saved_output.get(name, 0)]
        output = {name: runner.output_of(name) for name in changed}
        self._saved_output = sizes

        def write() -> None:
            assert self.store
            with self.store.writing() as session:
                matches.save_matches(session, self.tournament, records)
                for gone in withdrawals:
                    matches.delete_matches(session, self.tournament, gone.struck_out)
                    tournaments.update_entry(
                        session, self.tournament, gone.name, withdrawn=gone.reason
                    )
                for name, text in output.items():
                    tournaments.update_entry(session, self.tournament, name, output=text)
                if last and self._complete:
                    tournaments.mark_finished(session, self.tournament)

        if records or withdrawals or output or last:
            await anyio.to_thread.run_sync(write)  # Another writer may hold the lock for a while.
        self._audience.saved(records, withdrawals)


def _schedule(plan: Plan) -> tuple[Iterator[Fixture], int]:
    """The matches, made as they are needed, and their number."""
    names = [entrant.name for entrant in plan.entrants]
    if plan.practice:
        return iter([Fixture.of(Deal.of(plan.secret, 0, 0, names), _first_rotation(plan))]), 1
    deals = (
        Deal.of(plan.secret, 0, round, table)
        for round, table in round_robin.deals(names, plan.seats, plan.rounds, MAX_PROCESSES)
    )
    fixtures = (Fixture.of(deal, rotation) for deal in deals for rotation in range(plan.seats))
    return fixtures, round_robin.count_matches(len(names), plan.seats, plan.rounds)


def _first_rotation(plan: Plan) -> int:
    """A lone match puts the first bot named in seat 0."""
    if not plan.practice:
        return 0
    names = [entrant.name for entrant in plan.entrants]
    return Deal.of(plan.secret, 0, 0, names).seating(0).index(names[0])


async def _cancel_on_signal(scope: anyio.CancelScope) -> None:
    if sys.platform == "win32":
        return
    with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
        await anext(signals)
        scope.cancel()


def _user_error_in(error: BaseException) -> BaseException | None:
    if isinstance(error, BaseExceptionGroup):
        return next(filter(None, map(_user_error_in, error.exceptions)), None)
    return error if isinstance(error, UserError | OSError) else None
