"""Makes the move that a trained network values most, averaged over what it may draw."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Self

import numpy as np

from ninehole import Action, Bot, Rules, View

from ._choices import ALIKE, Choices, weigh
from ._features import Features
from ._game import Floats
from ._messages import NO_WEIGHTS, PLAYS_AS_SHIPPED, REMEDY
from ._network import Network, keep_freed_memory
from ._weights import SHIPPED, find_network, list_files

_PATIENCE = 10  # Turns, beyond one for each card of the grid.
_ROUNDING = 2e-5  # As a share of the values' size: over ten times the most that has been seen.
_DRAW = 0  # Its place among the legal actions.


class Champion(Bot):
    _urgency = 0.004

    def __init__(self, weights: str | Path | None = None) -> None:
        """`weights` is a file from the trainer, or a folder of them, to try before its own."""
        self._places = _places_with(None if weights is None else Path(weights).absolute())
        keep_freed_memory()

    def action_values(self, view: View) -> Mapping[Action, float]:
        """Raises `ValueError` if it has no weights for the rules, and so does `act`."""
        network = _first_network(self._places, view.rules, view.seats > 2)
        if network is None:
            raise ValueError(f"{NO_WEIGHTS} {REMEDY}")
        [(_, choices)] = weigh(self._hurried(network, view), [view])
        return dict(zip(view.legal_actions, _evened(choices)[0], strict=True))

    @classmethod
    def action_values_many(
        cls, bots: Sequence[Self], views: Sequence[View]
    ) -> Sequence[Mapping[Action, float]]:
        """What `action_values` would give, sooner. The last digits may differ."""
        found: dict[int, Mapping[Action, float]] = {}
        for network, numbers in _group(bots, views, ["action_values"]):
            for rows, choices in weigh(network, [views[number] for number in numbers]):
                for row, values in zip(rows, _evened(choices), strict=True):
                    actions = views[numbers[row]].legal_actions
                    found[numbers[row]] = dict(zip(actions, values, strict=False))
        return [
            found[n] if n in found else bot.action_values(views[n]) for n, bot in enumerate(bots)
        ]

    def act(self, view: View) -> Action:
        values = self.action_values(view)
        return max(values, key=values.__getitem__)

    @classmethod
    def act_many(cls, bots: Sequence[Self], views: Sequence[View]) -> Sequence[Action]:
        """The moves that `act` would make, sooner."""
        chosen: dict[int, Action] = {}
        for network, numbers in _group(bots, views, ["act", "action_values"]):
            for may_guess in True, False:
                numbers = [number for number in numbers if number not in chosen]
                for rows, choices in weigh(network, [views[n] for n in numbers], may_guess):
                    for row, move in _clear_best_moves(choices, network.game.unit).items():
                        number = numbers[rows[row]]
                        chosen[number] = views[number].legal_actions[move]
        return [chosen[n] if n in chosen else bot.act(views[n]) for n, bot in enumerate(bots)]

    def _hurried(self, network: Network, view: View) -> Network:
        overdue = view.turn - network.game.size - _PATIENCE
        if overdue <= 0 or view.last_round or not self._urgency:
            return network
        price = self._urgency * network.game.unit * overdue**2
        return _impatient(network, price, view.face_up[view.seat].count(False))


class _Judge(Champion):
    """The usual judge of a review. It makes no charge for waiting, which costs no points."""

    _urgency = 0.0


@cache
def _places_with(weights: Path | None) -> tuple[Path, ...]:
    places = (SHIPPED,) if weights is None else (weights, SHIPPED)
    for place in places:
        list_files(place)  # So that bad weights are refused before play.
    return places


@lru_cache
def _first_network(places: tuple[Path, ...], rules: Rules, more_seats: bool) -> Network | None:
    for place in places:
        if network := find_network(place, rules, more_seats):
            if place != places[0]:
                _say_once(PLAYS_AS_SHIPPED, rules)
            return network
    return None


def _group(
    bots: Sequence[Champion], views: Sequence[View], methods: list[str]
) -> Iterator[tuple[Network, list[int]]]:
    """The numbers of the views that can be weighed together, with their network.

    It leaves out a bot that has no network, or has its own version of one of the `methods`.
    """
    groups: dict[tuple[Network, int], list[int]] = defaultdict(list)
    networks: dict[tuple[type, int, int, int], Network | None] = {}
    for number, (bot, view) in enumerate(zip(bots, views, strict=True)):
        # By identity, because to hash the rules takes a good part of the time for a view.
        seats = view.seats
        key = type(bot), id(bot._places), id(view.rules), seats
        if key not in networks:
            inherits = all(getattr(type(bot), name) is getattr(Champion, name) for name in methods)
            networks[key] = _first_network(bot._places, view.rules, seats > 2) if inherits else None
        if (usual := networks[key]) and vars(bot).keys().isdisjoint(methods):
            groups[bot._hurried(usual, view), seats].append(number)
    for (network, _), numbers in groups.items():
        # A hole's last move often needs no network, which saves time if such views come last.
        yield network, sorted(numbers, key=lambda number: views[number].last_round)


def _evened(choices: Choices) -> list[list[float]]:
    """Rounding differs between processors, so it must not choose among moves that are alike."""
    best = choices.values.max(1, keepdims=True)
    evened = np.where(choices.values >= best - ALIKE, best, choices.values)
    return evened.tolist()  # type: ignore[no-any-return]


def _clear_best_moves(choices: Choices, unit: float) -> dict[int, int]:
    """By view, the move that `act` would make, if that is sure.

    It is not sure if other rounding could make it another: the network's sums round differently in
    batches of different sizes. Nor is it if it beats a draw whose value may be too low.
    """
    values = choices.values
    best = values.max(1)
    least, error = best - ALIKE, _ROUNDING * (unit + abs(best))
    near = values >= (least - error)[:, None]
    first = near.argmax(1)
    is_clear = (near.sum(1) == 1) | (values[np.arange(len(values)), first] > least + error)
    rows = np.flatnonzero(is_clear & ((first == _DRAW) | ~np.array(choices.guessed)))
    return dict(zip(rows.tolist(), first[rows].tolist(), strict=True))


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
