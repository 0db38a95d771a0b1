"""Puts events and results into words. A card that the reader may not see is left out."""

from collections.abc import Collection, Iterator, Sequence

from ninehole import events
from ninehole.rules.hole import Hole
from ninehole.rules.view import NOBODY
from ninehole_server.model.matches import MatchRecord
from ninehole_server.util.text import count


def action_words(event: events.Event, names: Sequence[str]) -> str:
    """What a seat did, without its name. The words for one turn can be joined by commas."""
    match event:
        case events.Flipped(_, slot, card):
            return f"flips {card} in slot {slot}"
        case events.Drew(_, card):
            return f"draws {card or 'a card'}"
        case events.Took(_, card):
            return f"takes {card}"
        case events.Swapped(_, slot, _, discarded):
            return f"swaps it for {discarded} in slot {slot}"
        case events.Discarded():
            return "discards it"
        case events.Knocked():
            return "knocks"
        case events.Peeked(seat, owner, slot, card):
            whose = "its" if owner == seat else f"{names[owner]}'s"
            return f"peeks at {f'{card} in ' if card else ''}{whose} slot {slot}"
        case events.Traded(_, slot, other, their_slot):
            return f"trades slot {slot} for {names[other]}'s slot {their_slot}"
        case _:
            return "passes on the power"


def sentence(event: events.Event, names: Sequence[str]) -> str:
    """A line that stands alone."""
    match event:
        case events.HoleStarted(hole, first, upcard):
            return f"Hole {hole + 1}: {names[first]} plays first, {upcard} is on the pile"
        case events.LastRound(finisher):
            return f"Last round: {names[finisher]} is the finisher."
        case events.Reshuffled():
            return "The stock is empty, so the discards are reshuffled."
        case events.Scored(seat, score, grid):
            return f"{names[seat]} scores {score} with {' '.join(map(str, grid))}"
        case events.Drew(seat):
            return f"{names[seat]} {action_words(event, names)} from the stock"
        case events.Took(seat):
            return f"{names[seat]} {action_words(event, names)} from the pile"
        case events.Discarded(seat, card):
            return f"{names[seat]} discards {card}"
        case events.Swapped(seat, slot, card, discarded):
            return f"{names[seat]} puts {card or 'it'} in slot {slot}, and discards {discarded}"
        case _:
            return f"{names[getattr(event, 'seat', 0)]} {action_words(event, names)}"


def places_touched(event: events.Event) -> set[tuple[int, int]]:
    """Each is a seat and a slot."""
    match event:
        case events.Flipped(seat, slot) | events.Swapped(seat, slot) | events.Peeked(_, seat, slot):
            return {(seat, slot)}
        case events.Traded(seat, slot, other, their_slot):
            return {(seat, slot), (other, their_slot)}
        case _:
            return set()


def knock_sentence(name: str, change: int, knocked: bool) -> str:
    """`change` is what the knock added to this seat's score."""
    kind = "penalty" if change > 0 else "bonus"
    why = "its knock" if knocked else "the knocker's bonus"
    return f"{name} gets a {kind} of {count(abs(change), 'point')} from {why}."


def ending_sentences(hole: Hole, names: Sequence[str]) -> Iterator[str]:
    """What the cards of a finished hole do not show."""
    if hole.finisher == NOBODY:
        yield f"The limit of {count(hole.rules.turn_limit, 'turn')} ends the hole."
    for seat, score in enumerate(hole.scores):
        if change := score - hole.rules._scorer.score(hole.cards.grid(seat)):
            yield knock_sentence(names[seat], change, seat == hole.knocker)


def winners_of(names: Sequence[str], places: Sequence[int]) -> list[str]:
    return [name for name, place in zip(names, places, strict=True) if place == 1]


def result_line(record: MatchRecord) -> str:
    faulted = [fault.seat for fault in record.faults]
    words = result_words(record.key.seats, record.totals, record.places, faulted, record.forfeits)
    return f"{record.key.match_id}  {words}"


def result_words(
    bots: Sequence[str],
    totals: Sequence[int],
    places: Sequence[int],
    faulted: list[int],
    forfeits: Collection[int],
) -> str:
    """The bots in order of place, each with its total and any faults or forfeit."""
    parts = []
    for seat in sorted(range(len(bots)), key=places.__getitem__):
        note = f" ({count(faulted.count(seat), 'fault')})" if seat in faulted else ""
        parts.append(f"{bots[seat]} {totals[seat]}{' (forfeit)' if seat in forfeits else note}")
    return ", ".join(parts)
