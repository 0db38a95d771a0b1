"""A page for one entrant. Of the others it has only what the public may see."""

from typing import Any

from sqlmodel import Session

from ninehole_server.intake.notebooks.left_out import left_out_of
from ninehole_server.judge.summary import Summary
from ninehole_server.judge.values import usual_judge
from ninehole_server.model.people import HOST
from ninehole_server.ratings.meetings import HeadToHead, head_to_head
from ninehole_server.store import arenas
from ninehole_server.store.authors import authors_in, seen_by
from ninehole_server.store.counting import counted_results, played_in
from ninehole_server.store.logs import BotLog, log_of
from ninehole_server.store.matches import records_named, sample_of_records
from ninehole_server.store.reports import report_on
from ninehole_server.store.stored import StoredTournament
from ninehole_server.store.tables import Tournament
from ninehole_server.store.tournaments import find_tournament
from ninehole_server.store.versions import find_version, load_version
from ninehole_server.views.audiences import leaders_only, with_errors
from ninehole_server.views.bots import arena_rivals
from ninehole_server.views.gradebook import Grade, arena_gradebook, tournament_gradebook
from ninehole_server.views.ladders import arena_ladder
from ninehole_server.web.rendering import render
from ninehole_server.web.replays import ShownMatch, shown_match
from ninehole_server.workbench.reviews import review_stored

REVIEWED_MATCHES = 30
MOST_MISTAKES = 3
Rivals = list[tuple[str, HeadToHead]]
Part = tuple[StoredTournament, str]
"""A tournament, and the entrant's name in it."""


class TournamentFeedback:
    """Its session is for the pages' audience. Only each one's own grade is read as the host."""

    def __init__(self, session: Session, id: int) -> None:
        self._session = session
        self._seen = with_errors(session, leaders_only(session, find_tournament(session, str(id))))
        with seen_by(session, HOST):
            report = report_on(session, find_tournament(session, str(id)))
            self.gradebook = tournament_gradebook(session, report)
        self._labels = dict(zip(report.tournament.names, self._seen.names, strict=True))
        self._ranked = [self._labels[row.name] for row in report.standings if not row.withdrawn]
        results = counted_results(session, self._seen)
        self._met = head_to_head(results, set(self._ranked))

    def page_for(self, grade: Grade) -> str:
        seen, label = self._seen, self._labels.get(grade.entrant) if grade.version else None
        rivals = [
            (name, met) for name in self._ranked if (met := self._met.get((label or "", name)))
        ]
        part, out = (seen, label) if label else None, seen.not_counted.get(label or "")
        about: dict[str, Any] = {
            "title": seen.name,
            "label": label,
            "out": out,
            "ranked": len(self._ranked),
        }
        about["plays_like"] = seen.entries[label].plays_like if label else None
        return _page(self._session, grade, part, rivals, about)


class ArenaFeedback:
    """The results are those of the whole arena. The log and the review are of the last round."""

    def __init__(self, session: Session) -> None:
        self._session, self._ladder = session, arena_ladder(session, running=False)
        with seen_by(session, HOST):
            self.gradebook = arena_gradebook(session)

    def page_for(self, grade: Grade) -> str:
        assert grade.member
        session, authors = self._session, authors_in(self._session)
        part, rivals, label = None, [], authors.name_of(grade.member.author)
        if grade.version:
            version = find_version(session, label, grade.version)
            listed = {row.version for row in self._ladder.showing(top=authors.audience.top).rows}
            rivals = [
                (r.name, met) for r, met in arena_rivals(session, version).items() if r in listed
            ]
            if last := played_in(session, version.id, True, Tournament.format == "arena"):
                seen = with_errors(session, leaders_only(session, last[0]))
                part = seen, seen.names[last[0].names.index(last[1])]
        out = {"banned": "the host banned you", "paused": grade.problem}.get(grade.status)
        title, ranked = arenas.require_arena(session).name, len(self._ladder.rows)
        about: dict[str, Any] = {"title": title, "label": label, "out": out, "ranked": ranked}
        own = (row.plays_like for row in self._ladder.rows if row.version.name == label)
        about["plays_like"] = next(own, None)
        return _page(session, grade, part, rivals, about)


def _page(
    session: Session, grade: Grade, part: Part | None, rivals: Rivals, about: dict[str, Any]
) -> str:
    log, review, replays, tournament = None, None, [], None
    not_run: list[str] = []
    if part:
        tournament, name = part
        log = log_of(session, tournament, name)
        entry = tournament.entries[name]
        not_run = left_out_of(load_version(session, entry.version_id, entry.launch))
        if judge := usual_judge(tournament.rules, tournament.seats):
            review = review_stored(session, tournament, name, REVIEWED_MATCHES, judge)
        replays = _replays(session, tournament, log, review)
    return render(
        "feedback.html",
        **about,
        tournament=tournament,
        grade=grade,
        rivals=rivals,
        not_run=not_run,
        log=log,
        review=review if review and review.matches else None,
        most_mistakes=MOST_MISTAKES,
        replays=replays,
    )


def _replays(
    session: Session, tournament: StoredTournament, log: BotLog, review: Summary | None
) -> list[tuple[dict[str, str], ShownMatch]]:
    """Different matches, each with a title. Each opens at the move that it is shown for."""
    moves = [
        ("Your commonest fault", group.record, group.first.hole, group.first.move)
        for group in log.groups[:1]
    ]
    for number, mistake in enumerate(review.worst[:MOST_MISTAKES] if review else (), start=1):
        record = records_named(session, tournament, mistake.match)[0]
        moves.append((f"Mistake {number}", record, mistake.hole, mistake.move))
    if not moves:
        about = {"title": "One of your matches", "reason": "", "bot": log.name}
        records = sample_of_records(session, tournament, log.name, 1)
        return [(about, shown_match(record, tournament.rules)) for record in records]
    found = {}
    for title, record, hole, move in moves:
        if record.key not in found:
            about = {"title": title, "reason": f"Hole {hole + 1}, move {move + 1}."}
            about |= {"bot": log.name, "start": f"{hole + 1}.{move + 1}"}
            holes = [its_hole for _, other, its_hole, _ in moves if other.key == record.key]
            found[record.key] = about, shown_match(record, tournament.rules, with_holes=holes)
    return list(found.values())
