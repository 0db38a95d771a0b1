"""Reviews one entrant's stored matches."""

from array import array
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import chain, islice
from pathlib import Path

from sqlmodel import Session

from ninehole_server.config.schema import BotEntry
from ninehole_server.intake.locating import locate, take_snapshot
from ninehole_server.judge.costs import Seated, Valued, mistakes_among, valued_moves
from ninehole_server.judge.situations import Chances
from ninehole_server.judge.summary import FEWEST_MEASURED_DEALS, Measured, Summary
from ninehole_server.judge.values import Judge
from ninehole_server.model.kinds import DuelTerms
from ninehole_server.model.matches import MatchRecord
from ninehole_server.store.deals import deals_against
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

    summary = add_up(stored, name, judge.name, judged(), kind, keep_values)
    summary.measured = _measure(session, stored, name, most, judge)
    return summary


def _measure(
    session: Session, stored: StoredTournament, name: str, most: int, judge: Judge
) -> Measured | None:
    """As a duel would, from the deals in which every rival had the judge's files and params."""
    from ninehole_server.ratings.duel import DuelStats  # Not at the top: numpy is slow.

    wanted = judge.hash or _champions_hash()
    rivals = [n for n, entry in stored.entries.items() if entry.hash == wanted and n != name]
    if not rivals:
        return None
    # A duel that could stop early needs its wider interval here too.
    terms = stored.duel_terms if stored.format == "duel" else DuelTerms(fixed_length=True)
    duel = DuelStats((name, rivals[0]), stored.rules, stored.seats, terms)
    deals = list(deals_against(session, stored, name, rivals, most // stored.seats))
    all_judged = all(record.judged_luck for deal in deals for record in deal)
    for deal in deals:
        at_fault = {record.key.seats[fault.seat] for record in deal for fault in record.faults}
        if at_fault.isdisjoint(rivals):  # Or some of the rival's moves were not the judge's.
            for record in deal:
                duel.add(record if all_judged else replace(record, judged_luck=None))
    if duel.matches < FEWEST_MEASURED_DEALS * stored.seats:
        return None
    found = duel.document(complete=True, scheduled=duel.matches)
    behind, low, high = (0.0 - found[key] for key in ("margin", "margin_high", "margin_low"))
    return Measured(behind, found["margin_error"], low, high, duel.matches)


@cache
def _champions_hash() -> str:
    return take_snapshot(locate(BotEntry(sample="champion"), Path()), excluded=set()).hash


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
        if each.share >= _DEAR and (situation := chances.situation_of(each.kind)):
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
