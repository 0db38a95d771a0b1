"""Finds the bots that play like a strong sample, by asking them about its positions.

They are asked in processes of their own, so no fault, output or state carries over into play.
"""

import math
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import anyio
from anyio.to_thread import run_sync

from ninehole.rules.actions import CODE_SIZE
from ninehole_server.model.bots import Entrant
from ninehole_server.model.likeness import Likeness, game_key
from ninehole_server.model.matches import MatchKey, MatchRecord, MatchSpec
from ninehole_server.model.tournaments import Plan
from ninehole_server.runner import machine
from ninehole_server.runner.interface import (
    CannotStart,
    EventReceiver,
    Finished,
    Play,
    Setup,
    event_queue,
)
from ninehole_server.runner.runner import LocalRunner, open_runner
from ninehole_server.runner.sample_questions import BATCH, SEED_SIZE, Question, questions_about


class _Test(NamedTuple):
    positions: int
    least_share: float
    with_other_params: float
    """The least share that must match the sample, if it is given other params."""


# No bot that was written or trained without champion has come near it, and a little noise in its
# values changes many moves at almost no cost.
# Among tactician's many params, some come near to any good bot of plain rules.
# Montecarlo's moves depend on chance, so even it agrees with itself less often.
TESTS = {
    "champion": _Test(200, 0.75, 0.75),
    "tactician": _Test(200, 0.87, 0.94),
    "montecarlo": _Test(100, 0.75, 0.75),
}
SECONDS_A_BOT = 60.0  # For all its answers. A slower bot is judged on those that it has given.
_FEWEST_POSITIONS = 40
_CHANCE = 1.2  # A share of n answers is very seldom low by more than this, over the root of n.
_SPARE_TIME = 2.0  # Seconds, for each move. The host may be busy finding the next positions.
_MOST_HOLES = 9  # Default moves finish each match, which takes a while if it is long.


@dataclass
class Agreement:
    """How often one bot has made each sample's move, in the positions for one `sample`."""

    sample: str
    asked: int = 0
    batches: int = 0
    _same: Counter[str] = field(default_factory=Counter)

    def add(self, question: Question, move: bytes | None) -> None:
        """A fault has no move."""
        self.asked += 1
        self._same.update(question.made_by[move.hex()] if move else ())

    @property
    def as_shipped(self) -> Likeness:
        return Likeness(self.sample, self._same[self.sample], self.asked)

    @property
    def closest(self) -> Likeness:
        """With those of the sample's params that fit best."""
        own = (same for name, same in self._same.items() if name.split(":")[0] == self.sample)
        return Likeness(self.sample, max(own, default=0), self.asked, other_params=True)

    @property
    def is_open(self) -> bool:
        """Whether more answers are wanted. Most bots are far from a sample after one batch."""
        positions, least_share, _ = TESTS[self.sample]
        if not self.batches:
            return True
        if self.asked >= positions or self.asked < self.batches * BATCH / 2:  # They are too rare.
            return False
        return self.closest.share >= least_share - _CHANCE / math.sqrt(self.asked)

    @property
    def likeness(self) -> Likeness | None:
        """`None` also if another sample's moves fit as well."""
        closest, test = self.closest, TESTS[self.sample]
        others = (name for name in ("counter", *TESTS) if name != self.sample)
        if self.asked < _FEWEST_POSITIONS or any(self._same[n] >= closest.same for n in others):
            return None
        doubt = self.asked**-0.5 - test.positions**-0.5  # Fewer answers must agree more.
        if self.as_shipped.share >= test.least_share + doubt:
            return self.as_shipped
        return closest if closest.share >= test.with_other_params + doubt else None


async def with_likenesses(plan: Plan, names: Container[str], private: Sequence[Path]) -> Plan:
    """Those of these entrants are asked whose bots have not been asked about this game before.

    If a bot crashes or runs out of time before anything is known, it stays as it was.
    """
    game, entrants = game_key(plan.rules, plan.seats), {each.name: each for each in plan.entrants}
    hidden = [*private, *(Path(each.bot.origin) for each in plan.entrants if each.bot.origin)]
    limits = replace(plan.limits, time_bank=plan.limits.time_bank + _SPARE_TIME)
    rules = replace(plan.rules, holes=min(plan.rules.holes, _MOST_HOLES))
    at_once, one_thread = anyio.Semaphore(machine.cores()), anyio.CapacityLimiter(1)

    async def examine(entrant: Entrant) -> None:
        name, bot = entrant.name, entrant.bot
        with event_queue() as (sender, events):
            setup = Setup([entrant], rules, limits, hidden)
            async with at_once, open_runner(setup, sender) as runner:
                asker = _Asker(name, runner, events, plan, one_thread)
                found = await asker.find_likeness()
        if found or asker.can_go_on:
            bot = replace(bot, likenesses={**bot.likenesses, game: found})
            entrants[name] = replace(entrant, bot=bot)

    async with anyio.create_task_group() as tasks:
        for entrant in plan.entrants:
            if entrant.name in names and game not in entrant.bot.likenesses:
                tasks.start_soon(examine, entrant)
    return replace(plan, entrants=tuple(entrants.values()))


class _Asker:
    """The bot has every seat at a table, but is asked for only one move there."""

    def __init__(
        self,
        name: str,
        runner: LocalRunner,
        events: EventReceiver,
        plan: Plan,
        thread: anyio.CapacityLimiter,
    ) -> None:
        """Positions are found in the one `thread`, so that each batch is found only once."""
        self._name, self._runner, self._events = name, runner, events
        self._plan, self._thread = plan, thread
        self._seconds_left = SECONDS_A_BOT
        self.can_go_on = True

    async def find_likeness(self) -> Likeness | None:
        self.can_go_on = not await self._runner.try_bots([self._name], 0, accepted=[self._name])
        for sample in TESTS:
            agreement = Agreement(sample)
            while agreement.is_open and self.can_go_on:
                batch = sample, self._plan.rules, self._plan.seats, agreement.batches
                questions = await run_sync(
                    questions_about, *batch, abandon_on_cancel=True, limiter=self._thread
                )
                await self._ask(questions, agreement)
                agreement.batches += 1
            if agreement.likeness:
                return agreement.likeness
        return None

    async def _ask(self, questions: list[Question], agreement: Agreement) -> None:
        seats = self._plan.seats
        waiting = {bytes.fromhex(question.deal_key): question for question in questions}
        specs = [
            MatchSpec(
                MatchKey(0, 0, 0, (self._name,) * seats, key),
                rng_seeds=(key[:SEED_SIZE],) * seats,
                initial_moves=bytes.fromhex(question.moves),
                moves_asked=1,
            )
            for key, question in waiting.items()
        ]
        self._runner.send(Play(specs))
        with anyio.move_on_after(self._seconds_left) as timer:
            while waiting and self.can_go_on:
                match await self._events.receive():
                    case Finished(record):
                        self._note(record, waiting.pop(record.key.deal_key), agreement)
                    case CannotStart():
                        self.can_go_on = False
        self._seconds_left = timer.deadline - anyio.current_time()
        self.can_go_on = self.can_go_on and self._seconds_left > 0

    def _note(self, record: MatchRecord, question: Question, agreement: Agreement) -> None:
        """A hang or a crash is slow to repeat, so one is enough."""
        if any(fault.cause.kind in ("timeout", "crash") for fault in record.faults):
            self.can_go_on = False
        else:
            move = record.moves.removeprefix(bytes.fromhex(question.moves))[:CODE_SIZE]
            agreement.add(question, None if record.faults else move)
