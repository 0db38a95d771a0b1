"""One runner, as the host deals to it: the matches that it holds, and how many more it can take."""

import time
from collections import deque
from collections.abc import Callable

from ninehole_server.model.matches import MatchKey, MatchSpec
from ninehole_server.workers import messages

_SECONDS_AHEAD = 10.0
_MATCHES_A_THINKER = 2


class RunnerLoad:
    def __init__(
        self, tell: Callable[[messages.Play | messages.Withdraw], None], thinkers: int
    ) -> None:
        self.tell = tell
        self.holding: dict[MatchKey, MatchSpec] = {}
        self.cannot_start: set[str] = set()
        self.lost = False
        self.played = 0
        self._least = _MATCHES_A_THINKER * thinkers
        self._finishes: deque[float] = deque()

    def room(self, share: int, most: int) -> int:
        """Nothing, until there is enough to be worth a batch.

        Many tables at once make a runner quick, so it holds up to its `share` of what is left. Half
        of that is kept back for quicker runners, unless this one would soon be through it.
        """
        finishes, long_ago = self._finishes, time.monotonic() - _SECONDS_AHEAD
        while finishes and finishes[0] < long_ago:
            finishes.popleft()
        capacity = max(self._least, min(most, share, max(share // 2, len(finishes))))
        room = capacity - len(self.holding)
        return room if 4 * room >= capacity and not self.lost else 0

    def plays_itself(self, match_key: MatchKey) -> bool:
        """If not, the host plays that match for it."""
        return self.cannot_start.isdisjoint(match_key.seats)

    def finish(self, match_key: MatchKey) -> bool:
        """Whether the match was still wanted from this runner."""
        self.played += 1
        self._finishes.append(time.monotonic())
        return self.holding.pop(match_key, None) is not None
