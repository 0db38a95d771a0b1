"""Time as the bots are charged for it."""

import time

TICK = 0.01


class Clock:
    """Wall time, less the time in which the host was stalled and could not have heard an answer.

    The host reads it at least once a tick, so a longer gap between readings is a stall.
    """

    def __init__(self) -> None:
        self._read_at = time.monotonic()
        self._now = 0.0

    def now(self) -> float:
        moment = time.monotonic()
        self._now += min(moment - self._read_at, 2 * TICK)
        self._read_at = moment
        return self._now
