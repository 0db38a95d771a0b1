"""Makes the move that a trained network values most, averaged over what it may draw."""

from functools import cache
from pathlib import Path

from ninehole import Action, Bot, Rules, View
from sample_bots.tactician import Tactician

from ._choices import STARTS, choose_within_turn, weigh_turns
from ._game import Floats
from ._network import Network
from ._tables import read_views
from ._weights import SHIPPED, find, has_powers, list_files


class Champion(Bot):
    def __init__(self, weights: str | Path | None = None) -> None:
        """`weights` is a file from the trainer, or a folder of them, to try before its own."""
        self._places = [SHIPPED] if weights is None else [Path(weights).absolute(), SHIPPED]
        list_files(self._places[0])  # So that bad weights are refused before play.
        self._understudy = Tactician()
        self._plan: tuple[object, Floats] | None = None

    def act(self, view: View) -> Action:
        for place in self._places:
            if weights := find(view.rules, place):
                network = weights.two_seats if view.seats == 2 else weights.more_seats
                return self._choose(network, view)
        _explain_once(view.rules)
        return self._understudy.act(view)

    def _choose(self, network: Network, view: View) -> Action:
        """Starting a turn weighs every way to end it. To keep those values halves the work."""
        plan, self._plan = self._plan, None
        game, position = network.game, (view.hole, view.turn, view.seat, view.grids)
        if view.phase == "turn":
            turns = weigh_turns(network, read_views(game, [view]))
            self._plan = position, turns.placings[:, 0]
            return STARTS[turns.starts.argmax()]
        if view.drawn and plan and plan[0] == position:
            hand = game.kind_of[view.drawn] if view.phase == "drawn" else game.kinds
            return view.legal_actions[plan[1][: len(view.legal_actions), hand].argmax()]
        return choose_within_turn(network, view)


@cache
def _explain_once(rules: Rules) -> None:
    command = "python -m sample_bots.champion.train PRESET [--set OPTION=VALUE]"
    remedy = "It cannot learn power cards. For other rules" if has_powers(rules) else "To train it"
    print(f"champion has no weights for these rules, so it plays as tactician. {remedy}: {command}")
