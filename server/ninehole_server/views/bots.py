"""One bot's record, in an arena or across tournaments, and its author's uploads and challenges."""

from dataclasses import dataclass
from typing import NamedTuple

from sqlmodel import Session

from ninehole_server.ratings.ladder import Version as Label
from ninehole_server.ratings.meetings import HeadToHead, head_to_head
from ninehole_server.store import arenas, challenges
from ninehole_server.store.arena_tables import Account, Submission
from ninehole_server.store.authors import authors_in
from ninehole_server.store.counting import counted_results, played_in
from ninehole_server.store.stored import StoredTournament
from ninehole_server.store.tables import Tournament, Version
from ninehole_server.views.ladders import LadderView, row_document
from ninehole_server.views.reports import Document, timestamp

_MOST_RIVALS, _MOST_LOSSES = 50, 3
_VERDICTS = {"first": "better", "second": "worse"}


class Step(NamedTuple):
    """A version's rating after one tournament or round."""

    tournament: int
    version: int
    elo: float


@dataclass(frozen=True)
class BotRecord:
    name: str
    version: Version
    """The one that `latest` and `rivals` are about."""
    versions: list[Version]
    ladders: list[LadderView]
    """Those that it is on, with only its own rows. The one where it played last is first."""
    history: list[Step]
    """On the first of the ladders."""
    latest: tuple[StoredTournament, str] | None
    rivals: dict[Label, HeadToHead]

    def document(self) -> Document:
        rows = {row.version.number: row for ladder in self.ladders[:1] for row in ladder.rows}
        unrated = {"current": False, "matches": 0, "elo": None, "elo_low": None, "elo_high": None}
        versions = [
            {"version": each.number, "created": timestamp(each.created_at)}
            | (row_document(rows[each.number]) if each.number in rows else unrated)
            for each in reversed(self.versions)
        ]
        return {
            "name": self.name,
            "version": self.version.number,
            "versions": [row | {"plays": row["current"]} for row in versions],
            "ladders": [
                {"title": ladder.title, "ratings": list(map(row_document, ladder.rows))}
                for ladder in self.ladders
            ],
            "history": [
                {"tournament": str(id), "version": version, "elo": round(elo, 2)}
                for id, version, elo in self.history
            ],
            "head_to_head": [
                {"rival": rival.name, "version": rival.number, **met.counts}
                | {"margin": round(met.margin.value, 3)}
                for rival, met in self.rivals.items()
            ],
            "latest": self.latest
            and {"tournament": str(self.latest[0].id), "name": self.latest[1]},
        }


def bot_record(
    session: Session,
    versions: list[Version],
    version: Version,
    ladders: list[LadderView],
    most: int,
) -> BotRecord:
    """Of one of an author's `versions`. Its history has at `most` so many steps."""
    name = authors_in(session).name_of(version.author_id)
    ladders = [shown for ladder in reversed(ladders) if (shown := ladder.showing(name)).rows]
    latest, history, rivals = played_in(session, version.id, newest=True), [], {}
    if ladders and ladders[0].arena:
        numbers = {each.id: each.number for each in versions}
        parts = arenas.history_of(session, numbers, most)
        history = [Step(p.tournament_id, numbers[p.version_id], p.elo) for p in parts if p.elo]
    elif ladders:
        past = ladders[0].past
        played = {a.tournament: a.version.number for a in past.history if a.version.name == name}
        history = [Step(id, played[id], elo) for id, (elo, _) in past.progress_of(name).items()]
    if latest and latest[0].in_arena:
        rivals = arena_rivals(session, version)
    elif latest:
        stored, own = latest
        results = (result for result in counted_results(session, stored) if own in result.bots)
        for (bot, rival), met in head_to_head(results, stored.entries).items():
            if bot == own:
                rivals[Label(stored.entries[rival].bot, stored.entries[rival].version)] = met
    rivals = dict(list(rivals.items())[:_MOST_RIVALS])
    return BotRecord(name, version, versions, ladders, history, latest, rivals)


def arena_rivals(session: Session, version: Version) -> dict[Label, HeadToHead]:
    """Over all rounds, with the luck taken out of the margins. The most often met is first."""
    authors, found = authors_in(session), {}
    for (first, second), sums in arenas.sums_by_pair(session, version.id).items():
        rival = session.get_one(Version, second if first == version.id else first)
        label = Label(authors.name_of(rival.author_id), rival.number)
        found[label] = HeadToHead.of_sums(sums, for_first=first == version.id)
    return dict(sorted(found.items(), key=lambda item: -sum(item[1].counts.values())))


def submission_document(session: Session, account: Account, submission: Submission) -> Document:
    """For its author alone."""
    version = session.get(Version, submission.version_id) if submission.version_id else None
    return {
        "name": authors_in(session).name_of(account.author_id),
        "version": version and version.number,
        "accepted": version is not None,
        "problem": submission.problem,
        "warnings": submission.warnings.splitlines(),
        "sent": timestamp(submission.created_at),
        "verdict": _verdict(session, account, submission),
    }


def _verdict(session: Session, account: Account, submission: Submission) -> Document | None:
    if submission.previous_id is None:
        return None
    verdict: Document = {"against": session.get_one(Version, submission.previous_id).number}
    duel = session.get(Tournament, submission.duel_id) if submission.duel_id else None
    if duel is None:
        will_come = account.version_id == submission.version_id
        return verdict | {"result": "waiting" if will_come else "skipped"}
    return verdict | _duel_result(session, account, duel)


def challenge_document(session: Session, account: Account, challenge: Tournament) -> Document:
    """For the challenger alone."""
    own, rival = challenges.versions_in(session, challenge)
    losses = challenges.worst_losses(session, challenge, _MOST_LOSSES)
    counts = challenge.finished_at and not challenge.void
    return {
        "version": own.number,
        "rival": authors_in(session).name_of(rival.author_id),
        "rival_version": rival.number,
        "sent": timestamp(challenge.started_at),
        **_duel_result(session, account, challenge),
        "worst_losses": [loss._asdict() for loss in losses if counts],
    }


def _duel_result(session: Session, account: Account, duel: Tournament) -> Document:
    if not (duel.finished_at or duel.void):
        return {"result": "waiting"}
    if problem := arenas.why_unplayed(session, duel.id, account.author_id):
        return {"result": "unplayed", "matches": 0, "problem": problem}
    if duel.void:
        return {"result": "skipped"}
    outcome = duel.outcome or {}
    figures = {key: outcome.get(key) for key in ("matches", "margin", "margin_low", "margin_high")}
    result = _VERDICTS.get(outcome["verdict"], outcome["verdict"])
    return {"result": result, "tournament": str(duel.id), **figures}
