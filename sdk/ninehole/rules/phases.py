"""The kinds of decision that a seat can face."""

from enum import StrEnum


class Phase(StrEnum):
    """What a seat is being asked. Each equals its text, so `view.phase == "turn"` works."""

    OPENING = "opening"
    TURN = "turn"
    DRAWN = "drawn"
    TAKEN = "taken"
    FLIP = "flip"
    PEEK_OWN = "peek-own"
    PEEK_OTHER = "peek-other"
    TRADE = "trade"
    PEEK_TRADE = "peek-trade"


# The engine and the wire number the phases in the order above.
PHASES = tuple(Phase)
OPENING, TURN, DRAWN, TAKEN, FLIP, PEEK_OWN, PEEK_OTHER, TRADE, PEEK_TRADE = range(len(PHASES))
