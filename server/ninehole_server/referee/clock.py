"""Time as the bots are charged for it."""

import time
from collections.abc import Callable
from typing import NamedTuple

import anyio

from ninehole_server.model.matches import KILLED, FaultCause

TICK = 0.01
TRANSIT = 0.015  # Extra seconds for each move: the SDK holds answers briefly, and they must travel.
_LEAST_ALLOWANCE = 0.25
_BARELY_RAN = 0.1  # Of the move time.


class Clock:
    """Wall time, without the time in which the host was stalled and could not read an answer.

    The host reads this clock at least once a tick, so a longer gap between readings is a stall.
    """

    def __init__(self) -> None:
        self._read_at = time.monotonic()
        self._now = 0.0

    def now(self) -> float:
        moment = time.monotonic()
        self._now += min(moment - self._read_at, 2 * TICK)
        self._read_at = moment
        return self._now

    async def sleep(self, seconds: float) -> None:
        end = self.now() + seconds
        while (left := end - self.now()) > 0:
            await anyio.sleep(left)


class Usage(NamedTuple):
    """Seconds that a process has spent on a core, and ready to run but waiting for one."""

    cpu: float = 0.0
    core_wait: float = 0.0


class MoveTimer:
    """Times a player's oldest open request.

    It advances only at ticks, after the host has had a chance to read the answer. So an answer is
    never late because the host was slow to read it, and a quick answer needs no `read_usage` call.
    """

    def __init__(self, move_time: float) -> None:
        self.read_usage: Callable[[], Usage] = Usage
        self._move_time = move_time
        self.start(0.0)

    def start(self, now: float) -> None:
        self.started = now
        self.overrun = 0.0
        """Seconds beyond the move time."""
        self._wall = 0.0
        self._before: Usage | None = None
        self._used = Usage()

    def tick(self, now: float) -> None:
        self._wall = now - self.started
        if self._wall < min(2 * TICK, self._move_time / 20):
            return
        self._before = before = self._before or self.read_usage()
        late_by = self._wall - self._move_time - TRANSIT
        if late_by > 0:
            cpu, core_wait = self.read_usage()
            self._used = Usage(max(0.0, cpu - before.cpu), max(0.0, core_wait - before.core_wait))
            # The allowance has a limit, as a bot could keep the cores busy with its own threads.
            allowance = min(self._used.core_wait, max(self._move_time, _LEAST_ALLOWANCE))
            self.overrun = max(0.0, late_by - allowance)

    def timeout(self, bank: float, hung: bool = False) -> FaultCause:
        cpu, waited = self._used
        # A move that never ended may be an endless loop, however long it waited for a core.
        fair_share = self._move_time * (_BARELY_RAN if hung else 1)
        busy = cpu < fair_share and self._wall - waited < self._move_time + bank
        detail = f"no answer within the move time of {self._move_time:g} s"
        if bank:
            detail += f" and {bank:.2f} s of time bank"
        detail += f": wall time {self._wall:.2f} s, CPU time {cpu:.2f} s"
        if hung:
            detail += f", {KILLED}"
        if busy:
            detail += f". It waited {waited:.2f} s for a core: a busy machine is the likely cause"
        return FaultCause("timeout", detail, busy_machine=busy)
