"""The matches that wait for a table, and the order in which their processes should start."""

import itertools
from collections import deque
from collections.abc import Set

from ninehole_server.model.matches import MatchRecord, MatchSpec

ProcessKey = tuple[str, int, str]  # A bot's name, a rotation, and any params of its own, as JSON.
Lineup = frozenset[ProcessKey]


class PendingMatches:
    def __init__(self) -> None:
        self.queues: dict[Lineup, deque[tuple[int, MatchSpec]]] = {}
        """Each match has a number, which is lower if it is earlier in the schedule."""
        self._numbers = itertools.count()
        self._rotation = 0
        self._just_forfeited: set[str] = set()

    def add(self, lineup: Lineup, spec: MatchSpec) -> None:
        self.queues.setdefault(lineup, deque()).append((next(self._numbers), spec))

    def take(self, lineup: Lineup) -> MatchSpec:
        _, spec = self.queues[lineup].popleft()
        if not self.queues[lineup]:
            del self.queues[lineup]
        return spec

    def first_number(self, lineup: Lineup) -> int:
        return self.queues[lineup][0][0]

    def drop_bot(self, name: str) -> None:
        queues = self.queues.items()
        self.queues = {key: queue for key, queue in queues if all(each[0] != name for each in key)}

    def note_finished(self, record: MatchRecord) -> None:
        self._just_forfeited.difference_update(record.key.seats)
        self._just_forfeited.update(record.key.seats[seat] for seat in record.forfeits)

    def by_urgency(self, running: Set[ProcessKey]) -> list[Lineup]:
        """Those that need no new process, then those of one rotation, and then the rest.

        Rotations share no process. So a full pool holds the most opponents for each bot, and gives
        it the longest lists of requests, if it plays one rotation for as long as it can.

        A bot that keeps forfeiting is withdrawn only once all earlier matches are over. So while
        one may be, the order is that of the schedule.
        """
        lineups = sorted(self.queues, key=self.first_number)
        suspects = self._just_forfeited
        if suspects and any(key[0] in suspects for lineup in lineups for key in lineup):
            return lineups
        rotations = {lineup: self.queues[lineup][0][1].key.rotation for lineup in lineups}
        if lineups and self._rotation not in rotations.values():
            self._rotation = rotations[lineups[0]]
        return sorted(lineups, key=lambda k: (not k <= running, rotations[k] != self._rotation))
