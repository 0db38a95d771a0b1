"""Phrases that several views share."""

import time
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from ninehole_server.records import MatchRecord
from ninehole_server.text import count

if TYPE_CHECKING:  # A spectator should not have to load numpy.
    from ninehole_server.ratings.fit import Estimate


def rating_cells(rating: "Estimate | None") -> list[str]:
    return [f"{rating.elo:.0f}", f"{rating.low:.0f} to {rating.high:.0f}"] if rating else ["-", "-"]


def date(seconds: int) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))


def result_line(record: MatchRecord) -> str:
    faulted = [fault.seat for fault in record.faults]
    words = result_words(
        record.pairing.seats, record.totals, record.places, faulted, record.forfeits
    )
    return f"{record.pairing.match_id}  {words}"


def result_words(
    bots: Sequence[str],
    totals: Sequence[int],
    places: Sequence[int],
    faulted: list[int],
    forfeits: Collection[int],
) -> str:
    """The bots in order of place, each with its total and any trouble."""
    parts = []
    for seat in sorted(range(len(bots)), key=places.__getitem__):
        note = f" ({count(faulted.count(seat), 'fault')})" if seat in faulted else ""
        parts.append(f"{bots[seat]} {totals[seat]}{' (forfeit)' if seat in forfeits else note}")
    return ", ".join(parts)
