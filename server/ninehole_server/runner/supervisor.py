"""Starts one process of a bot, and starts it again whenever it dies."""

import errno
from collections.abc import Iterable, Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import anyio
import anyio.from_thread
from anyio.to_thread import run_sync

from ninehole import _wire
from ninehole_server.model.bots import Entrant
from ninehole_server.model.matches import FaultCause, Limits
from ninehole_server.model.people import LeftOut
from ninehole_server.referee.player import Player
from ninehole_server.referee.referee import Referee
from ninehole_server.runner.compiled_code import for_compiled_code
from ninehole_server.runner.installed_bot import InstalledBot
from ninehole_server.runner.interface import EventSender
from ninehole_server.runner.process import BotProcess, launch
from ninehole_server.util.errors import InputError, RunError
from ninehole_server.util.tasks import first_of

_START_ATTEMPTS = 3
_USUAL_START = 2.0  # Seconds. Only a longer start, or a restart, counts as work by the bot.
_EXIT_TIME = 0.5  # For a process that has disconnected, so that its own exit code can be reported.
_STOP_TIME = 2.0  # For the last `on_match_end`, and for files to be closed.
_SHORTAGES = {errno.EAGAIN, errno.EDQUOT, errno.EFBIG, errno.EMFILE, errno.ENFILE}
_SHORTAGES |= {errno.ENOMEM, errno.ENOSPC}
_CONNECTION_ENDED = (
    "the connection ended: the bot closed it, or sent a message over the limit of "
    f"{_wire.MAX_MESSAGE_TO_REFEREE >> 20} MiB"
)


@dataclass(frozen=True)
class StartFailure:
    reason: str
    refused: bool = False
    """The bot itself is at fault, as with a syntax error, and the reason says how."""
    worth_retrying: bool = False


def refusals_of(
    entrants: Iterable[Entrant], failures: Mapping[str, StartFailure]
) -> dict[str, LeftOut]:
    """By entrant."""
    return {
        entrant.name: LeftOut(
            entrant.name_if_refused,
            f"{entrant.source}: " * bool(entrant.source) + failure.reason,
        )
        for entrant in entrants
        if (failure := failures.get(entrant.name)) and failure.refused
    }


@dataclass(frozen=True)
class LaunchSite:
    """What all the supervisors of a runner share."""

    referee: Referee
    server: str
    folder: Path
    limits: Limits
    starting: anyio.Semaphore
    """Lets only as many processes start at once as there are cores."""
    events: EventSender


class Supervisor:
    def __init__(self, installed: InstalledBot, site: LaunchSite, params: str = "") -> None:
        """`params` is JSON, to be given in place of the bot's own."""
        self.installed, self._params = installed, params
        self.player = Player(site.limits.move_time, self._on_join, self._on_disconnect)
        self.first_start_over = anyio.Event()  # The first process has joined, or none ever will.
        self._site = site
        self._stopped = anyio.Event()
        self._joined, self._disconnected = anyio.Event(), anyio.Event()
        self._disconnect_cause: FaultCause | None = None

    def stop(self) -> None:
        self._stopped.set()

    async def run(self) -> StartFailure | None:
        """Returns when it is stopped, or with the reason why the bot cannot start."""
        attempts, failure = 0, None
        while not self._stopped.is_set():
            failure = await self._run_one_process()
            attempts = attempts + 1 if failure else 0
            if failure and (attempts == _START_ATTEMPTS or not failure.worth_retrying):
                break
        if failure:
            self.installed.require_workspace(self._site.server)
        self._site.referee.unregister(self.player)
        self.first_start_over.set()
        return failure

    async def _run_one_process(self) -> StartFailure | None:
        site, bot, is_first = self._site, self.installed, not self.first_start_over.is_set()
        self._joined, self._disconnected = anyio.Event(), anyio.Event()
        self._disconnect_cause = None
        async with AsyncExitStack() as stack:
            async with site.starting:
                if self._stopped.is_set():
                    return None
                if failure := await self._build():
                    return failure
                if not bot.is_built:  # It was stopped meanwhile.
                    return None
                token = site.referee.register(self.player)
                bot.require_workspace(site.server)
                try:
                    bot.put_back_missing_files()
                    launching = launch(bot, site.server, token, self._params)
                    process = await stack.enter_async_context(launching)
                except OSError as error:
                    return self._why_no_launch(error)
                self.player.timer.read_usage = process.usage
                too_late = partial(site.referee.clock.sleep, site.limits.start_time)
                began, free = site.referee.clock.now(), _USUAL_START * is_first
                await first_of(self._joined.wait, process.wait, self._stopped.wait, too_late)
                self.player.busy_seconds += max(0, site.referee.clock.now() - began - free)
            if self._joined.is_set():
                await self._serve(process)
            ended_by_itself = process.ended
            site.referee.unregister(self.player)
            self.player.drop(None)

        if self._stopped.is_set():
            return None
        if not self._joined.is_set():
            return self._why_no_start(process, ended_by_itself)
        self.player.charge(self._why_gone(process, ended_by_itself))
        site.referee.changed.set()
        return None

    async def _build(self) -> StartFailure | None:
        failures = []

        async def build() -> None:
            try:
                await run_sync(self.installed.build, anyio.from_thread.check_cancelled)
            except InputError as error:
                failures.append(StartFailure(str(error), refused=True))

        if not self.installed.is_built:
            await first_of(build, self._stopped.wait)
        return failures[0] if failures else None

    async def _serve(self, process: BotProcess) -> None:
        await first_of(self._disconnected.wait, process.wait, self._stopped.wait)
        self._site.referee.unregister(self.player)
        self.player.send_results()
        self.player.drop(None)
        if self._disconnect_cause is None:
            with anyio.move_on_after(_STOP_TIME if self._stopped.is_set() else _EXIT_TIME):
                await process.wait()
        elif self._disconnect_cause.kind == "timeout":
            await process.dump_stack()

    def _why_gone(self, process: BotProcess, ended_by_itself: bool) -> FaultCause:
        if self._disconnect_cause:
            return replace(self._disconnect_cause, trace=process.stack())
        died = ended_by_itself or process.exceeded_limit
        detail = process.exit_description() if died else _CONNECTION_ENDED
        return FaultCause("crash", detail, process.last_lines())

    def _why_no_launch(self, error: OSError) -> StartFailure:
        if error.errno in _SHORTAGES:  # No bot is to blame for these.
            name = self.installed.entrant.name
            raise RunError(f"this machine has no room to start {name}: {error.strerror}")
        reason = f"it could not be launched: {error}"
        advice = for_compiled_code(reason, self.installed.entrant.bot)
        return StartFailure(f"{reason}\n{advice}".strip(), refused=True)

    def _why_no_start(self, process: BotProcess, ended_by_itself: bool) -> StartFailure:
        if not ended_by_itself:
            start_time = self._site.limits.start_time
            is_text = self.installed.entrant.bot.protocol == "text"
            expected = "read its standard input" if is_text else "connect"
            late = f"it did not {expected} within the start time of {start_time:g} s"
            return StartFailure(f"{late}. If it is slow to load, raise --start-time")
        _, marker, reason = process.output().rstrip().rpartition(_wire.REFUSAL_MARK)
        if marker:
            advice = self.installed.advice_for(reason)
            return StartFailure(f"{reason}\n{advice}".strip(), refused=True)
        reason = f"{process.exit_description()} before it connected"
        if advice := self.installed.advice_for(process.last_lines()):
            reason += f". {advice}"
        elif not self.installed.entrant.bot.runs_the_sdk and "code 0" in reason:
            reason += '. If it reads its standard input, give it protocol = "text"'
        return StartFailure(reason, worth_retrying=not process.exceeded_limit)

    def _on_join(self) -> None:
        self._joined.set()
        self.first_start_over.set()
        self._site.referee.changed.set()

    def _on_disconnect(self, why: FaultCause | None) -> None:
        self._disconnect_cause = why
        self._disconnected.set()
