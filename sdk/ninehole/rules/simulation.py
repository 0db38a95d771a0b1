# cython: binding=True
"""A hole that a bot may play forward, to search."""

from random import Random
from typing import Any

from ninehole.rules.actions import Action, IllegalMove
from ninehole.rules.hole import Hole
from ninehole.rules.pickling import by_slots
from ninehole.rules.sampling import guess, rebuild
from ninehole.rules.view import View


class Simulation:
    # Python reads a compiled class's signature from the first lines of its docstring.
    """Simulation(view, rng)\n--\n
    One way that the hole may really lie: the cards that `view` hides are dealt by `rng`.
    """

    __slots__ = ("_hole",)
    _hole: Hole

    def __init__(self, view: View, rng: Random) -> None:
        if not view.legal_actions:
            raise ValueError(f"seat {view.seat} is not to move, and a simulation starts at a move")
        self._hole = rebuild(view, guess(view, rng))

    @property
    def seat(self) -> int:
        """The seat that is to move."""
        return self._hole.seat

    @property
    def legal_actions(self) -> tuple[Action, ...]:
        """Empty once the hole is over."""
        return self._hole.menu.actions

    @property
    def over(self) -> bool:
        return bool(self._hole.scores)

    @property
    def scores(self) -> tuple[int, ...]:
        """Each seat's points for the hole, with any knock settled. Empty until it is over."""
        return self._hole.scores

    def view(self) -> View:
        """What the seat that is to move would know, and no more. It has no clock."""
        if self._hole.scores:
            raise ValueError("the hole is over, so no seat is to move: read its scores")
        return self._hole.view()

    def play(self, action: Action) -> None:
        """Make the move, or raise `IllegalMove` and change nothing."""
        if self._hole.scores:
            raise IllegalMove("the hole is over")
        self._hole.play(self._hole.menu.find(action))

    def copy(self) -> "Simulation":
        """The same cards, to play on independently. The same moves bring the same draws."""
        twin = Simulation.__new__(Simulation)
        twin._hole = self._hole.copy()
        return twin

    def __copy__(self) -> "Simulation":
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return by_slots(self, Simulation)
