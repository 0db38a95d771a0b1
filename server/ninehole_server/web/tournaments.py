"""The pages of tournaments and their matches."""

import io
from collections.abc import Iterator
from dataclasses import replace

from sqlmodel import Session, col
from starlette.requests import Request
from starlette.responses import Response

from ninehole_server.arena.refusals import Forbidden, NotFound, TooLarge
from ninehole_server.model.intake import HOST_ONLY
from ninehole_server.model.matches import FaultCause, MatchRecord
from ninehole_server.store import search
from ninehole_server.store.match_ids import find_match
from ninehole_server.store.matches import records_of
from ninehole_server.store.names import find_bot
from ninehole_server.store.tables import Tournament
from ninehole_server.store.tournaments import StoredTournament, latest_tournaments
from ninehole_server.views.matches import match_document, write_jsonl
from ninehole_server.views.reports import found_document, standings_document, tournament_document
from ninehole_server.web.faults import for_outsiders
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
    parts = site.remembered(("page", repr(stored)), lambda: PageParts(session, stored, HOST_ONLY))
    leaders, document = parts.leaders, standings_document(parts.report)
    for row in (*document["standings"], *document["left_out"]):  # The page shows no more than this.
        row |= {
            key: row[key] and for_outsiders(row[key]) for key in ("reason", "cause") if key in row
        }
        del row["id"], row["display_name"]
    del document["skipped"], document["identical"]
    document["head_to_head"] = [
        {"bot": bot, "rival": rival, **met._asdict()}
        for bot in leaders.rivals
        for rival in leaders.rivals
        if (met := leaders.meetings(bot, rival))
    ]
    document["running_elo"] = leaders.curves
    document["notable"] = [
        {"title": each.title, "reason": each.reason, "match": each.match.key.match_id}
        for each, _ in parts.replays
    ]
    document["fault_causes"] = [
        {"bot": summary.standing.name, "count": count, "kind": kind, "detail": detail}
        for summary in parts.faults
        for count, kind, detail in summary.groups
    ]
    can_export = stored.finished and stored.matches <= MOST_EXPORTED
    return Page("page.html", document, vars(parts) | {"ladders": None, "can_export": can_export})


def matches_page(site: Site, session: Session, request: Request) -> Page:
    stored, asked = site.tournament(session, request.path_params["id"]).shown, request.query_params
    bot = or_not_found(lambda: find_bot(asked["bot"], stored.names)) if asked.get("bot") else None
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
    stored = site.public(stored)
    record = public_record(stored, record)
    shown = site.remembered(
        ("match", stored.id, record.key), lambda: shown_match(record, stored.rules)
    )
    costs = [
        {"hole": hole["number"], "move": frame - 1, "comment": words}
        for hole in shown.holes
        for frame, (words, _) in hole["costs"].items()
    ]
    document = match_document(stored, record) | {"tournament": str(stored.id), "mistakes": costs}
    return Page("site/match.html", document, {"tournament": stored, "shown": shown})


def export(site: Site, session: Session, id: str) -> Response:
    stored = site.tournament(session, id)
    if not stored.finished:
        raise NotFound("it is not over, so its deals are still secret")
    if stored.matches > MOST_EXPORTED:
        raise TooLarge(
            f"the limit is {MOST_EXPORTED:,} matches. Ask the host to run: ninehole export"
        )

    def records() -> Iterator[MatchRecord]:
        return (public_record(stored, record) for record in records_of(session, stored))

    write_jsonl(out := io.StringIO(), stored, records())
    saved_as = {"Content-Disposition": f'attachment; filename="tournament-{stored.id}.jsonl"'}
    return Response(out.getvalue(), headers=saved_as, media_type="application/jsonl")


def public_record(stored: StoredTournament, record: MatchRecord) -> MatchRecord:
    def public(cause: FaultCause) -> FaultCause:
        return FaultCause(cause.kind, "" if stored.hides_faults else for_outsiders(cause.detail))

    return replace(record, faults=tuple(replace(f, cause=public(f.cause)) for f in record.faults))
