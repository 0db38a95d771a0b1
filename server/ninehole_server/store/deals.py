"""Stored matches, by the deal."""

from collections.abc import Collection, Iterator
from itertools import chain, groupby, islice

from sqlalchemy.orm import aliased
from sqlmodel import Session, col, select

from ninehole_server.model.matches import MatchRecord
from ninehole_server.store.matches import check_matches, records_of
from ninehole_server.store.stored import StoredTournament
from ninehole_server.store.tables import Match, Seat
from ninehole_server.util.sequences import chunks

_DEALS_AT_ONCE = 50


def deals_against(
    session: Session, tournament: StoredTournament, name: str, rivals: Collection[str], most: int
) -> Iterator[list[MatchRecord]]:
    """The first `most` deals that an entrant played from every seat, with only these rivals."""
    check_matches(session, tournament)
    own, *others = (tournament.entries[each].number for each in (name, *rivals))
    seat = aliased(Seat)
    has_another = select(seat).where(
        seat.match_id == Match.id, col(seat.entry_number).not_in([own, *others])
    )
    deal = col(Match.stage), col(Match.round), col(Match.bots)
    rows = session.exec(
        select(Match.id, *deal)
        .join(Seat)
        .where(Match.tournament_id == tournament.id, Seat.entry_number == own)
        .where(~has_another.exists())
        .order_by(*deal)
    ).all()
    deals = ([row[0] for row in group] for _, group in groupby(rows, lambda row: row[1:]))
    whole = list(islice((ids for ids in deals if len(ids) == tournament.seats), most))
    for some in chunks(whole, _DEALS_AT_ONCE):
        records = records_of(session, tournament, col(Match.id).in_([*chain(*some)]))
        yield from chunks(list(records), tournament.seats)
