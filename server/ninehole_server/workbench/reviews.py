"""Reviews one entrant's stored matches."""

from collections.abc import Callable
from itertools import islice

from sqlmodel import Session

from ninehole_server.judge.costs import Seated, mistakes_among, valued_moves
from ninehole_server.judge.summary import Summary
from ninehole_server.judge.values import Judge
from ninehole_server.store.matches import sample_of_records
from ninehole_server.store.stored import StoredTournament

_HOLES_AT_ONCE = 90


def review_stored(
    session: Session,
    stored: StoredTournament,
    name: str,
    most: int,
    judge: Judge,
    on_progress: Callable[[int], object] = lambda matches: None,
) -> Summary:
    """Of at most so many matches, picked evenly."""
    summary, rules = Summary(name, judge.name, stored.rules), stored.rules
    records = sample_of_records(session, stored, name, most)
    while some := list(islice(records, max(1, _HOLES_AT_ONCE // rules.holes))):
        seated = [Seated(record, record.key.seats.index(name)) for record in some]
        for record, moves in zip(some, valued_moves(judge, rules, seated), strict=True):
            summary.add(record, list(mistakes_among(record, moves)))
        on_progress(len(some))
    return summary
