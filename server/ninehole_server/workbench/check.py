"""Trying one bot over the real protocol."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import anyio

from ninehole._wire import FAULT_MARK, REQUEST_HEADING
from ninehole.rules.actions import Action
from ninehole.rules.view import View
from ninehole_server.intake.notebooks.left_out import left_out_of, loops_of
from ninehole_server.model.bots import BotVersion
from ninehole_server.model.likeness import Likeness
from ninehole_server.model.matches import FaultCause, MatchKey, MatchRecord, MatchSpec
from ninehole_server.model.tournaments import Plan
from ninehole_server.replay.decisions import decisions_of
from ninehole_server.replay.walk import position_at
from ninehole_server.runner.interface import (
    CannotStart,
    Event,
    Finished,
    Notice,
    Play,
    Printed,
    Setup,
    event_queue,
)
from ninehole_server.runner.likeness import with_likenesses
from ninehole_server.runner.output import Output
from ninehole_server.runner.requirements import requirement_warnings
from ninehole_server.runner.runner import LocalRunner, open_runner
from ninehole_server.runner.stand_in import champion_warning
from ninehole_server.runner.supervisor import refusals_of
from ninehole_server.util.errors import InputError, ungroup_errors
from ninehole_server.util.tasks import receive_all
from ninehole_server.workbench.positions import Position, find_positions
from ninehole_server.workbench.rivals import seat_rival

_WHOLE_MATCHES = 10
_WHOLE_MATCHES_TIME = 3.0  # Seconds. A slow bot plays fewer.
_MOVES_A_SEAT = 3  # From a set position, after which default moves end the match.
_MOST_PROBLEMS = 3
_WHOLE = "a whole match"
# What a text bot's relay prints as it fails. The fault shows that already.
_RELAYS_REPORT = re.compile(rf"\n(?:{REQUEST_HEADING}.*\n(?:  .*\n)*+(?:.*\n)?)?{FAULT_MARK}.*\n")
_SAMPLE = "the sample greedy"
_LEFT_OUT = "This code from its notebook is left out. Cell numbers include text cells."
_LOOPS = (
    "These loops of its notebook run each time that it starts, as they may change the bot. Remove "
    "any that only test it. If training is slow, save the result, and send the notebook's folder."
)


@dataclass(frozen=True)
class Problem:
    """A fault, or else two different answers to one position."""

    situation: str
    set_up: bool
    """Whether the match began from a set position, and not from its first move."""
    names: tuple[str, ...]
    view: View
    cause: FaultCause | None = None
    answers: tuple[Action, ...] = ()


@dataclass
class Findings:
    bot: BotVersion
    """With its `likenesses`, if it was asked."""
    file: str | None = None
    class_name: str | None = None
    """With `file`, what was loaded. A bot that is a `command` has neither."""
    warnings: list[str] = field(default_factory=list)
    situations: list[str] = field(default_factory=list)
    whole_matches: int = 0
    times: list[float] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    no_start: str | None = None
    output: str = ""
    plays_like: Likeness | None = None
    refusal: str | None = None
    """Why it would not be accepted, though it works."""

    @property
    def passed(self) -> bool:
        return not (self.problems or self.no_start or self.refusal)


def check_bot(plan: Plan, private: Sequence[Path] = ()) -> Findings:
    """The plan's first entrant is tried, and the rest fill the table. A sandbox hides `private`."""
    check = _Check(plan, private)
    with ungroup_errors():
        anyio.run(check.run)
    findings, bot = check.findings, plan.entrants[0].bot
    if findings.no_start:
        return findings
    findings.warnings += requirement_warnings(bot, plan.limits.sandboxes(bot))
    if bot.may_be_a_copy and not any(problem.cause for problem in findings.problems):
        with ungroup_errors():
            asked = anyio.run(with_likenesses, plan, plan.names[:1], private)
        findings.bot = asked.entrants[0].bot
        findings.plays_like = found = findings.bot.plays_like(plan.rules, plan.seats)
        if found and plan.refuse_copies:
            findings.refusal = found.refusal
        elif found:
            findings.warnings.append(f"It {found}.")
    return findings


class _Check:
    """The first run plays one match at a time, so that each move is timed alone. The second plays
    them all at once in a new process, which also finds state that matches share by mistake."""

    def __init__(self, plan: Plan, private: Sequence[Path]) -> None:
        self.findings, self._private = Findings(plan.entrants[0].bot), private
        self._plan, self._name = plan, plan.entrants[0].name
        if (bot := plan.entrants[0].bot).entry:
            self.findings.file = str(Path(bot.origin, bot.entry))
        if left_out := left_out_of(bot):
            self.findings.warnings.append("\n  ".join([_LEFT_OUT, *left_out]))
        self._situations: dict[MatchKey, tuple[str, bool]] = {}  # As in `Problem`.
        self._specs: list[MatchSpec] = []
        self._records: dict[MatchKey, MatchRecord] = {}

    async def run(self) -> None:
        plan = self._plan
        sample = replace(plan.entrants[1], name=_SAMPLE)
        setup = Setup((plan.entrants[0], sample), plan.rules, plan.limits, self._private)
        with event_queue() as (sender, self._events):
            for play in (self._first_run, self._second_run):
                self._output = Output()
                async with open_runner(setup, sender) as runner:
                    if failures := await runner.try_bots([self._name], 0):
                        # If a sample cannot start either, the fault is the machine's.
                        failures = await runner.try_bots([_SAMPLE], 0) or failures
                    if refusals := refusals_of(setup.entrants, failures):
                        causes = [*map(str, refusals.values()), *self.findings.warnings]
                        raise InputError("\n".join(causes))
                    self.findings.class_name = runner.greetings[self._name].class_name or None
                    for name, failure in failures.items():
                        self._handle(CannotStart(runner.name, name, failure.reason))
                    if not failures:
                        async with anyio.create_task_group() as rivals:
                            for name in plan.names[1:]:
                                seat_rival(runner, name, rivals)
                            await play(runner)
                            rivals.cancel_scope.cancel()
                for event in await receive_all(self._events, 0):
                    if isinstance(event, Printed):
                        self._handle(event)
                self.findings.output = _RELAYS_REPORT.sub("", self._output.text())
                if not self.findings.passed:
                    return

    async def _first_run(self, runner: LocalRunner) -> None:
        plan = self._plan
        for situation, position in find_positions(plan.rules, plan.seats, plan.secret).items():
            if await self._play(runner, situation, position):
                self.findings.situations.append(situation)
        with anyio.move_on_after(_WHOLE_MATCHES_TIME):
            for number in range(_WHOLE_MATCHES if self.findings.passed else 0):
                start = Position(plan.secret + b"whole%d" % number, b"", number % plan.seats)
                self.findings.whole_matches += await self._play(runner, _WHOLE, start)
        self.findings.times = runner.answer_times(self._name)

    async def _play(self, runner: LocalRunner, situation: str, position: Position) -> bool:
        """Returns whether it was played. A hang or a crash is slow to repeat, so one is enough."""
        kinds = [problem.cause.kind for problem in self.findings.problems if problem.cause]
        too_slow = "timeout" in kinds or "crash" in kinds
        if too_slow or len(kinds) == _MOST_PROBLEMS or self.findings.no_start:
            return False
        seats = [entrant.name for entrant in self._plan.entrants[1:]]
        seats.insert(position.seat, self._name)
        number = len(self._situations)
        spec = MatchSpec(
            MatchKey(0, number, 0, tuple(seats), position.key),
            rng_seeds=(self._plan.secret[:12] + number.to_bytes(4),) * len(seats),
            initial_moves=position.moves,
            moves_asked=None if situation == _WHOLE else _MOVES_A_SEAT * len(seats),
        )
        self._situations[spec.key] = situation, bool(position.moves)
        await self._play_all(runner, [spec])
        self._specs.append(spec)
        return True

    async def _second_run(self, runner: LocalRunner) -> None:
        await self._play_all(runner, self._specs)

    async def _play_all(self, runner: LocalRunner, specs: list[MatchSpec]) -> None:
        runner.send(Play(specs))
        unfinished = {spec.key for spec in specs}
        while unfinished and not self.findings.no_start:
            self._handle(event := await self._events.receive())
            if isinstance(event, Finished):
                unfinished.discard(event.record.key)

    def _handle(self, event: Event) -> None:
        plan = self._plan
        match event:
            case Finished(record):
                self._note(record)
            case CannotStart(_, name, reason):
                self.findings.no_start = f"{name} could not start: {reason}"
                loops = loops_of(plan.entrants[0].bot)
                if name == self._name and loops and "start time" in reason:
                    self.findings.no_start += "\n" + "\n  ".join([_LOOPS, *loops])
            case Printed(self._name, text):
                self._output.restore(text)
                if warning := champion_warning(self._name, text, plan.rules, plan.seats):
                    self._handle(Notice(warning))
            case Notice(text) if text not in self.findings.warnings:
                self.findings.warnings.append(text)

    def _note(self, record: MatchRecord) -> None:
        first = self._records.setdefault(record.key, record)
        names, rules = record.key.seats, self._plan.rules
        situation, set_up = self._situations[record.key]
        problems = self.findings.problems
        if record.faults:
            fault = record.faults[0]
            seen = (problem.cause.detail for problem in problems if problem.cause)
            if names[fault.seat] == self._name and fault.cause.detail not in seen:
                view = position_at(record, rules, fault.hole, fault.move)
                problems.append(Problem(situation, set_up, names, view, fault.cause))
        elif first.moves != record.moves and not (first.faults or problems):
            moves = zip(decisions_of(first, rules), decisions_of(record, rules), strict=False)
            once, again = next((a, b) for a, b in moves if a.played != b.played)
            view = position_at(first, rules, once.hole, once.move)
            answers = once.played, again.played
            problems.append(Problem(situation, set_up, names, view, None, answers))
