"""A page for one entrant. Of the others it has only their results, and their moves in replays."""

from sqlmodel import Session

from ninehole_server.judge.summary import Summary
from ninehole_server.judge.values import usual_judge
from ninehole_server.model.intake import Audience
from ninehole_server.model.matches import MatchRecord
from ninehole_server.ratings.meetings import head_to_head
from ninehole_server.store.audiences import shown_to
from ninehole_server.store.entrants import EntrantResult, entrant_results
from ninehole_server.store.logs import BotLog, log_of
from ninehole_server.store.matches import records_named, results_of, sample_of_records
from ninehole_server.store.reports import report_on
from ninehole_server.store.tournaments import StoredTournament
from ninehole_server.web.rendering import render
from ninehole_server.web.replays import shown_match
from ninehole_server.workbench.reviews import review_stored

REVIEWED_MATCHES = 30
MOST_MISTAKES = 3
_FAULT = "Your commonest fault"


class FeedbackPages:
    def __init__(self, session: Session, stored: StoredTournament, audience: Audience) -> None:
        self._session, self._tournament = session, stored.shown
        self._audience = audience
        self._report = report_on(session, self._tournament)
        self._labels = dict(
            zip(stored.shown.names, shown_to(session, stored, audience).names, strict=True)
        )
        self._judge = usual_judge(stored.rules, stored.seats)
        counted = self._tournament.entries.keys() - self._tournament.not_counted.keys()
        self._met = head_to_head(results_of(session, self._tournament), stored.rules.holes, counted)
        results = entrant_results(self._report)
        self.entrants = [r for r in results if r.name and not (r.entry and r.entry.is_sample)]

    def page_for(self, entrant: EntrantResult) -> str:
        name, session, standings = entrant.name, self._session, self._report.standings
        log, review, replays = None, None, []
        if entrant.entry:
            seen = self._tournament.relabelled(self._labels)
            own = self._labels[name]
            log = log_of(session, seen, own)
            if self._judge:
                review = review_stored(session, seen, own, REVIEWED_MATCHES, self._judge)
            replays = [
                (about, shown_match(record, seen.rules, about["title"] == _FAULT))
                for about, record in _worth_seeing(session, seen, log, review)
            ]
        return render(
            "feedback.html",
            tournament=self._tournament,
            entrant=entrant,
            hides_reason=self._audience.display_names and entrant.status == "void",
            label=self._labels.get(name),
            ranked=sum(not row.withdrawn for row in standings),
            rivals=[
                (self._labels[row.name], met)
                for row in standings
                if (met := self._met.get((name, row.name)))
            ],
            log=log,
            review=review if review and review.matches else None,
            most_mistakes=MOST_MISTAKES,
            replays=replays,
        )


def _worth_seeing(
    session: Session, tournament: StoredTournament, log: BotLog, review: Summary | None
) -> list[tuple[dict[str, str], MatchRecord]]:
    """Different matches, each with a title and a reason."""
    wanted = [
        (group.record, _FAULT, f"Hole {group.first.hole + 1}, move {group.first.move + 1}.")
        for group in log.groups[:1]
    ]
    for number, mistake in enumerate(review.worst[:MOST_MISTAKES] if review else (), start=1):
        record = records_named(session, tournament, mistake.match)[0]
        wanted.append(
            (record, f"Mistake {number}", f"Hole {mistake.hole + 1}, move {mistake.move + 1}.")
        )
    if not wanted:
        records = sample_of_records(session, tournament, log.name, 1)
        wanted = [(record, "One of your matches", "") for record in records]
    found: dict[str, tuple[dict[str, str], MatchRecord]] = {}
    for record, title, reason in wanted:
        found.setdefault(record.key.match_id, ({"title": title, "reason": reason}, record))
    return list(found.values())
