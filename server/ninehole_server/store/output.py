"""What bots printed, by match and move."""

import json
import zlib
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from pydantic import TypeAdapter
from sqlmodel import Session, col, select

from ninehole_server.model.matches import MatchKey, MoveOutput
from ninehole_server.store.errors import Damage
from ninehole_server.store.stored import StoredTournament
from ninehole_server.store.tables import Match, Output, Seat

_MOVES = TypeAdapter(list[tuple[int, int, str]])


def output_rows(match_id: int | None, output: Sequence[MoveOutput]) -> Iterator[dict[str, Any]]:
    by_seat = sorted(output, key=lambda each: each.seat)
    for seat, own in groupby(by_seat, key=lambda each: each.seat):
        moves = json.dumps([each[1:] for each in own]).encode()
        yield {"match_id": match_id, "seat": seat, "moves": zlib.compress(moves, 4)}


def output_in(
    session: Session, tournament: StoredTournament, key: MatchKey
) -> tuple[MoveOutput, ...]:
    """In the order of the moves."""
    if not tournament.shows_errors:
        return ()
    chosen = select(Output.seat, Output.moves).join(Match, col(Match.id) == Output.match_id)
    chosen = chosen.where(Match.tournament_id == tournament.id, Match.code == key.match_id)
    found = []
    for seat, moves in session.exec(chosen.where(Match.key == key.deal_key)):
        try:
            if seat not in range(tournament.seats):
                raise ValueError
            found += [MoveOutput(seat, *m) for m in _MOVES.validate_json(zlib.decompress(moves))]
        except (zlib.error, TypeError, ValueError):
            raise Damage(f"match {key.match_id}: what its bots printed cannot be read") from None
    return tuple(sorted(found, key=lambda each: (each.hole, each.move)))


def latest_with_output(session: Session, tournament: StoredTournament, name: str) -> int | None:
    """The row id of the last match in which this entrant printed anything that was kept."""
    same_seat = (col(Seat.match_id) == Output.match_id) & (col(Seat.seat) == Output.seat)
    chosen = select(Match.id).join(Output, col(Match.id) == Output.match_id).join(Seat, same_seat)
    own = Match.tournament_id == tournament.id, Seat.entry_number == tournament.entries[name].number
    return session.exec(chosen.where(*own).order_by(col(Match.id).desc()).limit(1)).first()
