"""The lines of `watch --json`."""

from collections.abc import Iterable, Iterator
from typing import Any

from ninehole.rules.cards import CARDS, Card
from ninehole.rules.view import NOBODY
from ninehole_server.replay.documents import action_text
from ninehole_server.replay.turns import Turn, known_lines
from ninehole_server.spectate.news import News


def events_of(entry: Turn | News, match_id: str) -> Iterator[dict[str, Any]]:
    """`match_id` is that of the match whose moves are being shown."""
    if isinstance(entry, News):
        yield {"event": entry.kind, **entry.fields, "text": entry.text}
        return
    hole = entry.hole
    where = {"match": match_id, "hole": hole.number}
    if entry.opens_hole:
        upcard = str(CARDS[hole.cards.upcard])
        yield {"event": "hole", **where, "first": hole.first, "upcard": upcard}
    card, discard = _names([entry.picked_up, entry.discarded])
    yield {
        "event": "turn",
        **where,
        "seat": entry.seat,
        "bot": entry.names[entry.seat],
        "actions": [action_text(frame.code) for frame in entry.frames],
        "card": card,
        "discard": discard,
        "grid": _names(entry.grid),
        "marks": entry.marks,
    }
    if hole.scores:
        grids = [[CARDS[code] for code in hole.cards.grid(seat)] for seat in range(hole.seats)]
        yield {
            "event": "scores",
            **where,
            "grids": list(map(_names, grids)),
            "cancelled": [sorted(known_lines(hole.rules, grid)) for grid in grids],
            "finisher": None if hole.finisher == NOBODY else hole.finisher,
            "scores": hole.scores,
            "totals": entry.totals,
        }


def _names(cards: Iterable[Card | None]) -> list[str | None]:
    return [str(card) if card else None for card in cards]
