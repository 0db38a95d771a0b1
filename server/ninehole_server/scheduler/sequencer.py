"""Decides which results count, which bots are withdrawn, and whether play has gone far enough.

Matches finish in any order, but are looked at in the order of the schedule. So a decision falls at
the same match however the run went. Later matches that had already finished are then cancelled.
"""

from collections import Counter, OrderedDict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from ninehole_server.model.matches import MatchKey, MatchRecord, Withdrawal

FORFEITS_IN_A_ROW = 5


@dataclass
class Unsaved:
    """What has happened since the last save."""

    records: list[MatchRecord] = field(default_factory=list)
    withdrawn: dict[str, Withdrawal] = field(default_factory=dict)
    cancelled: list[MatchKey] = field(default_factory=list)
    """Matches from earlier saves that do not count after all."""

    def __bool__(self) -> bool:
        return bool(self.records or self.withdrawn or self.cancelled)


class ResultSequencer:
    def __init__(
        self, withdrawn: Mapping[str, Withdrawal], stops_after: Callable[[MatchRecord], bool]
    ) -> None:
        self.withdrawn = dict(withdrawn)
        self.step = 0
        self.decided = False
        self._stops_after = stops_after
        self._unsaved = Unsaved()
        self._waiting: OrderedDict[MatchKey, MatchRecord | None] = OrderedDict()
        self._forfeits: Counter[str] = Counter()

    def take_unsaved(self) -> Unsaved:
        unsaved, self._unsaved = self._unsaved, Unsaved()
        return unsaved

    def expect(self, key: MatchKey) -> bool:
        """Take the next match of the schedule. Returns whether it is to be played."""
        if self.decided or not self.withdrawn.keys().isdisjoint(key.seats):
            return False
        self._waiting[key] = None
        return True

    def add_saved(self, record: MatchRecord) -> None:
        """Take the next match of the schedule, which an earlier session has played."""
        self._waiting[record.key] = record
        self._advance()

    def add_finished(self, record: MatchRecord) -> None:
        """A match that is no longer expected, or that has come before, is ignored."""
        if self._waiting.get(record.key, record) is None:
            self._unsaved.records.append(record)
            self.add_saved(record)

    def cannot_play(self, name: str, reason: str) -> None:
        self._withdraw(name, reason)
        self._advance()

    def _advance(self) -> None:
        while not self.decided and (record := next(iter(self._waiting.values()), None)):
            del self._waiting[record.key]
            for seat, name in enumerate(record.key.seats):
                self._forfeits[name] = self._forfeits[name] + 1 if seat in record.forfeits else 0
                if self._forfeits[name] == FORFEITS_IN_A_ROW:
                    last = [fault.cause for fault in record.faults if fault.seat == seat][-1]
                    reason = f"it forfeited {FORFEITS_IN_A_ROW} matches in a row"
                    self._withdraw(name, f"{reason} ({last.kind}: {last.detail})")
            if self._stops_after(record):
                self.decided = True
                self._cancel(list(self._waiting))

    def _withdraw(self, name: str, reason: str) -> None:
        if name not in self.withdrawn:
            self.withdrawn[name] = self._unsaved.withdrawn[name] = Withdrawal(reason, self.step)
            self._cancel([key for key in self._waiting if name in key.seats])

    def _cancel(self, keys: list[MatchKey]) -> None:
        unsaved, finished = self._unsaved, {key for key in keys if self._waiting.pop(key)}
        unsaved.cancelled += finished - {record.key for record in unsaved.records}
        unsaved.records = [record for record in unsaved.records if record.key not in finished]
