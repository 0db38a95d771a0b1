"""An arena's ladder as JSON, and as a gradebook."""

import math
from typing import TextIO

from sqlmodel import Session

from ninehole_server.arena.ladder import LadderPlace, estimate_of, is_frozen, ladder_of
from ninehole_server.store.arena_tables import Account, Arena, Rating, Submission
from ninehole_server.store.arenas import accounts_in, require_arena, submissions_of
from ninehole_server.store.tables import Tournament, Version
from ninehole_server.views.reports import Document, rating_fields, timestamp
from ninehole_server.views.spreadsheets import write_rows

_COLUMNS = (
    *("id", "name", "display_name", "status", "rank", "version", "elo", "elo_low", "elo_high"),
    *("provisional", "matches", "submissions", "problem"),
)
_VERDICTS = {"first": "better", "second": "worse"}


def arena_document(arena: Arena, running: bool = True) -> Document:
    state = "paused" if arena.paused else arena.state
    return {
        "name": arena.name,
        "state": state if running or state == "settled" else "stopped",
        "notice": arena.notice,
        "deadline": arena.deadline and timestamp(arena.deadline),
        "frozen": is_frozen(arena),
        "has_roster": arena.has_roster,
        "rules": arena.rules,
        "seats": arena.seats,
        "elo_margin": arena.elo_margin,
        "rounds": arena.rounds,
    }


def arena_ladder_document(session: Session, running: bool) -> Document:
    rows = list(map(place_document, ladder_of(session)))
    return {"arena": arena_document(require_arena(session), running), "ladder": rows}


def place_document(place: LadderPlace) -> Document:
    return {
        "name": place.account.name,
        "version": place.version,
        "rank": place.rank,
        "matches": place.rating.matches,
        **rating_fields(estimate_of(place.rating)),
        "provisional": place.provisional,
        "anchor": place.account.anchor,
        "paused": place.account.paused is not None,
    }


def submission_document(session: Session, account: Account, submission: Submission) -> Document:
    """For its author alone."""
    version = session.get(Version, submission.version_id) if submission.version_id else None
    return {
        "name": account.name,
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
    if duel is None or not (duel.finished_at or duel.void):
        will_come = duel or account.version_id == submission.version_id
        return verdict | {"result": "waiting" if will_come else "skipped"}
    outcome = duel.outcome or {"verdict": "undecided", "matches": 0}
    figures = {key: outcome.get(key) for key in ("matches", "margin", "margin_low", "margin_high")}
    result = _VERDICTS.get(outcome["verdict"], outcome["verdict"])
    return verdict | {"result": result, "tournament": str(duel.id), **figures}


def write_arena_gradebook(out: TextIO, session: Session, excel: bool) -> None:
    """A row for each entrant, whether or not they have a bot that plays."""
    places = {place.account.name: place for place in ladder_of(session)}
    anchors = {name: place.rating for name, place in places.items() if place.account.anchor}
    accounts = [account for account in accounts_in(session) if not account.anchor]
    accounts.sort(key=lambda each: places[each.name].rank if each.name in places else math.inf)
    rows = []
    for account in accounts:
        sent, place = submissions_of(session, account), places.get(account.name)
        row: Document = place_document(place) if place else {}
        refused = sent[0].problem if sent else None
        row |= {"id": account.member_id, "name": account.member_name or account.name}
        row |= {"display_name": account.name, "submissions": len(sent)}
        row |= {
            "status": _status(account, bool(sent)),
            "provisional": place and int(place.provisional),
        }
        row["problem"] = account.banned or account.paused or (refused or "").partition("\n")[0]
        row |= {f"beats_{name}": place and _beats(place.rating, r) for name, r in anchors.items()}
        rows.append(row)
    write_rows(out, [*_COLUMNS, *(f"beats_{name}" for name in anchors)], rows, excel)


def _status(account: Account, has_sent: bool) -> str:
    if account.banned is not None:
        return "banned"
    if account.version_id is None:
        return "left out" if has_sent else "missing"
    return "paused" if account.paused else "played"


def _beats(own: Rating, anchor: Rating) -> str:
    if own.elo is None or anchor.elo is None:
        return "unclear"
    gap, error = own.elo - anchor.elo, math.hypot(own.error or 0, anchor.error or 0)
    return "yes" if gap > error else "no" if gap < -error else "unclear"
