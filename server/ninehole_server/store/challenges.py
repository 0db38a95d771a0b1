"""Reading challenges. Each is a duel of the arena's, whose first entrant is the challenger."""

from typing import NamedTuple

from sqlalchemy.orm import aliased
from sqlmodel import Session, col, func, select

from ninehole_server.store.tables import Entry, Match, Seat, Tournament, Version

IS_CHALLENGE = func.coalesce(func.json_extract(Tournament.kind, "$.challenge"), 0) == 1


class Loss(NamedTuple):
    match: str
    points: int
    """How far the bot ended behind the winner."""


def challenges_by(session: Session, author: int, most: int) -> list[Tournament]:
    """Newest first."""
    own = select(Tournament).join(Entry).join(Version).where(Version.author_id == author)
    made = own.where(Entry.number == 0, IS_CHALLENGE)
    return list(session.exec(made.order_by(col(Tournament.id).desc()).limit(most)))


def versions_in(session: Session, challenge: Tournament) -> tuple[Version, Version]:
    """The challenger's, and the one that it challenged."""
    own = select(Version).join(Entry).where(Entry.tournament_id == challenge.id)
    first, second = session.exec(own.order_by(col(Entry.number)).limit(2))
    return first, second


def worst_losses(session: Session, challenge: Tournament, most: int) -> list[Loss]:
    winner = aliased(Seat)
    best = select(func.min(winner.total)).where(winner.match_id == Match.id, winner.place == 1)
    behind = (col(Seat.total) - best.scalar_subquery()).label("behind")
    lost = Match.tournament_id == challenge.id, Seat.entry_number == 0, col(Seat.place) > 1
    found = select(Match.code, behind).select_from(Match).join(Seat).where(*lost)
    return [Loss(*row) for row in session.exec(found.order_by(behind.desc()).limit(most))]
