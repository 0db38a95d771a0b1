"""Works through a schedule: past the matches that are saved, and then a batch at a time."""

from collections.abc import Iterator
from itertools import chain, islice

import anyio
from sqlmodel import Session

from ninehole_server.formats import format_of
from ninehole_server.plan import Plan
from ninehole_server.records import Fixture, MatchRecord
from ninehole_server.runner.runner import Runner
from ninehole_server.runner.supervisor import StartFailure
from ninehole_server.scheduler.judge import Judge, StopRule
from ninehole_server.scheduler.schedule import steps_of
from ninehole_server.store.matches import records_among
from ninehole_server.store.tournaments import StoredTournament

_BATCH_SIZE = 256
_BATCHES_AT_ONCE = 4
_FIRST_BATCH_CARDS = 6000  # Long matches start fewer at a time.
_CHUNK = 500


class Dealer:
    def __init__(
        self, plan: Plan, tournament: StoredTournament, runner: Runner, stop_rule: StopRule | None
    ) -> None:
        self.format = format_of(plan)
        self.judge = Judge(tournament.withdrawals, self._judged)
        self.halted = False
        """No more is taken as a result: what stops the host may be hitting the bots too."""
        self._plan, self._tournament, self._runner = plan, tournament, runner
        self._stop_rule = stop_rule
        self._steps = steps_of(plan, self.format, tournament.sessions)
        self._fixtures: Iterator[Fixture] = iter(())
        self._played = 0

    def catch_up(self, session: Session) -> None:
        """Give the judge the saved matches as an unbroken run would have."""
        gaps: list[Fixture] = []
        unmet = self._tournament.matches
        while unmet:
            if not (chunk := list(islice(self._fixtures, _CHUNK))) and (
                gaps or not self._step_on()
            ):
                break
            saved = records_among(session, self._tournament, [fixture.pairing for fixture in chunk])
            for fixture, record in zip(chunk, saved, strict=True):
                if record:
                    self.judge.recall(record)
                    unmet -= 1
                elif self.judge.admit(fixture.pairing):
                    gaps.append(fixture)
        self._fixtures = chain(gaps, self._fixtures)

    async def play(self, store_is_idle: anyio.Lock) -> None:
        def on_record(record: MatchRecord) -> None:
            if not self.halted:
                self._played += 1
                self.judge.finished(record)
                self._dismiss_withdrawn()
            if not self._goes_on():
                dealers.cancel_scope.cancel()

        async def hand_out() -> None:
            while self._goes_on() and (batch := list(islice(self._fixtures, self._batch_size()))):
                await self._runner.play(
                    [f for f in batch if self.judge.admit(f.pairing)], on_record
                )
                async with store_is_idle:  # Play must not run far ahead of a blocked store.
                    pass

        while self._goes_on():
            async with anyio.create_task_group() as dealers:
                for _ in range(_BATCHES_AT_ONCE):
                    dealers.start_soon(hand_out)
            if not (self._goes_on() and self._step_on()):
                return

    def cannot_start(self, name: str, failure: StartFailure) -> None:
        if not self.halted:
            prefix = "" if name in self._plan.guests else "it could not start: "
            self.judge.cannot_play(name, prefix + failure.reason)
            self._dismiss_withdrawn()

    def _step_on(self) -> bool:
        self.judge.step += 1
        self.format.out = {
            n for n, gone in self.judge.withdrawn.items() if gone.step < self.judge.step
        }
        step = next(self._steps, None)
        self._fixtures = step or iter(())
        return step is not None

    def _judged(self, record: MatchRecord) -> bool:
        self.format.add(record.result())
        return self._stop_rule is not None and self._stop_rule(record)

    def _goes_on(self) -> bool:
        enough_bots = self._plan.can_go_on(without=len(self.judge.withdrawn))
        return enough_bots and not (self.halted or self.judge.enough)

    def _batch_size(self) -> int:
        """It grows with the matches played, so that results begin to come at once. Those in play
        when a stop rule fires are wasted, so then it grows slowly."""
        plan, rules = self._plan, self._plan.rules
        if self._stop_rule:
            return min(_BATCH_SIZE, 3 * plan.seats + self._played // (4 * _BATCHES_AT_ONCE))
        cards = rules.holes * plan.seats * rules.rows * rules.columns
        return min(_BATCH_SIZE, plan.seats + _FIRST_BATCH_CARDS // cards + self._played)

    def _dismiss_withdrawn(self) -> None:
        for name in self.judge.withdrawn.keys() - self._runner.withdrawn:
            self._runner.withdraw(name, self.judge.withdrawn[name].reason)
