"""Matches as JSON Lines and CSV."""

import csv
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, TextIO

from ninehole.rules.dealing import commitment
from ninehole.rules.options import options_of
from ninehole.rules.replaying import PlayedHole
from ninehole_server.formats import format_of
from ninehole_server.model.matches import MatchRecord
from ninehole_server.replay.documents import MOVES_CACHED, hole_summary, move_document
from ninehole_server.replay.walk import finished_holes, played_holes
from ninehole_server.store.stored import StoredTournament
from ninehole_server.verify.schema import FORMAT
from ninehole_server.views.spreadsheets import begin_csv

_COLUMNS = (
    *("match", "deal", "round", "rotation", "seat", "bot", "version"),
    *("total", "place", "faults", "forfeit", "counts"),
)
_as_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def match_document(tournament: StoredTournament, record: MatchRecord) -> dict[str, Any]:
    document: dict[str, Any] = json.loads(next(_lines(tournament, [record])))
    return document


def write_jsonl(out: TextIO, tournament: StoredTournament, records: Iterable[MatchRecord]) -> None:
    out.writelines(_lines(tournament, records))


def _lines(tournament: StoredTournament, records: Iterable[MatchRecord]) -> Iterator[str]:
    """Moves are most of a line, and few differ. So lines are joined from pieces of JSON."""
    format, withdrawn = format_of(tournament), tournament.withdrawn.keys()
    entries, names = tournament.entries, tournament.exported_names
    seat_names = tournament.seat_names
    secrets = [_secret_fields(tournament, each.secret) for each in tournament.extensions]
    rules, about_erasure = options_of(tournament.rules), dict[str, Any]()
    if tournament.deleted:
        about_erasure["deleted"] = sorted(names[name] for name in tournament.deleted)
    if not tournament.is_verifiable:
        about_erasure["verifiable"] = False
    for record in records:
        key, stand_ins = record.key, format.stand_ins(record.key)
        involved = *key.seats, *stand_ins.values()
        dealt_as = {names[n]: seat_names[n] for n in involved if names[n] != seat_names[n]}
        setup = {
            "format": FORMAT,
            "id": key.match_id,
            "deal": key.deal_id,
            "schedule": tournament.format,
            "stage": key.stage,
            "round": key.round,
            "rotation": key.rotation,
            "redeal": key.redeal,
            "remote": [seat for seat, name in enumerate(key.seats) if entries[name].is_remote],
            "stand_ins": {names[bot]: names[other] for bot, other in stand_ins.items()},
            "key": key.deal_key.hex(),
            **secrets[key.extension],
            "rules": rules,
            "seats": [names[name] for name in key.seats],
            **({"seat_names": dealt_as} if dealt_as else {}),
            "versions": [tournament.entries[name].hash for name in key.seats],
        }
        holes = ",".join(map(_hole_json, played_holes(record, tournament.rules)))
        named = withdrawn if format.exports_all_withdrawals else withdrawn & key.seats
        result = {
            "totals": record.totals,
            "places": record.places,
            "forfeits": record.forfeits,
            "withdrawn": sorted(names[name] for name in named),
            **about_erasure,
            **({"void": void} if (void := _void_reasons(tournament, key.seats, names)) else {}),
            "faults": [
                {"seat": fault.seat, "hole": fault.hole, "move": fault.move}
                | {"kind": fault.cause.kind, "detail": fault.cause.detail}
                for fault in record.faults
            ],
        }
        yield f'{{{_without_braces(setup)},"holes":[{holes}],{_without_braces(result)}}}\n'


def _void_reasons(
    tournament: StoredTournament, seats: Sequence[str], names: Mapping[str, str]
) -> list[dict[str, Any]]:
    """For the whole tournament, with no bot, and then for each bot at the table."""
    entries = ((names[name], tournament.entries[name]) for name in seats)
    found = [{"bot": None, "reason": tournament.void_reason}] * tournament.void
    return found + [
        {"bot": name, "reason": entry.void_reason} for name, entry in entries if entry.void
    ]


def _secret_fields(tournament: StoredTournament, secret: bytes) -> dict[str, Any]:
    """With the secret, a seat name that is not given could be found by guessing."""
    is_public = tournament.is_verifiable and (tournament.finished or secret != tournament.secret)
    return {
        "commitment": commitment(secret),
        "secret": secret.hex() if is_public else None,
        "seeded": tournament.is_from_seed(secret),
    }


def _hole_json(played: PlayedHole) -> str:
    moves = ",".join(map(_move_json, played.movers, played.codes, played.hands))
    return f'{{{_without_braces(hole_summary(played.hole))},"moves":[{moves}]}}'


@lru_cache(MOVES_CACHED)
def _move_json(seat: int, code: bytes, hand: int) -> str:
    return _as_json(move_document(seat, code, hand))


def _without_braces(document: dict[str, Any]) -> str:
    return _as_json(document)[1:-1]


def write_csv(
    out: TextIO, tournament: StoredTournament, records: Iterable[MatchRecord], excel: bool = False
) -> None:
    """A row for each seat of each match."""
    as_text = begin_csv(out, excel)
    writer, left_out = csv.writer(out), set(tournament.not_counted)
    reasons = {
        name: e.void_reason or tournament.void_reason for name, e in tournament.entries.items()
    }
    holes = (f"hole_{n + 1}" for n in range(tournament.rules.holes))
    has_reasons = any(reasons.values())
    writer.writerow([*_COLUMNS, *holes, *["void_reason"] * has_reasons])
    names = tournament.exported_names
    bots = {name: (as_text(names[name]), as_text(e.hash)) for name, e in tournament.entries.items()}
    for record in records:
        key, result = record.key, record.result
        scores = [hole.scores for hole in finished_holes(record, tournament.rules)]
        not_played = [""] * (tournament.rules.holes - len(scores))
        counts = int(left_out.isdisjoint(key.seats))
        where = as_text(key.match_id), as_text(key.deal_id), key.round, key.rotation
        for seat, name in enumerate(key.seats):
            outcome = result.totals[seat], result.places[seat], result.faults[seat]
            forfeit = int(result.forfeits[seat])
            by_hole = [*(hole[seat] for hole in scores), *not_played]
            why = [as_text(reasons[name] or "")] if has_reasons else []
            writer.writerow([*where, seat, *bots[name], *outcome, forfeit, counts, *by_hole, *why])
