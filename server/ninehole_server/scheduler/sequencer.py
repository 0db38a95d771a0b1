"""Which bots forfeit too often to go on, and whether play has gone far enough.

Matches finish in any order, but are judged in the order of the schedule. So a decision falls at
the same match however the run went, and later matches that happened to finish are struck out.
"""

from collections import Counter, OrderedDict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from ninehole_server.model.matches import MatchKey, MatchRecord, Withdrawal

FORFEITS_IN_A_ROW = 5

StopRule = Callable[[MatchRecord], bool]
"""Is given each match in the order of the schedule, and says whether it is the last."""


@dataclass
class Unsaved:
    """What has yet to be saved."""

    records: list[MatchRecord] = field(default_factory=list)
    withdrawn: dict[str, Withdrawal] = field(default_factory=dict)
    struck_out: list[MatchKey] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.records or self.withdrawn or self.struck_out)


class ResultSequencer:
    def __init__(
        self, withdrawn: Mapping[str, Withdrawal] | None = None, stop_rule: StopRule | None = None
    ) -> None:
        self.withdrawn = dict(withdrawn or {})
        self.step = 0
        self.enough = False
        self._stop_rule = stop_rule
        self._news = Unsaved()
        self._unjudged: OrderedDict[MatchKey, MatchRecord | None] = OrderedDict()
        self._streaks: Counter[str] = Counter()

    def take_news(self) -> Unsaved:
        news, self._news = self._news, Unsaved()
        return news

    def admit(self, match_key: MatchKey) -> bool:
        """Whether the next match of the schedule is to be played."""
        if self.enough or not self.withdrawn.keys().isdisjoint(match_key.seats):
            return False
        self._unjudged[match_key] = None
        return True

    def recall(self, record: MatchRecord) -> None:
        """The next match of the schedule was saved before the tournament was stopped."""
        self._unjudged[record.key] = record
        self._judge()

    def finished(self, record: MatchRecord) -> None:
        if record.key in self._unjudged:
            self._news.records.append(record)
            self.recall(record)

    def cannot_play(self, name: str, reason: str) -> None:
        self._withdraw(name, reason)
        self._judge()

    def _judge(self) -> None:
        while self._unjudged and (record := next(iter(self._unjudged.values()))):
            del self._unjudged[record.key]
            for seat, name in enumerate(record.key.seats):
                self._streaks[name] = self._streaks[name] + 1 if seat in record.forfeits else 0
                if self._streaks[name] == FORFEITS_IN_A_ROW:
                    last = [fault.cause for fault in record.faults if fault.seat == seat][-1]
                    reason = f"it forfeited {FORFEITS_IN_A_ROW} matches in a row"
                    self._withdraw(name, f"{reason} ({last.kind}: {last.detail})")
            if self._stop_rule and self._stop_rule(record):
                self.enough = True
                self._strike_out(list(self._unjudged))

    def _withdraw(self, name: str, reason: str) -> None:
        if name not in self.withdrawn:
            self.withdrawn[name] = self._news.withdrawn[name] = Withdrawal(reason, self.step)
            self._strike_out([match_key for match_key in self._unjudged if name in match_key.seats])

    def _strike_out(self, match_keys: list[MatchKey]) -> None:
        self._news.struck_out += [
            match_key for match_key in match_keys if self._unjudged.pop(match_key)
        ]
