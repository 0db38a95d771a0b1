"""Plays all the moves of a match in one call, for readers that need no pause between moves."""

from ninehole.rules.actions import CODE_SIZE
from ninehole.rules.hole import Hole
from ninehole.rules.match import Match


class PlayedHole:
    """A hole after its last move. The other attributes have an item for each move.

    `movers` and `phases` say who was asked, and what. `hands` has the card in hand after the move.
    """

    def __init__(self, hole: Hole) -> None:
        self.hole = hole
        self.codes: list[bytes] = []
        self.movers = bytearray()
        self.phases = bytearray()
        self.hands = bytearray()


def play_moves(match: Match, moves: bytes) -> list[PlayedHole]:
    """Gives each hole in which a move was made, or raises `IllegalMove`."""
    holes: list[PlayedHole] = []
    at = 0
    while at < len(moves):
        hole = match.hole
        played = PlayedHole(hole)
        holes.append(played)
        while at < len(moves) and match.hole is hole:
            code = moves[at : at + CODE_SIZE]
            at += CODE_SIZE
            played.codes.append(code)
            played.movers.append(hole.seat)
            played.phases.append(hole.phase)
            match.play(code)
            played.hands.append(hole.hand)
    return holes
