"""The standings as a spreadsheet, with a row for everyone who was meant to be in them."""

from collections.abc import Mapping
from typing import TextIO

from sqlmodel import Session

from ninehole_server.ratings.meetings import HeadToHead, head_to_head
from ninehole_server.store.entrants import EntrantResult, entrant_results
from ninehole_server.store.matches import results_of
from ninehole_server.store.reports import Report
from ninehole_server.store.tournaments import StoredTournament
from ninehole_server.views.reports import rating_fields
from ninehole_server.views.spreadsheets import write_rows

_COLUMNS = (
    *("id", "name", "display_name", "status", "rank", "result", "version", "elo", "elo_low"),
    *("elo_high", "matches", "faults", "late", "same_as", "problem"),
)
_BEATS = {"first": "yes", "second": "no"}


def write_gradebook(out: TextIO, session: Session, report: Report, excel: bool) -> None:
    """The samples have rows of their own only if there is no roster."""
    tournament = report.tournament
    entries = tournament.entries
    samples = [
        name for name in entries if entries[name].is_sample and name not in tournament.hidden
    ]
    met = head_to_head(results_of(session, tournament), tournament.rules.holes, samples)
    rows = (
        _row(tournament, each) | margin_fields({s: met.get((each.name, s)) for s in samples})
        for each in entrant_results(report)
        if not (tournament.intake.has_roster and each.name in samples)
    )
    write_rows(out, [*_COLUMNS, *margin_fields(dict.fromkeys(samples))], rows, excel)


def margin_fields(by_sample: Mapping[str, HeadToHead | None]) -> dict[str, object]:
    fields: dict[str, object] = {}
    for sample, met in by_sample.items():
        fields[f"margin_{sample}"] = met and round(met.margin.value, 3) + 0.0  # Never -0.0.
        fields[f"margin_error_{sample}"] = (
            round(met.margin.error, 3) if met and met.margin.count > 1 else None
        )
        fields[f"beats_{sample}"] = met and _BEATS.get(met.verdict, "unclear")
    return fields


def _row(tournament: StoredTournament, each: EntrantResult) -> dict[str, object]:
    groups = (group for group in tournament.intake.identical if each.name in group)
    row: dict[str, object] = {
        "name": each.name,
        "status": "void" if tournament.void and each.status == "played" else each.status,
        "problem": each.problem or tournament.void_reason,
        "same_as": "; ".join(name for group in groups for name in group if name != each.name),
    }
    if member := each.member:
        row |= {"id": member.id, "name": member.name, "display_name": member.display_name}
        row["late"] = int(member.late)
    if each.entry and (standing := each.standing):
        row |= {"version": each.entry.version, "result": standing.result}
        row |= {"matches": standing.matches, "faults": standing.faults}
        row |= {
            "rank": None if standing.withdrawn else standing.rank,
            **rating_fields(standing.rating),
        }
    return row
