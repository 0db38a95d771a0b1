"""Write bots for Ninehole. The public API is the names below, `events` and `ninehole.rl`."""

# ruff: noqa: E402
from ninehole import _build

_CORE = _build.choose()

from ninehole import events
from ninehole._bot import Bot, MatchInfo, MatchResult
from ninehole._local import play_match
from ninehole.rules.actions import (
    Action,
    Discard,
    Draw,
    Flip,
    IllegalMove,
    Knock,
    Pass,
    Peek,
    Swap,
    Take,
    Trade,
)
from ninehole.rules.assignments import parse_options
from ninehole.rules.cards import Card
from ninehole.rules.events import Event
from ninehole.rules.options import Rules
from ninehole.rules.phases import Phase
from ninehole.rules.positions import position
from ninehole.rules.simulation import Simulation
from ninehole.rules.view import View

__all__ = [
    "Action",
    "Bot",
    "Card",
    "Discard",
    "Draw",
    "Event",
    "Flip",
    "IllegalMove",
    "Knock",
    "MatchInfo",
    "MatchResult",
    "Pass",
    "Peek",
    "Phase",
    "Rules",
    "Simulation",
    "Swap",
    "Take",
    "Trade",
    "View",
    "events",
    "parse_options",
    "play_match",
    "position",
]
