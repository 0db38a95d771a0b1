"""The class that every bot extends."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from types import FunctionType
from typing import Any, Self

from ninehole.rules.actions import Action
from ninehole.rules.events import Event
from ninehole.rules.options import Rules
from ninehole.rules.view import View


@dataclass(frozen=True, slots=True, kw_only=True)
class MatchInfo:
    """Where a bot sits, and under what rules."""

    seat: int
    seats: int
    rules: Rules


@dataclass(frozen=True, slots=True, kw_only=True)
class MatchResult:
    """How a match ended, by seat. The winner's place is 1."""

    totals: tuple[int, ...]
    places: tuple[int, ...]


class Bot:
    """A player. One object is made for each match, with any params as keyword arguments."""

    @cached_property
    def rng(self) -> Random:
        """Random numbers, seeded for this match so that play can be repeated."""
        return Random()

    def act(self, view: View) -> Action:
        """Choose one of `view.legal_actions`."""
        raise NotImplementedError(f"{type(self).__name__} has no act method")

    @classmethod
    def act_many(cls, bots: Sequence[Self], views: Sequence[View]) -> Sequence[Action]:
        """Choose for many matches at once: an action for each of the `bots`, given its view."""
        return [bot.act(view) for bot, view in zip(bots, views, strict=True)]

    def action_values(self, view: View) -> Mapping[Action, float]:
        """For each legal action, the points by which this seat then expects to lead in the hole.

        It is optional. The lead is the mean of the rivals' scores less this seat's own.
        """
        raise NotImplementedError(f"{type(self).__name__} has no action_values method")

    @classmethod
    def action_values_many(
        cls, bots: Sequence[Self], views: Sequence[View]
    ) -> Sequence[Mapping[Action, float]]:
        """The `action_values` of many views at once, each from its own one of the `bots`."""
        return [bot.action_values(view) for bot, view in zip(bots, views, strict=True)]

    def on_match_start(self, info: MatchInfo) -> None:
        """Called before anything else."""

    def on_event(self, event: Event) -> None:
        """Called for all that happened since the last `act`, this bot's own moves included."""

    def on_match_end(self, result: MatchResult) -> None:
        """Called after the last event."""


def answers_together(kind: type[Bot]) -> bool:
    """Whether to call `act_many`. An inherited one would pass over a subclass's own `act`."""
    return _prefers(kind, "act_many", "act")


def values_together(kind: type[Bot]) -> bool:
    """Likewise, whether to call `action_values_many`."""
    return _prefers(kind, "action_values_many", "action_values")


def missing_class_methods(kind: type[Bot]) -> list[str]:
    """A message for each method that is given many bots, but is written as a method of one."""
    return [
        f"{kind.__name__}.{name} is given many bots at once, so it must be a class method. "
        f'Write "@classmethod" above "def {name}(cls, bots, views):"'
        for name in ("act_many", "action_values_many")
        if isinstance(vars(_nearest_with(kind, name))[name], FunctionType)
    ]


def _prefers(kind: type[Bot], many: str, one: str) -> bool:
    nearest = _nearest_with(kind, many, one)
    method = vars(nearest).get(many)
    return nearest is not Bot and method is not None and not isinstance(method, FunctionType)


def _nearest_with(kind: type[Bot], *names: str) -> type:
    return next(each for each in kind.__mro__ if not vars(each).keys().isdisjoint(names))


def create(kind: type[Bot], params: Mapping[str, Any], seed: bytes) -> Bot:
    """Make a bot whose `rng` is seeded before its `__init__` runs."""
    bot = kind.__new__(kind)
    vars(bot)["rng"] = Random(seed)
    kind.__init__(bot, **params)
    return bot
