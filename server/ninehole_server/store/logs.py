"""What went wrong for one bot, by cause."""

import re
from dataclasses import dataclass

from sqlmodel import Session

from ninehole_server.model.matches import Fault, FaultCause, MatchRecord
from ninehole_server.store.matches import faulty_records
from ninehole_server.store.tournaments import StoredTournament, output_of


@dataclass
class FaultGroup:
    """Faults that are alike, and the first of them."""

    first: Fault
    record: MatchRecord
    count: int = 0


@dataclass(frozen=True)
class BotLog:
    name: str
    withdrawn: str | None
    groups: list[FaultGroup]
    output: str


def log_of(session: Session, tournament: StoredTournament, name: str) -> BotLog:
    groups: dict[tuple[str, ...], FaultGroup] = {}
    for record in faulty_records(session, tournament, name):
        for fault in record.faults:
            if record.key.seats[fault.seat] == name:
                groups.setdefault(_group_key(fault.cause), FaultGroup(fault, record)).count += 1
    commonest_first = sorted(groups.values(), key=lambda group: -group.count)
    withdrawn = tournament.withdrawn.get(name)
    return BotLog(name, withdrawn, commonest_first, output_of(session, tournament, name))


def _group_key(cause: FaultCause) -> tuple[str, ...]:
    """Exceptions are grouped by type and line, and other faults by their text without numbers."""
    if cause.kind == "error" and (frames := re.findall(r'File ".+", line \d+', cause.trace)):
        return cause.kind, cause.detail.partition(":")[0], *frames[-2:]
    words = re.sub(r" and [\d.]+ s of time bank|; the legal actions .*", "", cause.detail)
    return cause.kind, words if cause.kind == "crash" else re.sub(r"\d+", "", words)
