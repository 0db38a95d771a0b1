"""What went wrong for one bot, by cause."""

import re
from dataclasses import dataclass

from sqlmodel import Session, col, func, select

from ninehole_server.model.matches import Fault, FaultCause, MatchKey, MatchRecord, MoveOutput
from ninehole_server.store import tables
from ninehole_server.store.matches import faulty_records, records_of
from ninehole_server.store.output import latest_with_output, output_in
from ninehole_server.store.stored import StoredTournament
from ninehole_server.store.tables import Match, Seat
from ninehole_server.store.tournaments import output_of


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
    """From all its matches, and from before and between them."""
    match: MatchKey | None
    """The one that was asked for, or else the last in which it printed."""
    printed: list[MoveOutput]
    """In that match."""
    left_out: str | None = None
    """Why its entry was left out. If it played even so, an earlier version did."""
    played: bool = False
    void: str | None = None
    """Why the host voided it."""


def log_of(
    session: Session, tournament: StoredTournament, name: str, only: MatchRecord | None = None
) -> BotLog:
    bot = tournament.entries[name].bot if name in tournament.entries else name
    causes = (each.cause for each in tournament.intake.left_out if each.name == bot)
    left_out = "\n".join(causes) or None
    if name not in tournament.entries:
        return BotLog(name, None, [], "", None, [], left_out)
    groups: dict[tuple[str, ...], FaultGroup] = {}
    for record in [only] if only else faulty_records(session, tournament, name):
        for fault in record.faults:
            if record.key.seats[fault.seat] == name:
                groups.setdefault(_group_key(fault.cause), FaultGroup(fault, record)).count += 1
    commonest_first = sorted(groups.values(), key=lambda group: -group.count)
    output = "" if only else output_of(session, tournament, name)
    if only is None and (latest := latest_with_output(session, tournament, name)):
        (only,) = records_of(session, tournament, col(Match.id) == latest)
    key = only.key if only else None
    printed = (
        [e for e in output_in(session, tournament, key) if key.seats[e.seat] == name] if key else []
    )
    withdrawn, void = tournament.withdrawn.get(name), tournament.void_reasons.get(name)
    return BotLog(name, withdrawn, commonest_first, output, key, printed, left_out, True, void)


def fault_kinds(session: Session, tournament: StoredTournament, name: str) -> list[tuple[str, int]]:
    """With the number of each, commonest first."""
    own = Match.tournament_id == tournament.id, Seat.entry_number == tournament.entries[name].number
    kinds = select(tables.Fault.kind, func.count()).join(Seat).join(Match).where(*own)
    return sorted(session.exec(kinds.group_by(tables.Fault.kind)), key=lambda row: -row[1])


def _group_key(cause: FaultCause) -> tuple[str, ...]:
    """Exceptions are grouped by type and line, and other faults by their text without numbers."""
    if cause.kind == "error" and (frames := re.findall(r'File ".+", line \d+', cause.trace)):
        return cause.kind, cause.detail.partition(":")[0], *frames[-2:]
    words = re.sub(r" and [\d.]+ s of time bank|; the legal actions .*", "", cause.detail)
    return cause.kind, words if cause.kind == "crash" else re.sub(r"\d+", "", words)
