"""The report on one tournament, as a single page."""

import time
from typing import NamedTuple

from sqlmodel import Session

from ninehole_server.ratings.standings import Standing
from ninehole_server.store.logs import fault_kinds
from ninehole_server.store.matches import records_among, results_of
from ninehole_server.store.reports import report_on
from ninehole_server.store.search import notable_matches
from ninehole_server.store.stored import StoredTournament
from ninehole_server.terminal.reports import duels
from ninehole_server.views.ladders import LadderView, tournament_ladders
from ninehole_server.web.charts import MOST_CURVES, MOST_POINTS, Chart, chart_of
from ninehole_server.web.leaders import Leaders
from ninehole_server.web.rendering import render
from ninehole_server.web.replays import shown_match

MOST_ROWS = 1000
MOST_LADDERS = 4
MOST_WITH_FAULTS = 20


class FaultSummary(NamedTuple):
    standing: Standing
    kinds: list[tuple[str, int]]
    """With the number of each."""


class PageParts:
    """Its attributes are the values of the template."""

    def __init__(self, session: Session, tournament: StoredTournament) -> None:
        assert not tournament.shows_errors
        self.tournament = tournament
        self.report = report = report_on(session, tournament)
        self.verdict = duels.summary_lines(report.duel) if report.duel else []
        self.started = time.strftime("%Y-%m-%d", time.localtime(tournament.started_at))
        self.bots = len(tournament.entries) - len(tournament.replaced)
        self.standings, self.stages = report.standings[:MOST_ROWS], report.stages
        self.leaders = Leaders(report, lambda: results_of(session, tournament))
        troubled = [row for row in report.standings if row.faults or row.withdrawn]
        troubled.sort(key=lambda row: (not row.withdrawn, -row.faults))
        self.bots_with_faults = len(troubled)
        self.faults = [
            FaultSummary(row, fault_kinds(session, tournament, row.name))
            for row in troubled[:MOST_WITH_FAULTS]
        ]
        notable = notable_matches(session, report)
        records = records_among(session, tournament, [each.match.key for each in notable])
        self.replays = [
            (each, shown_match(record, tournament.rules, each.kind == "faults"))
            for each, record in zip(notable, filter(None, records), strict=True)
        ]


def tournament_html(
    session: Session, tournament: StoredTournament, with_ladder: bool, top: int | None
) -> str:
    """The ladder of the tournament's own game comes first, and then the most recently played."""
    own, shown = (tournament.rules, tournament.seats), None
    ladders = tournament_ladders(session, with_past=True) if with_ladder else []
    if with_ladder:
        ladders = sorted(ladders, key=lambda ladder: (ladder.rules, ladder.seats) == own)[::-1]
        current = (ladder.showing(top=top) for ladder in ladders[:MOST_LADDERS])
        shown = [(ladder, ladder.rows[:MOST_ROWS], _running_elo(ladder)) for ladder in current]
    parts = vars(PageParts(session, tournament))
    return render("page.html", **parts, games=len(ladders), ladders=shown)


def _running_elo(ladder: LadderView) -> Chart | None:
    recent = list(enumerate(ladder.tournaments, start=1))[-MOST_POINTS:]
    number_of = {tournament: number for number, tournament in recent}
    curves: dict[str, dict[int, float]] = {r.version.name: {} for r in ladder.rows[:MOST_CURVES]}
    for played in ladder.past.history:
        if played.version.name in curves and played.tournament in number_of:
            curves[played.version.name][number_of[played.tournament]] = played.running_elo
    return chart_of({name: list(curve.items()) for name, curve in curves.items()})
