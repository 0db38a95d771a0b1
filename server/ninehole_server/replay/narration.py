"""Puts events and results into words. A card that the reader may not see is left out."""

from collections.abc import Collection, Iterator, Sequence

from ninehole import events
from ninehole.rules.hole import Hole
from ninehole.rules.options import Rules
from ninehole.rules.view import NOBODY
from ninehole_server.model.matches import MatchRecord
from ninehole_server.replay.board import set_bonuses_of
from ninehole_server.util.text import count


def action_words(event: events.Event, names: Sequence[str], rules: Rules) -> str:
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
        case _ if rules.skip_flip == "never":
            return "passes on the power"
        case _:
            return "passes" if rules.powers else "skips the flip"


def sentence(event: events.Event, names: Sequence[str], rules: Rules) -> str:
    """A line that stands alone."""
    match event:
        case events.HoleStarted(hole, first, upcard):
            return f"Hole {hole + 1}: {names[first]} plays first, {upcard} is on the pile"
        case events.LastRound(finisher) if rules.last_round:
            return f"Last round: {names[finisher]} is the finisher."
        case events.LastRound(finisher):
            return f"{names[finisher]} is the finisher."
        case events.Reshuffled():
            return "The stock is empty, so the discards are reshuffled."
        case events.Scored(seat, score, grid):
            return f"{names[seat]} scores {score} with {' '.join(map(str, grid))}"
        case events.Drew(seat):
            return f"{names[seat]} {action_words(event, names, rules)} from the stock"
        case events.Took(seat):
            return f"{names[seat]} {action_words(event, names, rules)} from the pile"
        case events.Discarded(seat, card):
            return f"{names[seat]} discards {card}"
        case events.Swapped(seat, slot, card, discarded):
            return f"{names[seat]} puts {card or 'it'} in slot {slot}, and discards {discarded}"
        case _:
            return f"{names[getattr(event, 'seat', 0)]} {action_words(event, names, rules)}"


def places_touched(event: events.Event) -> set[tuple[int, int]]:
    """Each is a seat and a slot."""
    match event:
        case events.Flipped(seat, slot) | events.Swapped(seat, slot) | events.Peeked(_, seat, slot):
            return {(seat, slot)}
        case events.Traded(seat, slot, other, their_slot):
            return {(seat, slot), (other, their_slot)}
        case _:
            return set()


def score_sentences(
    rules: Rules, name: str, codes: bytes, score: int, is_finisher: bool
) -> Iterator[str]:
    """What one seat's score has besides the values of its cards."""
    for words, points in set_bonuses_of(rules, codes):
        yield f"{name} gets {count(points, 'point')} for {words}."
    if change := score - rules._scorer.score(codes):
        kind = "penalty" if change > 0 else "bonus"
        if rules.finisher_knocks:
            why = "for finishing first" if is_finisher else "from the finisher's bonus"
        else:
            why = "from its knock" if is_finisher else "from the knocker's bonus"
        yield f"{name} gets a {kind} of {count(abs(change), 'point')} {why}."


def play_to_sentences(rules: Rules, totals: Sequence[int]) -> Iterator[str]:
    if rules.play_to is not None and max(totals) >= rules.play_to:
        yield f"A total has reached {rules.play_to}, which ends the match."


def ending_sentences(hole: Hole, names: Sequence[str]) -> Iterator[str]:
    """What the cards of a finished hole do not show."""
    if hole.finisher == NOBODY:
        yield f"The limit of {count(hole.rules.turn_limit, 'turn')} ends the hole."
    for seat, score in enumerate(hole.scores):
        grid = hole.cards.grid(seat)
        yield from score_sentences(hole.rules, names[seat], grid, score, seat == hole.finisher)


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
