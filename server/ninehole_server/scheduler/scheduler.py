"""Works through a schedule: past the matches that are saved, and then a batch at a time."""

from collections.abc import Callable, Iterator
from itertools import chain, islice

import anyio
from sqlmodel import Session

from ninehole_server.formats import format_of
from ninehole_server.model.matches import MatchRecord, MatchSpec
from ninehole_server.model.tournaments import Plan
from ninehole_server.runner.supervisor import StartFailure
from ninehole_server.scheduler.schedule import steps_of
from ninehole_server.scheduler.sequencer import ResultSequencer, StopRule
from ninehole_server.store.matches import records_among
from ninehole_server.store.tournaments import StoredTournament
from ninehole_server.workers.dispatcher import Dispatcher, Step

_MOST_IN_PLAY = 1024  # On one runner.
_FIRST_CARDS = 24_000  # Long matches start fewer at a time.
_CHUNK = 500


class Scheduler:
    def __init__(
        self,
        plan: Plan,
        tournament: StoredTournament,
        crew: Dispatcher,
        stop_rule: StopRule | None,
        halted: Callable[[], bool],
    ) -> None:
        """Once `halted`, no result counts: what stops the host may be hitting the bots too."""
        self.format = format_of(plan)
        self.judge = ResultSequencer(tournament.withdrawals, self._judged)
        self._halted = halted
        self._plan, self._tournament, self._crew = plan, tournament, crew
        self._stop_rule = stop_rule
        self._steps = steps_of(plan, self.format, tournament.sessions)
        self._specs: Iterator[MatchSpec] = iter(())
        self._playing = anyio.CancelScope()

    def catch_up(self, session: Session) -> None:
        """Give the judge the saved matches as an unbroken run would have."""
        gaps: list[MatchSpec] = []
        unmet = self._tournament.matches
        while unmet:
            if not (chunk := list(islice(self._specs, _CHUNK))) and (gaps or not self._step_on()):
                break
            saved = records_among(session, self._tournament, [spec.key for spec in chunk])
            for spec, record in zip(chunk, saved, strict=True):
                if record:
                    self.judge.recall(record)
                    unmet -= 1
                elif self.judge.admit(spec.key):
                    gaps.append(spec)
        self._specs = chain(gaps, self._specs)

    async def play(self, store_is_idle: anyio.Lock) -> None:
        with self._playing:
            while self._goes_on():
                hooks = self.judge.admit, self._finished, self._most_in_play
                await self._crew.play(Step(self._specs, *hooks, store_is_idle))
                if not (self._goes_on() and self._step_on()):
                    return

    def cannot_start(self, name: str, failure: StartFailure) -> None:
        if not self._halted():
            self.judge.cannot_play(name, str(failure))
            self._heed_judge()

    def _finished(self, record: MatchRecord) -> None:
        if not self._halted():
            self.judge.finished(record)
            self._heed_judge()

    def _step_on(self) -> bool:
        self.judge.step += 1
        self.format.out = {
            n for n, gone in self.judge.withdrawn.items() if gone.step < self.judge.step
        }
        step = next(self._steps, None)
        self._specs = step or iter(())
        return step is not None

    def _judged(self, record: MatchRecord) -> bool:
        self.format.add(record.result)
        return self._stop_rule is not None and self._stop_rule(record)

    def _goes_on(self) -> bool:
        enough_bots = self._plan.can_go_on(without=len(self.judge.withdrawn))
        return enough_bots and not (self._halted() or self.judge.enough)

    def _most_in_play(self, played: int) -> int:
        """It grows with the matches played, so that results begin to come at once. Those in play
        when a stop rule fires are wasted, so then it grows slowly."""
        plan, rules = self._plan, self._plan.rules
        if self._stop_rule:
            return min(_MOST_IN_PLAY, 12 * plan.seats + played // 4)
        cards = rules.holes * plan.seats * rules.rows * rules.columns
        return min(_MOST_IN_PLAY, _FIRST_CARDS // cards + 4 * (plan.seats + played))

    def _heed_judge(self) -> None:
        for name in self.judge.withdrawn.keys() - self._crew.withdrawn:
            self._crew.withdraw(name, self.judge.withdrawn[name].reason)
        if not self._goes_on():
            self._playing.cancel()
