"""Events, in words. A card that the reader may not see is left out."""

from collections.abc import Sequence

from ninehole import events as told


def deed(event: told.Event, names: Sequence[str]) -> str:
    """What a seat did, less its name."""
    match event:
        case told.Flipped(_, slot, card):
            return f"flips {card} in slot {slot}"
        case told.Drew(_, card):
            return f"draws {card or 'a card'}"
        case told.Took(_, card):
            return f"takes {card}"
        case told.Swapped(_, slot, _, discarded):
            return f"swaps it for {discarded} in slot {slot}"
        case told.Discarded():
            return "discards it"
        case told.Knocked():
            return "knocks"
        case told.Peeked(seat, owner, slot, card):
            whose = "its" if owner == seat else f"{names[owner]}'s"
            return f"peeks at {f'{card} in ' if card else ''}{whose} slot {slot}"
        case told.Traded(_, slot, other, their_slot):
            return f"trades slot {slot} for {names[other]}'s slot {their_slot}"
        case _:
            return "passes on the power"


def sentence(event: told.Event, names: Sequence[str]) -> str:
    """A line that stands alone."""
    match event:
        case told.HoleStarted(hole, first, upcard):
            return f"Hole {hole + 1}: {names[first]} plays first, {upcard} is on the pile"
        case told.LastRound(finisher):
            return f"Last round: {names[finisher]} is the finisher."
        case told.Reshuffled():
            return "The stock is empty, so the discards are reshuffled."
        case told.Scored(seat, score, grid):
            return f"{names[seat]} scores {score} with {' '.join(map(str, grid))}"
        case told.Discarded(seat, card):
            return f"{names[seat]} discards {card}"
        case told.Swapped(seat, slot, card, discarded):
            return f"{names[seat]} puts {card or 'it'} in slot {slot}, and discards {discarded}"
        case _:
            return f"{names[getattr(event, 'seat', 0)]} {deed(event, names)}"


def places_touched(event: told.Event) -> set[tuple[int, int]]:
    """Each is a seat and a slot."""
    match event:
        case told.Flipped(seat, slot) | told.Swapped(seat, slot) | told.Peeked(_, seat, slot):
            return {(seat, slot)}
        case told.Traded(seat, slot, other, their_slot):
            return {(seat, slot), (other, their_slot)}
        case _:
            return set()
