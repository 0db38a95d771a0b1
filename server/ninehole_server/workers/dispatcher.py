"""Deals matches to runners, and sees that each comes back once."""

import sys
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import anyio
from anyio.abc import TaskGroup

from ninehole_server.model.matches import MatchKey, MatchRecord, MatchSpec
from ninehole_server.runner.runner import Runner
from ninehole_server.workers import messages
from ninehole_server.workers.load import RunnerLoad

_MOST_QUEUED = 32_768
_DRAWN_AT_ONCE = 1024  # So that the host is never long away from its clocks.


@dataclass(frozen=True)
class Step:
    """Matches that may be played in any order."""

    specs: Iterator[MatchSpec]
    admit: Callable[[MatchKey], bool]
    """Is asked of each in turn, and says whether to play it."""
    on_record: Callable[[MatchRecord], None]
    most_in_play: Callable[[int], int]
    """For one runner, given how many it has played."""
    store_is_idle: anyio.Lock


class Dispatcher:
    """With workers, the host's own runner plays only the bots that one of them cannot start. So a
    bot is withdrawn for that only if it fails at home too, and never for a badly set up worker."""

    def __init__(self, home: Runner, tasks: TaskGroup) -> None:
        self.withdrawn: set[str] = set()
        self._home, self._tasks = home, tasks
        self.workers = 0
        """How many there are, or are about to be."""
        self._hands = [RunnerLoad(self._tell_home, home.referee.thinkers)]
        self._queue: deque[MatchSpec] = deque()
        self._step: Step | None = None
        self._changed = anyio.Event()

    def rely_on_workers(self) -> None:
        self._hands.clear()
        self._home.retire_all()

    async def play(self, step: Step) -> None:
        """Returns when each match is over, or dropped for a withdrawal."""
        self._step, more = step, True
        while True:
            self._changed = anyio.Event()
            self._hands = [hand for hand in self._hands if hand.holding or not hand.lost]
            more = more and self._look_ahead(step)
            self._deal(step)
            if not (more or self._queue or any(hand.holding for hand in self._hands)):
                return
            await self._changed.wait()
            async with step.store_is_idle:  # Play must not run far ahead of a blocked store.
                pass

    def withdraw(self, name: str, reason: str) -> None:
        """Stop the bot's processes, and drop its matches that are not over."""
        self.withdrawn.add(name)
        self._home.withdraw(name, reason)
        self._queue = deque(f for f in self._queue if name not in f.key.seats)
        for hand in self._hands:
            if not hand.lost:
                hand.tell(messages.Withdraw(name))
            hand.holding = {p: f for p, f in hand.holding.items() if name not in p.seats}
        self._changed.set()

    def join(self, hand: RunnerLoad) -> None:
        self._hands.append(hand)
        self._changed.set()

    def hear(self, hand: RunnerLoad, bulletin: messages.Bulletin) -> None:
        for name, text in bulletin.output.items():
            self._home.add_output(name, text)
        for record in bulletin.records:
            self._finished(hand, record)
        for name in bulletin.cannot_start:
            dropped = [
                spec
                for match_key, spec in hand.holding.items()
                if name in match_key.seats and hand.plays_itself(match_key)
            ]
            hand.cannot_start.add(name)
            self._play_at_home(hand, dropped)

    def lose(self, hand: RunnerLoad) -> int:
        """Returns how many matches are to be played again."""
        lost = [f for p, f in hand.holding.items() if hand.plays_itself(p)]
        for spec in lost:
            del hand.holding[spec.key]
        hand.lost = True  # It stays until the host has played the rest for it.
        self._queue.extendleft(reversed(lost))
        self._changed.set()
        return len(lost)

    def _look_ahead(self, step: Step) -> bool:
        """Queue enough to tell when the end is near. Returns whether the step may have more."""
        played = max((hand.played for hand in self._hands), default=0)
        enough = min(_MOST_QUEUED, 2 * max(1, self.workers) * step.most_in_play(played))
        wanted = min(_DRAWN_AT_ONCE, max(0, enough - len(self._queue)))
        fresh = list(islice(step.specs, wanted))
        self._queue.extend(spec for spec in fresh if step.admit(spec.key))
        if fresh:
            self._changed.set()
        return len(fresh) == wanted

    def _deal(self, step: Step) -> None:
        """Each gets a run of the schedule, which needs the fewest processes."""
        left = len(self._queue) + sum(len(hand.holding) for hand in self._hands)
        share = -(-left // self.workers) if self.workers else sys.maxsize
        for hand in sorted(self._hands, key=lambda hand: len(hand.holding)):
            room = min(len(self._queue), hand.room(share, step.most_in_play(hand.played)))
            batch = [self._queue.popleft() for _ in range(room)]
            hand.holding.update((spec.key, spec) for spec in batch)
            if hand.cannot_start:
                self._play_at_home(hand, [f for f in batch if not hand.plays_itself(f.key)])
                batch = [spec for spec in batch if hand.plays_itself(spec.key)]
            if batch:
                hand.tell(messages.Play(batch))

    def _tell_home(self, order: messages.Play | messages.Withdraw) -> None:
        if isinstance(order, messages.Play):
            self._play_at_home(self._hands[0], order.specs)

    def _play_at_home(self, hand: RunnerLoad, specs: list[MatchSpec]) -> None:
        if specs:
            self._tasks.start_soon(self._home.play, specs, lambda r: self._finished(hand, r))

    def _finished(self, hand: RunnerLoad, record: MatchRecord) -> None:
        if hand.finish(record.key) and self._step:
            self._step.on_record(record)
            self._changed.set()
