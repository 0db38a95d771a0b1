"""What a judge is, and the usual one: champion, in this process."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from typing import Protocol

from ninehole import Rules, View
from ninehole._judging import Questions

Values = list[list[float]]
"""By view and legal action."""


class Judge(Protocol):
    name: str
    hash: str | None
    """Of its bot's version. The usual judge is not read as a version, and has none."""

    def values(self, asked: Sequence[Questions]) -> list[Values]: ...


class _ChampionJudge:
    """Its values are those of `Champion.action_values`, but with no charge for waiting."""

    name = "champion"
    hash: str | None = None

    def __init__(self, values_of_each: Callable[[Sequence[View]], Values]) -> None:
        self._values_of_each = values_of_each

    def values(self, asked: Sequence[Questions]) -> list[Values]:
        views = [questions.views for questions in asked]
        found = iter(self._values_of_each([view for some in views for view in some]))
        return [list(islice(found, len(some))) for some in views]


def usual_judge(rules: Rules, seats: int) -> Judge | None:
    """Champion, if it has weights for these rules."""
    from sample_bots.champion import _network, _weights, bot  # Not at the top: numpy is slow.

    _network.keep_freed_memory()
    network = _weights.find_network(_weights.SHIPPED, rules, seats > 2)
    return _ChampionJudge(partial(bot._values_of_each, network)) if network else None
