"""What went wrong, in words that are fit to send to other people."""

import re
from dataclasses import dataclass

from sqlmodel import Session

from ninehole_server.ratings.standings import Standing
from ninehole_server.store.finding import deal_is_over
from ninehole_server.store.logs import FaultGroup, log_of
from ninehole_server.store.reports import Report

MOST_BOTS = 20
MOST_CAUSES = 3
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
class Trouble:
    standing: Standing
    withdrawn: str | None
    causes: list[tuple[int, str, str]]
    """The count, kind and detail of the commonest."""

    @property
    def others(self) -> int:
        return self.standing.faults - sum(count for count, _, _ in self.causes)


def troubles_in(session: Session, report: Report) -> tuple[list[Trouble], int]:
    """Those of the worst offenders, and how many bots had any."""
    tournament = report.tournament

    def told(cause: FaultGroup) -> tuple[int, str, str]:
        # A bot words its own errors, and could put its cards in them.
        over = deal_is_over(session, tournament, cause.record.key)
        detail = cause.first.cause.detail if over else "(withheld until its deal is over)"
        return cause.count, cause.first.cause.kind, for_outsiders(detail)

    rows = [row for row in report.standings if row.faults or row.withdrawn]
    rows.sort(key=lambda row: (not row.withdrawn, -row.faults))
    troubles = [
        Trouble(
            row,
            row.withdrawn and for_outsiders(row.withdrawn),
            list(map(told, log_of(session, tournament, row.name).causes[:MOST_CAUSES])),
        )
        for row in rows[:MOST_BOTS]
    ]
    return troubles, len(rows)


def for_outsiders(text: str) -> str:
    """One short line, with no traceback, and each path cut down to its last name."""
    line = re.split(r"\n|Traceback \(most recent", text.strip(), maxsplit=1)[0]
    line = _FOLDERS.sub("", line).rstrip(": \r")
    return line if len(line) <= _LONGEST else line[: _LONGEST - 1] + "…"
