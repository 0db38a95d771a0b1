"""The clock behind `view.time_left`."""

import time
from collections.abc import Callable
from typing import Any


class Countdown:
    """Call it for the seconds until `end`. A pickled one keeps running, even in another process."""

    __slots__ = ("_now", "end")

    def __init__(self, end: float, now: Callable[[], float] = time.monotonic) -> None:
        self.end, self._now = end, now

    def __call__(self) -> float:
        return max(0.0, self.end - self._now())

    def __reduce__(self) -> tuple[Any, ...]:
        return Countdown, (time.time() + self(), time.time)
