"""Stored matches."""

import struct
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import insert
from sqlmodel import Session, col, delete, func, select

from ninehole.rules.actions import CODE_SIZE
from ninehole_server.model import matches as model
from ninehole_server.model.matches import MOST_ROTATIONS, FaultCause, MatchKey, MatchRecord, Result
from ninehole_server.store.damage import check_rows
from ninehole_server.store.errors import Damage
from ninehole_server.store.output import output_rows
from ninehole_server.store.stored import StoredTournament
from ninehole_server.store.tables import Fault, Match, Output, Seat
from ninehole_server.util.sequences import chunks

_IDS_AT_ONCE = 500
_ADD_MATCH = insert(Match).on_conflict_do_nothing()  # RETURNING would need SQLite 3.35.
_IDENTITY = tuple(map(col, (Match.stage, Match.round, Match.bots, Match.rotation)))
_SEAT = tuple(map(col, (Seat.entry_number, Seat.total, Seat.place, Seat.faults, Seat.forfeit)))
KEY_COLUMNS = [Match.stage, Match.round, Match.rotation, Match.key, Match.wave, Match.redeal]
_FAULTS = (
    sa.select(Fault)
    .where(col(Fault.match_id) == sa.bindparam("match"))
    .order_by(col(Fault.hole), col(Fault.move))
)


def save_matches(
    session: Session, tournament: StoredTournament, played: Iterable[MatchRecord]
) -> int:
    """A match that is already stored is left as it is. Returns how many were new."""
    added = _add_matches(session, tournament, played)
    seats: list[dict[str, Any]] = []
    faults: list[dict[str, Any]] = []
    output: list[dict[str, Any]] = []
    for match_id, record in added.items():
        result = record.result
        seats += (
            {
                "match_id": match_id,
                "seat": seat,
                "entry_number": tournament.entries[name].number,
                "total": result.totals[seat],
                "place": result.places[seat],
                "faults": result.faults[seat],
                "forfeit": result.forfeits[seat],
            }
            for seat, name in enumerate(result.bots)
        )
        faults += (
            {"match_id": match_id, "seat": fault.seat, "hole": fault.hole, "move": fault.move}
            | {key: getattr(fault.cause, key) for key in ("kind", "detail", "trace")}
            for fault in record.faults
        )
        output += output_rows(match_id, record.output) if record.output else ()
    for table, rows in ((Seat, seats), (Fault, faults), (Output, output)):
        if rows:
            session.connection().execute(insert(table), rows)
    return len(added)


def _add_matches(
    session: Session, tournament: StoredTournament, played: Iterable[MatchRecord]
) -> dict[int, MatchRecord]:
    """Returns those that were new, by row id. One statement is far quicker than one for each."""
    rows, by_identity = [], dict[tuple[Any, ...], MatchRecord]()
    for record in played:
        row = _identity_of(tournament, record.key) | {
            "code": record.key.match_id,
            "key": record.key.deal_key,
            "wave": record.key.extension,
            "redeal": record.key.redeal,
            "decisions": record.decisions,
            "moves": zlib.compress(record.moves, 4),
            "judged_luck": record.judged_luck,
            "holes": record.holes if record.holes < tournament.rules.holes else None,
        }
        rows.append(row)
        by_identity.setdefault((row["stage"], row["round"], row["bots"], row["rotation"]), record)
    if not rows:
        return {}
    run = session.connection().execute
    last_id = run(sa.select(func.max(Match.id))).scalar() or 0
    run(_ADD_MATCH, rows)
    new: Iterable[Any] = run(sa.select(col(Match.id), *_IDENTITY).where(col(Match.id) > last_id))
    return {row[0]: by_identity[row[1:]] for row in new}


def delete_matches(
    session: Session, tournament: StoredTournament, match_keys: Iterable[MatchKey]
) -> int:
    """Returns how many of them were stored."""
    chosen = (delete(Match).filter_by(**_identity_of(tournament, key)) for key in match_keys)
    return sum(session.exec(each).rowcount for each in chosen)


def check_matches(session: Session, tournament: StoredTournament, only: int | None = None) -> None:
    """Raise `Damage` unless its matches, or the one with this row id, are sound."""
    if tournament.id in (checked := session.info.setdefault("checked", set())):
        return
    # One more row at each end, as a match there may have lost its link to the tournament.
    ends = func.min(Match.id) - 1, func.max(Match.id) + 1
    ids = sa.select(*ends).where(col(Match.tournament_id) == tournament.id)
    first, last = (only, only) if only is not None else session.connection().execute(ids).one()
    rotations = MOST_ROTATIONS if tournament.format == "tuning" else 2 * tournament.seats
    terms: dict[str, Any] = {"seats": tournament.seats, "entries": len(tournament.entries)}
    terms |= {"holes": tournament.rules.holes, "extensions": len(tournament.extensions)}
    terms |= {"rotations": rotations, "id": tournament.id, "first": first, "last": last}
    # Another host's matches may lie among these, and they have other terms.
    for table in ("seat", "match", "fault"):
        match = "t.id" if table == "match" else "t.match_id"
        owner = f"SELECT tournament_id FROM match WHERE id = {match}"
        another = f"(SELECT id FROM tournament WHERE id = ({owner})) != :id"
        check_rows(session, table, f"{match} BETWEEN :first AND :last", another, **terms)
    if only is None:
        checked.add(tournament.id)


def count_decisions(session: Session, tournament: StoredTournament) -> int:
    total = select(func.sum(Match.decisions)).where(Match.tournament_id == tournament.id)
    return session.exec(total).one() or 0


def holes_played(tournament: StoredTournament) -> sa.ColumnElement[int]:
    return sa.func.coalesce(Match.holes, tournament.rules.holes)


def results_of(session: Session, tournament: StoredTournament) -> Iterator[Result]:
    columns = [Match.key, Match.stage, Match.round, holes_played(tournament)]
    for (key, *rest), by_seat in rows_with_seats(session, tournament, columns):
        yield Result._make((key, *by_seat, *rest))


def faulty_records(
    session: Session, tournament: StoredTournament, name: str
) -> Iterator[MatchRecord]:
    """The matches in which one entrant made a fault."""
    check_matches(session, tournament)
    own = select(Seat.match_id).where(Seat.entry_number == tournament.entries[name].number)
    return records_of(session, tournament, col(Match.id).in_(own.where(Seat.faults > 0)))


def sample_of_records(
    session: Session, tournament: StoredTournament, name: str, most: int
) -> Iterator[MatchRecord]:
    """One entrant's matches. If it has over `most`, they are picked evenly from all of them."""
    check_matches(session, tournament)
    own = Match.tournament_id == tournament.id, Seat.entry_number == tournament.entries[name].number
    by_rivals = select(Match.id).join(Seat).where(*own).order_by(col(Match.bots), *_IDENTITY)
    ids = session.exec(by_rivals).all()
    wanted = min(most, len(ids))
    for part in chunks([ids[n * len(ids) // wanted] for n in range(wanted)], _IDS_AT_ONCE):
        yield from records_of(session, tournament, col(Match.id).in_(part))


def records_named(session: Session, tournament: StoredTournament, id: str) -> list[MatchRecord]:
    check_matches(session, tournament)
    return list(records_of(session, tournament, col(Match.code) == id))


def records_among(
    session: Session, tournament: StoredTournament, match_keys: Sequence[MatchKey]
) -> list[MatchRecord | None]:
    """For each key, the stored match at that place in the schedule, whatever cards it had."""
    check_matches(session, tournament)
    names = [_identity_of(tournament, match_key) for match_key in match_keys]
    parts = (column.in_({name[column.key] for name in names}) for column in _IDENTITY)  # type: ignore[attr-defined]
    chosen = select(Match.id).where(Match.tournament_id == tournament.id, *parts)
    found = records_of(session, tournament, col(Match.id).in_(chosen))
    by_name = {tuple(_identity_of(tournament, record.key).values()): record for record in found}
    return [by_name.get(tuple(name.values())) for name in names]


def records_of(session: Session, tournament: StoredTournament, *only: Any) -> Iterator[MatchRecord]:
    """The tournament's matches, or those that meet the SQL conditions in `only`."""
    columns = [Match.id, Match.moves, Match.decisions, Match.judged_luck, holes_played(tournament)]
    for row, by_seat in rows_with_seats(session, tournament, columns + KEY_COLUMNS, *only):
        match_id, moves, decisions, judged_luck, holes, stage, round, rotation, *key_fields = row
        bots, totals, places, fault_counts, forfeits = by_seat
        key = MatchKey(stage, round, rotation, bots, *key_fields)
        yield MatchRecord(
            key=key,
            moves=_unpack_moves(moves, decisions, key),
            totals=totals,
            places=places,
            forfeits=tuple(seat for seat, forfeit in enumerate(forfeits) if forfeit),
            faults=_faults_in(session, tournament, match_id) if any(fault_counts) else (),
            holes=holes,
            judged_luck=judged_luck,
        )


def _unpack_moves(stored: bytes, decisions: int, key: MatchKey) -> bytes:
    try:
        moves = zlib.decompress(stored)
    except zlib.error as error:
        raise Damage(f"match {key.match_id}: its moves cannot be read: {error}") from None
    if len(moves) != decisions * CODE_SIZE:
        raise Damage(f"match {key.match_id}: it does not have its {decisions} moves")
    return moves


def _identity_of(tournament: StoredTournament, match_key: MatchKey) -> dict[str, Any]:
    numbers = sorted(tournament.entries[name].number for name in match_key.seats)
    return {
        "tournament_id": tournament.id,
        "stage": match_key.stage,
        "round": match_key.round,
        "bots": struct.pack(f">{len(numbers)}H", *numbers),
        "rotation": match_key.rotation,
    }


def rows_with_seats(
    session: Session, tournament: StoredTournament, columns: list[Any], *only: Any
) -> Iterator[tuple[tuple[Any, ...], tuple[tuple[Any, ...], ...]]]:
    """Those columns of each match, and the by-seat fields of its `Result`.

    The order is by round, table and rotation, whatever order the matches finished in.
    A caller that gives `only` must have called `check_matches`.
    """
    if not only:
        check_matches(session, tournament)
    names = {entry.number: name for name, entry in tournament.entries.items()}
    # With few matches wanted, "+ 0" keeps SQLite from walking the whole tournament's index.
    within = col(Match.tournament_id) + 0 if only else col(Match.tournament_id)
    query: sa.Executable = (
        sa.select(col(Match.id).label("match"), *_SEAT, *columns)
        .join(Seat, col(Seat.match_id) == Match.id)
        .where(within == tournament.id, *only)
        .order_by(*_IDENTITY, col(Seat.seat))
    )
    for _, group in groupby(session.connection().execute(query), key=itemgetter(0)):
        rows = list(group)
        _, numbers, *by_seat = zip(*rows, strict=True)
        bots = tuple([names[number] for number in numbers])
        yield tuple(rows[0][1 + len(_SEAT) :]), (bots, *by_seat[: len(_SEAT) - 1])


def _faults_in(
    session: Session, tournament: StoredTournament, match_id: int
) -> tuple[model.Fault, ...]:
    faults = []
    for row in session.connection().execute(_FAULTS, {"match": match_id}):
        text = (row.detail, row.trace) if tournament.shows_errors else ("", "")
        faults.append(model.Fault(row.seat, row.hole, row.move, FaultCause(row.kind, *text)))
    return tuple(faults)
