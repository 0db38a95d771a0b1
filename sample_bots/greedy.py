"""Keeps low cards and pairs, by rules of thumb. It counts nothing."""

from ninehole import Action, Bot, Card, Discard, Draw, Knock, Pass, Peek, Swap, Take, Trade, View


class Greedy(Bot):
    def __init__(self, threshold: int = 3) -> None:
        self.threshold = threshold  # A card worth this or less is a good one.

    def act(self, view: View) -> Action:
        match view.phase:
            case "turn":
                return self.begin_turn(view)
            case "drawn" | "taken":
                assert view.drawn
                slot, gain = self.best_slot(view, view.drawn)
                return Swap(slot) if gain > 0 or view.phase == "taken" else Discard()
            case "trade":
                return self.trade(view)
            case "peek-own" | "peek-other" | "peek-trade":
                peeks = (a for a in view.legal_actions if isinstance(a, Peek))
                return next((a for a in peeks if not view.grids[a.seat][a.slot]), Pass())
            case "flip" if view.legal_actions[1:] == (Pass(),):  # Its last card may stay down.
                return view.legal_actions[0] if self.is_content(view) else Pass()
            case _:
                return view.legal_actions[0]

    def is_content(self, view: View) -> bool:
        """Whether its grid is good enough to end the hole."""
        return sum(self.costs(view)) <= (self.threshold - 1) * len(view.grid)

    def begin_turn(self, view: View) -> Action:
        if (ending := way_to_end(view)) and self.is_content(view):
            return ending
        card = view.top_discard
        if card and Take() in view.legal_actions:
            slot, gain = self.best_slot(view, card)
            if gain > 0 and (view.rules.value(card) <= self.threshold or matches(view, slot, card)):
                return Take()
        return Draw()

    def costs(self, view: View) -> list[int]:
        """What each slot seems to cost. An unknown card counts as just too high to keep."""
        return [
            self.threshold + 1 if card is None else cost(view, slot, card)
            for slot, card in enumerate(view.grid)
        ]

    def best_slot(self, view: View, card: Card) -> tuple[int, int]:
        """Where the card saves the most points, and how many. A pair saves its partner's too."""
        value = view.rules.value(card)
        gains = [
            now - (value if held(view, slot, card) else cost(view, slot, card))
            for slot, now in enumerate(self.costs(view))
        ]
        return gains.index(max(gains)), max(gains)

    def trade(self, view: View) -> Action:
        """Give the worst card for the lowest one that a rival is known to hold."""
        costs = self.costs(view)
        gains: dict[Action, int] = {Pass(): 0}
        for action in view.legal_actions:
            if isinstance(action, Trade) and (card := view.grids[action.seat][action.their_slot]):
                gains[action] = costs[action.slot] - view.rules.value(card)
        return max(gains, key=gains.__getitem__)


def way_to_end(view: View) -> Action | None:
    """A knock, or else a flip if no swap can turn a card up."""
    if Knock() in view.legal_actions:
        return Knock()
    if view.rules.flip_turn and view.rules.swap_face_down and not view.last_round:
        return view.legal_actions[-1]
    return None


def cost(view: View, slot: int, card: Card) -> int:
    value = view.rules.value(card)
    if value < 0 and view.rules.keep_negative:
        return value
    return -value if matches(view, slot, card) else value  # Breaking a pair costs its partner.


def held(view: View, slot: int, card: Card) -> bool:
    """Whether the slot is known to hold this card's rank."""
    known = view.grid[slot]
    return known is not None and known.rank == card.rank


def matches(view: View, slot: int, card: Card) -> bool:
    """Whether the card, in this slot, completes a line."""
    return any(
        all(held(view, other, card) for other in line if other != slot)
        for line in view.rules.line_slots
        if slot in line
    )
