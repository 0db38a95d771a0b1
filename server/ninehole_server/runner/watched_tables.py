"""Finds a runner's matches in play for spectators. It does nothing unless one of them asks."""

from cachetools import LRUCache

from ninehole_server.model.matches import MatchKey
from ninehole_server.referee.referee import Referee
from ninehole_server.referee.table import Table
from ninehole_server.runner.interface import MatchSoFar, WantedMatch

_KEPT = 200  # Tables. That is more than there can be spectators.


class WatchedTables:
    """A table that has been shown is kept for a time, so that its last moves can be asked for."""

    def __init__(self, referee: Referee) -> None:
        self._referee = referee
        self._shown = LRUCache[MatchKey, Table](_KEPT)

    def find(self, wanted: WantedMatch) -> MatchSoFar | None:
        if wanted.another:
            suited = (table for table in self._referee.tables() if wanted.suits(table.spec.key))
            table = next(suited, None)
        else:
            table = self._shown.get(wanted.last) if wanted.last else None
        if table is None:
            return None
        key, match = table.spec.key, table.match
        self._shown[key] = table
        over = match.over or table.abandoned
        return MatchSoFar(key, bytes(match.moves), tuple(table.faults), over)
