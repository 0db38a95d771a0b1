"""A hole as an export states it. `export` writes these documents, and `verify` expects them."""

from functools import lru_cache
from typing import Any

from ninehole.rules import actions
from ninehole.rules.cards import CODE_BY_NAME
from ninehole.rules.hole import Hole

MOVES_CACHED = 8192
CARD_NAMES = {code: name for name, code in CODE_BY_NAME.items()}


def hole_summary(hole: Hole) -> dict[str, Any]:
    """Every field but the last, which is `moves`."""
    cards = hole.cards
    dealt, size = [CARD_NAMES[card] for card in cards.dealt], cards.size
    return {
        "first": hole.first,
        "grids": [dealt[at : at + size] for at in range(0, len(dealt), size)],
        "upcard": CARD_NAMES[cards.upcard],
        "scores": list(hole.scores),
    }


@lru_cache(MOVES_CACHED)
def move_document(seat: int, code: bytes, hand: int) -> dict[str, Any]:
    """`hand` is the card in hand after the move. The result is shared, so never change it."""
    drawn = {"card": CARD_NAMES[hand]} if code[0] == actions.DRAW else {}
    return {"seat": seat, "action": action_text(code), **drawn}


@lru_cache(MOVES_CACHED)
def action_text(code: bytes) -> str:
    return str(actions.decode(code))
