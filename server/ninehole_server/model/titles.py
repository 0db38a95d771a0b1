"""Words that the terminal and the pages share."""

from datetime import UTC, datetime

from ninehole.rules.options import Rules, nearest_preset
from ninehole_server.util.text import count, toml_value

LEAD_NOTE = "Lead is how many points a hole a bot scored below its rivals: higher is better."
ARENA_STATES = {
    "playing": "Matches are being played.",
    "resting": "No rating is in doubt, so the arena rests until the next upload.",
    "paused": "The host has paused play.",
    "stopped": "The arena is not running.",
    "final": "Entries are frozen, and the final is being played.",
    "settled": "The final is over, and this is the result.",
}


def rules_title(rules: Rules, seats: int) -> str:
    """Such as `six, 9 holes, 2 seats`, or `six (jokers = 4), 3 holes, 2 seats`."""
    preset, changes = nearest_preset(rules, seats)
    changes.pop("holes", None)
    listed = ", ".join(f"{option} = {toml_value(value)}" for option, value in changes.items())
    name = f"{preset} ({listed})" if changes else preset
    return f"{name}, {_at_most(rules)}{count(rules.holes, 'hole')}, {seats} seats"


def hole_title(rules: Rules, hole: int) -> str:
    """The hole counts from 0."""
    return f"Hole {hole + 1} of {_at_most(rules)}{rules.holes}"


def utc_time(seconds: int) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d at %H:%M} UTC"


def _at_most(rules: Rules) -> str:
    return "" if rules.play_to is None else "at most "
