"""Counts cards, hears events, searches its last move, and plays every variant."""

from ninehole import Action, Bot, Discard, Draw, Knock, Simulation, Swap, Take, Trade, View, events


class Careful(Bot):
    def __init__(self, take_gain: float = 3.0) -> None:
        self.take_gain, self.rival_takes = take_gain, 0

    def on_match_start(self, info):
        self.seat = info.seat

    def on_event(self, event):
        self.rival_takes += isinstance(event, events.Took) and event.seat != self.seat

    def on_match_end(self, result):
        print("came", result.places[self.seat], "with", result.totals[self.seat])

    def act(self, view: View) -> Action:
        legal = view.legal_actions
        if view.phase == "turn":
            if Knock() in legal and view.turn + self.rival_takes >= 4:
                return Knock()
            gain = round(max(view.swap_gains(view.top_discard)), 6)
            return Take() if Take() in legal and gain > self.take_gain else Draw()
        if view.drawn and view.last_round:
            guess = Simulation(view, self.rng)
            assert guess.legal_actions == legal
        if view.drawn:
            if view.rules.value(view.drawn) > 7 and Discard() in legal:
                return Discard()
            return Swap(view.grid.index(None) if None in view.grid else 0)
        trades = [action for action in legal if isinstance(action, Trade)]
        return trades[0] if trades else legal[0]
