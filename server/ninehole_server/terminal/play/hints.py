"""The move that a person is advised to play."""

from collections.abc import Sequence
from typing import NamedTuple

from ninehole import Action, MatchInfo, View, events
from ninehole._judging import Questions
from ninehole_server.judge.values import Judge
from sample_bots.tactician import Tactician


class Hint(NamedTuple):
    adviser: str
    move: Action
    next_best: Action | None = None
    cost: float = 0.0
    """Of the next best move."""

    def __str__(self) -> str:
        other = f" ({self.next_best} costs {self.cost:.1f})" if self.next_best else ""
        return f"{self.adviser} would play: {self.move}{other}"


def hint_for(view: View, seen: Sequence[events.Event], judge: Judge | None) -> Hint:
    """`seen` is all that the seat has been told. With no judge, the hint comes from `tactician`."""
    if judge is None:
        return Hint("tactician", Tactician().act(view))
    info, moves = MatchInfo(seat=view.seat, seats=view.seats, rules=view.rules), view.legal_actions
    [[values]] = judge.values([Questions(info, [*seen, view])])
    best, *others = sorted(range(len(values)), key=lambda move: -values[move])
    if not others:
        return Hint(judge.name, moves[best])
    return Hint(judge.name, moves[best], moves[others[0]], values[best] - values[others[0]])
