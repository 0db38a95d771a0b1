"""The pages of tournaments and their matches."""

import io

from sqlmodel import Session, col
from starlette.requests import Request
from starlette.responses import Response

from ninehole_server.arena.refusals import Forbidden, NotFound, TooLarge
from ninehole_server.store import search
from ninehole_server.store.match_ids import find_match
from ninehole_server.store.matches import records_of
from ninehole_server.store.names import find_entrant
from ninehole_server.store.stored import StoredTournament
from ninehole_server.store.tables import Tournament
from ninehole_server.store.tournaments import confirmation_of, latest_tournaments
from ninehole_server.terminal.reports.tunings import effects_table, verdict_lines
from ninehole_server.views.matches import match_document, write_jsonl
from ninehole_server.views.reports import found_document, standings_document, tournament_document
from ninehole_server.views.workbench import tuning_document
from ninehole_server.web.page import PageParts
from ninehole_server.web.replays import shown_match
from ninehole_server.web.site import Page, Site, or_not_found

MOST_EXPORTED = 2000  # Matches. Any round of an arena has fewer.
_TOURNAMENTS_A_PAGE, _MATCHES_A_PAGE = 30, 100


def list_page(site: Site, session: Session, request: Request) -> Page:
    before = request.query_params.get("before", "")
    older = [col(Tournament.id) < int(before[:17])] if before.isdecimal() else []
    found = latest_tournaments(session, _TOURNAMENTS_A_PAGE, *older)
    document = {
        "tournaments": [tournament_document(each) for each in found if not each.abandoned],
        "before": found[-1].id if len(found) == _TOURNAMENTS_A_PAGE else None,
    }
    return Page("site/tournaments.html", document)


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
    typed = asked.get("bot")
    bot = or_not_found(lambda: find_entrant(session, stored, typed)) if typed else None
    wanted = search.MatchFilter(
        bot, *(asked.get("only") == k for k in ("faults", "close", "upsets"))
    )
    found, total = search.find_matches(session, stored, wanted, _MATCHES_A_PAGE)
    over = [match for match in found if search.deal_is_over(session, stored, match.key)]
    more = {"stored": stored, "bot": bot, "only": asked.get("only")}
    return Page("site/matches.html", found_document(stored, over, total), more)


def match_page(site: Site, session: Session, request: Request) -> Page:
    id, within = request.path_params["id"], request.query_params.get("tournament")
    stored, record = or_not_found(lambda: find_match(session, id, within))
    if not search.deal_is_over(session, stored, record.key):
        raise Forbidden("its cards are still to be played from another seat, so they are secret")
    shown = site.remembered(
        ("match", stored.id, record.key), lambda: shown_match(record, stored.rules)
    )
    costs = [
        {"hole": hole["number"], "move": frame - 1, "comment": words}
        for hole in shown.holes
        for frame, (words, _) in hole["costs"].items()
    ]
    document = match_document(stored, record) | {"tournament": str(stored.id), "mistakes": costs}
    return Page(
        "site/match.html",
        document,
        {"tournament": stored, "shown": shown, "seats": record.key.seats},
    )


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
