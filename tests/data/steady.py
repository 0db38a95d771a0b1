"""A bot that never changes and uses every rule, for the golden playthroughs."""

from ninehole import Bot, Discard, Draw, Knock, Swap, Take


class Steady(Bot):
    def __init__(self, idle=False):
        self.idle = idle

    def act(self, view):
        legal, value = view.legal_actions, view.rules.value
        if view.phase == "turn":
            if Knock() in legal and view.turn >= 2:
                return Knock()
            wanted = Take() in legal and value(view.top_discard) < 3 and not self.idle
            return Take() if wanted else Draw()
        if view.phase == "drawn" and (
            self.idle or view.rules.power(view.drawn) or value(view.drawn) > 8
        ):
            return Discard()
        if view.drawn:
            return Swap(view.grid.index(None) if None in view.grid else 0)
        return legal[view.turn % len(legal)]
