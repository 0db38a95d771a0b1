"""Phrases that several views share."""

import time

from ninehole.rules.options import Rules, nearest_preset
from ninehole_server.ratings.fit import Estimate
from ninehole_server.records import MatchRecord
from ninehole_server.text import count
from ninehole_server.typed_values import toml_value


def rules_title(rules: Rules, seats: int) -> str:
    """Such as `six, 9 holes, 2 seats`, or `six (jokers = 4), 3 holes, 2 seats`."""
    preset, changes = nearest_preset(rules, seats)
    changes.pop("holes", None)
    listed = ", ".join(f"{option} = {toml_value(value)}" for option, value in changes.items())
    name = f"{preset} ({listed})" if changes else preset
    return f"{name}, {count(rules.holes, 'hole')}, {seats} seats"


def rating_cells(rating: Estimate | None) -> list[str]:
    return [f"{rating.elo:.0f}", f"{rating.low:.0f} to {rating.high:.0f}"] if rating else ["-", "-"]


def date(seconds: int) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))


def result_line(record: MatchRecord) -> str:
    """The bots in order of place, each with its total and any trouble."""
    result = record.result()
    parts = []
    for seat in sorted(range(len(result.bots)), key=result.places.__getitem__):
        note = f" ({count(result.faults[seat], 'fault')})" if result.faults[seat] else ""
        note = " (forfeit)" if result.forfeits[seat] else note
        parts.append(f"{result.bots[seat]} {result.totals[seat]}{note}")
    return f"{record.pairing.match_id}  {', '.join(parts)}"
