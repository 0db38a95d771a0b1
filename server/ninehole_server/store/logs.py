"""What went wrong for one bot, by cause."""

import re
from dataclasses import dataclass

from sqlmodel import Session

from ninehole_server.records import Fault, MatchRecord, Mishap
from ninehole_server.store.matches import faulty_records
from ninehole_server.store.tournaments import StoredTournament, output_of


@dataclass
class Cause:
    """Faults that are alike, and the first of them."""

    first: Fault
    record: MatchRecord
    count: int = 0


@dataclass(frozen=True)
class BotLog:
    name: str
    withdrawn: str | None
    causes: list[Cause]
    output: str


def log_of(session: Session, tournament: StoredTournament, name: str) -> BotLog:
    causes: dict[tuple[str, ...], Cause] = {}
    for record in faulty_records(session, tournament, name):
        for fault in record.faults:
            if record.pairing.seats[fault.seat] == name:
                causes.setdefault(_likeness(fault.mishap), Cause(fault, record)).count += 1
    commonest_first = sorted(causes.values(), key=lambda cause: -cause.count)
    withdrawn = tournament.withdrawn.get(name)
    return BotLog(name, withdrawn, commonest_first, output_of(session, tournament, name))


def _likeness(mishap: Mishap) -> tuple[str, ...]:
    """An exception is told by its type and line, and all else by its words, less any numbers."""
    if mishap.kind == "error" and (frames := re.findall(r'File ".+", line \d+', mishap.trace)):
        return mishap.kind, mishap.detail.partition(":")[0], *frames[-2:]
    words = re.sub(r" and [\d.]+ s of time bank|; the legal actions .*", "", mishap.detail)
    return mishap.kind, words if mishap.kind == "crash" else re.sub(r"\d+", "", words)
