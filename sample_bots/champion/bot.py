"""Makes the move that a trained network values most, averaged over what it may draw."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Self

from ninehole import Action, Bot, Rules, View
from sample_bots.tactician import Tactician

from ._batches import Plan, continue_turns, start_turns
from ._features import Features
from ._game import Floats
from ._network import Network, keep_freed_memory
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
        self._plan: Plan | None = None
        keep_freed_memory()

    def act(self, view: View) -> Action:
        return _choose([self], [view])[0]

    @classmethod
    def act_many(cls, bots: Sequence[Self], views: Sequence[View]) -> Sequence[Action]:
        """The moves that `act` would make, sooner. A bot with its own `act` is asked by that."""
        if all(getattr(bot.act, "__func__", None) is Champion.act for bot in bots):
            return _choose(bots, views)
        return [bot.act(view) for bot, view in zip(bots, views, strict=True)]

    def _network_for(self, view: View) -> Network | None:
        for place in self._places:
            if weights := find(view.rules, place):
                network = weights.two_seats if view.seats == 2 else weights.more_seats
                overdue = view.turn - network.game.size - _PATIENCE
                if overdue > 0 and not view.last_round:
                    return _impatient(network, _URGENCY * network.game.unit * overdue**2)
                return network
        return None


def _choose(bots: Sequence[Champion], views: Sequence[View]) -> list[Action]:
    """No bot changes until every move is chosen, so after an error each can be asked again."""
    answers: dict[int, tuple[Action, Plan | None]] = {}
    groups: dict[tuple[Network, int, str], list[int]] = defaultdict(list)
    for number, (bot, view) in enumerate(zip(bots, views, strict=True)):
        network = bot._network_for(view)
        if network is None:
            _explain_once(view.rules)
            answers[number] = bot._understudy.act(view), None
        elif bot._plan and bot._plan.covers(view):
            answers[number] = bot._plan.place_card(network, view), None
        else:
            groups[network, view.seats, view.phase].append(number)
    for (network, _, phase), numbers in groups.items():
        choose = start_turns if phase == "turn" else continue_turns
        answers.update(zip(numbers, choose(network, [views[n] for n in numbers]), strict=True))

    actions = []
    for number, bot in enumerate(bots):
        action, bot._plan = answers[number]
        actions.append(action)
    return actions


class _Impatient(Network):
    """Pays to bring the end nearer. Two good grids may each do best to wait for the other."""

    def __init__(self, network: Network, price: float) -> None:
        super().__init__(network.game, network.layers)
        self._price = price

    def values(self, features: Features) -> Floats:
        return super().values(features) + self._price * features.progress(self.game)


_impatient = lru_cache(_Impatient)  # So that tables with the same price share a batch.


@cache
def _explain_once(rules: Rules) -> None:
    command = "python -m sample_bots.champion.train PRESET [--set OPTION=VALUE]"
    remedy = "It cannot learn power cards. For other rules" if has_powers(rules) else "To train it"
    print(f"champion has no weights for these rules, so it plays as tactician. {remedy}: {command}")
