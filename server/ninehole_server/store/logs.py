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
    causes: list[FaultGroup]
    output: str


def log_of(session: Session, tournament: StoredTournament, name: str) -> BotLog:
    causes: dict[tuple[str, ...], FaultGroup] = {}
    for record in faulty_records(session, tournament, name):
        for fault in record.faults:
            if record.key.seats[fault.seat] == name:
                causes.setdefault(_likeness(fault.cause), FaultGroup(fault, record)).count += 1
    commonest_first = sorted(causes.values(), key=lambda cause: -cause.count)
    withdrawn = tournament.withdrawn.get(name)
    return BotLog(name, withdrawn, commonest_first, output_of(session, tournament, name))


def _likeness(cause: FaultCause) -> tuple[str, ...]:
    """An exception is told by its type and line, and all else by its words, less any numbers."""
    if cause.kind == "error" and (frames := re.findall(r'File ".+", line \d+', cause.trace)):
        return cause.kind, cause.detail.partition(":")[0], *frames[-2:]
    words = re.sub(r" and [\d.]+ s of time bank|; the legal actions .*", "", cause.detail)
    return cause.kind, words if cause.kind == "crash" else re.sub(r"\d+", "", words)
