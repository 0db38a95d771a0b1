"""What `--json` prints."""

from datetime import UTC, datetime
from typing import Any

from ninehole_server.model.likeness import Likeness
from ninehole_server.model.stages import Stage
from ninehole_server.ratings.fit import Estimate
from ninehole_server.store.logs import BotLog
from ninehole_server.store.reports import Report
from ninehole_server.store.search import FoundMatch
from ninehole_server.store.stored import StoredTournament

Document = dict[str, Any]


def standings_document(report: Report) -> Document:
    tournament, exported = report.tournament, report.tournament.exported_names
    return {
        **tournament_document(tournament),
        "decisions": report.decisions,
        "skipped": list(map(str, tournament.intake.broken)),
        "left_out": [
            {"name": name, **_member(tournament, name), "missing": missing, "cause": cause}
            for name, cause, missing, *_ in tournament.intake.left_out
        ],
        "replaced": {} if tournament.hidden else tournament.replaced,
        "identical": tournament.intake.identical,
        "stages": stages_document(report.stages),
        **({"duel": report.duel} if report.duel else {}),
        **(report.order._asdict() if report.order else {}),
        "standings": [
            {
                "name": row.name,
                "rank": row.rank,
                "result": row.result,
                "matches": row.matches,
                "wins": row.wins,
                "ties": row.ties,
                "losses": row.losses,
                "points_per_hole": row.points_per_hole and round(row.points_per_hole, 4),
                **rating_fields(row.rating),
                "close_to_next": row.close_to_next,
                "faults": row.faults,
                "forfeits": row.forfeits,
                "withdrawn": row.withdrawn is not None,
                "lead_per_hole": row.lead_per_hole and round(row.lead_per_hole, 4),
                "reason": row.withdrawn,
                "seat_name": exported[row.name],
                **likeness_fields(tournament.entries[row.name].plays_like),
                **_member(tournament, tournament.entries[row.name].bot),
            }
            for row in report.standings
        ],
    }


def stages_document(stages: list[Stage]) -> list[Document]:
    return [
        {"title": title, "ties": [vars(tie) | {"explanation": tie.explanation} for tie in ties]}
        for title, ties in stages
    ]


def _member(tournament: StoredTournament, bot: str) -> Document:
    member = next((each.sender for each in tournament.members_of(bot)), None)
    return {"id": member and (member.id or None), "display_name": member and member.display_name}


def tournament_document(tournament: StoredTournament) -> Document:
    return {
        "tournament": str(tournament.id),
        "name": tournament.name,
        "started": timestamp(tournament.started_at),
        "finished": tournament.finished,
        "practice": tournament.practice,
        "rated": tournament.rated,
        "void": tournament.void,
        "void_reason": tournament.void_reason,
        "format": tournament.format,
        "seats": tournament.seats,
        "bots": tournament.names if tournament.shows_errors else sorted(tournament.names),
        "commitment": tournament.commitment,
        "scheduled": tournament.scheduled,
        "matches": tournament.matches,
    }


def log_document(log: BotLog) -> Document:
    return {
        "name": log.name,
        "withdrawn": log.withdrawn,
        "void": log.void,
        "left_out": log.left_out,
        "output": log.output,
        "match": log.match and log.match.match_id,
        "printed": [
            {"hole": hole, "move": move, "text": text} for _, hole, move, text in log.printed
        ],
        "faults": [
            {
                "kind": group.first.cause.kind,
                "detail": group.first.cause.detail,
                "count": group.count,
                "match": group.record.key.match_id,
                "hole": group.first.hole,
                "move": group.first.move,
                "trace": group.first.cause.trace,
            }
            for group in log.groups
        ],
    }


def found_document(tournament: StoredTournament, matches: list[FoundMatch], total: int) -> Document:
    rows = list(map(_match_row, matches))
    return {"tournament": str(tournament.id), "found": total, "matches": rows}


def _match_row(match: FoundMatch) -> Document:
    key, result, upset = match.key, match.result, match.upset
    return {
        "id": key.match_id,
        "deal": key.deal_id,
        "stage": key.stage,
        "round": key.round,
        "rotation": key.rotation,
        "seats": result.bots,
        "totals": result.totals,
        "places": result.places,
        "fault_counts": result.faults,
        "forfeits": result.forfeited_seats,
        "margin": match.margin,
        "upset": upset and upset._asdict() | {"elo_gap": round(upset.elo_gap, 2)},
    }


def timestamp(seconds: int) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat()


def likeness_fields(found: Likeness | None) -> Document:
    return {"plays_like": found and found.sample, "plays_like_share": found and found.share}


def rating_fields(rating: Estimate | None) -> Document:
    values = (rating.elo, rating.low, rating.high) if rating else (None,) * 3
    keys = ("elo", "elo_low", "elo_high")
    return {key: value and round(value, 2) for key, value in zip(keys, values, strict=True)}
