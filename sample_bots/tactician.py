"""Counts cards, and watches its rivals.

It hurries to turn its cards up, so that it decides when the hole ends; it is wary of finishing
unless well ahead; and it avoids discarding what the next seat needs.
"""

from operator import add

from ninehole import Action, Bot, Card, Discard, Draw, Knock, Pass, Peek, Swap, Take, Trade, View

TURN_GAIN = 2.0  # About the points that a seat saves on an ordinary turn.
PATIENCE = 12  # Turns, after which a lead is not to be had by waiting.


class Tactician(Bot):
    def __init__(
        self, hurry: float = 4.5, caution: float = 0.5, spite: float = 0.4, safe_lead: float = 8.0
    ) -> None:
        self.hurry = hurry  # The points that it will pay to turn up a card.
        self.caution = caution  # How much its lead weighs when a swap would finish the hole.
        self.spite = spite  # The share of the next seat's gain that it counts as its own loss.
        self.safe_lead = safe_lead  # The lead at which it is glad to finish or knock.

    def act(self, view: View) -> Action:
        match view.phase:
            case "turn":
                return self.begin_turn(view)
            case "drawn" | "taken":
                assert view.drawn
                worths = Position(self, view).swaps(view.drawn)
                if view.phase == "drawn" and max(worths) <= -self.gift(view, view.drawn):
                    return Discard()
                return Swap(worths.index(max(worths)))
            case "trade":
                return max(view.legal_actions, key=lambda action: trade_worth(view, action))
            case "peek-own" | "peek-other" | "peek-trade":
                peeks = (a for a in view.legal_actions if isinstance(a, Peek))
                return next((a for a in peeks if not view.grids[a.seat][a.slot]), Pass())
            case "flip" if view.legal_actions[1:] == (Pass(),):  # Its last card may stay down.
                return view.legal_actions[0] if self.wants_to_end(view) else Pass()
            case _:
                return view.legal_actions[0]

    def wants_to_end(self, view: View) -> bool:
        settled = view.turn >= PATIENCE and view.expected_score() <= 2 * len(view.grid)
        return settled or lead(view) >= self.lead_needed(view)

    def lead_needed(self, view: View) -> float:
        """It needs less if the rivals get no last turn."""
        return self.safe_lead if view.rules.last_round else self.safe_lead - TURN_GAIN

    def begin_turn(self, view: View) -> Action:
        if view.rules.knock and Knock() in view.legal_actions and self.wants_to_end(view):
            return Knock()
        must_flip = view.rules.flip_turn and view.rules.swap_face_down and not view.last_round
        if must_flip and self.wants_to_end(view):  # No swap turns a card up.
            return view.legal_actions[-1]
        if view.top_discard is None or (view.last_round and Take() not in view.legal_actions):
            return Draw()
        position = Position(self, view)
        take = max(position.swaps(view.top_discard))
        return Take() if take > 0 and position.draw_is_worth_less(take) else Draw()

    def gift(self, view: View, card: Card | None) -> float:
        """What it costs to leave this card on the pile for the next seat."""
        if card is None or (rival := (view.seat + 1) % view.seats) == view.finisher:
            return 0.0
        beyond_a_draw = max(view.swap_gains(card, rival)) - TURN_GAIN
        return self.spite * beyond_a_draw / (view.seats - 1) if beyond_a_draw > 0 else 0.0


class Position:
    """What swaps are worth on one turn, in points."""

    def __init__(self, bot: Tactician, view: View) -> None:
        self.bot, self.view = bot, view
        self.extras = [-bot.gift(view, card) if card else 0.0 for card in view.grid]
        self.finishing_slot = None
        if view.last_round:
            return
        face_down = [slot for slot, up in enumerate(view.face_up[view.seat]) if not up]
        if len(face_down) == 1 and not view.rules.swap_face_down:
            self.finishing_slot, self.lead = face_down[0], lead(view)
            self.lead_needed = bot.lead_needed(view)
            return
        # A poor card, put in to hurry, is later mended by a pair. Without pairs, hurry less.
        has_pairs = 2 in map(len, view.rules.line_slots)
        for slot in face_down:
            if view.grid[slot] is None or not view.rules.swap_face_down:
                self.extras[slot] += bot.hurry if has_pairs else bot.hurry / 4

    def swaps(self, card: Card) -> list[float]:
        gains = self.view.swap_gains(card)
        worths = list(map(add, gains, self.extras))
        if (slot := self.finishing_slot) is not None:
            worths[slot] += self.bot.caution * (self.lead + gains[slot] - self.lead_needed)
        return worths

    def best_use(self, card: Card) -> float:
        """The worth of drawing a card, which may be swapped in or thrown away."""
        return max(0.0, *self.swaps(card))

    def draw_is_worth_less(self, points: float) -> bool:
        """Whether the mean of `best_use`, over the cards that may be drawn, is below `points`."""
        value, suits_may_differ = self.view.rules.value, bool(self.view.rules.values)
        uses: dict[object, float] = {}
        parts, so_far = [], 0.0
        for card, odds in self.view.draw_odds().items():
            alike = (card.rank, value(card)) if suits_may_differ else card.rank
            if alike not in uses:
                if so_far > points + 0.001:  # No part is negative, so the rest need not be found.
                    return False
                uses[alike] = self.best_use(card)
            parts.append(part := odds * uses[alike])
            so_far += part
        return sum(parts) < points


def lead(view: View) -> float:
    """The points by which this seat is expected to beat its best rival, as the grids lie."""
    own = view.expected_score()
    scores = [view.expected_score(grid) for at, grid in enumerate(view.grids) if at != view.seat]
    if view.rules.swap_face_down:  # A rival's hidden cards get better as the hole goes on.
        return min(scores) - own - TURN_GAIN * min(view.turn, 8)
    return min(scores) - own


def trade_worth(view: View, action: Action) -> float:
    if not isinstance(action, Trade):
        return 0.01  # Pass, unless a trade does some good.
    mine, theirs = view.trade_gains(action)
    return mine - theirs / (view.seats - 1)
