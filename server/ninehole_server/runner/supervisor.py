"""Keeps one process of a bot alive."""

from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass

import anyio

from ninehole import _wire
from ninehole_server.records import Limits, Mishap
from ninehole_server.referee.player import Player
from ninehole_server.referee.referee import Referee
from ninehole_server.runner.contestant import Contestant
from ninehole_server.runner.process import BotProcess, launch

_START_ATTEMPTS = 3
_EXIT_TIME = 0.5  # For a process that has hung up, so that its own exit code can be reported.
_FAREWELL_TIME = 2.0  # For the last `on_match_end`, and for files to be closed.
_TRACE_LINES = 20


@dataclass(frozen=True)
class StartFailure:
    reason: str
    refused: bool = False
    """The bot itself is at fault, as with a syntax error, and the reason says how."""
    worth_retrying: bool = False


@dataclass(frozen=True)
class Venue:
    """What all the supervisors of a runner share."""

    referee: Referee
    server: str
    limits: Limits
    starting: anyio.Semaphore
    on_change: Callable[[], None]


class Supervisor:
    def __init__(self, contestant: Contestant, venue: Venue) -> None:
        self.contestant = contestant
        self.player = Player(venue.limits.move_time, self._on_join, self._on_trouble)
        self.failure: StartFailure | None = None
        self.settled = anyio.Event()  # The first process has joined, or none ever will.
        self._venue = venue
        self._retired = anyio.Event()
        self._joined, self._troubled = anyio.Event(), anyio.Event()
        self._trouble: Mishap | None = None

    def retire(self) -> None:
        self._retired.set()

    async def run(self) -> None:
        """Returns once retired, or with `failure` set."""
        attempts = 0
        while not (self._retired.is_set() or self.failure):
            failure = await self._one_life()
            attempts = attempts + 1 if failure else 0
            if failure and (attempts == _START_ATTEMPTS or not failure.worth_retrying):
                self.failure = failure
        self._venue.referee.dismiss(self.player)
        self.settled.set()

    async def _one_life(self) -> StartFailure | None:
        venue = self._venue
        self._joined, self._troubled, self._trouble = anyio.Event(), anyio.Event(), None
        async with AsyncExitStack() as stack:
            async with venue.starting:
                if self._retired.is_set():
                    return None
                token = venue.referee.invite(self.player)
                try:
                    process = await stack.enter_async_context(
                        launch(self.contestant, venue.server, token)
                    )
                except OSError as error:
                    return StartFailure(f"it could not be launched: {error}", refused=True)
                with anyio.move_on_after(venue.limits.start_time):
                    await _first_of(self._joined.wait, process.wait, self._retired.wait)
            if self._joined.is_set():
                await self._serve(process)
            ended_by_itself = process.ended
            venue.referee.dismiss(self.player)
            self.player.drop(None)

        if self._retired.is_set():
            return None
        if not self._joined.is_set():
            return self._why_no_start(process, ended_by_itself)
        fate = process.fate() if ended_by_itself else "the bot closed its connection"
        self.player.charge(self._trouble or Mishap("crash", fate, _last_lines(process)))
        venue.on_change()
        return None

    async def _serve(self, process: BotProcess) -> None:
        await _first_of(self._troubled.wait, process.wait, self._retired.wait)
        self._venue.referee.dismiss(self.player)
        self.player.send_results()
        self.player.drop(None)
        if self._trouble is None:
            with anyio.move_on_after(_FAREWELL_TIME if self._retired.is_set() else _EXIT_TIME):
                await process.wait()

    def _why_no_start(self, process: BotProcess, ended_by_itself: bool) -> StartFailure:
        if not ended_by_itself:
            start_time = self._venue.limits.start_time
            return StartFailure(f"it did not connect within the start time of {start_time:g} s")
        _, mark, reason = process.output().rstrip().rpartition(_wire.REFUSAL_MARK)
        if mark:
            return StartFailure(f"{reason}\n{self.contestant.remedy(reason)}".strip(), refused=True)
        return StartFailure(f"{process.fate()} before it connected", worth_retrying=True)

    def _on_join(self) -> None:
        self._joined.set()
        self.settled.set()
        self._venue.on_change()

    def _on_trouble(self, why: Mishap | None) -> None:
        self._trouble = why
        self._troubled.set()


def _last_lines(process: BotProcess) -> str:
    return "\n".join(process.output().splitlines()[-_TRACE_LINES:])


async def _first_of(*waits: Callable[[], Awaitable[object]]) -> None:
    async def then_stop(wait: Callable[[], Awaitable[object]]) -> None:
        await wait()
        tasks.cancel_scope.cancel()

    async with anyio.create_task_group() as tasks:
        for wait in waits:
            tasks.start_soon(then_stop, wait)
