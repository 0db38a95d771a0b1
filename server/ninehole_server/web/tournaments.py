"""The pages of tournaments and their matches."""

import io
import math
import re

from sqlmodel import Session, col, select
from starlette.requests import Request
from starlette.responses import Response

from ninehole.rules.spelling import unknown
from ninehole_server.arena.refusals import Forbidden, NotFound, Refusal, TooLarge
from ninehole_server.replay.walk import played_holes
from ninehole_server.store import search
from ninehole_server.store.match_ids import find_match
from ninehole_server.store.matches import records_of
from ninehole_server.store.names import entrant_named, find_entrant
from ninehole_server.store.stored import StoredTournament
from ninehole_server.store.tables import Match, Tournament, Version
from ninehole_server.store.tournaments import confirmation_of, latest_tournaments
from ninehole_server.terminal.reports.tunings import effects_table, verdict_lines
from ninehole_server.util.text import count
from ninehole_server.views.matches import match_document, write_jsonl
from ninehole_server.views.reports import found_document, standings_document, tournament_document
from ninehole_server.views.workbench import tuning_document
from ninehole_server.web.page import PageParts
from ninehole_server.web.replays import shown_match
from ninehole_server.web.site import Page, Site, or_not_found

MOST_EXPORTED = 2000  # Matches. Any round of an arena has fewer.
TOURNAMENTS_A_PAGE, MATCHES_A_PAGE = 30, 100
_FILTERS = {
    "losses": "Its losses",
    "close": "Close matches",
    "upsets": "Upsets",
    "faults": "Matches with faults",
}
_HAS_MATCHES = select(Match.id).where(Match.tournament_id == Tournament.id).exists()
_IS_LISTED = (col(Tournament.format) != "match") | _HAS_MATCHES  # Not a game that was left.


def list_page(site: Site, session: Session, request: Request) -> Page:
    """A page starts before an id, so it stays the same while new rounds are added."""
    before = _number_in(request, "before")
    older = [col(Tournament.id) < before] if before else []
    found = latest_tournaments(session, TOURNAMENTS_A_PAGE + 1, _IS_LISTED, *older)
    shown = found[:TOURNAMENTS_A_PAGE]
    document = {
        "tournaments": list(map(tournament_document, shown)),
        "before": shown[-1].id if len(found) > len(shown) else None,
    }
    links = {}
    if before:
        ids = select(Tournament.id).where(_IS_LISTED, col(Tournament.id) >= before)
        next_id = session.exec(ids.order_by(col(Tournament.id)).offset(TOURNAMENTS_A_PAGE)).first()
        links["Newer"] = f"/tournaments?before={next_id}" if next_id else "/tournaments"
    if document["before"]:
        links["Older"] = f"/tournaments?before={document['before']}"
    return Page("site/tournaments.html", document, {"links": links})


def _number_in(request: Request, name: str) -> int | None:
    if not (typed := request.query_params.get(name)):
        return None
    if not re.fullmatch(r"[1-9][0-9]{0,15}", typed):
        raise Refusal(f'in the address, {name} must be a number from 1, and not "{typed:.20}"')
    return int(typed)


def tournament_page(site: Site, session: Session, request: Request) -> Page:
    stored = site.tournament(session, request.path_params["id"])
    if stored.format == "tuning":
        return _tuning_page(session, stored)
    parts = site.remembered(("page", repr(stored)), lambda: PageParts(session, stored))
    leaders, document = parts.leaders, standings_document(parts.report)
    document["head_to_head"] = [
        {"bot": bot, "rival": rival, **met.counts}
        for bot in leaders.rivals
        for rival in leaders.rivals
        if (met := leaders.meetings.get((bot, rival)))
    ]
    document["running_elo"] = leaders.curves
    document["notable"] = [
        {"title": each.title, "reason": each.reason, "match": each.match.key.match_id}
        for each, _ in parts.replays
    ]
    document["fault_causes"] = [
        {"bot": summary.standing.name, "count": count, "kind": kind}
        for summary in parts.faults
        for kind, count in summary.kinds
    ]
    can_export = stored.finished and stored.is_verifiable and stored.matches <= MOST_EXPORTED
    return Page("page.html", document, vars(parts) | {"ladders": None, "can_export": can_export})


def _tuning_page(session: Session, stored: StoredTournament) -> Page:
    """Its candidates play under one name, so it has no standings."""
    tuning = tuning_document(stored, confirmation_of(session, stored.id))
    more = {"verdict": list(verdict_lines(tuning)), "effects": effects_table(tuning, True)[1]}
    return Page("site/tuning.html", tournament_document(stored) | {"tuning": tuning}, more)


def matches_page(site: Site, session: Session, request: Request) -> Page:
    stored, asked = site.tournament(session, request.path_params["id"]), request.query_params
    typed, only, page = asked.get("bot"), asked.get("only"), _number_in(request, "page") or 1
    bot = or_not_found(lambda: find_entrant(session, stored, typed)) if typed else None
    if only and only not in _FILTERS:
        raise Refusal(unknown("filter", only[:20], _FILTERS))
    if only == "losses" and not bot:
        raise Refusal("choose the bot whose losses you want to see")
    wanted = search.MatchFilter(bot, **{name: name == only for name in _FILTERS})
    skip = (page - 1) * MATCHES_A_PAGE
    found, total = search.find_matches(session, stored, wanted, MATCHES_A_PAGE, skip)
    pages = max(1, math.ceil(total / MATCHES_A_PAGE))
    if page > pages:
        raise NotFound(f"there is no page {page}: the list has {count(pages, 'page')}")
    over = [match for match in found if search.deal_is_over(session, stored, match.key)]
    links = {
        words: f"?{request.url.include_query_params(page=other).query}"
        for words, other in {"Previous": page - 1, "Next": page + 1}.items()
        if 1 <= other <= pages
    }
    document = found_document(stored, over, total) | {"page": page, "pages": pages}
    more = {"stored": stored, "bot": bot, "only": only, "filters": _FILTERS, "links": links}
    return Page("site/matches.html", document, more | {"hidden": len(found) - len(over)})


def match_page(site: Site, session: Session, request: Request) -> Page:
    id, asked = request.path_params["id"], request.query_params
    stored, record = or_not_found(lambda: find_match(session, id, asked.get("tournament")))
    if not search.deal_is_over(session, stored, record.key):
        raise Forbidden("its cards are still to be played from another seat, so they are secret")
    seats, typed, hole = record.key.seats, asked.get("bot"), _number_in(request, "hole")
    bot = entrant_named(session, stored.with_only(seats), typed) if typed else None
    if typed and not bot:
        raise NotFound(f'the bot "{typed:.100}" did not play in this match')
    if hole and hole > (played := len(played_holes(record, stored.rules))):
        raise NotFound(f"this match has only {count(played, 'hole')}")
    shown = site.remembered(
        ("match", stored.id, record.key, hole),
        lambda: shown_match(record, stored.rules, with_holes=[hole - 1] if hole else []),
    )
    costs = [
        {"hole": each["number"], "move": frame - 1, "seat": each["frames"][frame][0]}
        | {"cost": cost, "comment": words}
        for each in shown.holes
        for frame, (words, _, cost) in each["costs"].items()
    ]
    document = match_document(stored, record) | {"tournament": str(stored.id), "mistakes": costs}
    is_own = "own" in asked  # The link on the page of a game says so.
    person = "Your seat" if is_own else "A person"
    labels = [person if _is_a_person(session, stored, name) else name for name in seats]
    more = {"tournament": stored, "shown": shown, "seats": seats, "bot": bot}
    more |= {"labels": labels, "is_own": is_own}
    return Page("site/match.html", document, more)


def _is_a_person(session: Session, stored: StoredTournament, name: str) -> bool:
    """In a single match, a person's is the one seat that has no program."""
    entry = stored.entries[name]
    if stored.format != "match" or entry.deleted:
        return False
    launch = session.get_one(Version, entry.version_id).launch
    return not (launch["entry"] or launch["command"])


def export(site: Site, session: Session, id: str) -> Response:
    stored = site.tournament(session, id)
    if not stored.finished:
        raise NotFound("it is not over, so its deals are still secret")
    if not stored.is_verifiable:
        raise NotFound("its deals derive from names that are not public, so it has no download")
    if stored.matches > MOST_EXPORTED:
        raise TooLarge(
            f"the limit is {MOST_EXPORTED:,} matches. Ask the host to run: ninehole export"
        )

    write_jsonl(out := io.StringIO(), stored, records_of(session, stored))
    saved_as = {"Content-Disposition": f'attachment; filename="tournament-{stored.id}.jsonl"'}
    return Response(out.getvalue(), headers=saved_as, media_type="application/jsonl")
