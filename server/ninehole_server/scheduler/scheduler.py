"""The one task that owns a running tournament: what is in play, what counts, and who is out."""

import time
from collections.abc import Container, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import anyio
import anyio.to_thread
from sqlmodel import Session

from ninehole_server.formats import format_of
from ninehole_server.judge.use import judged
from ninehole_server.model.matches import MatchKey, MatchRecord, MatchSpec
from ninehole_server.model.tournaments import Plan
from ninehole_server.ratings.standings import Scoreboard
from ninehole_server.runner import interface as runners
from ninehole_server.runner.runner import LocalRunner
from ninehole_server.runner.stand_in import champion_warning
from ninehole_server.scheduler.listener import Listener
from ninehole_server.scheduler.sequencer import ResultSequencer
from ninehole_server.scheduler.writer import ResultWriter
from ninehole_server.spectate.live_state import LiveState
from ninehole_server.store.hosted import HostedStore
from ninehole_server.store.matches import records_among
from ninehole_server.store.scoreboards import scoreboard_of
from ninehole_server.store.stored import StoredTournament
from ninehole_server.util.tasks import receive_all
from ninehole_server.util.text import count
from ninehole_server.workers.dispatcher import Dispatcher
from ninehole_server.workers.pool import WorkerPool

_SAVE_EVERY = 0.2  # Seconds.
_QUEUED_AT_ONCE = 1024  # The referee cannot check its clocks meanwhile.
_READ_AT_ONCE = 500


class Scheduler:
    def __init__(
        self,
        plan: Plan,
        store: HostedStore,
        tournament: StoredTournament,
        host: LocalRunner,
        events: runners.EventReceiver,
        listener: Listener,
    ) -> None:
        self._plan, self._tournament, self._host = plan, tournament, host
        self._store, self._events, self._listener = store, events, listener
        self._format = format_of(plan)
        self._sequencer = ResultSequencer(tournament.withdrawals, self._stops_after)
        self._dispatcher = Dispatcher(host, plan, self._format.stops_early)
        self._writer = ResultWriter(store, tournament)
        self._upcoming: Iterator[MatchSpec] = iter(())  # The rest of the present step.
        self._left_to_host: set[str] = set()
        self._warned_of: set[str] = set()
        self._deleted = tournament.deleted
        self.live = LiveState(tournament, self._read_scoreboard(), self._format, host)
        with store.reading() as session:
            self._skip_saved_matches(session)
        self.live.outcome = self._outcome(finished=False)
        self.live.left_out = plan.intake.broken if plan.skip_broken or plan.refuse_copies else ()

    @property
    def withdrawn(self) -> Container[str]:
        return self._sequencer.withdrawn

    async def run(self, pool: WorkerPool) -> None:
        """Returns when the tournament is over."""
        tournament, dispatcher = self._tournament, self._dispatcher
        if pool.start(tournament.scheduled - tournament.matches, tournament.seats):
            self._host.stop_bots()
        else:
            dispatcher.add_runner(self._host)
        next_save = time.monotonic() + _SAVE_EVERY
        while self._can_go_on():
            wanted = min(_QUEUED_AT_ONCE, dispatcher.wanted(len(pool.workers)))
            specs = list(islice(self._upcoming, wanted))
            dispatcher.queue.extend(spec for spec in specs if self._expect(spec.key))
            if not (specs or dispatcher.unfinished):
                if not self._start_next_step():
                    return
                continue
            dispatcher.assign(len(pool.workers))
            for event in await receive_all(
                self._events, 0 if specs else next_save - time.monotonic()
            ):
                self.handle(event)
            if time.monotonic() >= next_save:
                await self.save()  # Runners get no more matches while the store is blocked.
                next_save = time.monotonic() + _SAVE_EVERY

    def handle(self, event: runners.Event) -> None:
        sequencer, dispatcher, notice = self._sequencer, self._dispatcher, self._listener.notice
        withdrawn_before = len(sequencer.withdrawn)
        match event:
            case runners.Printed(bot, text):
                self._writer.add_output(bot, text)
                warning = champion_warning(bot, text, self._plan.rules, self._plan.seats)
                if warning and bot not in self._warned_of:
                    self._warned_of.add(bot)
                    self._listener.warn(warning)
            case _ if self._listener.wants_stop:
                pass  # Nothing counts now: whatever stops the host may be killing the bots too.
            case runners.Worked(bot, seconds):
                if reason := self._listener.worked(bot, seconds):
                    sequencer.cannot_play(bot, reason)
            case runners.Finished(record):
                dispatcher.finish(record.key)
                sequencer.add_finished(record)
            case runners.CannotStart(runners.HOST, bot, reason):
                external = bot in self._plan.external_seats
                sequencer.cannot_play(bot, reason if external else f"it could not start: {reason}")
            case runners.CannotStart(runner, bot, reason):
                dispatcher.move_to_host(runner, bot)
                if bot not in self._left_to_host:
                    self._left_to_host.add(bot)
                    why = reason.splitlines()[-1]
                    notice(f"{bot} is left to the host, as {runner} failed it: {why}")
            case runners.RunnerReady(runner):
                dispatcher.add_runner(runner)
                self.live.on_workers.add_worker(runner)
            case runners.MatchFound():
                self.live.on_workers.receive(event)
            case runners.RunnerLost(runner, reason):
                self.live.on_workers.remove_worker(runner)
                again = dispatcher.remove_runner(runner)
                more = f" Dealing out its {count(again, 'unfinished match')}." * (again > 0)
                notice(f"Lost {runner}: {reason}.{more}")
            case runners.SeatChanged(name, connected) if self._tournament.lobby:
                notice(self.live.note_connection(name, connected))
            case runners.Notice(text):
                notice(text)
        for name in list(sequencer.withdrawn)[withdrawn_before:]:
            dispatcher.withdraw(name, sequencer.withdrawn[name].reason)

    async def finish(self, ending: str) -> None:
        """The last save. Call it when the runners have stopped, so that all output is kept."""
        for event in await receive_all(self._events, 0):
            if isinstance(event, runners.Printed):
                self.handle(event)
            elif isinstance(event, runners.Worked):
                self._listener.worked(*event)
        await self.save(ending)

    def _expect(self, key: MatchKey) -> bool:
        """A deleted entrant plays no more. It is withdrawn only if play needs that match."""
        if self._deleted.isdisjoint(key.seats):
            return self._sequencer.expect(key)
        if self._format.only_pairs or self._plan.practice:
            for name in self._deleted.intersection(key.seats):
                self._sequencer.cannot_play(name, "it was deleted")
        return False

    def _stops_after(self, record: MatchRecord) -> bool:
        """All are judged if the first is. A runner may have played a few before it was told."""
        if self._dispatcher.judged is None:
            self._dispatcher.settle_judging(record.judged_luck is not None)
        if self._dispatcher.judged:
            record = judged(record, self._plan.rules)
        elif record.judged_luck:
            record = replace(record, judged_luck=None)
        return self._format.stops_after(record)

    def _can_go_on(self) -> bool:
        withdrawn = len(self._sequencer.withdrawn)
        return self._plan.can_go_on(without=withdrawn) and not self._sequencer.decided

    def _start_next_step(self) -> bool:
        """A remote bot could remember cards, so its matches get new ones in every session."""
        format, external = self._format, set(self._plan.external_seats)
        deals = format.next_step(self._sequencer.withdrawn)
        self._host.referee.pace.note_new_step()
        self._sequencer.step, session = format.step, self._tournament.sessions
        self._upcoming = chain.from_iterable(
            format.matches_of(deal, redeal=0 if external.isdisjoint(deal.table) else session)
            for deal in deals or ()
        )
        return deals is not None

    def _skip_saved_matches(self, session: Session) -> None:
        """Give the sequencer the saved matches, in the order that an unbroken run would have."""
        unplayed: list[MatchSpec] = []
        left = self._tournament.matches
        while left and not self._sequencer.decided:
            specs = list(islice(self._upcoming, _READ_AT_ONCE))
            if not specs and (unplayed or not self._start_next_step()):
                break
            saved = records_among(session, self._tournament, [spec.key for spec in specs])
            for spec, record in zip(specs, saved, strict=True):
                if record:
                    self._sequencer.add_saved(record)
                    self.live.add_earlier(record)
                    left -= 1
                elif self._expect(spec.key):
                    unplayed.append(spec)
        self._upcoming = chain(unplayed, self._upcoming)

    def _read_scoreboard(self) -> Scoreboard:
        with self._store.reading() as session:
            return scoreboard_of(session, self._tournament)

    def _outcome(self, finished: bool) -> dict[str, Any] | None:
        return self._format.outcome(self._tournament.id, finished, self._sequencer.withdrawn)

    async def save(self, ending: str = "") -> None:
        unsaved = self._sequencer.take_unsaved()
        outcome = self._outcome(ending == "finished") if unsaved or ending else None
        with anyio.CancelScope(shield=True):
            await self._writer.save(unsaved, outcome, ending)
            board = None
            if unsaved.cancelled:
                board = await anyio.to_thread.run_sync(self._read_scoreboard)
        self.live.add(unsaved.records, unsaved.withdrawn, unsaved.cancelled, outcome, ending)
        if board:
            self.live.recount(board)
        self._listener.saved(self.live, unsaved)
