"""Simple bots, each with an idea of its own. None uses a sample's code."""

import math
from collections import Counter
from statistics import fmean, quantiles

from ninehole import Action, Bot, Card, Discard, Draw, Event, Knock, Swap, Take, View, events


class Player(Bot):
    """A subclass says how much it would like a card in each slot. Above 0, it keeps the card."""

    take_above = 0.0

    def likes(self, view: View, card: Card) -> list[float]:
        raise NotImplementedError

    def takes(self, view: View, card: Card) -> bool:
        return max(self.likes(view, card)) > self.take_above

    def act(self, view: View) -> Action:
        legal = view.legal_actions
        if view.phase == "turn":
            if Knock() in legal and lead(view) > 8:
                return Knock()
            wanted = Take() in legal and view.top_discard and self.takes(view, view.top_discard)
            return Take() if wanted else Draw()
        if view.drawn and view.phase in ("drawn", "taken"):
            likes = self.likes(view, view.drawn)
            if max(likes) <= 0 and Discard() in legal:
                return Discard()
            return Swap(likes.index(max(likes)))
        return legal[0]


def rival(view: View) -> int:
    return (view.seat + 1) % view.seats


def lead(view: View) -> float:
    others = (grid for seat, grid in enumerate(view.grids) if seat != view.seat)
    return fmean(map(view.expected_score, others)) - view.expected_score()


def hidden(view: View) -> list[bool]:
    return [not up for up in view.face_up[view.seat]]


def partners(view: View, slot: int) -> list[Card | None]:
    columns = view.rules.columns
    return [c for at, c in enumerate(view.grid) if at != slot and at % columns == slot % columns]


def pairs(view: View, slot: int, card: Card | None) -> bool:
    return any(card and other and other.rank == card.rank for other in partners(view, slot))


def savings(view: View, card: Card, unknown: float) -> list[float]:
    """By face value, but a card that is paired costs nothing."""

    def cost(slot: int, held: Card | None) -> float:
        if held is None:
            return unknown
        return -view.rules.value(held) if pairs(view, slot, held) else view.rules.value(held)

    return [cost(slot, held) - cost(slot, card) for slot, held in enumerate(view.grid)]


class FaceValue(Player):
    def likes(self, view: View, card: Card) -> list[float]:
        value = view.rules.value
        return [(value(held) if held else 5) - value(card) for held in view.grid]


class PairHunter(Player):
    def likes(self, view: View, card: Card) -> list[float]:
        low = view.rules.value(card) <= 3
        return [
            0 if pairs(view, slot, held) else 2 if pairs(view, slot, card) else low and not held
            for slot, held in enumerate(view.grid)
        ]


class Sprinter(Player):
    take_above = 101

    def likes(self, view: View, card: Card) -> list[float]:
        return [
            100 * down + s for down, s in zip(hidden(view), savings(view, card, 5), strict=True)
        ]


class Hoarder(Player):
    def likes(self, view: View, card: Card) -> list[float]:
        waits = sum(hidden(view)) == 1 and view.expected_score() > 12 and not view.last_round
        likes = zip(hidden(view), savings(view, card, 6), strict=True)
        return [-50 if down and waits else like for down, like in likes]


class StockOnly(Player):
    take_above = math.inf

    def likes(self, view: View, card: Card) -> list[float]:
        return savings(view, card, 7.5)


class ColumnByColumn(Player):
    take_above = 1

    def likes(self, view: View, card: Card) -> list[float]:
        columns = view.rules.columns
        likes = enumerate(savings(view, card, 6))
        return [columns - slot % columns + 0.5 if like > 1 else like - 1 for slot, like in likes]


class Impatient(Player):
    take_above = 3

    def likes(self, view: View, card: Card) -> list[float]:
        return savings(view, card, 2.5 + view.turn)


class Blocker(Player):
    take_above = 2

    def likes(self, view: View, card: Card) -> list[float]:
        wanted = {held.rank for held in view.grids[rival(view)] if held}
        likes = zip(view.grid, savings(view, card, 5.5), strict=True)
        keep = 6 * (card.rank in wanted)
        return [like + keep - 6 * bool(held and held.rank in wanted) for held, like in likes]


class Listener(Player):
    """It counts the ranks that have been thrown away, from the events."""

    take_above = 2

    def __init__(self) -> None:
        self.gone: Counter[str] = Counter()

    def on_event(self, event: Event) -> None:
        if isinstance(event, events.HoleStarted):
            self.gone.clear()
        elif card := getattr(event, "card", None):
            self.gone[card.rank] += 1

    def likes(self, view: View, card: Card) -> list[float]:
        likes = zip(view.grid, savings(view, card, 5.4), strict=True)
        return [like + (self.gone[held.rank] - 2 if held else 0) for held, like in likes]


class Dithering(Player):
    take_above = 4

    def likes(self, view: View, card: Card) -> list[float]:
        return [gain + self.rng.gauss(0, 1.5) for gain in view.swap_gains(card)]


class BestAverage(Player):
    def likes(self, view: View, card: Card) -> list[float]:
        return list(view.swap_gains(card))

    def takes(self, view: View, card: Card) -> bool:
        draws = view.draw_odds().items()
        return max(view.swap_gains(card)) > sum(p * max(0, *view.swap_gains(c)) for c, p in draws)


class ThreeClasses(Player):
    """Cards are good, fair or bad, and an unknown one is worse than fair."""

    take_above = 1

    def likes(self, view: View, card: Card) -> list[float]:
        def grade(slot: int, held: Card | None) -> float:
            if held is None:
                return 1.5
            value = 0 if pairs(view, slot, held) else view.rules.value(held)
            return (value > 2) + (value > 6)

        return [grade(slot, held) - grade(slot, card) for slot, held in enumerate(view.grid)]


class Gambler(Player):
    """It keeps a high card beside an unknown one, in the hope of a pair."""

    take_above = 3

    def likes(self, view: View, card: Card) -> list[float]:
        return [
            like - 6 * bool(view.grid[slot] and None in partners(view, slot))
            for slot, like in enumerate(savings(view, card, 6.5))
        ]


class Chaser(Player):
    """It plays fast while it leads the match."""

    take_above = 2.5

    def likes(self, view: View, card: Card) -> list[float]:
        return savings(view, card, 9 if view.totals[view.seat] == min(view.totals) else 4)


class Quartiles(Player):
    def likes(self, view: View, card: Card) -> list[float]:
        return savings(view, card, self.quartiles(view)[1])

    def takes(self, view: View, card: Card) -> bool:
        return view.rules.value(card) <= self.quartiles(view)[0] and super().takes(view, card)

    def quartiles(self, view: View) -> list[float]:
        return quantiles(map(view.rules.value, view.unseen()))


# The thresholds were fixed before any of those below was asked.


class LowWithLow(Player):
    """It keeps its low cards in the same columns."""

    take_above = 3

    def likes(self, view: View, card: Card) -> list[float]:
        value = view.rules.value
        return [
            like + sum(2 for other in partners(view, slot) if other and value(other) < 4)
            for slot, like in enumerate(savings(view, card, 5))
        ]


class Follower(Player):
    """It turns up cards as fast as the next seat does."""

    take_above = 3

    def likes(self, view: View, card: Card) -> list[float]:
        behind = sum(view.face_up[rival(view)]) - sum(view.face_up[view.seat])
        return savings(view, card, 6 + 2 * behind)


class Ratio(Player):
    take_above = 0.6

    def likes(self, view: View, card: Card) -> list[float]:
        value = view.rules.value
        likes = zip(view.grid, view.swap_gains(card), strict=True)
        return [gain / (1 + abs(value(held) if held else 4)) for held, gain in likes]


class Satisfied(Player):
    """Once its score is fair, it turns up the rest at any price."""

    take_above = 3

    def likes(self, view: View, card: Card) -> list[float]:
        return savings(view, card, 14 if view.expected_score() < 18 else 5)


class Scavenger(Player):
    """It takes any discard that helps at all, and fills its grid from the end."""

    def likes(self, view: View, card: Card) -> list[float]:
        return [gain * (1 + slot / 20) for slot, gain in enumerate(view.swap_gains(card))]
