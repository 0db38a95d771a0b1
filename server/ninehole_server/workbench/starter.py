"""A bot for the card game Golf. The lowest score wins.

It keeps low cards and knows nothing else. Things to try, one at a time:

1. Tune it. A param can be set from the command line, as in  threshold=3  after a colon.
2. Make pairs. Two cards of one rank in a column score 0. `view.swap_gains(card)` is a tuple:
   for each slot, the points that the card would save there, pairs included.
3. Count cards. `view.draw_odds()` maps each card to its chance: does the discard beat a draw?
4. Watch your rival. Finishing first leaves it with cards still face down: see `view.face_up`.

After each change, `ninehole duel` tells you whether it helped. To see all that a view holds:
python -m pydoc ninehole.View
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
