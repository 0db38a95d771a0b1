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
from ninehole_server.export.exported import FORMAT
from ninehole_server.records import MatchRecord, Pairing, Step, grids_as_dealt, replay
from ninehole_server.store.tournaments import StoredTournament

_COLUMNS = (
    *("match", "deal", "round", "rotation", "seat", "bot", "version"),
    *("total", "place", "faults", "forfeit", "counts"),
)


def match_document(tournament: StoredTournament, record: MatchRecord) -> dict[str, Any]:
    pairing, withdrawn = record.pairing, tournament.withdrawn
    remote = tournament.lobby["seats"] if tournament.lobby else ()
    secret = tournament.waves[pairing.wave].secret
    swiss = tournament.format == "swiss"  # There, a withdrawal also explains a rival's idle stage.
    spent = tournament.finished or secret != tournament.secret
    holes = groupby(replay(record, tournament.rules), key=lambda step: step.hole)
    return {
        "format": FORMAT,
        "id": pairing.match_id,
        "deal": pairing.deal_id,
        "schedule": tournament.format,
        "stage": pairing.stage,
        "round": pairing.round,
        "rotation": pairing.rotation,
        "redeal": pairing.redeal,
        "remote": [seat for seat, name in enumerate(pairing.seats) if name in remote],
        "stand_ins": _stand_ins(tournament, pairing),
        "key": pairing.key.hex(),
        "commitment": commitment(secret),
        "secret": secret.hex() if spent else None,
        "seeded": tournament.seeded,
        "rules": options_of(tournament.rules),
        "seats": pairing.seats,
        "versions": [tournament.entries[name].hash for name in pairing.seats],
        "holes": [_hole(hole, steps) for hole, steps in holes],
        "totals": record.totals,
        "places": record.places,
        "forfeits": record.forfeits,
        "withdrawn": sorted(name for name in withdrawn if swiss or name in pairing.seats),
        "faults": [
            {"seat": fault.seat, "hole": fault.hole, "move": fault.move}
            | {"kind": fault.mishap.kind, "detail": fault.mishap.detail}
            for fault in record.faults
        ],
    }


def _stand_ins(tournament: StoredTournament, pairing: Pairing) -> dict[str, str]:
    """In half the matches of a duel, each bot has the cards that were derived for the other."""
    if tournament.format != "duel" or pairing.rotation < len(tournament.entries) - 1:
        return {}
    first, second, *_ = tournament.entries
    return {a: b for a, b in ((first, second), (second, first)) if a in pairing.seats}


def _hole(hole: Hole, steps: Iterable[Step]) -> dict[str, Any]:
    moves = [
        {"seat": step.seat, "action": str(step.action)}
        | ({"card": str(CARDS[hole.hand])} if isinstance(step.action, Draw) else {})
        for step in steps
    ]
    return {
        "first": hole.first,
        "grids": grids_as_dealt(hole),
        "upcard": str(CARDS[hole.cards.upcard]),
        "scores": hole.scores,
        "moves": moves,
    }


def write_jsonl(out: TextIO, tournament: StoredTournament, records: Iterable[MatchRecord]) -> None:
    for record in records:
        out.write(json.dumps(match_document(tournament, record), separators=(",", ":")) + "\n")


def write_csv(out: TextIO, tournament: StoredTournament, records: Iterable[MatchRecord]) -> None:
    """A row for each seat of each match."""
    writer, left_out = csv.writer(out), set(tournament.left_out)
    writer.writerow([*_COLUMNS, *(f"hole_{n + 1}" for n in range(tournament.rules.holes))])
    for record in records:
        pairing, result = record.pairing, record.result
        scores = [step.hole.scores for step in replay(record, tournament.rules) if step.hole.scores]
        writer.writerows(
            [
                *(pairing.match_id, pairing.deal_id, pairing.round, pairing.rotation, seat),
                *(_not_a_formula(name), tournament.entries[name].hash),
                *(record.totals[seat], record.places[seat], result.faults[seat]),
                int(result.forfeits[seat]),
                int(left_out.isdisjoint(pairing.seats)),
                *(hole[seat] for hole in scores),
            ]
            for seat, name in enumerate(pairing.seats)
        )


def _not_a_formula(text: str) -> str:
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


WRITERS = {"jsonl": write_jsonl, "csv": write_csv}
