"""Summaries of faults, without the private details that other people must not see."""

import re
from dataclasses import dataclass

from sqlmodel import Session

from ninehole_server.ratings.standings import Standing
from ninehole_server.store.logs import FaultGroup, log_of
from ninehole_server.store.reports import Report
from ninehole_server.store.search import deal_is_over

MOST_BOTS = 20
MOST_GROUPS = 3
_LONGEST = 300

_FOLDERS = re.compile(
    r"""
    (?: (?<![\w.<])(?:~[\w-]*|\.\.?)?/+ | \b[A-Za-z]:[/\\]+ | \\{2,}(?=[\w.$-]+\\) )  # A root,
    (?=[^\s:'"])
    (?: [^/\\]+  # and folders, whose names may hold spaces and quotes,
        (?<![\s'"(=])(?<![\s'"][~.])(?<![\s'"]\.\.)  # but which stop short of a second path.
        [/\\]+(?=[^\s'"]) )*
    | (?<![\w.-])(?:[\w.-]+/)+(?=[\w.-]+\.[A-Za-z])  # Or the way to a file from somewhere else.
    """,
    re.VERBOSE,
)


@dataclass(frozen=True)
class FaultSummary:
    standing: Standing
    withdrawn: str | None
    groups: list[tuple[int, str, str]]
    """The count, kind and detail of each of the commonest groups of faults."""

    @property
    def others(self) -> int:
        return self.standing.faults - sum(count for count, _, _ in self.groups)


def fault_summaries(session: Session, report: Report) -> tuple[list[FaultSummary], int]:
    """Summaries for the bots with the most faults, and how many bots had a fault or withdrew."""
    tournament = report.tournament

    def describe(group: FaultGroup) -> tuple[int, str, str]:
        # A bot writes its own error messages, and could put its cards in them.
        over = deal_is_over(session, tournament, group.record.key)
        detail = group.first.cause.detail if over else "(withheld until its deal is over)"
        detail = "" if tournament.hides_faults else detail
        return group.count, group.first.cause.kind, for_outsiders(detail)

    def summarise(row: Standing) -> FaultSummary:
        groups = log_of(session, tournament, row.name).groups[:MOST_GROUPS]
        withdrawn = row.withdrawn and for_outsiders(row.withdrawn)
        return FaultSummary(row, withdrawn, list(map(describe, groups)))

    rows = [row for row in report.standings if row.faults or row.withdrawn]
    rows.sort(key=lambda row: (not row.withdrawn, -row.faults))
    return list(map(summarise, rows[:MOST_BOTS])), len(rows)


def without_folders(text: str) -> str:
    """Each path is cut down to its last name. The lines of code in a traceback stay whole."""
    lines = text.split("\n")
    return "\n".join(line if line.startswith("    ") else _FOLDERS.sub("", line) for line in lines)


def for_outsiders(text: str) -> str:
    """One short line, with no traceback, and each path cut down to its last name."""
    line = re.split(r"\n|Traceback \(most recent", text.strip(), maxsplit=1)[0]
    line = _FOLDERS.sub("", line).rstrip(": \r")
    return line if len(line) <= _LONGEST else line[: _LONGEST - 1] + "…"
