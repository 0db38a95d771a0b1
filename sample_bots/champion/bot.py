"""Makes the move that a trained network values most, averaged over what it may draw."""

from functools import cache
from pathlib import Path

from ninehole import Action, Bot, Rules, View
from sample_bots.tactician import Tactician

from ._choices import STARTS, choose_within_turn, first_best, weigh_placings, weigh_turns
from ._features import Features
from ._game import Floats
from ._network import Network
from ._tables import read_views
from ._weights import SHIPPED, find, has_powers, list_files

_PATIENCE = 10  # Turns, beyond one for each card of the grid.
_URGENCY = 0.004


class Champion(Bot):
    def __init__(self, weights: str | Path | None = None) -> None:
        """`weights` is a file from the trainer, or a folder of them, to try before its own."""
        self._places = [SHIPPED] if weights is None else [Path(weights).absolute(), SHIPPED]
        for place in self._places:
            list_files(place)  # So that bad weights are refused before play.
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
        overdue = 0 if view.last_round else view.turn - game.size - _PATIENCE
        if overdue > 0:
            network = _Impatient(network, _URGENCY * game.unit * overdue**2)
        if view.phase == "turn":
            turns = weigh_turns(network, read_views(game, [view]))
            self._plan = position, turns.placings[:, 0]
            return STARTS[first_best(turns.starts[0])]
        if not view.drawn:
            return choose_within_turn(network, view)
        if plan and plan[0] == position:
            values = plan[1][:, game.kind_of[view.drawn] if view.phase == "drawn" else -1]
        else:
            values = weigh_placings(network, read_views(game, [view]))[:, 0]
        moves = view.legal_actions
        return moves[first_best(values[: len(moves)])]


class _Impatient(Network):
    """Pays to bring the end nearer. Two good grids may each do best to wait for the other."""

    def __init__(self, network: Network, price: float) -> None:
        super().__init__(network.game, network.layers)
        self._price = price

    def values(self, features: Features) -> Floats:
        return super().values(features) + self._price * features.progress(self.game)


@cache
def _explain_once(rules: Rules) -> None:
    command = "python -m sample_bots.champion.train PRESET [--set OPTION=VALUE]"
    remedy = "It cannot learn power cards. For other rules" if has_powers(rules) else "To train it"
    print(f"champion has no weights for these rules, so it plays as tactician. {remedy}: {command}")
