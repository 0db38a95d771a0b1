"""Plays any legal action. Every other bot should beat it."""

from ninehole import Action, Bot, View


class Random(Bot):
    def act(self, view: View) -> Action:
        return self.rng.choice(view.legal_actions)
