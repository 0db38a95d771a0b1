"""The report on one tournament, as a single page."""

import time
from typing import TextIO

from sqlmodel import Session

from ninehole_server.model.intake import HOST_ONLY, Audience
from ninehole_server.store.audiences import shown_to
from ninehole_server.store.ladders import rated_games
from ninehole_server.store.matches import records_among, results_of
from ninehole_server.store.reports import report_on
from ninehole_server.store.search import notable_matches
from ninehole_server.store.tournaments import StoredTournament
from ninehole_server.web.faults import fault_summaries
from ninehole_server.web.ladders import ladders_for
from ninehole_server.web.leaders import Leaders
from ninehole_server.web.rendering import render
from ninehole_server.web.replays import shown_match

MOST_STANDINGS = 1000


class PageParts:
    """Its attributes are the values of the template."""

    def __init__(self, session: Session, stored: StoredTournament, audience: Audience) -> None:
        self.tournament = tournament = shown_to(session, stored, audience)
        self.report = report = report_on(session, tournament)
        self.started = time.strftime("%Y-%m-%d", time.localtime(tournament.started_at))
        self.bots = len(tournament.entries) - len(tournament.replaced)
        self.standings, self.stages = report.standings[:MOST_STANDINGS], report.stages
        self.leaders = Leaders(report, results_of(session, tournament))
        self.faults, self.bots_with_faults = fault_summaries(session, report)
        notable = notable_matches(session, report)
        records = records_among(session, tournament, [each.match.key for each in notable])
        self.replays = [
            (each, shown_match(record, tournament.rules, each.kind == "faults"))
            for each, record in zip(notable, filter(None, records), strict=True)
        ]


def write_page(
    out: TextIO,
    session: Session,
    tournament: StoredTournament,
    with_ladder: bool = False,
    audience: Audience = HOST_ONLY,
) -> None:
    parts = PageParts(session, tournament, audience)
    games = rated_games(session, audience, with_past=True) if with_ladder else []
    ladders = ladders_for(tournament, games) if with_ladder else None
    out.write(render("page.html", **vars(parts), games=len(games), ladders=ladders))
