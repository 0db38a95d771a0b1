"""The matches that one runner has been given, and how many more it can take."""

import time
from collections import deque

from ninehole_server.model.matches import MatchKey, MatchSpec
from ninehole_server.runner.interface import Runner

_SECONDS_AHEAD = 10.0
_MATCHES_A_CORE = 2


class RunnerLoad:
    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self.matches: dict[MatchKey, MatchSpec] = {}
        self.cannot_start: set[str] = set()
        """The host plays these bots' matches for this runner. They still count in its load."""
        self.lost = False
        self.played = 0
        self._finish_times: deque[float] = deque()

    def room(self, share: int, most: int) -> int:
        """How many more matches to give it. That is 0 until there is room for a useful batch.

        A runner is quicker with many tables at once, so it may hold its `share` of what is left.
        A slow one gets only half of that, so that quicker ones can take the rest.
        """
        recent, long_ago = self._finish_times, time.monotonic() - _SECONDS_AHEAD
        while recent and recent[0] < long_ago:
            recent.popleft()
        least = _MATCHES_A_CORE * self.runner.cores
        capacity = max(least, min(most, share, max(share // 2, len(recent))))
        room = capacity - len(self.matches)
        return room if 4 * room >= capacity and not self.lost else 0

    def can_play(self, spec: MatchSpec) -> bool:
        return self.cannot_start.isdisjoint(spec.key.seats)

    def finish(self, key: MatchKey) -> None:
        del self.matches[key]
        self.played += 1
        self._finish_times.append(time.monotonic())
