"""Running one seat's bot through a stored match, in this process."""

import contextlib
import pdb
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import FrameType
from typing import Any

from ninehole import _loader
from ninehole._bot import Bot, MatchInfo
from ninehole._countdown import Countdown
from ninehole._driver import Driver
from ninehole._errors import summarise, trace_of
from ninehole.rules import actions
from ninehole.rules.actions import Action, IllegalMove
from ninehole.rules.view import View
from ninehole_server.formats import format_of
from ninehole_server.model.bots import BotVersion
from ninehole_server.model.matches import Limits, MatchRecord
from ninehole_server.model.tournaments import Plan
from ninehole_server.replay.decisions import Decision
from ninehole_server.runner.building import built
from ninehole_server.runner.launching import copy_into
from ninehole_server.util.errors import InputError, prefix_errors


class Rerun:
    """A bot in one seat of a stored match, with the `rng` that the seat had."""

    def __init__(
        self, bot: BotVersion, bot_folder: Path, plan: Plan, record: MatchRecord, seat: int
    ) -> None:
        assert bot.entry
        kind = _loader.load(bot_folder / bot.entry, bot.params)
        seed = format_of(plan).spec_of(record.key).rng_seeds[seat]
        self._info = MatchInfo(seat=seat, seats=plan.seats, rules=plan.rules)
        self._new_driver = partial(Driver, kind, bot.params, seed, self._info)
        self._driver, self._move_time = self._new_driver(), plan.limits.move_time
        self._folder, self._origin = str(bot_folder), bot.origin
        self._all_events = self._unsent_events = b""

    def view_of(self, decision: Decision, clock: Callable[[], float] = time.monotonic) -> View:
        info, end = self._info, clock() + self._move_time
        seating = info.rules, info.seats, info.seat
        return View(*seating, decision.data, decision.menu, Countdown(end, clock))

    def answer(self, decision: Decision) -> Action | str:
        """What the bot plays, or what goes wrong."""
        try:
            answer = self._catch_up(decision).act(self.view_of(decision))
        except (Exception, SystemExit) as error:
            return self._in_own_paths(summarise(error))
        try:
            return actions.decode(decision.menu.find(answer))
        except IllegalMove as error:
            return str(error).partition(";")[0]

    def repeat_move(self, decision: Decision) -> bool:
        """Take the bot through a stored move. Returns False if it now chooses a different one."""
        if self._restart_after(decision):
            return True
        return self.answer(decision) == decision.played or bool(decision.fault)

    def answer_and_follow(self, decision: Decision) -> Action | str:
        """Like `answer`, but restarts the bot where the real one was, so their `rng`s agree."""
        answer = self.answer(decision)
        self._restart_after(replace(decision, events=b""))
        return answer

    def _restart_after(self, decision: Decision) -> bool:
        fault = decision.fault
        if fault is None or not (fault.cause.kind == "crash" or fault.cause.killed):
            return False
        self._all_events += decision.events
        self._driver, self._unsent_events = self._new_driver(), self._all_events
        return True

    def stop_at(self, decision: Decision, show: Callable[[str], None]) -> None:
        """Open pdb after the exception, if there was one here, or else at the start of `act`."""
        in_own_paths = self._in_own_paths

        class Debugger(pdb.Pdb):
            def format_stack_entry(self, *arguments: Any, **options: Any) -> str:
                return in_own_paths(super().format_stack_entry(*arguments, **options))

        raised = decision.fault is not None and decision.fault.cause.kind == "error"
        try:
            bot = self._catch_up(decision)
            view = self.view_of(decision, time.process_time)  # No time passes at the prompt.
            answer = bot.act(view) if raised else Debugger().runcall(bot.act, view)
        except (Exception, SystemExit) as error:
            frames = error.__traceback__
            while frames and frames.tb_next and not self._is_the_bots(frames.tb_frame):
                frames = frames.tb_next
            show(in_own_paths(trace_of(error.with_traceback(frames))))
            debugger = Debugger()
            debugger.reset()
            debugger.interaction(None, frames)
        else:
            if raised or answer is not None:
                show(f"act returned {answer!r}" + ", and raised nothing this time" * raised)

    def _catch_up(self, decision: Decision) -> Bot:
        events, self._unsent_events = self._unsent_events + decision.events, b""
        self._all_events += decision.events
        return self._driver.catch_up(events)

    def _is_the_bots(self, frame: FrameType) -> bool:
        return Path(frame.f_code.co_filename).absolute().is_relative_to(self._folder)

    def _in_own_paths(self, text: str) -> str:
        return text.replace(self._folder, self._origin)


@contextlib.contextmanager
def open_rerun(
    bot: BotVersion, plan: Plan, record: MatchRecord, seat: int, trust: bool
) -> Iterator[Rerun]:
    """As in a tournament, the bot is loaded from a copy, and runs with that as working folder."""
    bot.require_trust(trust, "debug")
    if bot.entry is None:
        raise InputError(f"{bot.name} is not a local Python bot, so it cannot run in this process")
    with tempfile.TemporaryDirectory(prefix="ninehole-") as folder:
        with prefix_errors(bot.name):
            bot_folder = copy_into(Path(folder).resolve(), built(bot, Limits(trusted=True)))
        arguments, sys.argv = sys.argv, [str(bot_folder / bot.entry)]
        try:
            with contextlib.chdir(bot_folder):
                yield Rerun(bot, bot_folder, plan, record, seat)
        except _loader.LoadError as error:
            raise InputError(str(error).replace(str(bot_folder), bot.origin)) from None
        finally:
            sys.argv = arguments
