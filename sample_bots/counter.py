"""Counts the unseen cards, and makes the move that most lowers its own expected score."""

from ninehole import Action, Bot, Discard, Draw, Knock, Pass, Peek, Swap, Take, Trade, View


class Counter(Bot):
    def __init__(self, knock_at: float = 2.5) -> None:
        self.knock_at = knock_at  # Knock once the grid is expected to score this much a card.

    def act(self, view: View) -> Action:
        match view.phase:
            case "turn":
                return self.begin_turn(view)
            case "drawn" | "taken":
                assert view.drawn
                gains = view.swap_gains(view.drawn)
                best = max(gains)
                return Swap(gains.index(best)) if best > 0 or view.phase == "taken" else Discard()
            case "trade":
                trades = [action for action in view.legal_actions if isinstance(action, Trade)]
                gains_by_trade = {trade: view.trade_gains(trade)[0] for trade in trades}
                good = [trade for trade in trades if gains_by_trade[trade] > 0]
                return max(good, key=gains_by_trade.__getitem__) if good else Pass()
            case "peek-own" | "peek-other" | "peek-trade":
                peeks = (a for a in view.legal_actions if isinstance(a, Peek))
                return next((a for a in peeks if not view.grids[a.seat][a.slot]), Pass())
            case "flip" if view.legal_actions[1:] == (Pass(),):  # Its last card may stay down.
                return view.legal_actions[0] if self.is_content(view) else Pass()
            case _:
                return view.legal_actions[0]

    def is_content(self, view: View) -> bool:
        """Whether its grid is good enough to end the hole."""
        return view.expected_score() <= self.knock_at * len(view.grid)

    def begin_turn(self, view: View) -> Action:
        if Knock() in view.legal_actions and self.is_content(view):
            return Knock()
        must_flip = view.rules.flip_turn and view.rules.swap_face_down and not view.last_round
        if must_flip and self.is_content(view):  # No swap turns a card up.
            return view.legal_actions[-1]
        if view.top_discard is None or Take() not in view.legal_actions:
            return Draw()
        # A drawn card may be thrown away, so drawing never costs anything.
        draw = sum(odds * max(0, *view.swap_gains(card)) for card, odds in view.draw_odds().items())
        return Take() if max(view.swap_gains(view.top_discard)) > draw else Draw()
