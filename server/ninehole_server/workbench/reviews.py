"""Reviews one entrant's stored matches."""

from array import array
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from sqlmodel import Session

from ninehole_server.judge.costs import Seated, Valued, mistakes_among, valued_moves
from ninehole_server.judge.situations import Chances
from ninehole_server.judge.summary import Summary
from ninehole_server.judge.values import Judge
from ninehole_server.model.matches import MatchRecord
from ninehole_server.store.matches import sample_of_records
from ninehole_server.store.stored import StoredTournament
from ninehole_server.util.errors import InputError

_HOLES_AT_ONCE = 90
_DEAR = 0.1  # A kind is split by situation if it has this share of the whole cost.


def review_stored(
    session: Session,
    stored: StoredTournament,
    name: str,
    most: int,
    judge: Judge,
    on_progress: Callable[[int], object] = lambda matches: None,
    kind: str = "",
    keep_values: bool = False,
) -> Summary:
    """Of at most so many matches, picked evenly."""
    rules, records = stored.rules, sample_of_records(session, stored, name, most)

    def judged() -> Iterator[tuple[MatchRecord, list[Valued]]]:
        while some := list(islice(records, max(1, _HOLES_AT_ONCE // rules.holes))):
            seated = [Seated(record, record.key.seats.index(name)) for record in some]
            yield from zip(some, valued_moves(judge, rules, seated), strict=True)
            on_progress(len(some))

    return add_up(stored, name, judge.name, judged(), kind, keep_values)


def add_up(
    stored: StoredTournament,
    name: str,
    judge: str,
    matches: Iterable[tuple[MatchRecord, list[Valued]]],
    kind: str,
    keep_values: bool,
) -> Summary:
    """Each match comes with the entrant's own moves."""
    summary, chances = Summary(name, judge, stored.rules, kind), Chances(stored.seats)
    for record, moves in matches:
        summary.add(record, list(mistakes_among(record, moves)))
        chances.add(record, moves)
        if keep_values:
            end_to_end = chain.from_iterable(values for _, _, values in moves)
            summary.values.append((record, array("d", end_to_end)))
    for each in summary.kinds:
        is_dear = each.cost_per_hole >= _DEAR * summary.cost_per_hole
        if is_dear and (situation := chances.situation_of(each.kind)):
            summary.situations[each.kind] = situation
    possible = sorted({*chances.kinds, *(each.kind for each in summary.kinds)})
    if kind and summary.matches and not any(kind in each for each in possible):
        lines = [
            f'--kind: no mistake that {name} could make here has "{kind}" in its name. '
            f"The matches are in tournament {stored.id}, and the kinds are:",
            *possible,
        ]
        raise InputError("\n  ".join(lines))
    return summary
