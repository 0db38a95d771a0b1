"""A set of rules, in a few words."""

from ninehole.rules.options import Rules, nearest_preset
from ninehole_server.util.text import count, toml_value

LEAD_NOTE = "Lead is how many points a hole a bot scored below its rivals: higher is better."


def rules_title(rules: Rules, seats: int) -> str:
    """Such as `six, 9 holes, 2 seats`, or `six (jokers = 4), 3 holes, 2 seats`."""
    preset, changes = nearest_preset(rules, seats)
    changes.pop("holes", None)
    listed = ", ".join(f"{option} = {toml_value(value)}" for option, value in changes.items())
    name = f"{preset} ({listed})" if changes else preset
    return f"{name}, {count(rules.holes, 'hole')}, {seats} seats"
