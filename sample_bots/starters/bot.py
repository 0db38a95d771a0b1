"""A bot for the card game Golf. The lowest score wins.

It keeps low cards and knows nothing else. To make it better:

1. `ninehole review` lists the kinds of mistake that cost it most. Mend the first.
   For pairs, `view.swap_gains(card)` gives the points that a card would save in each slot.
2. `ninehole tune` with `--param threshold=0..9` finds the best value of a param.
3. `ninehole duel` tells you whether a change helped.

To see all that a view holds: python -m pydoc ninehole.View
"""

from ninehole import Action, Bot, Discard, Draw, Swap, Take, View


class MyBot(Bot):
    def __init__(self, threshold: int = 5) -> None:
        self.threshold = threshold  # A card worth this or less is worth keeping.

    def act(self, view: View) -> Action:
        """Called for each decision. It must return one of `view.legal_actions`."""
        value = view.rules.value

        # An unknown card is None. Count it as just too high to keep.
        costs = [self.threshold + 1 if card is None else value(card) for card in view.grid]
        worst = max(costs)

        if view.phase == "turn":  # Take the top discard, or draw from the stock?
            card = view.top_discard
            wanted = card and value(card) <= self.threshold and value(card) < worst
            return Take() if wanted and Take() in view.legal_actions else Draw()

        if view.drawn:  # A card is in hand. One that was taken cannot be thrown back.
            if value(view.drawn) >= worst and Discard() in view.legal_actions:
                return Discard()
            return Swap(costs.index(worst))

        return view.legal_actions[0]  # The opening flips, and the powers of other variants.
