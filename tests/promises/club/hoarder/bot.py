"""A folder with a data file. It fills its face-down slots, and takes by the toss of a coin."""

from pathlib import Path

from ninehole import Bot, Swap, Take

ODDS = float(Path("odds.txt").read_text())


class Hoarder(Bot):
    def act(self, view):
        if Take() in view.legal_actions and self.rng.random() < ODDS:
            return Take()
        down = [slot for slot, up in enumerate(view.face_up[view.seat]) if not up]
        return Swap(down[view.turn % len(down)]) if view.drawn and down else view.legal_actions[0]
