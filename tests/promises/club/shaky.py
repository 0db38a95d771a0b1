"""It fails on its first turns of each hole."""

from ninehole import Bot, Swap


class Shaky(Bot):
    def __init__(self, turns=1):
        self.turns = turns

    def act(self, view):
        if view.phase == "turn" and view.turn < self.turns:
            raise ValueError("I am not ready")
        return Swap(view.grid.index(None)) if view.drawn else view.legal_actions[0]
