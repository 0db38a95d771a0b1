"""Makes the move that a trained network values most, averaged over what it may draw."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Self

from ninehole import Action, Bot, Rules, View
from sample_bots.tactician import Tactician

from ._choices import ALIKE, weigh
from ._features import Features
from ._game import Floats
from ._messages import CANNOT_VALUE, PLAYS_AS_SHIPPED, PLAYS_AS_TACTICIAN, REMEDY
from ._network import Network, keep_freed_memory
from ._weights import SHIPPED, find_network, list_files

_PATIENCE = 10  # Turns, beyond one for each card of the grid.
_URGENCY = 0.004
_ROUNDING = 2e-5  # As a share of the values' size: over ten times the most that has been seen.


class Champion(Bot):
    def __init__(self, weights: str | Path | None = None) -> None:
        """`weights` is a file from the trainer, or a folder of them, to try before its own."""
        self._places = (SHIPPED,) if weights is None else (Path(weights).absolute(), SHIPPED)
        for place in self._places:
            list_files(place)  # So that bad weights are refused before play.
        self._stand_in = Tactician()
        keep_freed_memory()

    def action_values(self, view: View) -> Mapping[Action, float]:
        """Raises `ValueError` if it has no weights for the rules."""
        network = self._network_for(view)
        if network is None:
            raise ValueError(f"{CANNOT_VALUE} {REMEDY}")
        [values] = _values_of_each(network, [view])
        return dict(zip(view.legal_actions, values, strict=True))

    def act(self, view: View) -> Action:
        if self._network_for(view) is None:
            _say_once(PLAYS_AS_TACTICIAN, view.rules)
            return self._stand_in.act(view)
        values = self.action_values(view)
        return max(values, key=values.__getitem__)

    @classmethod
    def act_many(cls, bots: Sequence[Self], views: Sequence[View]) -> Sequence[Action]:
        """The moves that `act` would make, sooner."""
        pairs = zip(bots, views, strict=True)
        networks = [
            bot._network_for(view) if _plays_as_shipped(bot) else None for bot, view in pairs
        ]
        chosen: dict[int, Action] = {}
        for number, network, values in _weigh_together(networks, views):
            if (best := _clear_best(values, network.game.unit)) is not None:
                chosen[number] = views[number].legal_actions[best]
        return [chosen[n] if n in chosen else bot.act(views[n]) for n, bot in enumerate(bots)]

    def _network_for(self, view: View) -> Network | None:
        network = _first_network(self._places, view.rules, view.seats > 2)
        if network is None or view.last_round:
            return network
        overdue = view.turn - network.game.size - _PATIENCE
        if overdue <= 0:
            return network
        price = _URGENCY * network.game.unit * overdue**2
        return _impatient(network, price, view.face_up[view.seat].count(False))


def _values_of_each(network: Network, views: Sequence[View]) -> list[list[float]]:
    """By view and legal action."""
    evened = {}
    for number, _, values in _weigh_together([network] * len(views), views):
        # Rounding differs between processors, so it must not choose among moves that are alike.
        best = max(values)
        evened[number] = [best if value >= best - ALIKE else value for value in values]
    return [evened[number] for number in range(len(views))]


@lru_cache
def _first_network(places: tuple[Path, ...], rules: Rules, more_seats: bool) -> Network | None:
    for place in places:
        if network := find_network(place, rules, more_seats):
            if place != places[0]:
                _say_once(PLAYS_AS_SHIPPED, rules)
            return network
    return None


def _weigh_together(
    networks: Sequence[Network | None], views: Sequence[View]
) -> Iterator[tuple[int, Network, list[float]]]:
    """For each view that has a network, in any order: its number, that network and its values."""
    groups: dict[tuple[Network, int], list[int]] = defaultdict(list)
    for number, network in enumerate(networks):
        if network:
            groups[network, views[number].seats].append(number)
    for (network, _), numbers in groups.items():
        for rows, choices in weigh(network, [views[number] for number in numbers]):
            for row, values in zip(rows, choices.values, strict=True):
                yield numbers[row], network, values


def _plays_as_shipped(bot: Champion) -> bool:
    """A bot with its own `act` or `action_values` must be asked by that."""
    methods = bot.act, bot.action_values
    functions = [getattr(method, "__func__", None) for method in methods]
    return functions == [Champion.act, Champion.action_values]


def _clear_best(values: list[float], unit: float) -> int | None:
    """The move that `act` would make, or `None` if other rounding could make it another.

    The network's sums round differently in batches of different sizes.
    """
    best = max(values)
    least, error = best - ALIKE, _ROUNDING * (unit + abs(best))
    near = [move for move, value in enumerate(values) if value >= least - error]
    return near[0] if len(near) == 1 or values[near[0]] > least + error else None


class _Impatient(Network):
    """Charges for waiting. Without that, two good grids may each do best to wait for the other."""

    def __init__(self, network: Network, price: float, face_down: int) -> None:
        super().__init__(network.game, network.layers)
        self._price, self._face_down = price, face_down

    def values(self, features: Features) -> Floats:
        progress = features.progress(self.game) + self._face_down
        return super().values(features) + self._price * (progress - 1)


_impatient = lru_cache(_Impatient)  # So that tables with the same price share a batch.


@cache
def _say_once(message: str, rules: Rules) -> None:
    print(message, REMEDY)
