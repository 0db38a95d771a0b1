"""Finding a match by its id. Two can share one: it has only 40 bits, and a seed repeats it."""

from collections.abc import Iterator
from functools import cache
from itertools import islice

from sqlmodel import Session, col, select

from ninehole_server.model.matches import ID_LENGTH, MatchRecord
from ninehole_server.store.errors import Damage
from ninehole_server.store.matches import check_matches, records_of
from ninehole_server.store.stored import StoredTournament
from ninehole_server.store.tables import Fault, Match, Tournament
from ninehole_server.store.tournaments import find_tournament
from ninehole_server.util.errors import InputError
from ninehole_server.util.text import one_line

_MOST_LISTED = 10

_Found = tuple[str, StoredTournament, MatchRecord]
"""A match, with its long id and its tournament."""


def find_match(
    session: Session, typed: str | None, tournament: str | None, faulty: bool = False
) -> tuple[StoredTournament, MatchRecord]:
    """By its id, its long id, or the start of either. With none, it is the latest."""
    candidates = _different_matches(session, typed, tournament, faulty)
    found = list(islice(candidates, 1 if typed is None else _MOST_LISTED + 1))
    if not found:
        where = "" if tournament is None else f" in tournament {tournament}"
        which = " with a fault" * faulty if typed is None else f' "{typed}"'
        raise InputError(f"there is no match{which}{where}")
    if len(found) > 1:
        choices = "\n".join(_choices(found, name_tournament=tournament is None))
        raise InputError(f'"{typed}" fits more than one match. Name one of these:\n{choices}')
    return found[0][1:]


def _different_matches(
    session: Session, typed: str | None, tournament: str | None, faulty: bool
) -> Iterator[_Found]:
    """Newest first. Of a match that was played again, move for move, only the newest is given."""
    query = select(Match.code, Match.id, Tournament.id).outerjoin(Tournament)
    start = (typed or "").strip().lower()
    if typed is not None:
        short = start[:ID_LENGTH] if start.isascii() and start.isalnum() else "~"
        query = query.where(Match.code >= short, Match.code < f"{short}~")
    if faulty:
        query = query.where(col(Match.id).in_(select(Fault.match_id)))
    if tournament is not None:
        query = query.where(Match.tournament_id == find_tournament(session, tournament).id)
    tournament_of = cache(lambda id: find_tournament(session, str(id)))
    seen = set()
    for code, row, tournament_id in session.exec(
        query.order_by(col(Match.id).desc()).limit(1 if typed is None else None)
    ):
        if tournament_id is None:
            raise Damage(f"table match, id {row}: its tournament is missing")
        stored = tournament_of(tournament_id)
        check_matches(session, stored, only=row)
        (record,) = records_of(session, stored, col(Match.id) == row)
        long_id = code + record.key.long_id[ID_LENGTH:]
        play = long_id, record.key.seats, record.moves, stored.rules
        if long_id.startswith(start) and play not in seen:
            seen.add(play)
            yield long_id, stored, record


def _choices(found: list[_Found], name_tournament: bool) -> Iterator[str]:
    """What to type for each match, and what tells it from the others."""
    for long_id, stored, record in found[:_MOST_LISTED]:
        flag = f" --tournament {stored.id}" * name_tournament
        seats = zip(record.key.seats, record.totals, strict=True)
        totals = ", ".join(f"{name} {total}" for name, total in seats)
        yield one_line(f"  {long_id}{flag}    {stored.name}: {totals}")
    if len(found) > _MOST_LISTED:
        yield "There are more. To narrow them down, type more of the id, or name the tournament."
