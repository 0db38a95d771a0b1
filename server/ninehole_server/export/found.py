"""What `list --matches --json` prints."""

from ninehole_server.export.reports import Document
from ninehole_server.store.finding import Found
from ninehole_server.store.tournaments import StoredTournament


def found_document(tournament: StoredTournament, matches: list[Found], total: int) -> Document:
    return {"tournament": str(tournament.id), "found": total, "matches": list(map(_row, matches))}


def _row(match: Found) -> Document:
    match_key, result, upset = match.key, match.result, match.upset
    return {
        "id": match_key.match_id,
        "deal": match_key.deal_id,
        "stage": match_key.stage,
        "round": match_key.round,
        "rotation": match_key.rotation,
        "seats": result.bots,
        "totals": result.totals,
        "places": result.places,
        "fault_counts": result.faults,
        "forfeits": [seat for seat, forfeit in enumerate(result.forfeits) if forfeit],
        "margin": match.margin,
        "upset": upset and upset._asdict() | {"elo_gap": round(upset.elo_gap, 2)},
    }
