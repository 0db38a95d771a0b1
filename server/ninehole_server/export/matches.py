"""Matches as JSON Lines and CSV."""

import csv
import json
from collections.abc import Iterable
from itertools import groupby
from typing import Any, TextIO

from ninehole.rules.actions import Draw
from ninehole.rules.cards import CARDS
from ninehole.rules.dealing import commitment
from ninehole.rules.hole import Hole
from ninehole.rules.options import options_of
from ninehole_server.export.spreadsheets import excel_text, not_a_formula
from ninehole_server.formats import format_of
from ninehole_server.model.matches import MatchRecord
from ninehole_server.replay.walk import Move, after_each_move, finished_holes, grids_as_dealt
from ninehole_server.store.tournaments import StoredTournament
from ninehole_server.verify.schema import FORMAT

_COLUMNS = (
    *("match", "deal", "round", "rotation", "seat", "bot", "version"),
    *("total", "place", "faults", "forfeit", "counts"),
)


def match_document(tournament: StoredTournament, record: MatchRecord) -> dict[str, Any]:
    match_key, withdrawn = record.key, tournament.withdrawn
    remote = tournament.lobby["seats"] if tournament.lobby else ()
    secret = tournament.extensions[match_key.extension].secret
    format = format_of(tournament)
    named = withdrawn if format.exports_all_withdrawals else withdrawn.keys() & match_key.seats
    secret_is_public = tournament.finished or secret != tournament.secret
    holes = groupby(after_each_move(record, tournament.rules), key=lambda move: move.hole)
    return {
        "format": FORMAT,
        "id": match_key.match_id,
        "deal": match_key.deal_id,
        "schedule": tournament.format,
        "stage": match_key.stage,
        "round": match_key.round,
        "rotation": match_key.rotation,
        "redeal": match_key.redeal,
        "remote": [seat for seat, name in enumerate(match_key.seats) if name in remote],
        "stand_ins": format.stand_ins(match_key),
        "key": match_key.deal_key.hex(),
        "commitment": commitment(secret),
        "secret": secret.hex() if secret_is_public else None,
        "seeded": tournament.is_from_seed(secret),
        "rules": options_of(tournament.rules),
        "seats": match_key.seats,
        "versions": [tournament.entries[name].hash for name in match_key.seats],
        "holes": [_hole(hole, moves) for hole, moves in holes],
        "totals": record.totals,
        "places": record.places,
        "forfeits": record.forfeits,
        "withdrawn": sorted(named),
        "faults": [
            {"seat": fault.seat, "hole": fault.hole, "move": fault.move}
            | {"kind": fault.cause.kind, "detail": fault.cause.detail}
            for fault in record.faults
        ],
    }


def _hole(hole: Hole, moves: Iterable[Move]) -> dict[str, Any]:
    documents = [
        {"seat": move.seat, "action": str(move.action)}
        | ({"card": str(CARDS[hole.hand])} if isinstance(move.action, Draw) else {})
        for move in moves
    ]
    return {
        "first": hole.first,
        "grids": grids_as_dealt(hole),
        "upcard": str(CARDS[hole.cards.upcard]),
        "scores": hole.scores,
        "moves": documents,
    }


def write_jsonl(out: TextIO, tournament: StoredTournament, records: Iterable[MatchRecord]) -> None:
    for record in records:
        out.write(json.dumps(match_document(tournament, record), separators=(",", ":")) + "\n")


def write_csv(
    out: TextIO, tournament: StoredTournament, records: Iterable[MatchRecord], excel: bool = False
) -> None:
    """A row for each seat of each match."""
    as_text = excel_text if excel else not_a_formula
    if excel:
        out.write("\N{BYTE ORDER MARK}")  # Without it, Excel does not take the file for UTF-8.
    writer, left_out = csv.writer(out), set(tournament.left_out)
    writer.writerow([*_COLUMNS, *(f"hole_{n + 1}" for n in range(tournament.rules.holes))])
    for record in records:
        key, result = record.key, record.result
        scores = [hole.scores for hole in finished_holes(record, tournament.rules)]
        counts = int(left_out.isdisjoint(key.seats))
        for seat, name in enumerate(key.seats):
            where = as_text(key.match_id), as_text(key.deal_id), key.round, key.rotation, seat
            bot = as_text(name), as_text(tournament.entries[name].hash)
            outcome = result.totals[seat], result.places[seat], result.faults[seat]
            forfeit = int(result.forfeits[seat])
            writer.writerow([*where, *bot, *outcome, forfeit, counts, *(s[seat] for s in scores)])
