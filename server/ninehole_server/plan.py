"""A tournament that has been checked, and is ready to play."""

from dataclasses import dataclass

from ninehole.rules.options import Rules
from ninehole_server.bots import Entrant
from ninehole_server.records import Limits, Pairing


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

    def matches_sharing(self, pairing: Pairing) -> int:
        """How many matches are played with this one's cards."""
        if self.format == "duel":
            return matches_a_duel_deal(len(self.entrants))
        return 1 if self.format == "match" else self.seats


def matches_a_duel_deal(bots: int) -> int:
    return 2 * (bots - 1)
