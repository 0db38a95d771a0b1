"""The events that `Bot.on_event` is given."""

from ninehole.rules.events import (
    Discarded,
    Drew,
    Event,
    Flipped,
    HoleStarted,
    Knocked,
    LastRound,
    Passed,
    Peeked,
    Reshuffled,
    Scored,
    Swapped,
    Took,
    Traded,
)

__all__ = [
    "Discarded",
    "Drew",
    "Event",
    "Flipped",
    "HoleStarted",
    "Knocked",
    "LastRound",
    "Passed",
    "Peeked",
    "Reshuffled",
    "Scored",
    "Swapped",
    "Took",
    "Traded",
]
