"""The use cases, as plain functions. Commands and notebooks both host through these."""

from ninehole_server.api.entries import Entry
from ninehole_server.api.functions import duel, load, match, resume, run
from ninehole_server.api.results import DuelResult, PlayedMatch, TournamentResult

__all__ = [
    "DuelResult",
    "Entry",
    "PlayedMatch",
    "TournamentResult",
    "duel",
    "load",
    "match",
    "resume",
    "run",
]
