"""Everyone who was meant to be in a tournament, whether they played or not."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ninehole_server.model.intake import LeftOut, Member
from ninehole_server.ratings.standings import Standing
from ninehole_server.store.reports import Report
from ninehole_server.store.tournaments import StoredEntry


@dataclass(frozen=True)
class EntrantResult:
    name: str
    member: Member | None
    entry: StoredEntry | None = None
    standing: Standing | None = None
    left_out: tuple[LeftOut, ...] = ()

    @property
    def status(self) -> str:
        if not (self.entry and self.standing):
            return "missing" if all(each.missing for each in self.left_out) else "left out"
        return "void" if self.entry.void else "withdrawn" if self.standing.withdrawn else "played"

    @property
    def problem(self) -> str:
        withdrawn = self.standing.withdrawn if self.standing else None
        return "; ".join(filter(None, [withdrawn, *(each.summary for each in self.left_out)]))


def entrant_results(report: Report) -> list[EntrantResult]:
    """Best first, and then those left out. A member has one, for its latest version."""
    tournament, found = report.tournament, []

    def members(bot: str) -> Sequence[Member | None]:
        return [*tournament.members_of(bot)] or [None]

    left_out: defaultdict[str, tuple[LeftOut, ...]] = defaultdict(tuple)
    for each in tournament.intake.left_out:
        left_out[each.name] += (each,)
    latest = {entry.bot: name for name, entry in tournament.entries.items()}
    for row in report.standings:
        entry = tournament.entries[row.name]
        if latest[entry.bot] == row.name or not tournament.members_of(entry.bot):
            own = left_out[entry.bot]
            found += [EntrantResult(row.name, m, entry, row, own) for m in members(entry.bot)]
    for name, causes in left_out.items():
        if name not in latest:
            found += [EntrantResult(name, m, left_out=causes) for m in members(name)]
    return found
