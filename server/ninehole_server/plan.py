"""A tournament that has been checked, and is ready to play."""

from dataclasses import dataclass

from ninehole.rules.options import Rules
from ninehole_server.bots import Entrant
from ninehole_server.records import Limits


@dataclass(frozen=True, kw_only=True)
class Plan:
    name: str
    format: str
    seats: int
    rounds: int
    rules: Rules
    limits: Limits
    entrants: tuple[Entrant, ...]
    secret: bytes
    seeded: bool
    rated: bool
    practice: bool = False
