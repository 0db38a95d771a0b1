"""Which bots forfeit too often to go on.

Matches finish in any order, but are judged in the order of the schedule. So a bot is withdrawn at
the same match however the run went, and its later matches that happened to finish are struck out.
"""

from collections import Counter, OrderedDict
from dataclasses import dataclass

from ninehole_server.records import MatchRecord, Pairing

FORFEITS_IN_A_ROW = 5


@dataclass(frozen=True)
class Withdrawal:
    name: str
    reason: str
    struck_out: list[Pairing]


@dataclass(frozen=True, slots=True)
class _Outcome:
    forfeits: dict[str, str]
    """The last fault of each bot that forfeited."""


class Withdrawals:
    def __init__(self) -> None:
        self.names: set[str] = set()
        self._unjudged: OrderedDict[Pairing, _Outcome | None] = OrderedDict()
        self._streaks: Counter[str] = Counter()

    def expect(self, pairing: Pairing) -> None:
        self._unjudged[pairing] = None

    def finished(self, record: MatchRecord) -> list[Withdrawal]:
        names = record.pairing.seats
        faults = (fault for fault in record.faults if fault.seat in record.forfeits)
        forfeits = {names[f.seat]: f"{f.mishap.kind}: {f.mishap.detail}" for f in faults}
        self._unjudged[record.pairing] = _Outcome(forfeits)
        return self._judge()

    def cannot_start(self, name: str, reason: str) -> list[Withdrawal]:
        return [self._withdraw(name, f"it could not start: {reason}"), *self._judge()]

    def _judge(self) -> list[Withdrawal]:
        withdrawals = []
        while self._unjudged and (outcome := next(iter(self._unjudged.values()))):
            pairing, _ = self._unjudged.popitem(last=False)
            for name in pairing.seats:
                self._streaks[name] = self._streaks[name] + 1 if name in outcome.forfeits else 0
                if self._streaks[name] == FORFEITS_IN_A_ROW:
                    reason = f"it forfeited {FORFEITS_IN_A_ROW} matches in a row"
                    withdrawals.append(self._withdraw(name, f"{reason} ({outcome.forfeits[name]})"))
        return withdrawals

    def _withdraw(self, name: str, reason: str) -> Withdrawal:
        self.names.add(name)
        later = [pairing for pairing in self._unjudged if name in pairing.seats]
        return Withdrawal(name, reason, [p for p in later if self._unjudged.pop(p)])
