"""A match as frames, so that the page's script needs no rules.

The table is a list of cards: each grid, the top discard, and the card in hand. Lower case is face
down. A frame is the mover's seat (-1 for none), its words, the places that changed, and any fault's
kind. In the words, `{2}` stands for the name of seat 2.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby, takewhile
from typing import Any

from ninehole import events as told
from ninehole.rules.cards import CARD_OR_NONE, CARDS, NO_CARD, Card
from ninehole.rules.hole import Hole
from ninehole.rules.options import Rules
from ninehole.rules.view import NOBODY
from ninehole_server.model.matches import MatchRecord, Step, replay
from ninehole_server.util.text import count

MOST_HOLES = 18
MOST_MOVES = 1500

_SUITS = str.maketrans("SHDC", "♠♥♦♣")


@dataclass(frozen=True)
class Film:
    record: MatchRecord
    holes: list[dict[str, Any]]


def film_of(record: MatchRecord, rules: Rules, about_faults: bool = False) -> Film:
    """Of a long match, the last holes, or else those with its faults."""
    moves: Counter[int] = Counter()
    before = [(0,) * len(record.totals)]
    for step in replay(record, rules):
        moves[step.hole.number] += 1
        if step.hole.scores:
            before.append(tuple(map(sum, zip(before[-1], step.hole.scores, strict=True))))
    faulty = [fault.hole for fault in record.faults if about_faults]
    shown: set[int] = set()
    for number in dict.fromkeys([*faulty, *reversed(moves)]):
        too_long = sum(moves[hole] for hole in (*shown, number)) > MOST_MOVES
        if shown and (too_long or len(shown) == MOST_HOLES):
            break
        shown.add(number)
    holes = [
        _hole(record, hole, steps) | {"before": before[hole.number]}
        for hole, steps in groupby(replay(record, rules), key=lambda step: step.hole)
        if hole.number in shown
    ]
    return Film(record, holes)


def _hole(record: MatchRecord, hole: Hole, steps: Iterable[Step]) -> dict[str, Any]:
    faults = {fault.move: fault.cause.kind for fault in record.faults if fault.hole == hole.number}
    frames: list[list[Any]] = []
    table: dict[int, str] = {}

    def show(seat: int, words: str, cards: list[str], *fault: str) -> None:
        changes = {place: card for place, card in enumerate(cards) if table.get(place) != card}
        table.update(changes)
        frames.append([seat, words, changes, *fault])

    layout = hole.cards
    dealt = [_code(card).lower() for card in layout.dealt]
    peek = " Each seat has seen its bottom row." * (hole.rules.opening == "peek")
    show(-1, f"{{{hole.first}}} plays first.{peek}", [*dealt, _code(layout.upcard), ""])
    skipped = 0
    for step in steps:
        if step.move >= MOST_MOVES:
            skipped += 1
            continue
        faces = zip(map(_code, layout.grids), layout.face_up, strict=True)
        cards = [card if up else card.lower() for card, up in faces]
        # The last move's news runs on into the next hole, whose opening peeks are not its own.
        news = takewhile(lambda event: not isinstance(event, told.Scored), step.events)
        words = " ".join(filter(None, map(_words, news)))
        fault = [faults[step.move]] if step.move in faults else []
        show(step.seat, words, cards + _loose_cards(hole), *fault)
    gap = f"After {count(skipped, 'more move')}: " if skipped else ""
    show(-1, gap + _ending(hole), [*map(_code, layout.grids), *_loose_cards(hole)])
    cancelled = [
        seat * layout.size + slot
        for seat in range(hole.seats)
        for line in hole.rules._scorer.cancelled(layout.grid(seat))
        for slot in line
    ]
    return {"number": hole.number, "frames": frames, "scores": hole.scores, "cancelled": cancelled}


def _loose_cards(hole: Hole) -> list[str]:
    return [_code(hole.cards.pile[-1] if hole.cards.pile else NO_CARD), _code(hole.hand)]


def _code(card: int) -> str:
    return str(CARD_OR_NONE[card] or "")


def _ending(hole: Hole) -> str:
    words = ["The turn limit ends the hole." if hole.finisher == NOBODY else "The hole is over."]
    for seat, score in enumerate(hole.scores):
        if change := score - hole.rules.score([CARDS[card] for card in hole.cards.grid(seat)]):
            words.append(f"The knock makes it {change:+} for {{{seat}}}.")
    return " ".join(words)


def _name(card: Card | None) -> str:
    return str(card).replace("T", "10").translate(_SUITS).replace("X", "a joker")


def _words(event: told.Event) -> str | None:
    """The page marks the slots, so the words leave them out."""
    match event:
        case told.Flipped(card=card):
            return f"turns up {_name(card)}."
        case told.Drew(card=card):
            return f"draws {_name(card)}."
        case told.Took(card=card):
            return f"takes {_name(card)}."
        case told.Swapped(discarded=card):
            return f"swaps it for {_name(card)}."
        case told.Discarded(card=card):
            return f"discards {_name(card)}."
        case told.Knocked():
            return "knocks."
        case told.Peeked(seat, owner, _, card):
            whose = "its own" if owner == seat else f"{{{owner}}}'s"
            return f"peeks at {whose} {_name(card).removeprefix('a ')}."
        case told.Traded(other=other):
            return f"trades a card with {{{other}}}."
        case told.Passed():
            return "passes on the power."
        case told.LastRound():
            return "The last round begins."
        case told.Reshuffled():
            return "The discards are reshuffled."
    return None
