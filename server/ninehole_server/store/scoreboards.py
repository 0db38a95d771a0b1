"""A tournament's scoreboard. SQLite adds up the matches, as it is far quicker than Python."""

import struct
from collections import defaultdict

import sqlalchemy as sa
from sqlmodel import Session, col, func

from ninehole_server.ratings.standings import Scoreboard
from ninehole_server.store.matches import check_matches, holes_played
from ninehole_server.store.stored import StoredTournament
from ninehole_server.store.tables import Match, Seat

_RADIX = 1 << 16  # Above any entry's number, place or rotation.


def scoreboard_of(session: Session, tournament: StoredTournament) -> Scoreboard:
    check_matches(session, tournament)
    board = Scoreboard(tournament.entries, tournament.replaced)
    names = {entry.number: name for name, entry in tournament.entries.items()}
    run = session.connection().execute
    for outcome, open_key, deals in run(_deals_by_outcome(tournament)):
        places: defaultdict[int, dict[str, int]] = defaultdict(dict)
        for seat in map(int, outcome.split(",")):
            rotation, rest = divmod(seat, _RADIX * _RADIX)
            places[rotation][names[rest // _RADIX]] = rest % _RADIX
        bots = tuple(sorted(places[rotation]))
        matches = [tuple([match[bot] for bot in bots]) for match in places.values()]
        if open_key is None:
            board.tally.add_whole_deals(bots, matches, deals)
        else:
            for match in matches:
                board.tally.add(open_key, bots, match)
    for table, number, *sums in run(_sums_by_table(tournament)):
        numbers = struct.unpack(f">{len(table) // 2}H", table)
        board.add_sums(frozenset([names[n] for n in numbers]), names[number], *sums)
    for name, reason in tournament.not_counted.items():
        board.withdraw(name, reason)
    return board


def _deals_by_outcome(tournament: StoredTournament) -> sa.Executable:
    """A deal that lacks some of its matches keeps its key, so that they can be added later."""
    seat = (col(Match.rotation) * _RADIX + Seat.entry_number) * _RADIX + Seat.place
    lacking = func.count() != tournament.seats**2
    outcome, open_key = func.group_concat(seat), sa.case((lacking, Match.key))
    deals = (
        sa.select(outcome.label("outcome"), open_key.label("k"))
        .join_from(Match, Seat)
        .where(col(Match.tournament_id) == tournament.id)
        .group_by(*map(col, (Match.stage, Match.round, Match.bots, Match.key)))
        .subquery()
    )
    return sa.select(*deals.c, func.count()).group_by(*deals.c)


def _sums_by_table(tournament: StoredTournament) -> sa.Executable:
    who = col(Match.bots), col(Seat.entry_number)
    parts = Seat.total, holes_played(tournament), Seat.faults, Seat.forfeit
    sums = (func.sum(part, type_=sa.Integer) for part in parts)
    chosen = sa.select(*who, *sums).join_from(Match, Seat)
    return chosen.where(col(Match.tournament_id) == tournament.id).group_by(*who)
