"""What there is to see of a running tournament. Only the scheduler changes it."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from ninehole.v1 import spectator_pb2 as pb
from ninehole_server.formats.base import Format
from ninehole_server.model.matches import MatchKey, MatchRecord, Withdrawal
from ninehole_server.model.people import LeftOut
from ninehole_server.model.stages import Stage
from ninehole_server.ratings.standings import Scoreboard, Standing
from ninehole_server.referee.messages import encode_fault
from ninehole_server.runner.runner import LocalRunner
from ninehole_server.spectate.worker_matches import WorkerMatches
from ninehole_server.util.text import count, listed

if TYPE_CHECKING:
    from ninehole_server.store.stored import StoredTournament

_KEPT = 2000  # Results. A spectator who is further behind than this misses some.
_SHARE_OF_TIME = 0.02  # The most time to spend on the fit, as the referee waits meanwhile.


class _Item(NamedTuple):
    record: MatchRecord
    encoded: list[pb.FinishedMatch]
    """Filled by the first spectator to need it."""


class _Feed:
    def __init__(self, private: bool) -> None:
        self.items: deque[_Item] = deque(maxlen=_KEPT)
        self.total = 0
        self._private = private

    def extend(self, records: Sequence[MatchRecord]) -> None:
        self.items.extend(_Item(record, []) for record in records)
        self.total += len(records)

    def since(self, position: int) -> tuple[int, list[pb.FinishedMatch]]:
        """The results after that position: how many are no longer kept, and the others."""
        fresh = list(islice(reversed(self.items), self.total - position))[::-1]
        for record, encoded in fresh:
            encoded[:] = encoded or [self._encode(record)]
        return self.total - position - len(fresh), [item.encoded[0] for item in fresh]

    def _encode(self, record: MatchRecord) -> pb.FinishedMatch:
        return pb.FinishedMatch(
            id=record.key.match_id,
            bots=record.key.seats,
            totals=record.totals,
            places=record.places,
            forfeits=record.forfeits,
            faults=[encode_fault(fault, detailed=self._private) for fault in record.faults],
        )


def cancelled_notice(matches: int) -> str:
    return f"Cancelled {count(matches, 'match')} that had finished, but came later in the schedule."


class LiveState:
    def __init__(
        self, tournament: StoredTournament, board: Scoreboard, format: Format, host: LocalRunner
    ) -> None:
        self.tournament, self.format = tournament, format
        self.pace = host.referee.pace
        self.on_host, self.on_workers = host.watched, WorkerMatches()
        """Where to find the matches in play."""
        self.saved, self.outcome, self.ending = tournament.matches, tournament.outcome, ""
        self.left_out: Sequence[LeftOut] = ()
        """Why this session left out each broken entry."""
        self.notices: list[tuple[str, str]] = []
        """What happened, and any reason. Only the host's own user is told the reason."""
        self.feeds = {private: _Feed(private) for private in (True, False)}
        """The public feed gets a deal's matches only when its cards will not be played again."""
        self._board = board
        self._connected: set[str] = set()
        self._open_deals: dict[bytes, list[MatchRecord]] = {}
        self._standings: list[Standing] = []
        self._saved_stages: list[Stage] = []
        self._stale, self._next_fit = True, 0.0

    def note_connection(self, name: str, connected: bool) -> str:
        """A remote bot has come or gone. Returns a notice for the host."""
        assert self.tournament.lobby
        (self._connected.add if connected else self._connected.discard)(name)
        settled = self._connected | self._board.withdrawn.keys()
        away = [seat for seat in self.tournament.lobby["seats"] if seat not in settled]
        shown = away[:10] + [f"{len(away) - 10} more"] * (len(away) > 10)
        rest = f"Away: {listed(shown)}." if away else "All are here."
        return f"{name} has {'joined' if connected else 'dropped out'}. {rest}"

    def add_earlier(self, record: MatchRecord) -> None:
        """Take in a match from an earlier session, as the rest of its deal may be yet to come."""
        if self.tournament.withdrawn.keys().isdisjoint(record.key.seats):
            self._add_to_deal(record)

    def _add_to_deal(self, record: MatchRecord) -> list[MatchRecord]:
        """Returns the deal's matches if this is the last of them."""
        deal = self._open_deals.setdefault(record.key.deal_key, [])
        deal.append(record)
        whole = len(deal) == self.format.matches_sharing(record.key)
        return self._open_deals.pop(record.key.deal_key) if whole else []

    def add(
        self,
        records: Sequence[MatchRecord],
        withdrawn: Mapping[str, Withdrawal],
        cancelled: Sequence[MatchKey],
        outcome: dict[str, Any] | None,
        ending: str,
    ) -> None:
        """Take in what has just been saved. If any match is `cancelled`, call `recount` next."""
        self.outcome, self.ending = outcome or self.outcome, ending
        self.saved += len(records) - len(cancelled)
        self._stale |= bool(records or withdrawn or ending)
        if self.format.has_tiebreaks:
            self.tournament = replace(self.tournament, scheduled=self.format.most_matches())
        if self.pace.seconds:
            self._saved_stages = self.format.stages(self.tournament.voided)
        self.feeds[True].extend(records)
        for key in cancelled:
            if deal := self._open_deals.get(key.deal_key):
                deal[:] = [record for record in deal if record.key != key]
        for record in records:
            self._board.add(record.result)
            self.feeds[False].extend(self._add_to_deal(record))
        for name, (reason, _) in withdrawn.items():
            self._board.withdraw(name, reason)
            self.notices.append((f"{name} is withdrawn", reason))
            for deal_key, deal in list(self._open_deals.items()):
                if any(name in record.key.seats for record in deal):
                    self.feeds[False].extend(self._open_deals.pop(deal_key))
        if cancelled:
            self.notices.append((cancelled_notice(len(cancelled)), ""))
        if ending:
            self.on_workers.remove_all_workers()

    def recount(self, board: Scoreboard) -> None:
        """Use a scoreboard that is fresh from the store, as the old one cannot drop a result."""
        board.withdrawn |= self._board.withdrawn
        self._board, self._stale = board, True

    def stages(self) -> list[Stage]:
        """An audience must not hear who won a tie before it has the result of the last match."""
        return self._saved_stages or self.format.stages(self.tournament.voided)

    def standings(self) -> list[Standing]:
        """Returns the same list object until there are new results and time to fit them."""
        if self._stale and ((began := time.monotonic()) >= self._next_fit or self.ending):
            scores = self.format.scores(self.tournament.voided)
            self._standings, self._stale = self._board.standings(scores), False
            self._next_fit = began + (time.monotonic() - began) / _SHARE_OF_TIME
        return self._standings
