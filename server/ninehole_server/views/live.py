"""What is being played now, read from the store. It has only deals that are over."""

from pathlib import Path
from typing import Any, NamedTuple

from sqlmodel import Session, col, select

from ninehole.rules.options import options_of
from ninehole_server.model.matches import MatchRecord
from ninehole_server.store.arenas import arena_in
from ninehole_server.store.locks import running_tournaments
from ninehole_server.store.matches import check_matches, records_of
from ninehole_server.store.reports import report_on
from ninehole_server.store.search import deal_is_over
from ninehole_server.store.stored import StoredTournament
from ninehole_server.store.tables import Match, Tournament
from ninehole_server.store.tournaments import latest_tournaments
from ninehole_server.views.ladders import arena_ladder, front_document
from ninehole_server.views.reports import Document, rating_fields, stages_document

_RESULTS, _LOOKED_AT = 10, 40


class Live(NamedTuple):
    document: Document
    featured: tuple[StoredTournament, MatchRecord] | None = None


def read_live(
    session: Session, db: Path, arena_is_running: bool, wanted: StoredTournament | None = None
) -> Live:
    """With none `wanted`, an arena's latest round, or else the newest tournament that is running,
    or else the one that saved a match last. An arena's ladder stands for the round's standings."""
    arena = None if wanted else arena_in(session)
    document: Document = {"arena": None, "tournament": None, "standings": [], "stages": []}
    document |= {"results": [], "also_running": []}
    running_ids, running = running_tournaments(db), []
    if arena:
        ladder = front_document(arena_ladder(session, arena_is_running))
        document |= {"arena": ladder["arena"], "standings": ladder["ladder"]}
    kind = Tournament.format == "arena" if arena else Tournament.format != "match"
    if not arena:
        is_running = col(Tournament.id).in_(running_ids), col(Tournament.finished_at).is_(None)
        running = latest_tournaments(session, len(running_ids), kind, *is_running)
    stored = wanted or (running[0] if running else _last_played(session, kind))
    if not stored:
        return Live(document)
    document["also_running"] = [
        {"id": str(each.id), "name": each.name} for each in running if each.id != stored.id
    ]
    if not arena:
        report = report_on(session, stored)
        document["stages"] = stages_document(report.stages)
        document["standings"] = [
            {"name": row.name, "rank": None if row.withdrawn else row.rank, "matches": row.matches}
            | rating_fields(row.rating)
            for row in report.standings
        ]
    document["tournament"] = {
        "id": str(stored.id),
        "name": stored.name,
        "format": stored.format,
        "rules": options_of(stored.rules),
        "running": not stored.finished and stored.id in running_ids,
        "finished": stored.finished,
        "void": stored.void,
        "matches": stored.matches,
        "scheduled": stored.scheduled,
    }
    records = _latest_records(session, stored)
    document["results"] = list(map(_result, records))
    return Live(document, (stored, records[0]) if records else None)


def _last_played(session: Session, kind: Any) -> StoredTournament | None:
    newest = select(Match.tournament_id).join(Tournament).where(kind).order_by(col(Match.id).desc())
    found = latest_tournaments(session, 1, Tournament.id == session.exec(newest.limit(1)).first())
    return found[0] if found else None


def _latest_records(session: Session, stored: StoredTournament) -> list[MatchRecord]:
    """Newest first."""
    check_matches(session, stored)
    own = select(Match.id, Match.code).where(Match.tournament_id == stored.id)
    latest = dict(session.exec(own.order_by(col(Match.id).desc()).limit(_LOOKED_AT)).all())
    by_code = {r.key.match_id: r for r in records_of(session, stored, col(Match.id).in_(latest))}
    records: list[MatchRecord] = []
    for record in filter(None, map(by_code.get, latest.values())):
        if len(records) < _RESULTS and deal_is_over(session, stored, record.key):
            records.append(record)
    return records


def _result(record: MatchRecord) -> Document:
    return {
        "id": record.key.match_id,
        "seats": record.key.seats,
        "totals": record.totals,
        "places": record.places,
        "forfeits": record.forfeits,
        "key": record.key.deal_key.hex(),
        "moves": record.moves.hex(),
    }
